target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %to) {
  indirectbr ptr %to, [label %next]
next:
  ret void
}
define void @caller(ptr %to) {
  call void @callee(ptr %to)
  ret void
}
