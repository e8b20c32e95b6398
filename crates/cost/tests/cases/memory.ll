; Stack slots that dissolve, repeated loads, and what forbids inlining.
; run:
; run: -inline-max-stacksize=1000 -recursive-inline-max-stacksize=4096
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @keep(ptr)
declare i32 @setjmp(ptr) returns_twice
declare void @barrier() noduplicate
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @fields(ptr %p, i1 %escapes) {
entry:
  %second = getelementptr inbounds i32, ptr %p, i64 1
  %a = load i32, ptr %p
  store i32 %a, ptr %second
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  br i1 %escapes, label %leak, label %end
leak:
  call void @keep(ptr %second)
  br label %end
end:
  ret i32 %a
}
define void @on_heap(ptr %p) { call i32 @fields(ptr %p, i1 false) ret void }
define void @dissolves() {
  %slot = alloca [2 x i32]
  call i32 @fields(ptr %slot, i1 false)
  ret void
}
define void @escapes() {
  %slot = alloca [2 x i32]
  call i32 @fields(ptr %slot, i1 true)
  ret void
}

define i32 @reloads(ptr %p, i1 %writes) {
entry:
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %c = load volatile i32, ptr %p
  br i1 %writes, label %write, label %end
write:
  store i32 0, ptr %p
  br label %end
end:
  ret i32 %b
}
define void @only_reads(ptr %p) { call i32 @reloads(ptr %p, i1 false) ret void }
define void @also_writes(ptr %p) { call i32 @reloads(ptr %p, i1 true) ret void }

define void @copies(ptr byval([5 x i64]) %small, ptr byval([50 x i64]) %large) { ret void }
define void @by_value(ptr %p) {
  call void @copies(ptr byval([5 x i64]) %p, ptr byval([50 x i64]) %p)
  ret void
}

define void @buffer(i64 %size) {
  %slot = alloca i8, i64 %size
  call void @keep(ptr %slot)
  ret void
}
define void @unknown_size(i64 %n) { call void @buffer(i64 %n) ret void }
define void @small_size() { call void @buffer(i64 64) ret void }
define void @huge_size() { call void @buffer(i64 100000) ret void }

define void @frame() {
  %slot = alloca [2000 x i8]
  call void @keep(ptr %slot)
  ret void
}
define void @counted_frame() {
  %slot = alloca i8, i64 2000
  call void @keep(ptr %slot)
  ret void
}
define void @large_frame() { call void @frame() ret void }
define void @large_count() { call void @counted_frame() ret void }
define void @recursive_caller() noinline {
  call void @frame()
  call void @recursive_caller()
  ret void
}

define void @guarded(i32 %which, ptr %p) {
entry:
  switch i32 %which, label %end [ i32 1, label %jump  i32 2, label %grow  i32 3, label %wait ]
jump:
  call i32 @setjmp(ptr %p)
  br label %end
grow:
  %slot = alloca i32
  br label %end
wait:
  call void @barrier()
  br label %end
end:
  ret void
}
define void @all_dead(ptr %p) { call void @guarded(i32 0, ptr %p) ret void }
define void @live_setjmp(ptr %p) { call void @guarded(i32 1, ptr %p) ret void }
define void @live_alloca(ptr %p) { call void @guarded(i32 2, ptr %p) ret void }
define void @live_barrier(ptr %p) { call void @guarded(i32 3, ptr %p) ret void }

define void @descend(i1 %again) {
entry:
  br i1 %again, label %deeper, label %end
deeper:
  call void @descend(i1 %again) noinline
  br label %end
end:
  ret void
}
define void @dead_recursion() { call void @descend(i1 false) ret void }
define void @live_recursion(i1 %b) { call void @descend(i1 %b) ret void }
