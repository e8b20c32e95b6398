; ModuleID = '<stdin>'
source_filename = "program.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

%rtti.TypeDescriptor2 = type { ptr, ptr, [3 x i8] }
%struct.Guard = type { i8 }
%struct.Big = type { [5 x i32] }

$"??_R0H@8" = comdat any

$"??_C@_08LKBEPPML@?$CFd?5?$CFf?5?$CFp?$AA@" = comdat any

$"??_C@_04JDDJEAHN@even?$AA@" = comdat any

$"??_C@_02DPKJAMEF@?$CFd?$AA@" = comdat any

@"?hook@@3P6AXH@ZEA" = dso_local local_unnamed_addr global ptr null, align 8, !dbg !0
@"??_7type_info@@6B@" = external constant ptr
@"??_R0H@8" = linkonce_odr global %rtti.TypeDescriptor2 { ptr @"??_7type_info@@6B@", ptr null, [3 x i8] c".H\00" }, comdat
@"??_C@_08LKBEPPML@?$CFd?5?$CFf?5?$CFp?$AA@" = linkonce_odr dso_local unnamed_addr constant [9 x i8] c"%d %f %p\00", comdat, align 1, !dbg !5
@"?targets@?1??jump@@YAHH@Z@4PAPEAXA" = internal unnamed_addr constant [2 x ptr] [ptr blockaddress(@"?jump@@YAHH@Z", %6), ptr blockaddress(@"?jump@@YAHH@Z", %8)], align 16, !dbg !12
@"??_C@_04JDDJEAHN@even?$AA@" = linkonce_odr dso_local unnamed_addr constant [5 x i8] c"even\00", comdat, align 1, !dbg !26
@"??_C@_02DPKJAMEF@?$CFd?$AA@" = linkonce_odr dso_local unnamed_addr constant [3 x i8] c"%d\00", comdat, align 1, !dbg !31

; Function Attrs: mustprogress uwtable
define dso_local noundef range(i32 -2147483648, 2147483647) i32 @"?run@@YAHHUBig@@@Z"(i32 noundef %0, ptr dead_on_return noundef %1) local_unnamed_addr #0 personality ptr @__CxxFrameHandler3 !dbg !46 {
  %3 = alloca %struct.Guard, align 1, !DIAssignID !65
    #dbg_assign(i1 poison, !57, !DIExpression(), !65, ptr %3, !DIExpression(), !66)
  %4 = alloca %struct.Big, align 4
  %5 = alloca %struct.Big, align 4
  %6 = alloca i32, align 4, !DIAssignID !67
    #dbg_assign(i1 poison, !64, !DIExpression(), !67, ptr %6, !DIExpression(), !66)
    #dbg_value(ptr %1, !55, !DIExpression(DW_OP_deref), !66)
    #dbg_value(i32 %0, !56, !DIExpression(), !66)
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #5, !dbg !68
  %7 = load ptr, ptr @"?hook@@3P6AXH@ZEA", align 8, !dbg !69
  invoke void %7(i32 noundef %0)
          to label %8 unwind label %10, !dbg !69

8:                                                ; preds = %2
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #5, !dbg !71
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 4 dereferenceable(20) %5, ptr noundef nonnull align 4 dereferenceable(20) %1, i64 20, i1 false), !dbg !71
  invoke void @"?copy@@YA?AUBig@@U1@@Z"(ptr dead_on_unwind nonnull writable sret(%struct.Big) align 4 %4, ptr dead_on_return noundef nonnull %5)
          to label %9 unwind label %10, !dbg !71

9:                                                ; preds = %8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 4 dereferenceable(20) %1, ptr noundef nonnull align 4 dereferenceable(20) %4, i64 20, i1 false), !dbg !71
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #5, !dbg !71
  br label %19, !dbg !72

10:                                               ; preds = %8, %2
  %11 = catchswitch within none [label %12] unwind label %24, !dbg !72

