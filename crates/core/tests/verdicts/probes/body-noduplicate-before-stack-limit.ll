; Both are decided after the walk.
target triple = "x86_64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  %a = alloca i8
  call void %p() noduplicate
  ret void
}

define void @caller(ptr %p, i32 %n) "inline-max-stacksize"="0" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
