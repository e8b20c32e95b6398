; ModuleID = '<stdin>'
source_filename = "program.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Big = type { [5 x i64] }
%struct.Guard = type { i8 }

@hook = dso_local local_unnamed_addr global ptr null, align 8, !dbg !0
@_ZTIi = external constant ptr
@.str = private unnamed_addr constant [9 x i8] c"%d %f %p\00", align 1, !dbg !5
@_ZZ4jumpiE7targets = internal unnamed_addr constant [2 x ptr] [ptr blockaddress(@_Z4jumpi, %6), ptr blockaddress(@_Z4jumpi, %8)], align 16, !dbg !26
@.str.1 = private unnamed_addr constant [5 x i8] c"even\00", align 1, !dbg !12
@.str.2 = private unnamed_addr constant [3 x i8] c"%d\00", align 1, !dbg !17

; Function Attrs: mustprogress uwtable
define dso_local noundef range(i32 -2147483648, 2147483647) i32 @_Z3runi3Big(i32 noundef %0, ptr noundef byval(%struct.Big) align 8 %1) local_unnamed_addr #0 personality ptr @__gxx_personality_v0 !dbg !50 {
  %3 = alloca %struct.Guard, align 1, !DIAssignID !69
    #dbg_assign(i1 poison, !61, !DIExpression(), !69, ptr %3, !DIExpression(), !70)
  %4 = alloca %struct.Big, align 8
    #dbg_value(i32 %0, !59, !DIExpression(), !70)
    #dbg_declare(ptr %1, !60, !DIExpression(), !71)
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #5, !dbg !72
  %5 = load ptr, ptr @hook, align 8, !dbg !73, !tbaa !75
  invoke void %5(i32 noundef %0)
          to label %6 unwind label %8, !dbg !73

6:                                                ; preds = %2
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #5, !dbg !77
  invoke void @_Z4copy3Big(ptr dead_on_unwind nonnull writable sret(%struct.Big) align 8 %4, ptr noundef nonnull byval(%struct.Big) align 8 %1)
          to label %7 unwind label %10, !dbg !77

7:                                                ; preds = %6
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %1, ptr noundef nonnull align 8 dereferenceable(40) %4, i64 40, i1 false), !dbg !78, !tbaa.struct !79
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #5, !dbg !81
  br label %25, !dbg !82

8:                                                ; preds = %2
  %9 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !83
  br label %12, !dbg !83

10:                                               ; preds = %6
  %11 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !83
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #5, !dbg !81
  br label %12, !dbg !81

12:                                               ; preds = %10, %8
  %13 = phi { ptr, i32 } [ %11, %10 ], [ %9, %8 ]
  %14 = extractvalue { ptr, i32 } %13, 1, !dbg !83
  %15 = call i32 @llvm.eh.typeid.for.p0(ptr nonnull @_ZTIi) #5, !dbg !82
  %16 = icmp eq i32 %14, %15, !dbg !82
  br i1 %16, label %17, label %34, !dbg !82

17:                                               ; preds = %12
  %18 = extractvalue { ptr, i32 } %13, 0, !dbg !83
  %19 = call ptr @__cxa_begin_catch(ptr %18) #5, !dbg !82
  %20 = load i32, ptr %19, align 4, !dbg !84, !tbaa !85
    #dbg_value(i32 %20, !68, !DIExpression(), !70)
  %21 = sitofp i32 %20 to double, !dbg !86
  %22 = fmul nnan double %21, 5.000000e-01, !dbg !88
  %23 = invoke i32 (ptr, ...) @print(ptr noundef nonnull @.str, i32 noundef %20, double noundef %22, ptr noundef nonnull %1)
          to label %24 unwind label %30, !dbg !89

24:                                               ; preds = %17
  call void @__cxa_end_catch() #5, !dbg !90
  br label %25, !dbg !90

