target triple = "x86_64-unknown-linux-gnu"
define private void @callee(ptr %p) {
  br label %after
dead:
  store volatile ptr blockaddress(@callee, %label), ptr %p
  br label %label
label:
  br label %after
after:
  call void @once()
  ret void
}
define void @caller(ptr %p) {
  call void @callee(ptr %p)
  ret void
}
declare void @once() noduplicate
