; An attribute that adds a feature.
target triple = "s390x-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "backchain" {
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 %n)
  ret void
}