25:                                               ; preds = %24, %7
  call void asm sideeffect "nop", "~{dirflag},~{fpsr},~{flags}"() #5, !dbg !91, !srcloc !92
    #dbg_value(i32 %0, !93, !DIExpression(), !96)
    #dbg_value(i32 %0, !98, !DIExpression(), !101)
  %26 = add nsw i32 %0, 1, !dbg !103
  %27 = invoke noundef i32 (ptr, ...) @print(ptr noundef nonnull @.str.2, i32 noundef %26)
          to label %28 unwind label %32, !dbg !104

28:                                               ; preds = %25
  %29 = shl nsw i32 %27, 1, !dbg !105
  call void @_ZN5GuardD1Ev(ptr noundef nonnull align 1 dereferenceable(1) %3) #5, !dbg !106
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #5, !dbg !106
  ret i32 %29, !dbg !107

30:                                               ; preds = %17
  %31 = landingpad { ptr, i32 }
          cleanup, !dbg !108
  call void @__cxa_end_catch() #5, !dbg !90
  br label %34, !dbg !90

32:                                               ; preds = %25
  %33 = landingpad { ptr, i32 }
          cleanup, !dbg !106
  br label %34, !dbg !106

34:                                               ; preds = %32, %30, %12
  %35 = phi { ptr, i32 } [ %33, %32 ], [ %31, %30 ], [ %13, %12 ], !dbg !106
  call void @_ZN5GuardD1Ev(ptr noundef nonnull align 1 dereferenceable(1) %3) #5, !dbg !106
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #5, !dbg !106
  resume { ptr, i32 } %35, !dbg !106
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

declare i32 @__gxx_personality_v0(...)

declare !dbg !109 void @_Z4copy3Big(ptr dead_on_unwind writable sret(%struct.Big) align 8, ptr noundef byval(%struct.Big) align 8) local_unnamed_addr #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #3

declare ptr @__cxa_begin_catch(ptr) local_unnamed_addr

declare !dbg !112 i32 @print(ptr noundef, ...) local_unnamed_addr #2

declare void @__cxa_end_catch() local_unnamed_addr

