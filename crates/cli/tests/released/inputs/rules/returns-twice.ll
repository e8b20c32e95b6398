target triple = "x86_64-unknown-linux-gnu"
declare void @twice() returns_twice
define void @callee() {
  call void @twice()
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
