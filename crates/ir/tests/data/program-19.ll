; ModuleID = '<stdin>'
source_filename = "program.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Big = type { [5 x i64] }
%struct.Guard = type { i8 }

@hook = dso_local local_unnamed_addr global ptr null, align 8, !dbg !0
@_ZTIi = external constant ptr
@.str = private unnamed_addr constant [9 x i8] c"%d %f %p\00", align 1, !dbg !5
@_ZZ4jumpiE7targets = internal unnamed_addr constant [2 x ptr] [ptr blockaddress(@_Z4jumpi, %6), ptr blockaddress(@_Z4jumpi, %8)], align 16, !dbg !12
@.str.1 = private unnamed_addr constant [5 x i8] c"even\00", align 1, !dbg !26
@.str.2 = private unnamed_addr constant [3 x i8] c"%d\00", align 1, !dbg !31

; Function Attrs: mustprogress uwtable
define dso_local noundef i32 @_Z3runi3Big(i32 noundef %0, ptr noundef byval(%struct.Big) align 8 %1) local_unnamed_addr #0 personality ptr @__gxx_personality_v0 !dbg !46 {
  %3 = alloca %struct.Guard, align 1, !DIAssignID !65
    #dbg_assign(i1 undef, !57, !DIExpression(), !65, ptr %3, !DIExpression(), !66)
  %4 = alloca %struct.Big, align 8
    #dbg_value(i32 %0, !55, !DIExpression(), !66)
    #dbg_declare(ptr %1, !56, !DIExpression(), !67)
  call void @llvm.lifetime.start.p0(i64 1, ptr nonnull %3) #6, !dbg !68
  %5 = load ptr, ptr @hook, align 8, !dbg !69, !tbaa !71
  invoke void %5(i32 noundef %0)
          to label %6 unwind label %8, !dbg !69

6:                                                ; preds = %2
  call void @llvm.lifetime.start.p0(i64 40, ptr nonnull %4) #6, !dbg !75
  invoke void @_Z4copy3Big(ptr dead_on_unwind nonnull writable sret(%struct.Big) align 8 %4, ptr noundef nonnull byval(%struct.Big) align 8 %1)
          to label %7 unwind label %10, !dbg !75

7:                                                ; preds = %6
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %1, ptr noundef nonnull align 8 dereferenceable(40) %4, i64 40, i1 false), !dbg !76, !tbaa.struct !77
  call void @llvm.lifetime.end.p0(i64 40, ptr nonnull %4) #6, !dbg !79
  br label %25, !dbg !80

8:                                                ; preds = %2
  %9 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !81
  br label %12, !dbg !81

10:                                               ; preds = %6
  %11 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !81
  call void @llvm.lifetime.end.p0(i64 40, ptr nonnull %4) #6, !dbg !79
  br label %12, !dbg !79

12:                                               ; preds = %10, %8
  %13 = phi { ptr, i32 } [ %11, %10 ], [ %9, %8 ]
  %14 = extractvalue { ptr, i32 } %13, 1, !dbg !81
  %15 = call i32 @llvm.eh.typeid.for.p0(ptr nonnull @_ZTIi) #6, !dbg !80
  %16 = icmp eq i32 %14, %15, !dbg !80
  br i1 %16, label %17, label %34, !dbg !80

17:                                               ; preds = %12
  %18 = extractvalue { ptr, i32 } %13, 0, !dbg !81
  %19 = call ptr @__cxa_begin_catch(ptr %18) #6, !dbg !80
  %20 = load i32, ptr %19, align 4, !dbg !80, !tbaa !82
    #dbg_value(i32 %20, !64, !DIExpression(), !66)
  %21 = sitofp i32 %20 to double, !dbg !84
  %22 = fmul double %21, 5.000000e-01, !dbg !86
  %23 = invoke i32 (ptr, ...) @print(ptr noundef nonnull @.str, i32 noundef %20, double noundef %22, ptr noundef nonnull %1)
          to label %24 unwind label %30, !dbg !87

