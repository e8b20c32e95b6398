target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.va_start(ptr)
define void @callee(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  ret void
}
define void @caller(ptr %list) {
  call void (ptr, ...) @callee(ptr %list)
  ret void
}
