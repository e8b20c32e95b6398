target triple = "x86_64-unknown-linux-gnu"
@slot = global ptr null
define void @callee() {
  store volatile ptr blockaddress(@callee, %next), ptr @slot
  br label %next
next:
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
