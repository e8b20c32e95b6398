target triple = "x86_64-unknown-linux-gnu"
define void @callee() presplitcoroutine {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
