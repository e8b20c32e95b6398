; No argument can decide a branch on a literal.
target triple = "x86_64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  br i1 false, label %never, label %done
never:
  %a = alloca i8
  br label %done
done:
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 1)
  ret void
}
