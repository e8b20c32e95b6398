; ModuleID = '<stdin>'
source_filename = "program.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Big = type { [5 x i64] }
%struct.Guard = type { i8 }

@hook = dso_local global void (i32)* null, align 8, !dbg !0
@_ZTIi = external constant i8*
@.str = private unnamed_addr constant [9 x i8] c"%d %f %p\00", align 1, !dbg !5
@_ZZ4jumpiE7targets = internal global [2 x i8*] [i8* blockaddress(@_Z4jumpi, %9), i8* blockaddress(@_Z4jumpi, %11)], align 16, !dbg !12
@.str.1 = private unnamed_addr constant [5 x i8] c"even\00", align 1, !dbg !23
@.str.2 = private unnamed_addr constant [3 x i8] c"%d\00", align 1, !dbg !28

; Function Attrs: mustprogress noinline optnone uwtable
define dso_local noundef i32 @_Z3runi3Big(i32 noundef %0, %struct.Big* noundef byval(%struct.Big) align 8 %1) #0 personality i8* bitcast (i32 (...)* @__gxx_personality_v0 to i8*) !dbg !43 {
  %3 = alloca i32, align 4
  %4 = alloca i32, align 4
  %5 = alloca i32, align 4
  %6 = alloca %struct.Guard, align 1
  %7 = alloca i8*, align 8
  %8 = alloca i32, align 4
  %9 = alloca %struct.Big, align 8
  %10 = alloca %struct.Big, align 8
  %11 = alloca i32, align 4
  store i32 %0, i32* %5, align 4
  call void @llvm.dbg.declare(metadata i32* %5, metadata !51, metadata !DIExpression()), !dbg !52
  call void @llvm.dbg.declare(metadata %struct.Big* %1, metadata !53, metadata !DIExpression()), !dbg !54
  call void @llvm.dbg.declare(metadata %struct.Guard* %6, metadata !55, metadata !DIExpression()), !dbg !62
  %12 = load void (i32)*, void (i32)** @hook, align 8, !dbg !63
  %13 = load i32, i32* %5, align 4, !dbg !65
  invoke void %12(i32 noundef %13)
          to label %14 unwind label %20, !dbg !63

14:                                               ; preds = %2
  %15 = bitcast %struct.Big* %10 to i8*, !dbg !66
  %16 = bitcast %struct.Big* %1 to i8*, !dbg !66
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %15, i8* align 8 %16, i64 40, i1 false), !dbg !66
  invoke void @_Z4copy3Big(%struct.Big* sret(%struct.Big) align 8 %9, %struct.Big* noundef byval(%struct.Big) align 8 %10)
          to label %17 unwind label %20, !dbg !67

17:                                               ; preds = %14
  %18 = bitcast %struct.Big* %1 to i8*, !dbg !68
  %19 = bitcast %struct.Big* %9 to i8*, !dbg !68
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %18, i8* align 8 %19, i64 40, i1 false), !dbg !68
  br label %39, !dbg !69

20:                                               ; preds = %14, %2
  %21 = landingpad { i8*, i32 }
          cleanup
          catch i8* bitcast (i8** @_ZTIi to i8*), !dbg !70
  %22 = extractvalue { i8*, i32 } %21, 0, !dbg !70
  store i8* %22, i8** %7, align 8, !dbg !70
  %23 = extractvalue { i8*, i32 } %21, 1, !dbg !70
  store i32 %23, i32* %8, align 4, !dbg !70
  br label %24, !dbg !70

24:                                               ; preds = %20
  %25 = load i32, i32* %8, align 4, !dbg !69
  %26 = call i32 @llvm.eh.typeid.for(i8* bitcast (i8** @_ZTIi to i8*)) #6, !dbg !69
  %27 = icmp eq i32 %25, %26, !dbg !69
  br i1 %27, label %28, label %57, !dbg !69

28:                                               ; preds = %24
  call void @llvm.dbg.declare(metadata i32* %11, metadata !71, metadata !DIExpression()), !dbg !72
  %29 = load i8*, i8** %7, align 8, !dbg !69
  %30 = call i8* @__cxa_begin_catch(i8* %29) #6, !dbg !69
  %31 = bitcast i8* %30 to i32*, !dbg !69
  %32 = load i32, i32* %31, align 4, !dbg !69
  store i32 %32, i32* %11, align 4, !dbg !69
  %33 = load i32, i32* %11, align 4, !dbg !73
  %34 = load i32, i32* %11, align 4, !dbg !75
  %35 = sitofp i32 %34 to double, !dbg !75
  %36 = fmul double %35, 5.000000e-01, !dbg !76
  %37 = invoke i32 (i8*, ...) @print(i8* noundef getelementptr inbounds ([9 x i8], [9 x i8]* @.str, i64 0, i64 0), i32 noundef %33, double noundef %36, %struct.Big* noundef %1)
          to label %38 unwind label %49, !dbg !77

