target triple = "x86_64-unknown-linux-gnu"
define weak void @callee() {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