12:                                               ; preds = %10
  %13 = catchpad within %11 [ptr @"??_R0H@8", i32 0, ptr %6], !dbg !72
  %14 = load i32, ptr %6, align 4, !dbg !73
  %15 = sitofp i32 %14 to double, !dbg !73
  %16 = fmul double %15, 5.000000e-01, !dbg !73
  %17 = invoke i32 (ptr, ...) @print(ptr noundef nonnull @"??_C@_08LKBEPPML@?$CFd?5?$CFf?5?$CFp?$AA@", i32 noundef %14, double noundef %16, ptr noundef %1) [ "funclet"(token %13) ]
          to label %18 unwind label %24, !dbg !73

18:                                               ; preds = %12
  catchret from %13 to label %19, !dbg !75

19:                                               ; preds = %18, %9
  call void asm sideeffect "nop", "~{dirflag},~{fpsr},~{flags}"() #5, !dbg !76, !srcloc !77
    #dbg_value(i32 %0, !78, !DIExpression(), !81)
    #dbg_value(i32 %0, !83, !DIExpression(), !86)
  %20 = add nsw i32 %0, 1, !dbg !88
  %21 = invoke noundef i32 (ptr, ...) @print(ptr noundef nonnull @"??_C@_02DPKJAMEF@?$CFd?$AA@", i32 noundef %20)
          to label %22 unwind label %24, !dbg !88

22:                                               ; preds = %19
  %23 = shl nsw i32 %21, 1, !dbg !89
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %3) #5, !dbg !90
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #5, !dbg !90
  ret i32 %23, !dbg !90

24:                                               ; preds = %19, %12, %10
  %25 = cleanuppad within none [], !dbg !90
  call void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %3) #5 [ "funclet"(token %25) ], !dbg !90
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #5, !dbg !90
  cleanupret from %25 unwind to caller, !dbg !90
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

declare dso_local i32 @__CxxFrameHandler3(...)

declare dso_local void @"?copy@@YA?AUBig@@U1@@Z"(ptr dead_on_unwind writable sret(%struct.Big) align 4, ptr dead_on_return noundef) local_unnamed_addr #2

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare dso_local i32 @print(ptr noundef, ...) local_unnamed_addr #2

; Function Attrs: nounwind
declare dso_local void @"??1Guard@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #4

; Function Attrs: mustprogress uwtable
define dso_local noundef i32 @"?jump@@YAHH@Z"(i32 noundef %0) local_unnamed_addr #0 !dbg !14 {
    #dbg_value(i32 %0, !19, !DIExpression(), !91)
  %2 = and i32 %0, 1, !dbg !92
  %3 = zext nneg i32 %2 to i64, !dbg !92
  %4 = getelementptr inbounds nuw ptr, ptr @"?targets@?1??jump@@YAHH@Z@4PAPEAXA", i64 %3, !dbg !92
  %5 = load ptr, ptr %4, align 8, !dbg !92
  indirectbr ptr %5, [label %6, label %8]

6:                                                ; preds = %1
    #dbg_label(!20, !93)
  %7 = tail call i32 (ptr, ...) @print(ptr noundef nonnull @"??_C@_04JDDJEAHN@even?$AA@"), !dbg !94
  br label %8, !dbg !94

