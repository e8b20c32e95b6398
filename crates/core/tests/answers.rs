//! What `explain` says of a call that was too costly, and of one that is gone.

use inlinewhy_core::triage::Log;
use inlinewhy_core::{
    Build, Checked, CompileFlags, CostSource, Finding, Input, Linking, Options, Question, Stage, Unit,
};
use inlinewhy_remarks::Entry;

const TRIPLE: &str = "target triple = \"x86_64-unknown-linux-gnu\"\ndeclare void @sink(i32)\ndeclare void @exit(i32) noreturn\n";

/// Optimised IR in which `big` makes `calls` calls on line 3, behind a test on line 2. `top` calls it on line 9.
fn module(calls: usize, after_the_call: &str) -> String {
    let body = "call void @sink(i32 %x), !dbg !7\n".repeat(calls);
    format!(
        r#"{TRIPLE}
        define internal fastcc void @big(i32 %x) !dbg !3 {{
          %zero = icmp eq i32 %x, 7, !dbg !6
          br i1 %zero, label %work, label %done, !dbg !6
        work:
          {body}
          br label %done, !dbg !7
        done:
          ret void
        }}
        define void @top(i32 %x) !dbg !4 {{
          call fastcc void @big(i32 %x), !dbg !8
          {after_the_call}
        }}
        define void @other(i32 %x) {{
          call fastcc void @big(i32 %x)
          ret void
        }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.ident = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true)
        !1 = !DIFile(filename: "k.c", directory: "")
        !2 = !{{!"clang version 22.1.0"}}
        !3 = distinct !DISubprogram(name: "big", file: !1, line: 1, unit: !0)
        !4 = distinct !DISubprogram(name: "top", file: !1, line: 8, unit: !0)
        !5 = distinct !DISubprogram(name: "tiny", file: !1, line: 6, unit: !0)
        !6 = !DILocation(line: 2, column: 3, scope: !3)
        !7 = !DILocation(line: 3, column: 3, scope: !3)
        !8 = !DILocation(line: 9, column: 3, scope: !4)
        !9 = !DILocation(line: 10, column: 3, scope: !4)
        !10 = !DILocation(line: 6, column: 3, scope: !5, inlinedAt: !9)"#
    )
}

/// Runs `then` on a build of optimised IR, with the IR before it and the remarks if there are any.
fn with_build<T>(
    after: &str,
    before: Option<&str>,
    remarks: &str,
    options: &Options,
    then: impl FnOnce(&Build<'_>) -> T,
) -> T {
    let mut log = Log::default();
    let mut add = |entry: Entry<'_>| {
        if let Entry::Remark(remark) = entry {
            log.add("log", &remark);
        }
    };
    inlinewhy_remarks::read(remarks.as_bytes(), &|_| None, &mut add).unwrap();
    let modules: Vec<_> = [Some(after), before]
        .into_iter()
        .flatten()
        .map(|it| inlinewhy_ir::read(it.into()).unwrap().remove(0))
        .collect();
    let flags = CompileFlags::default();
    let unit = |(module, stage)| {
        let mut unit = Unit::from(Input { name: "k.ll", module });
        (unit.stage, unit.flags, unit.remarks) =
            (Some(stage), Some(&flags), (!log.is_empty()).then_some(&log));
        unit
    };
    let units: Vec<_> = modules.iter().zip([Stage::Optimized, Stage::BeforeInlining]).map(unit).collect();
    then(&Build::new(&units, Linking::Separate, options))
}

