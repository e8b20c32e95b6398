; Only newer releases multiply by a literal count.
target triple = "x86_64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  %a = alloca i8, i32 2000
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @caller(ptr %p, i32 %n)
  call void @callee(ptr %p, i32 %n)
  ret void
}
