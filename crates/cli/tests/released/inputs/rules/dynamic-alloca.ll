target triple = "x86_64-unknown-linux-gnu"
define void @callee(i32 %n) {
  %buffer = alloca i8, i32 %n
  ret void
}
define void @caller(i32 %n) {
  call void @callee(i32 %n)
  ret void
}
