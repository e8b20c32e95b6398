; A callee that shares ZT0 has no private ZA.
target triple = "aarch64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "target-features"="+sme" "aarch64_in_zt0" {
  call void asm sideeffect "", ""()
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+sme" "aarch64_pstate_za_new" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
