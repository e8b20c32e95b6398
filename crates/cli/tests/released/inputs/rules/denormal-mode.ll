target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "denormal-fp-math"="preserve-sign,preserve-sign" {
  call void @callee()
  ret void
}
