; Twelve halves are widened to one AVX register.
target triple = "x86_64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  call void %p(<12 x half> zeroinitializer)
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+avx" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
