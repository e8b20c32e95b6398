target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  %buffer = alloca [64 x i8]
  ret void
}
define void @caller() "inline-max-stacksize"="16" {
  call void @callee()
  ret void
}