38:                                               ; preds = %28
  call void @__cxa_end_catch() #6, !dbg !78
  br label %39, !dbg !78

39:                                               ; preds = %38, %17
  call void asm sideeffect "nop", "~{dirflag},~{fpsr},~{flags}"() #6, !dbg !79, !srcloc !80
  %40 = load i32, i32* %5, align 4, !dbg !81
  store i32 %40, i32* %4, align 4
  call void @llvm.dbg.declare(metadata i32* %4, metadata !82, metadata !DIExpression()), !dbg !84
  %41 = load i32, i32* %4, align 4, !dbg !86
  store i32 %41, i32* %3, align 4
  call void @llvm.dbg.declare(metadata i32* %3, metadata !87, metadata !DIExpression()), !dbg !89
  %42 = load i32, i32* %3, align 4, !dbg !91
  %43 = add nsw i32 %42, 1, !dbg !92
  %44 = invoke i32 (i8*, ...) @print(i8* noundef getelementptr inbounds ([3 x i8], [3 x i8]* @.str.2, i64 0, i64 0), i32 noundef %43)
          to label %45 unwind label %53, !dbg !93

45:                                               ; preds = %39
  br label %46, !dbg !94

46:                                               ; preds = %45
  %47 = mul nsw i32 %44, 2, !dbg !95
  br label %48, !dbg !96

48:                                               ; preds = %46
  call void @_ZN5GuardD1Ev(%struct.Guard* noundef nonnull align 1 dereferenceable(1) %6) #6, !dbg !97
  ret i32 %47, !dbg !97

49:                                               ; preds = %28
  %50 = landingpad { i8*, i32 }
          cleanup, !dbg !98
  %51 = extractvalue { i8*, i32 } %50, 0, !dbg !98
  store i8* %51, i8** %7, align 8, !dbg !98
  %52 = extractvalue { i8*, i32 } %50, 1, !dbg !98
  store i32 %52, i32* %8, align 4, !dbg !98
  call void @__cxa_end_catch() #6, !dbg !78
  br label %57, !dbg !78

53:                                               ; preds = %39
  %54 = landingpad { i8*, i32 }
          cleanup, !dbg !97
  %55 = extractvalue { i8*, i32 } %54, 0, !dbg !97
  store i8* %55, i8** %7, align 8, !dbg !97
  %56 = extractvalue { i8*, i32 } %54, 1, !dbg !97
  store i32 %56, i32* %8, align 4, !dbg !97
  br label %57, !dbg !97

57:                                               ; preds = %53, %49, %24
  call void @_ZN5GuardD1Ev(%struct.Guard* noundef nonnull align 1 dereferenceable(1) %6) #6, !dbg !97
  br label %58, !dbg !97

58:                                               ; preds = %57
  %59 = load i8*, i8** %7, align 8, !dbg !97
  %60 = load i32, i32* %8, align 4, !dbg !97
  %61 = insertvalue { i8*, i32 } undef, i8* %59, 0, !dbg !97
  %62 = insertvalue { i8*, i32 } %61, i32 %60, 1, !dbg !97
  resume { i8*, i32 } %62, !dbg !97
}

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.declare(metadata, metadata, metadata) #1

declare i32 @__gxx_personality_v0(...)

declare void @_Z4copy3Big(%struct.Big* sret(%struct.Big) align 8, %struct.Big* noundef byval(%struct.Big) align 8) #2

; Function Attrs: argmemonly nocallback nofree nounwind willreturn
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* noalias nocapture writeonly, i8* noalias nocapture readonly, i64, i1 immarg) #3

; Function Attrs: nounwind readnone
declare i32 @llvm.eh.typeid.for(i8*) #4

declare i8* @__cxa_begin_catch(i8*)

declare i32 @print(i8* noundef, ...) #2

declare void @__cxa_end_catch()

; Function Attrs: nounwind
declare void @_ZN5GuardD1Ev(%struct.Guard* noundef nonnull align 1 dereferenceable(1)) unnamed_addr #5

; Function Attrs: mustprogress noinline optnone uwtable
define dso_local noundef i32 @_Z4jumpi(i32 noundef %0) #0 !dbg !14 {
  %2 = alloca i32, align 4
  %3 = alloca i32, align 4
  store i32 %0, i32* %3, align 4
  call void @llvm.dbg.declare(metadata i32* %3, metadata !99, metadata !DIExpression()), !dbg !100
  %4 = load i32, i32* %3, align 4, !dbg !101
  %5 = and i32 %4, 1, !dbg !102
  %6 = sext i32 %5 to i64, !dbg !103
  %7 = getelementptr inbounds [2 x i8*], [2 x i8*]* @_ZZ4jumpiE7targets, i64 0, i64 %6, !dbg !103
  %8 = load i8*, i8** %7, align 8, !dbg !103
  br label %14, !dbg !104

