; The obstacle comes before the alloca that makes the frame large.
target triple = "x86_64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  call void %p() returns_twice
  %a = alloca [4096 x i8]
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @caller(ptr %p, i32 %n)
  call void @callee(ptr %p, i32 %n)
  ret void
}
