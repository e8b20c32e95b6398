; With -amdgpu-inline-max-bb=2
target triple = "amdgcn-amd-amdhsa"
define void @callee() {
  br label %second
second:
  br label %third
third:
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
