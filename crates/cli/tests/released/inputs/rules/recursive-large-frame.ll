target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  %buffer = alloca [4096 x i8]
  ret void
}
define void @caller() {
  call void @callee()
  call void @caller()
  ret void
}
