target triple = "aarch64-unknown-linux-gnu"
define void @callee() "target-features"="+sme" "aarch64_pstate_sm_enabled" {
  ret void
}
define void @caller() "target-features"="+sme" {
  call void @callee()
  ret void
}
