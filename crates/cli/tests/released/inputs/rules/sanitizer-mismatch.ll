target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() sanitize_address {
  call void @callee()
  ret void
}