9:                                                ; preds = %14
  call void @llvm.dbg.label(metadata !105), !dbg !106
  %10 = call i32 (i8*, ...) @print(i8* noundef getelementptr inbounds ([5 x i8], [5 x i8]* @.str.1, i64 0, i64 0)), !dbg !107
  store i32 %10, i32* %2, align 4, !dbg !108
  br label %12, !dbg !108

11:                                               ; preds = %14
  call void @llvm.dbg.label(metadata !109), !dbg !110
  store i32 1, i32* %2, align 4, !dbg !111
  br label %12, !dbg !111

12:                                               ; preds = %11, %9
  %13 = load i32, i32* %2, align 4, !dbg !112
  ret i32 %13, !dbg !112

14:                                               ; preds = %1
  %15 = phi i8* [ %8, %1 ]
  indirectbr i8* %15, [label %9, label %11]
}

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.label(metadata) #1

attributes #0 = { mustprogress noinline optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #2 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { argmemonly nocallback nofree nounwind willreturn }
attributes #4 = { nounwind readnone }
attributes #5 = { nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!36, !37, !38, !39, !40, !41, !42}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "hook", scope: !2, file: !3, line: 6, type: !33, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "program.cpp", directory: "/src", checksumkind: CSK_MD5, checksum: "a940c1021a26d3e77d0b15fc22683e50")
!4 = !{!0, !5, !12, !23, !28}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(scope: null, file: !3, line: 17, type: !7, isLocal: true, isDefinition: true)
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 72, elements: !10)
!8 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !{!11}
!11 = !DISubrange(count: 9)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "targets", scope: !14, file: !3, line: 24, type: !19, isLocal: true, isDefinition: true)
!14 = distinct !DISubprogram(name: "jump", linkageName: "_Z4jumpi", scope: !3, file: !3, line: 23, type: !15, scopeLine: 23, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !18)
!15 = !DISubroutineType(types: !16)
!16 = !{!17, !17}
!17 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!18 = !{}
!19 = !DICompositeType(tag: DW_TAG_array_type, baseType: !20, size: 128, elements: !21)
!20 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!21 = !{!22}
!22 = !DISubrange(count: 2)
!23 = !DIGlobalVariableExpression(var: !24, expr: !DIExpression())
!24 = distinct !DIGlobalVariable(scope: null, file: !3, line: 27, type: !25, isLocal: true, isDefinition: true)
!25 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 40, elements: !26)
!26 = !{!27}
!27 = !DISubrange(count: 5)
!28 = !DIGlobalVariableExpression(var: !29, expr: !DIExpression())
!29 = distinct !DIGlobalVariable(scope: null, file: !3, line: 8, type: !30, isLocal: true, isDefinition: true)
!30 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 24, elements: !31)
!31 = !{!32}
!32 = !DISubrange(count: 3)
!33 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !34, size: 64)
!34 = !DISubroutineType(types: !35)
!35 = !{null, !17}
!36 = !{i32 7, !"Dwarf Version", i32 5}
!37 = !{i32 2, !"Debug Info Version", i32 3}
!38 = !{i32 1, !"wchar_size", i32 4}
!39 = !{i32 7, !"PIC Level", i32 2}
!40 = !{i32 7, !"PIE Level", i32 2}
!41 = !{i32 7, !"uwtable", i32 2}
!42 = !{i32 7, !"frame-pointer", i32 2}
!43 = distinct !DISubprogram(name: "run", linkageName: "_Z3runi3Big", scope: !3, file: !3, line: 11, type: !44, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !18)
!44 = !DISubroutineType(types: !45)
!45 = !{!17, !17, !46}
!46 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Big", file: !3, line: 3, size: 320, flags: DIFlagTypePassByValue, elements: !47, identifier: "_ZTS3Big")
!47 = !{!48}
!48 = !DIDerivedType(tag: DW_TAG_member, name: "words", scope: !46, file: !3, line: 3, baseType: !49, size: 320)
!49 = !DICompositeType(tag: DW_TAG_array_type, baseType: !50, size: 320, elements: !26)
!50 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!51 = !DILocalVariable(name: "n", arg: 1, scope: !43, file: !3, line: 11, type: !17)
!52 = !DILocation(line: 11, column: 13, scope: !43)
!53 = !DILocalVariable(name: "big", arg: 2, scope: !43, file: !3, line: 11, type: !46)
!54 = !DILocation(line: 11, column: 20, scope: !43)
!55 = !DILocalVariable(name: "guard", scope: !43, file: !3, line: 12, type: !56)
!56 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Guard", file: !3, line: 4, size: 8, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !57, identifier: "_ZTS5Guard")
!57 = !{!58}
!58 = !DISubprogram(name: "~Guard", scope: !56, file: !3, line: 4, type: !59, scopeLine: 4, flags: DIFlagPrototyped, spFlags: 0)
!59 = !DISubroutineType(types: !60)
!60 = !{null, !61}
!61 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !56, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!62 = !DILocation(line: 12, column: 9, scope: !43)
!63 = !DILocation(line: 14, column: 5, scope: !64)
!64 = distinct !DILexicalBlock(scope: !43, file: !3, line: 13, column: 7)
!65 = !DILocation(line: 14, column: 10, scope: !64)
!66 = !DILocation(line: 15, column: 16, scope: !64)
!67 = !DILocation(line: 15, column: 11, scope: !64)
!68 = !DILocation(line: 15, column: 9, scope: !64)
!69 = !DILocation(line: 16, column: 3, scope: !64)
!70 = !DILocation(line: 21, column: 1, scope: !64)
!71 = !DILocalVariable(name: "code", scope: !43, file: !3, line: 16, type: !17)
!72 = !DILocation(line: 16, column: 16, scope: !43)
!73 = !DILocation(line: 17, column: 23, scope: !74)
!74 = distinct !DILexicalBlock(scope: !43, file: !3, line: 16, column: 22)
!75 = !DILocation(line: 17, column: 29, scope: !74)
!76 = !DILocation(line: 17, column: 34, scope: !74)
!77 = !DILocation(line: 17, column: 5, scope: !74)
!78 = !DILocation(line: 18, column: 3, scope: !74)
!79 = !DILocation(line: 19, column: 3, scope: !43)
!80 = !{i64 568}
!81 = !DILocation(line: 20, column: 16, scope: !43)
!82 = !DILocalVariable(name: "x", arg: 1, scope: !83, file: !3, line: 9, type: !17)
!83 = distinct !DISubprogram(name: "outer", linkageName: "_ZL5outeri", scope: !3, file: !3, line: 9, type: !15, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !2, retainedNodes: !18)
!84 = !DILocation(line: 9, column: 60, scope: !83, inlinedAt: !85)
!85 = distinct !DILocation(line: 20, column: 10, scope: !43)
!86 = !DILocation(line: 9, column: 78, scope: !83, inlinedAt: !85)
!87 = !DILocalVariable(name: "x", arg: 1, scope: !88, file: !3, line: 8, type: !17)
!88 = distinct !DISubprogram(name: "inner", linkageName: "_ZL5inneri", scope: !3, file: !3, line: 8, type: !15, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !2, retainedNodes: !18)
!89 = !DILocation(line: 8, column: 60, scope: !88, inlinedAt: !90)
!90 = distinct !DILocation(line: 9, column: 72, scope: !83, inlinedAt: !85)
!91 = !DILocation(line: 8, column: 84, scope: !88, inlinedAt: !90)
!92 = !DILocation(line: 8, column: 86, scope: !88, inlinedAt: !90)
!93 = !DILocation(line: 8, column: 72, scope: !88, inlinedAt: !90)
!94 = !DILocation(line: 8, column: 65, scope: !88, inlinedAt: !90)
!95 = !DILocation(line: 9, column: 81, scope: !83, inlinedAt: !85)
!96 = !DILocation(line: 9, column: 65, scope: !83, inlinedAt: !85)
!97 = !DILocation(line: 21, column: 1, scope: !43)
!98 = !DILocation(line: 21, column: 1, scope: !74)
!99 = !DILocalVariable(name: "n", arg: 1, scope: !14, file: !3, line: 23, type: !17)
!100 = !DILocation(line: 23, column: 14, scope: !14)
!101 = !DILocation(line: 25, column: 17, scope: !14)
!102 = !DILocation(line: 25, column: 19, scope: !14)
!103 = !DILocation(line: 25, column: 9, scope: !14)
!104 = !DILocation(line: 25, column: 3, scope: !14)
!105 = !DILabel(scope: !14, name: "even", file: !3, line: 26)
!106 = !DILocation(line: 26, column: 1, scope: !14)
!107 = !DILocation(line: 27, column: 10, scope: !14)
!108 = !DILocation(line: 27, column: 3, scope: !14)
!109 = !DILabel(scope: !14, name: "odd", file: !3, line: 28)
!110 = !DILocation(line: 28, column: 1, scope: !14)
!111 = !DILocation(line: 29, column: 3, scope: !14)
!112 = !DILocation(line: 30, column: 1, scope: !14)
