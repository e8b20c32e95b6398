//! The reasons behind the figures: steps, rows, live blocks and remedies.

use inlinewhy_cost::{
    Analyzer, BranchReason, Change, ChargeKind, NoFigure, OptLevel, Origin, Settings, Site, StepKind, WhatIf,
    remedies,
};
use inlinewhy_ir::Module;

const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

fn read(text: &str) -> Module {
    inlinewhy_ir::read(text.into()).unwrap().remove(0)
}

fn module(functions: &str) -> Module {
    read(&format!("{X86}declare void @work()\n{functions}"))
}

fn analyzer(module: &Module) -> Analyzer<'_> {
    Analyzer::new(module, Settings::new(22, OptLevel::O2))
}

fn site<'a>(analyzer: &'a Analyzer<'a>, caller: &str) -> Site<'a> {
    let (id, ..) = analyzer.module().functions().find(|(_, symbol, _)| &*symbol.name == caller).unwrap();
    analyzer.site(id, 0)
}

/// Each costs 30.
fn calls(count: usize) -> String {
    "call void @work()\n".repeat(count)
}

fn changes(module: &Module, callers: &[&str]) -> Vec<Change> {
    let analyzer = analyzer(module);
    let sites: Vec<Site<'_>> = callers.iter().map(|caller| site(&analyzer, caller)).collect();
    let found = remedies(&sites).unwrap();
    assert!(found.iter().all(|remedy| remedy.after.is_inlined()));
    found.into_iter().map(|remedy| remedy.change).collect()
}

#[test]
fn a_remedy_holds_for_every_site() {
    let module = module(&format!(
        "define void @f() {{ {} ret void }}
         define void @plain() {{ call void @f() ret void }}
         define void @small() minsize optsize {{ call void @f() ret void }}
         define void @exits() {{ call void @f() unreachable }}",
        calls(13)
    ));
    // 360 against 337. Only the plain caller has the bonus for a single block.
    assert_eq!(changes(&module, &["plain"]), [Change::Hint, Change::Threshold(241)]);
    assert_eq!(changes(&module, &["plain", "small"]), [Change::Threshold(361)]);
    assert_eq!(changes(&module, &["plain", "exits"]), []);
}

#[test]
fn internal_linkage_needs_a_sole_use_and_an_inlined_call_needs_nothing() {
    let only = |linkage: &str| {
        format!(
            "define {linkage} void @f() {{ {} ret void }} define void @g() {{ call void @f() ret void }}",
            calls(40)
        )
    };
    assert_eq!(changes(&module(&only("")), &["g"])[0], Change::InternalLinkage);
    assert!(
        !changes(&module(&(only("") + "\n@p = global ptr @f")), &["g"]).contains(&Change::InternalLinkage)
    );
    assert_eq!(changes(&module(&only("internal")), &["g"]), []);
}

#[test]
fn a_cold_callee_can_lose_its_attribute() {
    let module = module(&format!(
        "define void @f() cold {{ {} ret void }} define void @g() {{ call void @f() ret void }}",
        calls(4)
    ));
    assert_eq!(changes(&module, &["g"]), [Change::NotCold, Change::Threshold(91)]);
}

#[test]
fn a_cold_site_names_its_branches_and_the_fewest_to_mark() {
    let module = module(&format!(
        "define void @f() {{ {} ret void }}
         define void @g(ptr %p, i1 %b) {{
         entry: %is_null = icmp eq ptr %p, null
                br i1 %is_null, label %next, label %end
         next:  br i1 %b, label %rare, label %end, !prof !0
         rare:  call void @f() br label %end
         end:   ret void
         }}
         !0 = !{{!\"branch_weights\", i32 1, i32 99}}",
        calls(4)
    ));
    let analyzer = analyzer(&module);
    let explanation = site(&analyzer, "g").explain(&WhatIf::default()).unwrap();
    let StepKind::ColdCallSite { frequency, is_on_unwind_path: false } = explanation.steps[1].kind else {
        panic!("{explanation:?}");
    };
    assert!((frequency - 0.00375).abs() < 1e-6);
    let reasons: Vec<BranchReason> = explanation.cold_branches.iter().map(|branch| branch.reason).collect();
    assert_eq!(reasons, [BranchReason::PointerComparison, BranchReason::Weights]);
    assert_eq!(changes(&module, &["g"]), [Change::Likely(vec![vec![explanation.cold_branches[1]]])]);
}

#[test]
fn a_constant_is_offered_only_if_every_value_would_do() {
    let with_arms = |first: usize, second: usize| {
        module(&format!(
            "define void @f(i32 %unused, i32 %mode) {{
             entry: %is_seven = icmp eq i32 %mode, 7
                    br i1 %is_seven, label %a, label %b
             a:     {} ret void
             b:     {} ret void
             }}
             define void @g(i32 %n) {{ call void @f(i32 %n, i32 %n) ret void }}",
            calls(first),
            calls(second)
        ))
    };
    let constants = |module: &Module| -> Vec<Change> {
        changes(module, &["g"])
            .into_iter()
            .filter(|change| matches!(change, Change::ConstantArgument(_)))
            .collect()
    };
    assert_eq!(constants(&with_arms(9, 9)), [Change::ConstantArgument(1)]);
    assert_eq!(constants(&with_arms(18, 0)), []);
}

