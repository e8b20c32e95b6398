; What arguments fold in a callee.
; run:
; run: -inline-instr-cost=7 -inline-call-penalty=11 -inline-memaccess-cost=3
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@table = dso_local global [16 x i32] zeroinitializer
@other = dso_local global i32 0
declare void @work(i32)
declare void @keep(ptr)
declare i32 @llvm.ctpop.i32(i32)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare i1 @llvm.is.constant.i32(i32)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare void @llvm.assume(i1)

define i32 @modes(i32 %mode, i32 %x) {
entry:
  %is_zero = icmp eq i32 %mode, 0
  br i1 %is_zero, label %cheap, label %dear
cheap:
  br label %join
dear:
  call void @work(i32 %x)
  call void @work(i32 %mode)
  br label %join
join:
  %factor = phi i32 [ 1, %cheap ], [ %x, %dear ]
  %product = mul i32 %x, %factor
  ret i32 %product
}
define void @unknown_mode(i32 %x) { call i32 @modes(i32 %x, i32 %x) ret void }
define void @cheap_mode(i32 %x) { call i32 @modes(i32 0, i32 %x) ret void }
define void @dear_mode(i32 %x) { call i32 @modes(i32 1, i32 %x) ret void }
define void @undefined_mode(i32 %x) { call i32 @modes(i32 undef, i32 %x) ret void }

define i32 @identities(i32 %x, i32 %k) {
  %sum = add i32 %x, 5
  %back = sub i32 %sum, %k
  %masked = and i32 %x, %k
  %byte = and i32 %x, 3
  %rest = urem i32 %byte, %k
  %shifted = shl i32 %x, %k
  %times = mul i32 %masked, %x
  ret i32 %times
}
define void @with_zero(i32 %x) { call i32 @identities(i32 %x, i32 0) ret void }
define void @with_five(i32 %x) { call i32 @identities(i32 %x, i32 5) ret void }
define void @with_all_ones(i32 %x) { call i32 @identities(i32 %x, i32 -1) ret void }

define double @floats(double %x, double %k) {
  %scaled = fmul double %x, %k
  %moved = fadd nsz double %scaled, %k
  %whole = fptosi double %k to i32
  %negative = fneg double %k
  %is_small = fcmp olt double %negative, 0.5
  %chosen = select i1 %is_small, double %x, double %moved
  ret double %chosen
}
define void @times_one(double %x) { call double @floats(double %x, double 1.0) ret void }
define void @times_zero(double %x) { call double @floats(double %x, double 0.0) ret void }

define void @intrinsics(i32 %n, ptr %p) {
entry:
  %bits = call i32 @llvm.ctpop.i32(i32 %n)
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %bits, i32 1)
  %overflows = extractvalue { i32, i1 } %pair, 1
  br i1 %overflows, label %slow, label %next
next:
  %is_known = call i1 @llvm.is.constant.i32(i32 %n)
  br i1 %is_known, label %sized, label %slow
sized:
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %is_unknown = icmp eq i64 %size, -1
  br i1 %is_unknown, label %end, label %slow
slow:
  call void @work(i32 %bits)
  br label %end
end:
  ret void
}
define void @known_count(ptr %p) { call void @intrinsics(i32 7, ptr %p) ret void }
define void @unknown_count(i32 %n, ptr %p) { call void @intrinsics(i32 %n, ptr %p) ret void }

define void @pointers(ptr %from, ptr %to) {
entry:
  %is_null = icmp eq ptr %from, null
  br i1 %is_null, label %end, label %measure
measure:
  %start = ptrtoint ptr %from to i64
  %stop = ptrtoint ptr %to to i64
  %length = sub i64 %stop, %start
  %is_short = icmp ult i64 %length, 32
  %is_empty = icmp eq ptr %from, %to
  %skips = or i1 %is_short, %is_empty
  br i1 %skips, label %end, label %long
long:
  call void @keep(ptr %from)
  br label %end
end:
  ret void
}
define void @unrelated(ptr %p, ptr %q) { call void @pointers(ptr %p, ptr %q) ret void }
define void @marked_non_null(ptr %p, ptr %q) { call void @pointers(ptr nonnull %p, ptr %q) ret void }
define void @null_pointer(ptr %q) { call void @pointers(ptr null, ptr %q) ret void }
define void @two_globals() { call void @pointers(ptr @table, ptr @other) ret void }
define void @same_base(ptr %p) {
  %end = getelementptr inbounds i8, ptr %p, i64 16
  call void @pointers(ptr %p, ptr %end)
  ret void
}

define i32 @assumes(i32 %n) {
  %low = and i32 %n, 7
  %is_aligned = icmp eq i32 %low, 0
  call void @llvm.assume(i1 %is_aligned)
  ret i32 %n
}
define void @assumption(i32 %n) { call i32 @assumes(i32 %n) ret void }

define void @cases(i32 %n) {
entry:
  switch i32 %n, label %never [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 4, label %d ]
a:
  call void @work(i32 1)
  ret void
b:
  ret void
c:
  ret void
d:
  br i1 true, label %a, label %b
never:
  unreachable
}
define void @unknown_case(i32 %n) { call void @cases(i32 %n) ret void }
define void @known_case() { call void @cases(i32 1) ret void }
define void @literal_branch() { call void @cases(i32 4) ret void }

define i32 @member({ i32, i32 } %pair) {
  %first = extractvalue { i32, i32 } %pair, 0
  %square = mul i32 %first, %first
  ret i32 %square
}
define void @built_pair(i32 %x) {
  %half = insertvalue { i32, i32 } poison, i32 3, 0
  %pair = insertvalue { i32, i32 } %half, i32 %x, 1
  call i32 @member({ i32, i32 } %pair)
  ret void
}

define i32 @twice(i32 %n) {
  %double = add i32 %n, %n
  ret i32 %double
}
declare i32 @elsewhere(i32)
define i32 @apply(ptr %function, i32 %n) {
  %result = call i32 %function(i32 %n)
  ret i32 %result
}
define void @unknown_function(ptr %f) { call i32 @apply(ptr %f, i32 1) ret void }
define void @defined_function() { call i32 @apply(ptr @twice, i32 1) ret void }
define void @declared_function() { call i32 @apply(ptr @elsewhere, i32 1) ret void }
