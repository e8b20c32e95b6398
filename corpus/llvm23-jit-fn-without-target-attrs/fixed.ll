target triple = "x86_64-unknown-linux-gnu"

; Precompiled helper: carries the CPU of the machine that built it.
define internal i64 @add_i64(i64 %a, i64 %b) alwaysinline #0 {
  %s = add i64 %a, %b
  ret i64 %s
}

; Generated at run time: no target attributes at all.
define i64 @expr_0(i64 %x) {
  %r = call i64 @add_i64(i64 %x, i64 7)
  ret i64 %r
}

attributes #0 = { nounwind }
