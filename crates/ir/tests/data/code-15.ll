; ModuleID = '<stdin>'
source_filename = "<stdin>"
target datalayout = "e-m:e-p270:32:32-i64:64-f80:128-n8:16:32:64-S128"

%pair = type { i8, i64 }

@integers = constant { i1, i8, i65, i128, i200, i200 } { i1 true, i8 -3, i65 -1, i128 18446744073709551616, i200 -2, i200 680564733841876926926749214863536422912 }
@floats = constant { half, bfloat, float, double } { half 0xH3C01, bfloat 0xR3F81, float 0x3FB99999A0000000, double -1.500000e+300 }
@wide = constant { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000800000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@round = constant { half, x86_fp80, fp128, ppc_fp128 } { half 0xH2E66, x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD, fp128 0xL00000000000000004000800000000000, ppc_fp128 0xM3FF80000000000000000000000000000 }
@odd = constant [7 x float] [float -0.000000e+00, float 0x7FF0000000000000, float 0xFFF0000000000000, float 0x7FF8000000000000, float 0xFFF8000020000000, float 0x7FF0000020000000, float 0x36A0000000000000]
@words = local_unnamed_addr constant [3 x i16] [i16 1, i16 -1, i16 258], section "data", align 8
@text = private unnamed_addr constant [4 x i8] c"a\FF\\\00"
@pairs = constant [3 x %pair] [%pair { i8 1, i64 2 }, %pair zeroinitializer, %pair { i8 undef, i64 poison }]
@vectors = constant { <2 x i32>, <2 x i1>, <2 x ptr> } { <2 x i32> <i32 7, i32 7>, <2 x i1> <i1 true, i1 false>, <2 x ptr> <ptr @text, ptr null> }
@inside = constant ptr getelementptr inbounds ([3 x %pair], ptr @pairs, i64 0, i64 1, i32 1)
@unchecked = constant ptr no_cfi @leaf
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %first), ptr blockaddress(@jumps, %second)]
@local = thread_local(initialexec) addrspace(3) externally_initialized global i32 0, align 4

@second = unnamed_addr alias i16, getelementptr (i8, ptr @words, i64 2)

declare void @leaf() align 16

declare i32 @personality(...)

; Function Attrs: inaccessiblememonly nocallback nofree nosync nounwind willreturn
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata) #0

define void @flags(i32 %n, float %x, ptr %p, <vscale x 2 x i32> %v) {
  %1 = add nuw i32 %n, 1
  %2 = shl nsw i32 %1, 2
  %3 = sdiv exact i32 %2, 4
  %4 = frem nnan nsz float %x, 2.000000e+00
  %5 = fcmp ninf ult float %4, %x
  %6 = select arcp i1 %5, float %x, float %4
  %7 = fneg contract float %6
  %8 = fmul reassoc afn float %7, %7
  %9 = getelementptr inbounds %pair, ptr %p, i64 1, i32 1
  ret void
}

; Function Attrs: strictfp
define void @memory(ptr %p, float %x) #1 {
  %error = alloca swifterror ptr, align 8
  %large = alloca i8, align 4294967296
  %1 = load i64, ptr %p, align 8, !tbaa !14, !range !17, !invariant.load !18
  %2 = load volatile ptr, ptr %p, align 1, !nonnull !18
  store atomic i32 1, ptr %p syncscope("singlethread") release, align 4, !tbaa !14
  %3 = cmpxchg weak volatile ptr %p, i64 %1, i64 0 acq_rel monotonic, align 8
  %4 = atomicrmw fmax ptr %p, float %x seq_cst, align 8
  %5 = call fast float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") #1
  %6 = call i32 asm sideeffect unwind "nop", "=r,~{memory}"() #1
  ret void
}

define float @jumps(i32 %n, ptr %p) personality ptr @personality !prof !19 {
  switch i32 %n, label %first [
    i32 1, label %second
    i32 -2, label %loop
  ], !prof !20

loop:                                             ; preds = %loop, %0
  %sum = phi nsz float [ 0.000000e+00, %0 ], [ %next, %loop ]
  %next = fadd float %sum, 1.000000e+00
  %done = fcmp ogt float %next, 9.000000e+00
  br i1 %done, label %first, label %loop, !prof !21, !unpredictable !18, !irr_loop !22

first:                                            ; preds = %first, %loop, %0
  indirectbr ptr %p, [label %first, label %second]

second:                                           ; preds = %first, %0
  invoke coldcc void %p() [ "deopt"(i32 %n), "other"() ]
          to label %end unwind label %pad, !prof !23, !callees !24

pad:                                              ; preds = %second
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @text
          filter [1 x ptr] [ptr @words]
  resume { ptr, i32 } %caught

end:                                              ; preds = %second
  ret float poison
}

attributes #0 = { inaccessiblememonly nocallback nofree nosync nounwind willreturn }
attributes #1 = { strictfp }

!llvm.module.flags = !{!0}

!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!2, !3, !4, !5, !6, !7, !8, !9, !10, !11}
!2 = !{!"ProfileFormat", !"InstrProf"}
!3 = !{!"TotalCount", i64 10000}
!4 = !{!"MaxCount", i64 1000}
!5 = !{!"MaxInternalCount", i64 100}
!6 = !{!"MaxFunctionCount", i64 900}
!7 = !{!"NumCounts", i64 30}
!8 = !{!"NumFunctions", i64 3}
!9 = !{!"IsPartialProfile", i64 1}
!10 = !{!"PartialProfileRatio", double 2.500000e-01}
!11 = !{!"DetailedSummary", !12}
!12 = !{!13}
!13 = !{i32 990000, i64 100, i32 2}
!14 = !{!15, !15, i64 0}
!15 = !{!"long", !16, i64 0}
!16 = !{!"root"}
!17 = !{i64 0, i64 10}
!18 = !{}
!19 = !{!"function_entry_count", i64 1000}
!20 = !{!"branch_weights", i32 1, i32 2, i32 -1}
!21 = !{!"branch_weights", i32 2000, i32 1}
!22 = !{!"loop_header_weight", i64 9}
!23 = !{!"VP", i32 0, i64 30, i64 -1, i64 20}
!24 = !{ptr @leaf}