8:                                                ; preds = %1, %6
  %9 = phi i32 [ %7, %6 ], [ 1, %1 ], !dbg !91
  ret i32 %9, !dbg !95
}

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!39, !40, !41, !42, !43, !44, !45}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "hook", linkageName: "?hook@@3P6AXH@ZEA", scope: !2, file: !3, line: 6, type: !36, isLocal: false, isDefinition: true)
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
!14 = distinct !DISubprogram(name: "jump", linkageName: "?jump@@YAHH@Z", scope: !3, file: !3, line: 23, type: !15, scopeLine: 23, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !18)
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
!39 = !{i32 2, !"CodeView", i32 1}
!40 = !{i32 2, !"Debug Info Version", i32 3}
!41 = !{i32 1, !"wchar_size", i32 2}
!42 = !{i32 8, !"PIC Level", i32 2}
!43 = !{i32 7, !"uwtable", i32 2}
!44 = !{i32 1, !"MaxTLSAlign", i32 65536}
!45 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!46 = distinct !DISubprogram(name: "run", linkageName: "?run@@YAHHUBig@@@Z", scope: !3, file: !3, line: 11, type: !47, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !54)
!47 = !DISubroutineType(types: !48)
!48 = !{!17, !17, !49}
!49 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Big", file: !3, line: 3, size: 160, flags: DIFlagTypePassByValue, elements: !50, identifier: ".?AUBig@@")
!50 = !{!51}
!51 = !DIDerivedType(tag: DW_TAG_member, name: "words", scope: !49, file: !3, line: 3, baseType: !52, size: 160)
!52 = !DICompositeType(tag: DW_TAG_array_type, baseType: !53, size: 160, elements: !29)
!53 = !DIBasicType(name: "long", size: 32, encoding: DW_ATE_signed)
!54 = !{!55, !56, !57, !64}
!55 = !DILocalVariable(name: "big", arg: 2, scope: !46, file: !3, line: 11, type: !49)
!56 = !DILocalVariable(name: "n", arg: 1, scope: !46, file: !3, line: 11, type: !17)
!57 = !DILocalVariable(name: "guard", scope: !46, file: !3, line: 12, type: !58)
!58 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Guard", file: !3, line: 4, size: 8, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !59, identifier: ".?AUGuard@@")
!59 = !{!60}
!60 = !DISubprogram(name: "~Guard", scope: !58, file: !3, line: 4, type: !61, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!61 = !DISubroutineType(types: !62)
!62 = !{null, !63}
!63 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !58, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!64 = !DILocalVariable(name: "code", scope: !46, file: !3, line: 16, type: !17)
!65 = distinct !DIAssignID()
!66 = !DILocation(line: 0, scope: !46)
!67 = distinct !DIAssignID()
!68 = !DILocation(line: 12, scope: !46)
!69 = !DILocation(line: 14, scope: !70)
!70 = distinct !DILexicalBlock(scope: !46, file: !3, line: 13)
!71 = !DILocation(line: 15, scope: !70)
!72 = !DILocation(line: 16, scope: !70)
!73 = !DILocation(line: 17, scope: !74)
!74 = distinct !DILexicalBlock(scope: !46, file: !3, line: 16)
!75 = !DILocation(line: 18, scope: !74)
!76 = !DILocation(line: 19, scope: !46)
!77 = !{i64 568}
!78 = !DILocalVariable(name: "x", arg: 1, scope: !79, file: !3, line: 9, type: !17)
!79 = distinct !DISubprogram(name: "outer", linkageName: "?outer@@YAHH@Z", scope: !3, file: !3, line: 9, type: !15, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !80)
!80 = !{!78}
!81 = !DILocation(line: 0, scope: !79, inlinedAt: !82)
!82 = distinct !DILocation(line: 20, scope: !46)
!83 = !DILocalVariable(name: "x", arg: 1, scope: !84, file: !3, line: 8, type: !17)
!84 = distinct !DISubprogram(name: "inner", linkageName: "?inner@@YAHH@Z", scope: !3, file: !3, line: 8, type: !15, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !85)
!85 = !{!83}
!86 = !DILocation(line: 0, scope: !84, inlinedAt: !87)
!87 = distinct !DILocation(line: 9, scope: !79, inlinedAt: !82)
!88 = !DILocation(line: 8, scope: !84, inlinedAt: !87)
!89 = !DILocation(line: 9, scope: !79, inlinedAt: !82)
!90 = !DILocation(line: 21, scope: !46)
!91 = !DILocation(line: 0, scope: !14)
!92 = !DILocation(line: 25, scope: !14)
!93 = !DILocation(line: 26, scope: !14)
!94 = !DILocation(line: 27, scope: !14)
!95 = !DILocation(line: 30, scope: !14)
