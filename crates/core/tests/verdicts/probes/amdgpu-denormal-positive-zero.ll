; The callee flushes to positive zero.
target triple = "amdgcn-amd-amdhsa"

define void @callee(ptr %p, i32 %n) "denormal-fp-math"="positive-zero" {
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 %n)
  ret void
}
