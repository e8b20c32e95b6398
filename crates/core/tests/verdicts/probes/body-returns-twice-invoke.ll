; The callee invokes a function that returns twice.
target triple = "x86_64-unknown-linux-gnu"

declare i32 @rust_eh_personality(...)

define void @callee(ptr %p, i32 %n) personality ptr @rust_eh_personality {
  invoke void %p() returns_twice to label %done unwind label %unwind
unwind:
  %pad = landingpad i32 cleanup
  resume i32 %pad
done:
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 %n)
  ret void
}
