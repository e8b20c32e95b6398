target triple = "x86_64-unknown-linux-gnu"
declare void @barrier() noduplicate
define void @callee() {
  call void @barrier()
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
