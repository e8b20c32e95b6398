; With Y, C and D no longer amount to Zcd on RV64.
target triple = "riscv64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "target-features"="+c,+d" {
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+c,+d,+experimental-y" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