; Function Attrs: nounwind
declare !dbg !116 void @_ZN5GuardD1Ev(ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #4

; Function Attrs: mustprogress uwtable
define dso_local noundef i32 @_Z4jumpi(i32 noundef %0) local_unnamed_addr #0 !dbg !28 {
    #dbg_value(i32 %0, !32, !DIExpression(), !117)
  %2 = and i32 %0, 1, !dbg !118
  %3 = zext nneg i32 %2 to i64, !dbg !119
  %4 = getelementptr inbounds nuw [8 x i8], ptr @_ZZ4jumpiE7targets, i64 %3, !dbg !119
  %5 = load ptr, ptr %4, align 8, !dbg !119, !tbaa !75
  indirectbr ptr %5, [label %6, label %8]

6:                                                ; preds = %1
    #dbg_label(!33, !120)
  %7 = tail call i32 (ptr, ...) @print(ptr noundef nonnull @.str.1), !dbg !121
  br label %8, !dbg !122

8:                                                ; preds = %1, %6
  %9 = phi i32 [ %7, %6 ], [ 1, %1 ], !dbg !117
  ret i32 %9, !dbg !123
}

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind memory(none) }
attributes #4 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!39, !40, !41, !42, !43, !44}
!llvm.errno.tbaa = !{!45}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "hook", scope: !2, file: !3, line: 6, type: !22, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "program.cpp", directory: "/src", checksumkind: CSK_MD5, checksum: "a940c1021a26d3e77d0b15fc22683e50")
!4 = !{!0, !5, !12, !17}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(scope: null, file: !3, line: 17, type: !7, isLocal: true, isDefinition: true)
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 72, elements: !10)
!8 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !{!11}
!11 = !DISubrange(count: 9)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(scope: null, file: !3, line: 27, type: !14, isLocal: true, isDefinition: true)
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 40, elements: !15)
!15 = !{!16}
!16 = !DISubrange(count: 5)
!17 = !DIGlobalVariableExpression(var: !18, expr: !DIExpression())
!18 = distinct !DIGlobalVariable(scope: null, file: !3, line: 8, type: !19, isLocal: true, isDefinition: true)
!19 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 24, elements: !20)
!20 = !{!21}
!21 = !DISubrange(count: 3)
!22 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !23, size: 64)
!23 = !DISubroutineType(types: !24)
!24 = !{null, !25}
!25 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!26 = !DIGlobalVariableExpression(var: !27, expr: !DIExpression())
!27 = distinct !DIGlobalVariable(name: "targets", scope: !28, file: !3, line: 24, type: !35, isLocal: true, isDefinition: true)
!28 = distinct !DISubprogram(name: "jump", linkageName: "_Z4jumpi", scope: !3, file: !3, line: 23, type: !29, scopeLine: 23, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !31, keyInstructions: true)
!29 = !DISubroutineType(types: !30)
!30 = !{!25, !25}
!31 = !{!32, !26, !33, !34}
!32 = !DILocalVariable(name: "n", arg: 1, scope: !28, file: !3, line: 23, type: !25)
!33 = !DILabel(scope: !28, name: "even", file: !3, line: 26, column: 1)
!34 = !DILabel(scope: !28, name: "odd", file: !3, line: 28, column: 1)
!35 = !DICompositeType(tag: DW_TAG_array_type, baseType: !36, size: 128, elements: !37)
!36 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!37 = !{!38}
!38 = !DISubrange(count: 2)
!39 = !{i32 7, !"Dwarf Version", i32 5}
!40 = !{i32 2, !"Debug Info Version", i32 3}
!41 = !{i32 8, !"PIC Level", i32 2}
!42 = !{i32 7, !"PIE Level", i32 2}
!43 = !{i32 7, !"uwtable", i32 2}
!44 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!45 = !{!46, !47, i64 0}
!46 = !{!"__libc_errno", !47, i64 0}
!47 = !{!"int", !48, i64 0}
!48 = !{!"omnipotent char", !49, i64 0}
!49 = !{!"Simple C++ TBAA"}
!50 = distinct !DISubprogram(name: "run", linkageName: "_Z3runi3Big", scope: !3, file: !3, line: 11, type: !51, scopeLine: 11, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !58, keyInstructions: true)
!51 = !DISubroutineType(types: !52)
!52 = !{!25, !25, !53}
!53 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Big", file: !3, line: 3, size: 320, flags: DIFlagTypePassByValue, elements: !54, identifier: "_ZTS3Big")
!54 = !{!55}
!55 = !DIDerivedType(tag: DW_TAG_member, name: "words", scope: !53, file: !3, line: 3, baseType: !56, size: 320)
!56 = !DICompositeType(tag: DW_TAG_array_type, baseType: !57, size: 320, elements: !15)
!57 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!58 = !{!59, !60, !61, !68}
!59 = !DILocalVariable(name: "n", arg: 1, scope: !50, file: !3, line: 11, type: !25)
!60 = !DILocalVariable(name: "big", arg: 2, scope: !50, file: !3, line: 11, type: !53)
!61 = !DILocalVariable(name: "guard", scope: !50, file: !3, line: 12, type: !62)
!62 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Guard", file: !3, line: 4, size: 8, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !63, identifier: "_ZTS5Guard")
!63 = !{!64}
!64 = !DISubprogram(name: "~Guard", linkageName: "_ZN5GuardD4Ev", scope: !62, file: !3, line: 4, type: !65, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!65 = !DISubroutineType(types: !66)
!66 = !{null, !67}
!67 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !62, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!68 = !DILocalVariable(name: "code", scope: !50, file: !3, line: 16, type: !25)
!69 = distinct !DIAssignID()
!70 = !DILocation(line: 0, scope: !50)
!71 = !DILocation(line: 11, column: 20, scope: !50)
!72 = !DILocation(line: 12, column: 3, scope: !50)
!73 = !DILocation(line: 14, column: 5, scope: !74)
!74 = distinct !DILexicalBlock(scope: !50, file: !3, line: 13, column: 7)
!75 = !{!76, !76, i64 0}
!76 = !{!"any pointer", !48, i64 0}
!77 = !DILocation(line: 15, column: 11, scope: !74)
!78 = !DILocation(line: 15, column: 9, scope: !74, atomGroup: 1, atomRank: 1)
!79 = !{i64 0, i64 40, !80}
!80 = !{!48, !48, i64 0}
!81 = !DILocation(line: 15, column: 5, scope: !74)
!82 = !DILocation(line: 16, column: 3, scope: !74)
!83 = !DILocation(line: 21, column: 1, scope: !74)
!84 = !DILocation(line: 16, column: 3, scope: !74, atomGroup: 2, atomRank: 2)
!85 = !{!47, !47, i64 0}
!86 = !DILocation(line: 17, column: 29, scope: !87)
!87 = distinct !DILexicalBlock(scope: !50, file: !3, line: 16, column: 22)
!88 = !DILocation(line: 17, column: 34, scope: !87)
!89 = !DILocation(line: 17, column: 5, scope: !87)
!90 = !DILocation(line: 18, column: 3, scope: !87)
!91 = !DILocation(line: 19, column: 3, scope: !50, atomGroup: 3, atomRank: 1)
!92 = !{i64 568}
!93 = !DILocalVariable(name: "x", arg: 1, scope: !94, file: !3, line: 9, type: !25)
!94 = distinct !DISubprogram(name: "outer", linkageName: "_ZL5outeri", scope: !3, file: !3, line: 9, type: !29, scopeLine: 9, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !95, keyInstructions: true)
!95 = !{!93}
!96 = !DILocation(line: 0, scope: !94, inlinedAt: !97)
!97 = distinct !DILocation(line: 20, column: 10, scope: !50)
!98 = !DILocalVariable(name: "x", arg: 1, scope: !99, file: !3, line: 8, type: !25)
!99 = distinct !DISubprogram(name: "inner", linkageName: "_ZL5inneri", scope: !3, file: !3, line: 8, type: !29, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !100, keyInstructions: true)
!100 = !{!98}
!101 = !DILocation(line: 0, scope: !99, inlinedAt: !102)
!102 = distinct !DILocation(line: 9, column: 72, scope: !94, inlinedAt: !97)
!103 = !DILocation(line: 8, column: 86, scope: !99, inlinedAt: !102)
!104 = !DILocation(line: 8, column: 72, scope: !99, inlinedAt: !102, atomGroup: 1, atomRank: 2)
!105 = !DILocation(line: 9, column: 81, scope: !94, inlinedAt: !97, atomGroup: 1, atomRank: 2)
!106 = !DILocation(line: 21, column: 1, scope: !50)
!107 = !DILocation(line: 21, column: 1, scope: !50, atomGroup: 5, atomRank: 1)
!108 = !DILocation(line: 21, column: 1, scope: !87)
!109 = !DISubprogram(name: "copy", linkageName: "_Z4copy3Big", scope: !3, file: !3, line: 5, type: !110, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!110 = !DISubroutineType(types: !111)
!111 = !{!53, !53}
!112 = !DISubprogram(name: "print", scope: !3, file: !3, line: 2, type: !113, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!113 = !DISubroutineType(types: !114)
!114 = !{!25, !115, null}
!115 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!116 = !DISubprogram(name: "~Guard", linkageName: "_ZN5GuardD1Ev", scope: !62, file: !3, line: 4, type: !65, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!117 = !DILocation(line: 0, scope: !28)
!118 = !DILocation(line: 25, column: 19, scope: !28)
!119 = !DILocation(line: 25, column: 9, scope: !28)
!120 = !DILocation(line: 26, column: 1, scope: !28)
!121 = !DILocation(line: 27, column: 10, scope: !28, atomGroup: 2, atomRank: 2)
!122 = !DILocation(line: 27, column: 3, scope: !28, atomGroup: 2, atomRank: 1)
!123 = !DILocation(line: 30, column: 1, scope: !28, atomGroup: 4, atomRank: 1)
