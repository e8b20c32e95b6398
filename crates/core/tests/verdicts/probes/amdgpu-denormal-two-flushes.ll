; Both flush, in different ways.
target triple = "amdgcn-amd-amdhsa"

define void @callee(ptr %p, i32 %n) "denormal-fp-math"="preserve-sign" {
  ret void
}

define void @caller(ptr %p, i32 %n) "denormal-fp-math"="positive-zero" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
