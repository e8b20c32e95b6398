; Each rule for the threshold.
; run:
; run: -inline-threshold=500
; run: -inlinehint-threshold=400 -inlinecold-threshold=20 -inline-cold-callsite-threshold=30 -locally-hot-callsite-threshold=600
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @work()
declare void @fail() noreturn
declare i32 @personality(...)

define void @straight() { call void @work() ret void }
define void @hinted() inlinehint { call void @work() ret void }
define void @chilly() cold { call void @work() ret void }
define coldcc void @convention() { call void @work() ret void }
define internal void @local() { call void @work() ret void }
define internal void @local_and_rare() { call void @work() ret void }
define internal void @local_and_small() { call void @work() ret void }
define void @looping(i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %end
end:
  ret void
}
define <4 x i32> @vectors(<4 x i32> %v) {
  %a = add <4 x i32> %v, %v
  %b = mul <4 x i32> %a, %v
  ret <4 x i32> %b
}
define <4 x i32> @some_vectors(<4 x i32> %v) {
  call void @work()
  %a = add <4 x i32> %v, %v
  ret <4 x i32> %a
}

define void @single_block() { call void @straight() ret void }
define void @branches(i1 %b) { call void @looping(i1 %b) ret void }
define void @hint() { call void @hinted() ret void }
define void @cold_callee() { call void @chilly() ret void }
define void @cold_convention() { call coldcc void @convention() ret void }
define void @last_call() { call void @local() ret void }
define void @mostly_vectors(<4 x i32> %v) { call <4 x i32> @vectors(<4 x i32> %v) ret void }
define void @partly_vectors(<4 x i32> %v) { call <4 x i32> @some_vectors(<4 x i32> %v) ret void }
define void @for_size() optsize { call void @straight() ret void }
define void @hint_for_size() optsize { call void @hinted() ret void }
define void @hint_for_least_size() minsize optsize { call void @hinted() ret void }
define void @loop_for_least_size(i1 %b) minsize optsize { call void @looping(i1 %b) ret void }
define void @last_call_for_least_size() minsize optsize { call void @local_and_small() ret void }
define void @stated() { call void @straight() "function-inline-cost"="7" "function-inline-threshold"="9" ret void }
define void @multiplied() { call coldcc void @convention() "function-inline-cost-multiplier"="2" ret void }
define void @before_exit() {
  call void @hinted()
  call void @fail()
  unreachable
}

define void @unlikely(i1 %b) {
entry:
  br i1 %b, label %rare, label %end, !prof !{!"branch_weights", i32 1, i32 2000}
rare:
  call void @local_and_rare()
  br label %end
end:
  ret void
}

define void @after_four_null_tests(ptr %a, ptr %b, ptr %c, ptr %d) {
entry:
  %null1 = icmp eq ptr %a, null
  br i1 %null1, label %second, label %end
second:
  %null2 = icmp eq ptr %b, null
  br i1 %null2, label %third, label %end
third:
  %null3 = icmp eq ptr %c, null
  br i1 %null3, label %fourth, label %end
fourth:
  %null4 = icmp eq ptr %d, null
  br i1 %null4, label %rare, label %end
rare:
  call void @straight()
  br label %end
end:
  ret void
}

define void @after_five_even_tests(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e) {
entry:
  br i1 %a, label %second, label %end
second:
  br i1 %b, label %third, label %end
third:
  br i1 %c, label %fourth, label %end
fourth:
  br i1 %d, label %fifth, label %end
fifth:
  br i1 %e, label %rare, label %end
rare:
  call void @straight()
  br label %end
end:
  ret void
}

define void @in_handler() personality ptr @personality {
entry:
  invoke void @work() to label %end unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } cleanup
  call void @straight()
  resume { ptr, i32 } %exception
end:
  ret void
}

define void @in_nested_loops(i1 %a, i1 %b) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  call void @straight()
  br i1 %a, label %inner, label %latch
latch:
  br i1 %b, label %outer, label %end
end:
  ret void
}
