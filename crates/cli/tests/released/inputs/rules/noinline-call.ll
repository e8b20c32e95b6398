target triple = "x86_64-unknown-linux-gnu"
define void @callee() alwaysinline {
  ret void
}
define void @caller() {
  call void @callee() noinline
  ret void
}
