target triple = "aarch64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "sign-return-address"="non-leaf" {
  call void @callee()
  ret void
}
