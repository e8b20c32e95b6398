; "none" against an absent attribute.
target triple = "aarch64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  ret void
}

define void @caller(ptr %p, i32 %n) "sign-return-address"="none" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
