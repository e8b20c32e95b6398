target triple = "x86_64-unknown-linux-gnu"

; Built without AVX: expects its argument in two xmm registers.
define i32 @last_lane(<8 x i32> %v) noinline #0 {
  %e = extractelement <8 x i32> %v, i32 7
  ret i32 %e
}

define internal i32 @forward(ptr %p) alwaysinline #0 {
  %v = load <8 x i32>, ptr %p
  %r = call i32 @last_lane(<8 x i32> %v)
  ret i32 %r
}

define i32 @wide_entry(ptr %p) #1 {
  %r = call i32 @forward(ptr %p)
  ret i32 %r
}

attributes #0 = { nounwind "target-cpu"="x86-64" "target-features"="+avx" }
attributes #1 = { nounwind "target-cpu"="x86-64" "target-features"="+avx" }