fn ask(after: &str, before: Option<&str>, remarks: &str, callee: &str) -> Finding {
    let mut question = Question::default();
    (question.caller, question.callee) = (Some("top".into()), Some(callee.into()));
    let mut findings =
        with_build(after, before, remarks, &Options::default(), |build| build.explain(&question).findings);
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

fn fixes(finding: &Finding) -> Vec<&str> {
    finding.fixes.iter().map(|fix| &*fix.message).collect()
}

fn too_costly(cost: i64) -> String {
    format!(
        "k.c:9:3: remark: 'big' not inlined into 'top' because too costly to inline (cost={cost}, threshold=225)\n"
    )
}

#[test]
fn a_cost_is_told_by_line_with_what_would_be_enough() {
    let finding = ask(&module(9, "ret void"), None, "", "big");
    let cost = finding.cost.as_ref().unwrap();
    assert_eq!(
        (finding.rule, cost.cost, cost.threshold, cost.source),
        ("too-costly", 290, 225, CostSource::Model)
    );
    let rows: Vec<_> =
        cost.breakdown.iter().map(|row| (row.location.as_ref().map(|at| at.line), row.cost)).collect();
    assert_eq!(rows, [(Some(2), 10), (Some(3), 315), (None, -35)]);
    assert!(finding.message().contains("would be inlined if this were its only use. `other` calls it too"));
    assert_eq!(
        fixes(&finding)[..4],
        [
            "mark `big` inline, which raises the threshold to 325",
            "move the branch on line 3 of `big` into a noinline function, which leaves a cost of 10",
            "mark `big` __attribute__((always_inline))",
            "build with -mllvm -inline-threshold=291, which holds for every call",
        ]
    );
    assert!(finding.fixes.iter().all(|fix| fix.checked == Checked::Model));
}

#[test]
fn the_compilers_figure_wins_and_a_fix_must_cover_it() {
    let finding = ask(&module(9, "ret void"), None, &too_costly(400), "big");
    let cost = finding.cost.as_ref().unwrap();
    assert_eq!(
        (cost.cost, cost.source, finding.llvm_reason),
        (400, CostSource::Compiler, Some("too costly to inline"))
    );
    assert_eq!(
        (cost.breakdown.iter().map(|row| row.cost).sum::<i64>(), cost.breakdown.last().unwrap().cost),
        (400, 110)
    );
    assert!(!fixes(&finding).iter().any(|fix| fix.contains("raises the threshold") || fix.contains("=291")));
}

#[test]
fn a_path_to_exit_has_no_threshold_and_no_hint_helps() {
    let finding = ask(&module(2, "call void @exit(i32 1)\nunreachable"), None, "", "big");
    assert_eq!(finding.cost.as_ref().unwrap().threshold, 0);
    assert!(finding.message().contains("a path that never returns"));
    assert_eq!(fixes(&finding)[0], "mark `big` __attribute__((always_inline))");
}

const BEFORE: &str = "define internal void @tiny(i32 %x) {\n%buffer = alloca [4096 x i8]\nret void }\n\
    define void @top(i32 %x) {\ncall void @tiny(i32 %x)\nret void }";

#[test]
fn a_call_that_is_gone_was_inlined_or_deleted() {
    let (after, before) = (module(9, "ret void"), format!("{TRIPLE}{BEFORE}"));
    let inlined = "k.c:10:3: remark: 'tiny' inlined into 'top' with (cost=40, threshold=337)\n";
    let finding = ask(&after, Some(&before), inlined, "tiny");
    assert_eq!((finding.rule, finding.cost.as_ref().unwrap().cost), ("inlined", 40));
    assert!(
        finding.message().contains("about 8 instructions") && finding.message().contains("up to 4096 bytes")
    );
    assert!(fixes(&finding)[0].contains("noinline"));
    assert_eq!(ask(&after, Some(&before), &too_costly(290), "tiny").rule, "deleted-call");
}

#[test]
fn debug_information_alone_shows_where_a_call_was_inlined() {
    let finding = ask(&module(9, "call void @sink(i32 1), !dbg !10\nret void"), None, "", "tiny");
    assert_eq!((finding.rule, finding.locations[0].line, finding.cost), ("inlined", 10, None));
}

#[test]
fn a_required_call_with_little_to_spare_is_named() {
    let mut options = Options::default();
    options.must_inline = Some(std::sync::Arc::new(|_, callee| callee.symbol == "tiny"));
    let notices = |cost: i64| {
        let remark =
            format!("k.c:10:3: remark: 'tiny' inlined into 'top' with (cost={cost}, threshold=225)\n");
        with_build(&module(9, "ret void"), None, &remark, &options, |build| build.summary().notices)
    };
    assert!(notices(210)[0].contains("with only 2 instructions to spare: it costs 210 against 225"));
    assert!(notices(100).is_empty());
}

#[test]
fn the_model_settles_whether_a_constant_kills_an_obstacle() {
    let text = |argument: i32| {
        format!(
            "{TRIPLE}define void @callee(i32 %n) local_unnamed_addr {{\n%odd = and i32 %n, 1\n%again = icmp ne i32 %odd, 0\n\
             br i1 %again, label %recurse, label %done\nrecurse:\ncall void @callee(i32 0)\nret void\ndone:\nret void }}\n\
             define void @top() local_unnamed_addr {{\ncall void @callee(i32 {argument})\nret void }}"
        )
    };
    let verdict = |argument| {
        with_build(&text(argument), None, "", &Options::default(), |build| {
            build.programs()[0].edges().pop().unwrap().verdict.as_str()
        })
    };
    assert_eq!([verdict(2), verdict(3)], ["eligible", "refused"]);
}

#[test]
fn a_call_that_went_to_a_copy_of_its_callee_is_not_deleted() {
    let after =
        module(9, "call void @tiny.specialized.1()\nret void") + "\ndeclare void @tiny.specialized.1()";
    let finding = ask(&after, Some(&format!("{TRIPLE}{BEFORE}")), &too_costly(290), "tiny");
    assert_eq!((finding.rule, &*finding.callee.symbol), ("no-definition", "tiny.specialized.1"));
}

#[test]
fn a_call_that_the_compiler_refused_is_not_called_too_costly() {
    let remark = "k.c:9:3: remark: 'big' not inlined into 'top' because it should never be inlined (cost=never): dynamic alloca\n";
    let finding = ask(&module(9, "ret void"), None, remark, "big");
    assert!(
        finding.rule != "too-costly" && finding.message().contains("LLVM said \"dynamic alloca\""),
        "{finding:?}"
    );
}
