; An attribute that adds a feature.
target triple = "mips-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "mips16" {
  ret void
}

define void @caller(ptr %p, i32 %n) {
  call void @callee(ptr %p, i32 %n)
  ret void
}
