target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %p, i32 %n) "no-builtins" {
  store volatile i32 1, ptr %p
  ret void
}
define void @caller(ptr %p, i32 %n) flatten {
  call void @callee(ptr %p, i32 %n)
  ret void
}
