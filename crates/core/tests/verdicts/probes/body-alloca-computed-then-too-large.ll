target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %p, i32 %n) {
  %count = zext i32 %n to i64
  %slot = alloca i8, i64 %count
  store volatile ptr %slot, ptr %p
  %large = alloca [100000 x i8], i32 %n
  ret void
}
define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 16)
  ret void
}
