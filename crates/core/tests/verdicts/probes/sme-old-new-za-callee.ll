; The older name for new ZA state.
target triple = "aarch64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "target-features"="+sme" "aarch64_pstate_za_new" {
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+sme" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
