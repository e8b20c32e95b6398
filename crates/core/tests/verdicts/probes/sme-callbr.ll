; Assembly in a callbr does not count as risky.
target triple = "aarch64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "target-features"="+sme" {
  callbr void asm sideeffect "", "!i"() to label %done [label %jump]
jump:
  br label %done
done:
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+sme" "aarch64_pstate_sm_enabled" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
