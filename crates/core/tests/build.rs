//! What only several modules together show, and that notes change nothing else.

use std::fs;
use std::path::Path;

use inlinewhy_core::{Build, Finding, Input, Linking, Options, Outcome, Program, Severity, Stage, Unit};

const PRELUDE: &str = r#"
target triple = "x86_64-unknown-linux-gnu"
attributes #0 = { "target-cpu"="x86-64" }
attributes #1 = { "target-cpu"="x86-64" "target-features"="+avx2" }
"#;

fn check(texts: &[(&str, Option<Stage>)], linking: Linking) -> Vec<Finding> {
    let modules: Vec<_> = texts
        .iter()
        .map(|(text, _)| inlinewhy_ir::read(format!("{PRELUDE}{text}").into()).unwrap().remove(0))
        .collect();
    let unit = |(module, &(_, stage))| {
        let mut unit = Unit::from(Input { name: "test.ll", module });
        unit.stage = stage;
        unit
    };
    let mut options = Options::default();
    (options.llvm, options.notes) = (Some(22), true);
    Build::new(&modules.iter().zip(texts).map(unit).collect::<Vec<_>>(), linking, &options).check()
}

#[test]
fn the_ir_before_inlining_adds_only_forced_inlines() {
    let before = r#"source_filename = "k.c"
        define internal void @forced() alwaysinline #1 { ret void }
        define internal void @refused() #1 { ret void }
        define void @caller() #0 {
          call void @forced()
          call void @refused()
          ret void
        }"#;
    let after = r#"source_filename = "k.c"
        define void @caller() local_unnamed_addr #0 { ret void }"#;
    let marked =
        check(&[(before, Some(Stage::BeforeInlining)), (after, Some(Stage::Optimized))], Linking::Separate);
    let found: Vec<_> = marked.iter().map(|finding| (&*finding.callee.symbol, finding.outcome)).collect();
    assert_eq!(found, [("forced", Outcome::Forced)]);
    assert_eq!(check(&[(before, None), (after, None)], Linking::Program), marked);
    assert_eq!(check(&[(before, None)], Linking::Separate).len(), 2);
}

#[test]
fn a_call_in_a_copy_that_the_linker_discards_is_a_note() {
    let rust = r#"
        !llvm.ident = !{!0}
        !llvm.module.flags = !{!1}
        !0 = !{!"rustc version 1.95.0"}
        !1 = !{i32 8, !"PIC Level", i32 2}"#;
    let first = format!(
        "define internal fastcc void @tiny() #1 {{ ret void }}
         define hidden void @_RNvC1a6helper() #0 {{
           tail call fastcc void @tiny()
           ret void
         }}{rust}"
    );
    let severity = |body: &str| {
        let second = format!(
            "declare hidden void @_RNvC1a6helper()
             define void @entry() local_unnamed_addr noinline optnone {{ {body} \n ret void }}{rust}"
        );
        let findings = check(&[(&first, None), (&second, None)], Linking::Crate);
        findings.iter().find(|finding| finding.callee.symbol == "tiny").unwrap().severity
    };
    assert_eq!(severity("call void @_RNvC1a6helper()"), Severity::Warning);
    assert_eq!(severity(""), Severity::Note);
}

#[test]
fn a_callee_is_lowered_only_if_it_had_no_intrinsic_before_inlining() {
    let fixes = |body: &str| {
        let code = |marks: &str, body: &str| {
            format!(
                r#"declare void @llvm.x86.avx.vzeroupper()
                define void @tiny() {marks} #1 {{ {body}
                  ret void
                }}
                define void @caller() {marks} "target-cpu"="x86-64" "target-features"="-avx2" {{
                  call void @tiny()
                  ret void
                }}"#
            )
        };
        let (before, after) = (code("", body), code("local_unnamed_addr", ""));
        let stages = [(&*before, Some(Stage::BeforeInlining)), (&*after, Some(Stage::Optimized))];
        check(&stages, Linking::Separate)[0]
            .fixes
            .iter()
            .filter(|fix| fix.message.starts_with("take "))
            .count()
    };
    assert_eq!((fixes(""), fixes("call void @llvm.x86.avx.vzeroupper()")), (1, 0));
}

#[test]
fn asking_for_notes_changes_no_warning() {
    let clone_in_a_loop = r#"
        @tiny = ifunc void (), ptr @resolver
        define ptr @resolver() { ret ptr @clone }
        define void @clone() { ret void }
        define void @caller(i1 %more) {
          br label %again
        again:
          call void @tiny()
          br i1 %more, label %again, label %done
        done:
          ret void
        }"#;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verdicts");
    let files = ["probes", "random"].into_iter().flat_map(|name| fs::read_dir(folder.join(name)).unwrap());
    let mut alarms = Vec::new();
    for text in files.map(|file| fs::read(file.unwrap().path()).unwrap()).chain([clone_in_a_loop.into()]) {
        let modules = inlinewhy_ir::read(text).unwrap();
        let above_notes = |notes: bool| {
            let mut options = Options::default();
            (options.llvm, options.notes) = (Some(22), notes);
            let mut findings = Program::new(Input { name: "test.ll", module: &modules[0] }, &options).check();
            findings.retain(|finding| finding.severity > Severity::Note);
            findings
        };
        assert_eq!(above_notes(false), above_notes(true));
        alarms.extend(above_notes(false).into_iter().map(|finding| finding.rule));
    }
    assert!(alarms.len() > 100 && alarms.contains(&"call-through-ifunc"));
}
