; What only the full decoder reads. A line that ends in a number needs that release of LLVM.
target datalayout = "e-m:e-p270:32:32-i64:64-f80:128-n8:16:32:64-S128"

%pair = type { i8, i64 }

@integers = constant { i1, i8, i65, i128, i200, i200 } { i1 true, i8 -3, i65 -1, i128 18446744073709551616, i200 -2, i200 680564733841876926926749214863536422912 }
@floats = constant { half, bfloat, float, double } { half 0xH3C01, bfloat 0xR3F81, float 0x3FB99999A0000000, double -1.5e+300 }
@wide = constant { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000800000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@round = constant { half, x86_fp80, fp128, ppc_fp128 } { half 0xH2E66, x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD, fp128 0xL00000000000000004000800000000000, ppc_fp128 0xM3FF80000000000000000000000000000 }
@odd = constant [7 x float] [float -0.0, float 0x7FF0000000000000, float 0xFFF0000000000000, float 0x7FF8000000000000, float 0xFFF8000020000000, float 0x7FF0000020000000, float 0x36A0000000000000]
@words = local_unnamed_addr constant [3 x i16] [i16 1, i16 -1, i16 258], section "data", align 8
@text = private unnamed_addr constant [4 x i8] c"a\FF\\\00"
@pairs = constant [3 x %pair] [%pair { i8 1, i64 2 }, %pair zeroinitializer, %pair { i8 undef, i64 poison }]
@vectors = constant { <2 x i32>, <2 x i1>, <2 x ptr> } { <2 x i32> <i32 7, i32 7>, <2 x i1> <i1 true, i1 false>, <2 x ptr> <ptr @text, ptr null> }
@relative = constant i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @leaf to i64), i64 ptrtoint (ptr @relative to i64)) to i32) ; 16
@inside = constant ptr getelementptr inbounds ([3 x %pair], ptr @pairs, i64 0, i64 1, i32 1)
@ranged = constant ptr getelementptr inbounds nuw inrange(-2, 4) (i8, ptr @words, i64 2) ; 19
@signed = constant ptr ptrauth (ptr @leaf, i32 1, i64 7) ; 19
@bytes = constant { b8, b128, [2 x b8], [2 x b16] } { b8 -1, b128 18446744073709551617, [2 x b8] c"ab", [2 x b16] [b16 1, b16 2] } ; 23
@unchecked = constant ptr no_cfi @leaf
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %first), ptr blockaddress(@jumps, %second)]
@local = thread_local(initialexec) addrspace(3) externally_initialized global i32 0, align 4
@second = unnamed_addr alias i16, getelementptr (i8, ptr @words, i64 2)

declare void @leaf() align 16
declare i32 @personality(...)
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)

define void @flags(i32 %n, float %x, ptr %p, <vscale x 2 x i32> %v) {
  %1 = add nuw i32 %n, 1
  %2 = shl nsw i32 %1, 2
  %3 = sdiv exact i32 %2, 4
  %4 = frem nnan nsz float %x, 2.0
  %5 = fcmp ninf ult float %4, %x
  %6 = select arcp i1 %5, float %x, float %4
  %7 = fneg contract float %6
  %8 = fmul afn reassoc float %7, %7
  %9 = getelementptr inbounds %pair, ptr %p, i64 1, i32 1
  %a = or disjoint i32 %n, 1 ; 18
  %b = zext nneg i32 %n to i64 ; 18
  %c = trunc nsw i32 %n to i8 ; 19
  %d = uitofp nneg i32 %n to float ; 19
  %e = getelementptr nuw i8, ptr %p, i64 1 ; 19
  %f = add <vscale x 2 x i32> %v, splat (i32 3) ; 19
  %g = icmp samesign ugt i32 %n, 1 ; 20
  %h = fpext nsz float %x to double ; 20
  %i = ptrtoaddr ptr %p to i64 ; 22
  %j = uitofp nsz nneg i32 %n to float ; 23
  %k = sitofp nsz i32 %n to float ; 23
  ret void
}

define void @memory(ptr %p, float %x) strictfp {
  %error = alloca swifterror ptr
  %large = alloca i8, align 4294967296
  %1 = load i64, ptr %p, !tbaa !10, !range !13, !invariant.load !0
  %2 = load volatile ptr, ptr %p, align 1, !nonnull !0
  store atomic i32 1, ptr %p syncscope("singlethread") release, align 4, !tbaa !10
  %3 = cmpxchg weak volatile ptr %p, i64 %1, i64 0 acq_rel monotonic
  %4 = atomicrmw fmax ptr %p, float %x seq_cst, align 8
  %a = atomicrmw usub_sat ptr %p, i32 1 acquire ; 20
  %b = atomicrmw fminimum ptr %p, float %x acquire ; 21
  %c = atomicrmw fminimumnum ptr %p, float %x acquire ; 23
  %d = atomicrmw elementwise add ptr %p, <2 x i32> zeroinitializer acquire ; 23
  %5 = call fast float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %6 = call i32 asm sideeffect unwind "nop", "=r,~{memory}"() strictfp
  ret void
}

define float @jumps(i32 %n, ptr %p) personality ptr @personality !prof !1 {
  switch i32 %n, label %first [ i32 1, label %second
                                i32 -2, label %loop ], !prof !2
loop:
  %sum = phi nsz float [ 0.0, %0 ], [ %next, %loop ]
  %next = fadd float %sum, 1.0
  %done = fcmp ogt float %next, 9.0
  br i1 %done, label %first, label %loop, !prof !3, !unpredictable !0, !irr_loop !4
first:
  indirectbr ptr %p, [ label %first, label %second ]
second:
  invoke coldcc void %p() [ "deopt"(i32 %n), "other"() ] to label %end unwind label %pad, !prof !5, !callees !6
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @text filter [1 x ptr] [ptr @words]
  resume { ptr, i32 } %caught
end:
  ret float poison
}

!llvm.module.flags = !{!20}

!0 = !{}
!1 = !{!"function_entry_count", i64 1000}
!2 = !{!"branch_weights", i32 1, i32 2, i32 4294967295}
!3 = !{!"branch_weights", i32 2000, i32 1}
!4 = !{!"loop_header_weight", i64 9}
!5 = !{!"VP", i32 0, i64 30, i64 -1, i64 20}
!6 = !{ptr @leaf}
!10 = !{!11, !11, i64 0}
!11 = !{!"long", !12, i64 0}
!12 = !{!"root"}
!13 = !{i64 0, i64 10}
!20 = !{i32 1, !"ProfileSummary", !{!21, !22, !23, !24, !25, !26, !27, !28, !29, !30}}
!21 = !{!"ProfileFormat", !"InstrProf"}
!22 = !{!"TotalCount", i64 10000}
!23 = !{!"MaxCount", i64 1000}
!24 = !{!"MaxInternalCount", i64 100}
!25 = !{!"MaxFunctionCount", i64 900}
!26 = !{!"NumCounts", i64 30}
!27 = !{!"NumFunctions", i64 3}
!28 = !{!"IsPartialProfile", i64 1}
!29 = !{!"PartialProfileRatio", double 0.25}
!30 = !{!"DetailedSummary", !{!{i32 990000, i64 100, i32 2}}}
