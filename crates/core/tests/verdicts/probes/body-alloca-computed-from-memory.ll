target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %p, i32 %n) {
  %own = alloca i32
  store i32 %n, ptr %own
  %loaded = load i32, ptr %own
  %slot = alloca i8, i32 %loaded
  ret void
}
define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 16)
  ret void
}
