; The thresholds of each level, in the whole pipeline. No pass can change these callees.
; run: -O1
; run: -O2
; run: -O3
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @work()
declare i1 @again()

define void @straight() { call void @work() ret void }
define void @chilly() cold { call void @work() ret void }

define void @single_block() { call void @straight() ret void }
define void @cold_callee() { call void @chilly() ret void }
define void @in_nested_loops() {
entry:
  br label %outer
outer:
  call void @work()
  br label %inner
inner:
  call void @straight()
  %a = call i1 @again()
  br i1 %a, label %inner, label %latch
latch:
  %b = call i1 @again()
  br i1 %b, label %outer, label %end
end:
  ret void
}
