target triple = "x86_64-unknown-linux-gnu"
@callee = weak alias void (), ptr @target
define void @target() {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