24:                                               ; preds = %17
  call void @__cxa_end_catch() #6, !dbg !88
  br label %25, !dbg !88

25:                                               ; preds = %24, %7
  call void asm sideeffect "nop", "~{dirflag},~{fpsr},~{flags}"() #6, !dbg !89, !srcloc !90
    #dbg_value(i32 %0, !91, !DIExpression(), !94)
    #dbg_value(i32 %0, !96, !DIExpression(), !99)
  %26 = add nsw i32 %0, 1, !dbg !101
  %27 = invoke noundef i32 (ptr, ...) @print(ptr noundef nonnull @.str.2, i32 noundef %26)
          to label %28 unwind label %32, !dbg !102

28:                                               ; preds = %25
  %29 = shl nsw i32 %27, 1, !dbg !103
  call void @_ZN5GuardD1Ev(ptr noundef nonnull align 1 dereferenceable(1) %3) #6, !dbg !104
  call void @llvm.lifetime.end.p0(i64 1, ptr nonnull %3) #6, !dbg !104
  ret i32 %29, !dbg !104

30:                                               ; preds = %17
  %31 = landingpad { ptr, i32 }
          cleanup, !dbg !105
  call void @__cxa_end_catch() #6, !dbg !88
  br label %34, !dbg !88

32:                                               ; preds = %25
  %33 = landingpad { ptr, i32 }
          cleanup, !dbg !104
  br label %34, !dbg !104

34:                                               ; preds = %32, %30, %12
  %35 = phi { ptr, i32 } [ %33, %32 ], [ %31, %30 ], [ %13, %12 ], !dbg !104
  call void @_ZN5GuardD1Ev(ptr noundef nonnull align 1 dereferenceable(1) %3) #6, !dbg !104
  call void @llvm.lifetime.end.p0(i64 1, ptr nonnull %3) #6, !dbg !104
  resume { ptr, i32 } %35, !dbg !104
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #1

declare i32 @__gxx_personality_v0(...)

declare !dbg !106 void @_Z4copy3Big(ptr dead_on_unwind writable sret(%struct.Big) align 8, ptr noundef byval(%struct.Big) align 8) local_unnamed_addr #2

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias nocapture writeonly, ptr noalias nocapture readonly, i64, i1 immarg) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #1

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #4

declare ptr @__cxa_begin_catch(ptr) local_unnamed_addr

declare !dbg !109 i32 @print(ptr noundef, ...) local_unnamed_addr #2

declare void @__cxa_end_catch() local_unnamed_addr

