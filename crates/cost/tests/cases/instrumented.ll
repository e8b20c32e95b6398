; Calls in a build with an instrumented profile.
; run:
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @work()

define void @uncounted() { call void @work() ret void }
define void @popular() !prof !{!"function_entry_count", i64 5000} { call void @work() ret void }
define void @unpopular() !prof !{!"function_entry_count", i64 1} { call void @work() ret void }

define void @hot_site() !prof !{!"function_entry_count", i64 2000} { call void @uncounted() ret void }
define void @hot_site_and_callee() !prof !{!"function_entry_count", i64 2000} { call void @popular() ret void }
define void @cold_site() !prof !{!"function_entry_count", i64 2} { call void @popular() ret void }
define void @warm_site() !prof !{!"function_entry_count", i64 100} { call void @uncounted() ret void }
define void @hot_callee() { call void @popular() ret void }
define void @cold_callee() { call void @unpopular() ret void }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !{!1, !2, !3, !4, !5, !6, !7, !8}}
!1 = !{!"ProfileFormat", !"InstrProf"}
!2 = !{!"TotalCount", i64 100000}
!3 = !{!"MaxCount", i64 5000}
!4 = !{!"MaxInternalCount", i64 5000}
!5 = !{!"MaxFunctionCount", i64 5000}
!6 = !{!"NumCounts", i64 30}
!7 = !{!"NumFunctions", i64 9}
!8 = !{!"DetailedSummary", !{!{i32 10000, i64 5000, i32 1}, !{i32 990000, i64 1000, i32 10}, !{i32 999999, i64 5, i32 20}}}
