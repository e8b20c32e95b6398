target triple = "x86_64-unknown-linux-gnu"
@callee = ifunc void (), ptr @resolver
define ptr @resolver() {
  ret ptr @chosen
}
define void @chosen() {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
