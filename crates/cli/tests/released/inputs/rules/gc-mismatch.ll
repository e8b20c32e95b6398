target triple = "x86_64-unknown-linux-gnu"
define void @callee() gc "shadow-stack" {
  ret void
}
define void @caller() gc "erlang" {
  call void @callee()
  ret void
}
