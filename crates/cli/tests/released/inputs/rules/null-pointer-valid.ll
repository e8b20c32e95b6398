target triple = "x86_64-unknown-linux-gnu"
define void @callee() null_pointer_is_valid {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
