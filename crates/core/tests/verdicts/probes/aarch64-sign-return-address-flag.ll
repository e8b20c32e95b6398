; The module flag asks for what the caller spells out.
target triple = "aarch64-unknown-linux-gnu"

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"sign-return-address", i32 1}

define void @callee(ptr %p, i32 %n) {
  ret void
}

define void @caller(ptr %p, i32 %n) "sign-return-address"="non-leaf" "sign-return-address-key"="a_key" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
