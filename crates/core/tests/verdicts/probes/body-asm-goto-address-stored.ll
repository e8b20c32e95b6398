target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %p, i32 %n) {
  store volatile ptr blockaddress(@callee, %jump), ptr %p
  callbr void asm sideeffect "", "X,!i"(ptr %p) to label %next [label %jump]
jump:
  br label %next
next:
  ret void
}
define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 %n)
  ret void
}
