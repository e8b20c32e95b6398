; Lanes of 24 bits grow to fill a register.
target triple = "i686-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  call void %p(<4 x i24> zeroinitializer)
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+sse2" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