/// A vector's `push`. Line 3 is a branch whose arm is lines 4 and 5, and `grow` was inlined at line 5.
fn push() -> Module {
    let at = |place: &str, count: usize| calls(count).replace('\n', &format!(", !dbg {place}\n"));
    module(&format!(
        r#"define void @push(ptr %p, i1 %is_full) !dbg !3 {{
           entry: br i1 %is_full, label %grow, label %put, !dbg !DILocation(line: 3, scope: !3)
           grow:  {} {} {} br label %put
           put:   %n = load i32, ptr %p
                  store i32 %n, ptr %p, !dbg !DILocation(line: 7, scope: !3)
                  ret void
           }}
           define void @fill(ptr %p, i1 %b) {{ call void @push(ptr %p, i1 %b) ret void }}
           define void @roomy(ptr %p) {{ call void @push(ptr %p, i1 false) ret void }}
           !llvm.dbg.cu = !{{!1}}
           !llvm.module.flags = !{{!0}}
           !0 = !{{i32 2, !"Debug Info Version", i32 3}}
           !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
           !2 = !DIFile(filename: "v.c", directory: "")
           !3 = distinct !DISubprogram(name: "push", file: !2, line: 2, unit: !1, spFlags: DISPFlagDefinition)
           !4 = distinct !DISubprogram(name: "grow", file: !2, line: 20, unit: !1, spFlags: DISPFlagDefinition)
           !5 = !DILocation(line: 4, scope: !3)
           !6 = distinct !DILocation(line: 5, scope: !3)
           !7 = !DILocation(line: 21, scope: !4, inlinedAt: !6)
           !8 = !DILocation(line: 22, scope: !4, inlinedAt: !6)"#,
        at("!5", 2),
        at("!7", 5),
        at("!8", 5)
    ))
}

#[test]
fn an_inlined_function_is_one_row_at_the_line_that_called_it() {
    let module = push();
    let analyzer = analyzer(&module);
    let site = site(&analyzer, "fill");
    let rows = site.breakdown(&site.explain(&WhatIf::default()).unwrap()).unwrap();
    let describe = |origin: &Origin| match origin {
        Origin::Line(it) => {
            format!("{}:{} {}", it.file.name, it.line, it.inlined.as_ref().map_or("", |it| &it.name))
        }
        other => format!("{other:?}"),
    };
    let rows: Vec<String> =
        rows.iter().map(|row| format!("{} = {}", describe(&row.origin), row.cost)).collect();
    assert_eq!(
        rows,
        ["v.c:3  = 5", "v.c:4  = 60", "v.c:5 grow = 300", "v.c:7  = 10", "Call(CallSiteSaving) = -40"]
    );
}

#[test]
fn the_costly_arm_can_move_into_a_function() {
    let module = push();
    let outline = changes(&module, &["fill"]).into_iter().find_map(|change| match change {
        Change::Outline(outline) => Some(outline),
        _ => None,
    });
    let outline = outline.unwrap();
    assert_eq!((outline.branch.unwrap().line, outline.lines, outline.cost), (3, Some(4..=5), 360));

    let analyzer = analyzer(&module);
    let mut what_if = WhatIf::default();
    what_if.outlined_blocks = outline.blocks.clone();
    let after = site(&analyzer, "fill").explain(&what_if).unwrap();
    assert_eq!((after.analysis.cost, after.charges[1].kind), (5, ChargeKind::Outlined));
    let is_live = |caller: &str| {
        site(&analyzer, caller).explain(&WhatIf::default()).unwrap().is_live(outline.blocks[0])
    };
    assert!(is_live("fill") && !is_live("roomy"));
}

#[test]
fn a_call_without_a_figure_says_why() {
    let depth = inlinewhy_cost::MAX_LOOP_DEPTH as usize + 1;
    let heads: String = (0..depth).map(|n| format!("h{n}: br label %h{}\n", n + 1)).collect();
    let latches: String =
        (0..depth).rev().map(|n| format!("l{}: br i1 %b, label %h{n}, label %l{n}\n", n + 1)).collect();
    let module = module(&format!(
        "define void @f() {{ ret void }}
         define void @declared() {{ call void @work() ret void }}
         define void @indirect(ptr %p) {{ call void %p() ret void }}
         define void @mistyped() {{ call void @f(i32 1) ret void }}
         define void @deep(i1 %b) {{ entry: call void @f() br label %h0\n{heads}h{depth}: br label %l{depth}\n{latches}l0: ret void }}"
    ));
    let analyzer = analyzer(&module);
    let reason = |caller: &str| site(&analyzer, caller).analyze(&WhatIf::default()).unwrap_err();
    assert_eq!(
        ["declared", "indirect", "mistyped", "deep"].map(reason),
        [NoFigure::NoBody, NoFigure::NotDirect, NoFigure::NotDirect, NoFigure::LoopsTooDeep("deep".into())]
    );
}

#[test]
fn other_targets_are_approximate() {
    let functions = "define void @f() { ret void } define void @g() { call void @f() ret void }";
    let is_approximate = |triple: &str| {
        let module = read(&format!("target triple = \"{triple}\"\n{functions}"));
        site(&analyzer(&module), "g").analyze(&WhatIf::default()).unwrap().is_approximate
    };
    assert!(
        ["riscv64-unknown-linux-gnu", "wasm32-unknown-unknown", "i686-unknown-linux-gnu"]
            .into_iter()
            .all(is_approximate)
    );
    assert!(
        !["x86_64-pc-windows-msvc", "arm64-apple-macosx", "nvptx64-nvidia-cuda"]
            .into_iter()
            .any(is_approximate)
    );
}
