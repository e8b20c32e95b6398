; Without a processor, LLVM 23 has no mode bits to compare.
target triple = "amdgcn-amd-amdhsa"

define void @callee(ptr %p, i32 %n) "amdgpu-dx10-clamp"="false" {
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 %n)
  ret void
}
