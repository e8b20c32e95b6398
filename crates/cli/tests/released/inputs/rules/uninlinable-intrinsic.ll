target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.localescape(...)
define void @callee() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
