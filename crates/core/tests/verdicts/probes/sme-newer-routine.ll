; The callee calls an SME support routine.
target triple = "aarch64-unknown-linux-gnu"

declare void @__arm_sme_save()

define void @callee(ptr %p, i32 %n) "target-features"="+sme" {
  call void @__arm_sme_save()
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+sme" "aarch64_pstate_sm_enabled" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
