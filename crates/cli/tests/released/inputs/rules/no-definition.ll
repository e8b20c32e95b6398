target triple = "x86_64-unknown-linux-gnu"
declare void @callee()
define void @caller() {
  call void @callee()
  ret void
}
