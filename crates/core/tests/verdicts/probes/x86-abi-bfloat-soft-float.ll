; Without SSE2, bfloat travels as float.
target triple = "i686-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  call void %p(<16 x bfloat> zeroinitializer)
  ret void
}

define void @caller(ptr %p, i32 %n) "use-soft-float"="true" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
