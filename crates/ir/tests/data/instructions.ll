; Each instruction feeds a variadic call, whose argument types bitcode leaves to be inferred.
source_filename = "instructions"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
%outer = type { i8, %inner, x86_fp80 }
%inner = type <{ i8, [3 x i32] }>
%0 = type { i1 }
@0 = private constant [3 x i8] c"};\00"
@table = global { ptr, i64 } { ptr @sink, i64 ptrtoint (ptr getelementptr (i8, ptr @0, i64 1) to i64) }
@outside = external hidden global i32, align 4
@"odd name\22" = alias void (...), ptr @1
@picked = ifunc void (), ptr @resolver

declare void @sink(...)
declare i32 @personality(...)
define internal void @1(...) { musttail call void (...) @sink(...) ret void }
define ptr @resolver() gc "shadow-stack" { ret ptr @sink }

define fastcc void @values(ptr %p, <4 x i32> %v, i32, <vscale x 2 x i64> %s) {
  %a = alloca %outer  %dynamic = alloca %0, i32 %0  %many = alloca inalloca <3 x float>, i64 7
  store volatile ptr @outside, ptr %a
  %less = icmp slt <4 x i32> %v, zeroinitializer
  %wide = shufflevector <4 x i32> %v, <4 x i32> undef, <8 x i32> zeroinitializer
  %lane = extractelement <8 x i32> %wide, i64 1
  %put = insertelement <vscale x 2 x i64> %s, i64 1, i32 0
  %each = getelementptr i8, ptr %p, <4 x i32> %v
  %pair = cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst
  %done = extractvalue { i32, i1 } %pair, 1
  %again = insertvalue { i32, i1 } %pair, i32 2, 0
  %old = atomicrmw volatile add ptr %p, i16 1 monotonic
  %next = va_arg ptr %p, double
  %minus = fneg fast double %next
  %chosen = select i1 %done, ptr @table, ptr null
  %frozen = freeze i16 %old
  %loaded = load atomic i64, ptr %a acquire, align 8
  fence seq_cst
  tail call void (...) @sink(<4 x i1> %less, <8 x i32> %wide, i32 %lane, <vscale x 2 x i64> %put, <4 x ptr> %each)
  call void (...) @"odd name\22"({ i32, i1 } %again, i1 %done, double %minus, ptr %chosen, i16 %frozen, i64 %loaded)
  notail call void (...) @sink(i8 -1, i64 -1, i128 5, i1 true, i32 %0, ptr byval(%inner) align 4 %p) [ "deopt"(ptr @0) ]
  call addrspace(1) void addrspacecast (ptr @picked to ptr addrspace(1))()
  br i1 false, label %last, label %2
uses:
  call void (...) @sink(float %later)
  switch i8 -1, label %2 [ i8 1, label %uses i8 255, label %last ]
2:
  %later = phi float [ 1.0, %1 ], [ 2.0, %uses ]
  callbr void asm "jmp ${0:l}", "!i"() to label %uses [label %last]
last:
  unreachable
}

define void @funclets() personality ptr @personality {
  invoke void (...) @sink() to label %done unwind label %dispatch
early:
  call void (...) @sink() [ "funclet"(token %caught) ]
  catchret from %caught to label %done
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %caught = catchpad within %switch [ptr @outside, i32 0, ptr null]
  br label %early
clean:
  %pad = cleanuppad within none []
  call void (...) @sink() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}

declare noalias ptr @allocate(i64 allocalign, i64, ptr nocapture readonly dereferenceable(8)) #0
declare void @frame() uwtable(sync) alignstack(16) vscale_range(2) argmemonly "empty"="" "key"="a\0Ab"
attributes #0 = { allocsize(1) allockind("alloc,zeroed") uwtable inaccessiblememonly }

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wide", i64 -2}
!1 = !{i32 1, !"text", !"value"}
