//! What a fix changes in the source, whether it is safe, and how it was checked.

use inlinewhy_core::{
    Action, Build, Checked, CompileFlags, Driver, Fix, Input, Linking, Options, Question, SourceLanguage,
    Stage, Unit,
};
use inlinewhy_ir::Module;

/// A file's name, its language in DWARF, and its compiler.
#[derive(Clone, Copy, PartialEq)]
struct Source(&'static str, &'static str, &'static str);

const C: Source = Source("a.c", "C11", "clang version 22.1.0");
const CPP: Source = Source("a.cpp", "C_plus_plus_14", "clang version 22.1.0");
const RUST: Source = Source("lib.rs", "Rust", "rustc version 1.95.0");
const SYSTEM: Source = Source("/usr/include/a.h", "C11", "clang version 22.1.0");

const AVX: &str = r#""target-features"="+avx""#;
const RUST_CALLEE: &str = "_ZN3dep6callee17h0123456789abcdefE";

/// `!dbg !1` defines `callee` on line 10, and `!dbg !2` defines `caller` on line 20.
fn module(Source(file, language, compiler): Source, text: &str) -> Module {
    let text = format!(
        r#"source_filename = "{file}"
        target triple = "x86_64-unknown-linux-gnu"
        {text}
        declare void @sink()
        !llvm.ident = !{{!5}}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!6}}
        !0 = distinct !DICompileUnit(language: DW_LANG_{language}, file: !3, isOptimized: true, emissionKind: LineTablesOnly)
        !1 = distinct !DISubprogram(name: "callee", file: !3, line: 10, spFlags: DISPFlagDefinition, unit: !0)
        !2 = distinct !DISubprogram(name: "caller", file: !3, line: 20, spFlags: DISPFlagDefinition, unit: !0)
        !3 = !DIFile(filename: "{file}", directory: "/project")
        !5 = !{{!"{compiler}"}}
        !6 = !{{i32 2, !"Debug Info Version", i32 3}}"#
    );
    inlinewhy_ir::read(text.into()).unwrap().remove(0)
}

/// The fixes for the call from `caller` in the first text. The others lie beside it.
fn fixes(source: Source, texts: &[&str]) -> Vec<Fix> {
    let modules: Vec<Module> = texts.iter().map(|text| module(source, text)).collect();
    let inputs: Vec<Input<'_>> = modules.iter().map(|module| Input { name: "test.ll", module }).collect();
    let mut flags = CompileFlags::default();
    flags.driver = if source == RUST { Driver::Cargo } else { Driver::Clang };
    flags.opt_level = Some("2".to_owned());
    let mut unit = Unit::from(inputs[0]);
    (unit.stage, unit.flags, unit.beside) = (Some(Stage::Optimized), Some(&flags), &inputs[1..]);
    let mut question = Question::default();
    question.caller = Some("caller".to_owned());
    Build::new(&[unit], Linking::Separate, &Options::default()).explain(&question).findings.remove(0).fixes
}

/// With 14 calls it fits the threshold of a hint, and with 30 it fits none.
fn callee(name: &str, attributes: &str, calls: usize) -> String {
    format!(
        "define void @{name}() {attributes} !dbg !1 {{\n{}ret void\n}}\n",
        "call void @sink()\n".repeat(calls)
    )
}

fn caller(callee: &str, attributes: &str) -> String {
    format!("define void @caller() {attributes} !dbg !2 {{\ncall void @{callee}()\nret void\n}}\n")
}

fn actions(fix: &Fix) -> Vec<Action> {
    fix.changes.iter().map(|change| change.action.clone()).collect()
}

fn find(fixes: &[Fix], action: &Action) -> Option<Fix> {
    fixes.iter().find(|fix| actions(fix).contains(action)).cloned()
}

fn remove(name: &str) -> Action {
    Action::Remove(name.to_owned())
}

#[test]
fn a_change_names_the_definition() {
    let text = callee("callee", "noinline", 1) + &caller("callee", "");
    let [fix] = &*fixes(C, &[&text]) else { panic!() };
    assert_eq!((fix.safe, fix.checked, actions(fix)), (true, Checked::Model, vec![remove("noinline")]));
    let at = &fix.changes[0].function;
    assert_eq!(
        (&*at.directory, &*at.file, at.line, &*at.name, at.language),
        ("/project", "a.c", 10, "callee", SourceLanguage::C)
    );
    assert_eq!(fixes(SYSTEM, &[&text]), []);
}