; Function Attrs: nounwind
declare void @_ZN5GuardD1Ev(ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #5

; Function Attrs: mustprogress uwtable
define dso_local noundef i32 @_Z4jumpi(i32 noundef %0) #0 !dbg !14 {
    #dbg_value(i32 %0, !19, !DIExpression(), !113)
  %2 = and i32 %0, 1, !dbg !114
  %3 = zext nneg i32 %2 to i64, !dbg !115
  %4 = getelementptr inbounds [2 x ptr], ptr @_ZZ4jumpiE7targets, i64 0, i64 %3, !dbg !115
  %5 = load ptr, ptr %4, align 8, !dbg !115, !tbaa !71
  indirectbr ptr %5, [label %6, label %8]

6:                                                ; preds = %1
    #dbg_label(!20, !116)
  %7 = tail call i32 (ptr, ...) @print(ptr noundef nonnull @.str.1), !dbg !117
  br label %8, !dbg !118

8:                                                ; preds = %1, %6
  %9 = phi i32 [ %7, %6 ], [ 1, %1 ], !dbg !113
  ret i32 %9, !dbg !119
}

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind memory(none) }
attributes #5 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!39, !40, !41, !42, !43, !44, !45}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "hook", scope: !2, file: !3, line: 6, type: !36, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "program.cpp", directory: "/src", checksumkind: CSK_MD5, checksum: "a940c1021a26d3e77d0b15fc22683e50")
!4 = !{!0, !5, !12, !26, !31}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(scope: null, file: !3, line: 17, type: !7, isLocal: true, isDefinition: true)
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 72, elements: !10)
!8 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !{!11}
!11 = !DISubrange(count: 9)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "targets", scope: !14, file: !3, line: 24, type: !22, isLocal: true, isDefinition: true)
!14 = distinct !DISubprogram(name: "jump", linkageName: "_Z4jumpi", scope: !3, file: !3, line: 23, type: !15, scopeLine: 23, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !18)
!15 = !DISubroutineType(types: !16)
!16 = !{!17, !17}
!17 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!18 = !{!19, !20, !21}
!19 = !DILocalVariable(name: "n", arg: 1, scope: !14, file: !3, line: 23, type: !17)
!20 = !DILabel(scope: !14, name: "even", file: !3, line: 26)
!21 = !DILabel(scope: !14, name: "odd", file: !3, line: 28)
!22 = !DICompositeType(tag: DW_TAG_array_type, baseType: !23, size: 128, elements: !24)
!23 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!24 = !{!25}
!25 = !DISubrange(count: 2)
!26 = !DIGlobalVariableExpression(var: !27, expr: !DIExpression())
!27 = distinct !DIGlobalVariable(scope: null, file: !3, line: 27, type: !28, isLocal: true, isDefinition: true)
!28 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 40, elements: !29)
!29 = !{!30}
!30 = !DISubrange(count: 5)
!31 = !DIGlobalVariableExpression(var: !32, expr: !DIExpression())
!32 = distinct !DIGlobalVariable(scope: null, file: !3, line: 8, type: !33, isLocal: true, isDefinition: true)
!33 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 24, elements: !34)
!34 = !{!35}
!35 = !DISubrange(count: 3)
!36 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !37, size: 64)
!37 = !DISubroutineType(types: !38)
!38 = !{null, !17}
!39 = !{i32 7, !"Dwarf Version", i32 5}
!40 = !{i32 2, !"Debug Info Version", i32 3}
!41 = !{i32 1, !"wchar_size", i32 4}
!42 = !{i32 8, !"PIC Level", i32 2}
!43 = !{i32 7, !"PIE Level", i32 2}
!44 = !{i32 7, !"uwtable", i32 2}
!45 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!46 = distinct !DISubprogram(name: "run", linkageName: "_Z3runi3Big", scope: !3, file: !3, line: 11, type: !47, scopeLine: 11, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !54)
!47 = !DISubroutineType(types: !48)
!48 = !{!17, !17, !49}
!49 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Big", file: !3, line: 3, size: 320, flags: DIFlagTypePassByValue, elements: !50, identifier: "_ZTS3Big")
!50 = !{!51}
!51 = !DIDerivedType(tag: DW_TAG_member, name: "words", scope: !49, file: !3, line: 3, baseType: !52, size: 320)
!52 = !DICompositeType(tag: DW_TAG_array_type, baseType: !53, size: 320, elements: !29)
!53 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!54 = !{!55, !56, !57, !64}
!55 = !DILocalVariable(name: "n", arg: 1, scope: !46, file: !3, line: 11, type: !17)
!56 = !DILocalVariable(name: "big", arg: 2, scope: !46, file: !3, line: 11, type: !49)
!57 = !DILocalVariable(name: "guard", scope: !46, file: !3, line: 12, type: !58)
!58 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Guard", file: !3, line: 4, size: 8, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !59, identifier: "_ZTS5Guard")
!59 = !{!60}
!60 = !DISubprogram(name: "~Guard", scope: !58, file: !3, line: 4, type: !61, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!61 = !DISubroutineType(types: !62)
!62 = !{null, !63}
!63 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !58, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!64 = !DILocalVariable(name: "code", scope: !46, file: !3, line: 16, type: !17)
!65 = distinct !DIAssignID()
!66 = !DILocation(line: 0, scope: !46)
!67 = !DILocation(line: 11, column: 20, scope: !46)
!68 = !DILocation(line: 12, column: 3, scope: !46)
!69 = !DILocation(line: 14, column: 5, scope: !70)
!70 = distinct !DILexicalBlock(scope: !46, file: !3, line: 13, column: 7)
!71 = !{!72, !72, i64 0}
!72 = !{!"any pointer", !73, i64 0}
!73 = !{!"omnipotent char", !74, i64 0}
!74 = !{!"Simple C++ TBAA"}
!75 = !DILocation(line: 15, column: 11, scope: !70)
!76 = !DILocation(line: 15, column: 9, scope: !70)
!77 = !{i64 0, i64 40, !78}
!78 = !{!73, !73, i64 0}
!79 = !DILocation(line: 15, column: 5, scope: !70)
!80 = !DILocation(line: 16, column: 3, scope: !70)
!81 = !DILocation(line: 21, column: 1, scope: !70)
!82 = !{!83, !83, i64 0}
!83 = !{!"int", !73, i64 0}
!84 = !DILocation(line: 17, column: 29, scope: !85)
!85 = distinct !DILexicalBlock(scope: !46, file: !3, line: 16, column: 22)
!86 = !DILocation(line: 17, column: 34, scope: !85)
!87 = !DILocation(line: 17, column: 5, scope: !85)
!88 = !DILocation(line: 18, column: 3, scope: !85)
!89 = !DILocation(line: 19, column: 3, scope: !46)
!90 = !{i64 568}
!91 = !DILocalVariable(name: "x", arg: 1, scope: !92, file: !3, line: 9, type: !17)
!92 = distinct !DISubprogram(name: "outer", linkageName: "_ZL5outeri", scope: !3, file: !3, line: 9, type: !15, scopeLine: 9, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !93)
!93 = !{!91}
!94 = !DILocation(line: 0, scope: !92, inlinedAt: !95)
!95 = distinct !DILocation(line: 20, column: 10, scope: !46)
!96 = !DILocalVariable(name: "x", arg: 1, scope: !97, file: !3, line: 8, type: !17)
!97 = distinct !DISubprogram(name: "inner", linkageName: "_ZL5inneri", scope: !3, file: !3, line: 8, type: !15, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !98)
!98 = !{!96}
!99 = !DILocation(line: 0, scope: !97, inlinedAt: !100)
!100 = distinct !DILocation(line: 9, column: 72, scope: !92, inlinedAt: !95)
!101 = !DILocation(line: 8, column: 86, scope: !97, inlinedAt: !100)
!102 = !DILocation(line: 8, column: 72, scope: !97, inlinedAt: !100)
!103 = !DILocation(line: 9, column: 81, scope: !92, inlinedAt: !95)
!104 = !DILocation(line: 21, column: 1, scope: !46)
!105 = !DILocation(line: 21, column: 1, scope: !85)
!106 = !DISubprogram(name: "copy", linkageName: "_Z4copy3Big", scope: !3, file: !3, line: 5, type: !107, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!107 = !DISubroutineType(types: !108)
!108 = !{!49, !49}
!109 = !DISubprogram(name: "print", scope: !3, file: !3, line: 2, type: !110, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!110 = !DISubroutineType(types: !111)
!111 = !{!17, !112, null}
!112 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!113 = !DILocation(line: 0, scope: !14)
!114 = !DILocation(line: 25, column: 19, scope: !14)
!115 = !DILocation(line: 25, column: 9, scope: !14)
!116 = !DILocation(line: 26, column: 1, scope: !14)
!117 = !DILocation(line: 27, column: 10, scope: !14)
!118 = !DILocation(line: 27, column: 3, scope: !14)
!119 = !DILocation(line: 30, column: 1, scope: !14)
