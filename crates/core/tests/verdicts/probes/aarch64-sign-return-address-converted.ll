; The module flag says that the functions already have their own settings.
target triple = "aarch64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) {
  ret void
}

define void @caller(ptr %p, i32 %n) "sign-return-address"="none" {
  call void @callee(ptr %p, i32 %n)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"sign-return-address", i32 2}