#[test]
fn a_fix_gets_the_call_past_its_cost_too() {
    let [fix] = &*fixes(C, &[&(callee("callee", "noinline", 30) + &caller("callee", ""))]) else { panic!() };
    assert_eq!(actions(fix), [Action::Force], "{fix:?}");
    let fixes = fixes(RUST, &[&(callee("callee", "noinline", 14) + &caller("callee", ""))]);
    assert_eq!(actions(&fixes[0]), [remove("noinline"), Action::Hint]);
}

#[test]
fn a_hint_is_unsafe_on_what_another_file_may_call() {
    let text = callee("callee", "", 14) + &caller("callee", "");
    for (source, is_safe, keyword) in
        [(C, false, "` extern inline"), (CPP, false, "` inline"), (RUST, true, "#[inline]")]
    {
        let fixes = fixes(source, &[&text]);
        let hint = find(&fixes, &Action::Hint).unwrap();
        assert!(hint.safe == is_safe && hint.message.contains(keyword), "{hint:?}");
        assert!(fixes[0].safe && fixes.is_sorted_by_key(|fix| !fix.safe), "{fixes:#?}");
    }
}

#[test]
fn forcing_minds_the_features_of_the_callee() {
    let text = callee("callee", AVX, 30) + &caller("callee", AVX);
    let plain = |body: &str| format!("{text}define void @plain() {{\n{body}\nret void\n}}");
    let force = |source, text: String| find(&fixes(source, &[&text]), &Action::Force).map(|fix| fix.safe);
    assert_eq!(force(C, plain("")), Some(true));
    assert_eq!(force(C, plain("call void @callee()")), Some(false));
    assert_eq!(force(RUST, plain("")), None);
    assert_eq!(force(RUST, text.clone()), Some(false));
}

#[test]
fn forcing_a_helper_comes_before_giving_it_features() {
    let helper = caller("callee", "").replace("define", "define internal");
    let entry =
        format!("define void @entry() {AVX} {{\ncall void @caller()\ncall void @caller()\nret void\n}}");
    let text = callee("callee", AVX, 1) + &helper + &entry;
    for source in [C, RUST] {
        let [force, annotate] = &*fixes(source, &[&text]) else { panic!() };
        assert_eq!(
            (force.safe, actions(force), force.changes[0].function.line),
            (true, vec![Action::Force], 20)
        );
        assert_eq!(
            (annotate.safe, actions(annotate)),
            (false, vec![Action::AddFeatures(vec!["avx".to_owned()])])
        );
        assert_eq!(annotate.message.contains("`unsafe`"), source == RUST);
    }
}

#[test]
fn a_call_past_an_alias_is_judged_again() {
    let text = "@alias = alias void (), ptr @callee\n".to_owned()
        + &callee("callee", "noinline", 1)
        + &caller("alias", "");
    let fix = fixes(C, &[&text]).remove(0);
    assert!(fix.message.starts_with("call `callee` itself; and remove noinline"), "{fix:?}");
    assert_eq!((fix.checked, actions(&fix)), (Checked::Model, Vec::new()));
}

#[test]
fn a_body_beside_the_build_is_changed_where_it_is() {
    let user = format!("declare void @{RUST_CALLEE}()\n") + &caller(RUST_CALLEE, "");
    let fix = fixes(RUST, &[&user, &callee(RUST_CALLEE, "", 1)]).remove(0);
    assert_eq!(
        (fix.checked, actions(&fix), fix.changes[0].function.line),
        (Checked::No, vec![Action::Hint], 10)
    );

    let with_features = callee(RUST_CALLEE, AVX, 1) + "define void @plain() { ret void }";
    let fixes = fixes(RUST, &[&user, &with_features]);
    assert!(
        !fixes.is_empty() && fixes.iter().all(|fix| !fix.safe && fix.message.contains("avx")),
        "{fixes:#?}"
    );
}

#[test]
fn a_generic_gets_no_features_that_another_instance_does_without() {
    let instance = |name: &str, callee: &str, id: u32| {
        format!(
            r#"define void @{name}() !dbg !{id} {{ call void @{callee}() ret void }}
            !{id} = distinct !DISubprogram(name: "run<T{id}>", file: !3, line: 30, spFlags: DISPFlagDefinition, unit: !0)
            "#
        )
    };
    let adds_features = |other_callee: &str| {
        let text = callee("callee", AVX, 1)
            + &instance("caller", "callee", 10)
            + &instance("other", other_callee, 11);
        let fixes = fixes(RUST, &[&text]);
        assert!(!fixes.is_empty() && fixes.iter().all(|fix| !fix.safe), "{fixes:#?}");
        find(&fixes, &Action::AddFeatures(vec!["avx".to_owned()])).is_some()
    };
    assert!(adds_features("callee"));
    assert!(!adds_features("sink"));
}
