target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() {
  call void @callee() [ "custom"() ]
  ret void
}
