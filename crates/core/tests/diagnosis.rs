//! Outcomes, severities and fixes, on modules small enough to read.

use inlinewhy_core::{Evidence, Finding, Input, Options, Outcome, Program, Severity};

const PRELUDE: &str = r#"
target triple = "x86_64-unknown-linux-gnu"
attributes #0 = { "target-cpu"="x86-64" }
attributes #1 = { "target-cpu"="x86-64" "target-features"="+avx2" }
define internal i32 @tiny(i32 %x) #1 {
  %y = add i32 %x, 1
  ret i32 %y
}
"#;

fn with_program<T>(text: &str, set: impl FnOnce(&mut Options), then: impl FnOnce(&Program<'_>) -> T) -> T {
    let modules = inlinewhy_ir::read(format!("{PRELUDE}{text}").into_bytes()).unwrap();
    let mut options = Options::default();
    options.llvm = Some(22);
    options.notes = true;
    set(&mut options);
    then(&Program::new(Input { name: "test.ll", module: &modules[0] }, &options))
}

fn check(text: &str) -> Vec<Finding> {
    with_program(text, |_| {}, |program| program.check())
}

/// The caller, the outcome and the severity of each finding about `callee`.
fn fates(findings: &[Finding], callee: &str) -> Vec<(String, Outcome, Severity)> {
    let about = findings.iter().filter(|finding| finding.callee.symbol == callee);
    about.map(|finding| (finding.caller.clone().unwrap().symbol, finding.outcome, finding.severity)).collect()
}

/// A function that calls `callee` and then does `work` additions.
fn function(head: &str, attributes: &str, callee: &str, work: usize) -> String {
    let additions: String = (0..work).map(|n| format!("  %v{} = add i32 %v{n}, %x\n", n + 1)).collect();
    let call =
        if callee.is_empty() { "add i32 %x, 1".to_owned() } else { format!("call i32 @{callee}(i32 %x)") };
    format!("define {head}(i32 %x) {attributes} {{\n  %v0 = {call}\n{additions}  ret i32 %v{work}\n}}\n")
}

#[test]
fn a_wrapper_hands_its_call_to_a_caller_that_has_the_feature() {
    let text =
        function("internal i32 @wrapper", "#0", "tiny", 0) + &function("i32 @outer", "#1", "wrapper", 0);
    assert_eq!(fates(&check(&text), "tiny"), [("wrapper".into(), Outcome::Resolves, Severity::Note)]);
}

#[test]
fn the_call_is_reported_where_it_ends() {
    let text = function("internal i32 @wrapper", "alwaysinline #0", "tiny", 0)
        + &function("i32 @good", "#1", "wrapper", 0)
        + &function("i32 @bad", "#0", "wrapper", 0);
    let findings = check(&text);
    assert_eq!(fates(&findings, "tiny"), [("bad".into(), Outcome::Stays, Severity::Warning)]);
    assert_eq!(findings[0].via[0].symbol, "wrapper");
}

#[test]
fn an_exported_wrapper_keeps_its_own_copy() {
    let text = function("i32 @wrapper", "#0", "tiny", 0) + &function("i32 @outer", "#1", "wrapper", 0);
    assert_eq!(fates(&check(&text), "tiny"), [("wrapper".into(), Outcome::Stays, Severity::Warning)]);
}

#[test]
fn the_size_of_a_wrapper_with_two_callers_decides() {
    let outcome = |work| {
        let text = function("internal i32 @wrapper", "#0", "tiny", work)
            + &function("i32 @one", "#1", "wrapper", 0)
            + &function("i32 @two", "#1", "wrapper", 0);
        let finding = check(&text).remove(0);
        (finding.outcome, finding.evidence.get("hangs_on").cloned())
    };
    assert_eq!(outcome(10), (Outcome::Resolves, None));
    assert_eq!(outcome(70), (Outcome::Unknown, Some(Evidence::Text("wrapper".into()))));
    assert_eq!(outcome(600), (Outcome::Stays, None));
}

#[test]
fn a_big_wrapper_with_one_call_site_is_still_inlined() {
    let text =
        function("internal i32 @wrapper", "#0", "tiny", 600) + &function("i32 @outer", "#1", "wrapper", 0);
    assert_eq!(check(&text)[0].outcome, Outcome::Resolves);
}

#[test]
fn a_cycle_of_wrappers_ends() {
    let text = r#"
        define internal i32 @even(i32 %x) #0 {
          %a = call i32 @tiny(i32 %x)
          %b = call i32 @odd(i32 %a)
          ret i32 %b
        }"#
    .to_owned()
        + &function("internal i32 @odd", "#0", "even", 0)
        + &function("i32 @outer", "#1", "even", 0);
    let fates = fates(&check(&text), "tiny");
    assert!(!fates.is_empty() && fates.iter().all(|fate| fate.1 != Outcome::Resolves), "{fates:?}");
}

#[test]
fn a_very_deep_chain_is_no_stack_overflow() {
    let mut text = function("internal i32 @f0", "alwaysinline #0", "tiny", 0);
    for n in 1..5_000 {
        text += &function(&format!("internal i32 @f{n}"), "alwaysinline #0", &format!("f{}", n - 1), 0);
    }
    text += &function("i32 @outer", "#1", "f4999", 0);
    assert_eq!(check(&text)[0].outcome, Outcome::Resolves);
}

#[test]
fn deliberate_dispatch_is_a_note_outside_loops() {
    let guarded = r#"
        @__cpu_model = external global i32
        define i32 @dispatch(i32 %x) #0 {
          %bits = load i32, ptr @__cpu_model
          %has = icmp ne i32 %bits, 0
          br i1 %has, label %fast, label %slow
        fast:
          %y = call i32 @tiny(i32 %x)
          ret i32 %y
        slow:
          ret i32 %x
        }"#;
    assert_eq!(fates(&check(guarded), "tiny"), [("dispatch".into(), Outcome::Stays, Severity::Note)]);
    let looping = guarded.replace("ret i32 %y", "br label %fast");
    assert_eq!(fates(&check(&looping), "tiny"), [("dispatch".into(), Outcome::Stays, Severity::Warning)]);
    let big = function("internal i32 @kernel", "#1", "", 200) + &function("i32 @entry", "#0", "kernel", 0);
    assert_eq!(fates(&check(&big), "kernel"), [("entry".into(), Outcome::Stays, Severity::Note)]);
}

#[test]
fn a_call_in_a_loop_ranks_first() {
    let text = function("i32 @a_once", "#0", "tiny", 0)
        + r#"
        define void @often(i32 %x) #0 {
          br label %again
        again:
          %y = call i32 @tiny(i32 %x)
          %done = icmp eq i32 %y, 0
          br i1 %done, label %end, label %again
        end:
          ret void
        }"#;
    let callers: Vec<String> = fates(&check(&text), "tiny").into_iter().map(|fate| fate.0).collect();
    assert_eq!(callers, ["often", "a_once"]);
}

#[test]
fn forcing_across_a_feature_is_an_error_unless_the_holder_is_inlined_too() {
    let forced = function("internal i32 @forced", "alwaysinline #1", "", 0);
    let direct = forced.clone() + &function("i32 @outer", "#0", "forced", 0);
    assert_eq!(fates(&check(&direct), "forced"), [("outer".into(), Outcome::Forced, Severity::Error)]);
    let wrapped = forced
        + &function("internal i32 @wrapper", "alwaysinline #0", "forced", 0)
        + &function("i32 @outer", "#1", "wrapper", 0);
    assert_eq!(fates(&check(&wrapped), "forced"), [("wrapper".into(), Outcome::Resolves, Severity::Note)]);
}

#[test]
fn a_fix_clears_every_blocker() {
    let text = function("internal i32 @helper", r#""no-builtins" #1"#, "", 0)
        + &function("i32 @outer", "#0", "helper", 0);
    let finding = check(&text).remove(0);
    assert_eq!(
        finding.evidence["rules"],
        Evidence::List(vec!["missing-target-feature".into(), "no-builtins".into()])
    );
    assert!(!finding.fixes.is_empty());
    assert!(finding.fixes.iter().all(|fix| fix.message.contains("-fno-builtin")), "{:#?}", finding.fixes);
}

#[test]
fn adding_a_feature_is_safe_only_when_every_caller_has_it() {
    let wrapper = function("internal i32 @wrapper", "noinline #0", "tiny", 0);
    let is_safe = |features| {
        let findings = check(&(wrapper.clone() + &function("i32 @outer", features, "wrapper", 0)));
        let fixes = &findings.iter().find(|finding| finding.callee.symbol == "tiny").unwrap().fixes;
        fixes.iter().find(|fix| fix.message.starts_with("put ")).unwrap().safe
    };
    assert!(is_safe("#1"));
    assert!(!is_safe("#0"));
}

#[test]
fn only_what_the_user_wrote_is_named() {
    let text = function(
        "internal i32 @helper",
        r#""target-cpu"="x86-64" "target-features"="+avx,+avx2,+crc32,+popcnt,+sse4.2,+xsave""#,
        "",
        0,
    ) + &function("i32 @outer", "#0", "helper", 0);
    assert_eq!(check(&text)[0].evidence["missing"], Evidence::List(vec!["avx2".into()]));
}

#[test]
fn an_upgrade_lists_just_the_verdicts_that_change() {
    let text = function("internal i32 @forced", "alwaysinline #1", "", 0)
        + &function("i32 @outer", "#0", "forced", 0)
        + &function("i32 @other", "#0", "tiny", 0);
    let findings = with_program(&text, |options| options.upgrade_to = Some(23), |program| program.check());
    assert_eq!(findings.len(), 1);
    assert_eq!(
        (findings[0].severity, findings[0].llvm_reason),
        (Severity::Error, Some("conflicting target features"))
    );
}

#[test]
fn an_upgrade_takes_the_bitcode_meaning_of_denormal_strings() {
    let text = function("internal i32 @flushing", r#""denormal-fp-math"="preserve-sign" #0"#, "", 0)
        + &function("i32 @outer", "#0", "flushing", 0);
    assert_eq!(with_program(&text, |options| options.upgrade_to = Some(23), |program| program.check()), []);
    assert_eq!(with_program(&text, |options| options.llvm = Some(23), |program| program.check()), []);
    assert_eq!(check(&text)[0].rule, "denormal-mode");
}

#[test]
fn a_required_call_that_survives_is_an_error() {
    let text = function("i32 @slow", "noinline #0", "", 0) + &function("i32 @outer", "#0", "slow", 0);
    let require = |options: &mut Options| {
        options.must_inline = Some(std::sync::Arc::new(|_, callee| callee.name == "slow"))
    };
    let findings = with_program(&text, require, |program| program.check());
    assert_eq!((findings[0].rule, findings[0].severity), ("must-inline", Severity::Error));
}

#[test]
fn a_version_without_data_is_one_warning() {
    let text = function("i32 @one", "#0", "tiny", 0) + &function("i32 @two", "#1", "tiny", 0);
    let findings = with_program(&text, |options| options.llvm = Some(40), |program| program.check());
    assert_eq!(findings.len(), 1);
    assert_eq!(
        (findings[0].rule, findings[0].severity, findings[0].sites),
        ("unknown-target", Severity::Warning, 2)
    );
}

#[test]
fn a_reproducer_keeps_only_what_the_refusal_needs() {
    let text = function(
        "internal i32 @helper",
        r#"nounwind "target-cpu"="x86-64" "target-features"="+avx2,+fma""#,
        "",
        9,
    ) + &function("i32 @outer", "nounwind #1", "helper", 9);
    let reproducer = with_program(&text, |_| {}, |program| program.reproducer(None, Some("helper"))).unwrap();
    assert!(
        reproducer.contains("+fma") && !reproducer.contains("nounwind") && !reproducer.contains("avx2"),
        "{reproducer}"
    );
}

#[test]
fn a_device_library_is_judged_only_for_a_gpu() {
    let text = r#"target triple = "amdgcn-amd-amdhsa"
        define internal void @half() "target-features"="+gfx10-insts" { ret void }
        define void @library() { call void @half() ret void }"#;
    let modules = inlinewhy_ir::read(text.into()).unwrap();
    let warnings = |cpu: Option<&str>| {
        let mut options = Options::default();
        options.cpu = cpu.map(str::to_owned);
        Program::new(Input { name: "library.ll", module: &modules[0] }, &options).check().len()
    };
    assert_eq!([warnings(None), warnings(Some("gfx900")), warnings(Some("gfx1030"))], [0, 1, 0]);
}

fn warnings(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.severity == Severity::Warning).count()
}

#[test]
fn neither_many_callers_nor_unrelated_calls_hide_a_warning() {
    let mut text = function("internal i32 @wrapper", "#0", "tiny", 0) + &function("i32 @plain", "#0", "", 0);
    for n in 0..3000 {
        text += &function(&format!("i32 @f{n}"), ["#0", "#1"][n % 2], "wrapper", 0);
        text += &function(&format!("i32 @g{n}"), "#1", "plain", 0);
    }
    for notes in [false, true] {
        assert_eq!(warnings(&with_program(&text, |it| it.notes = notes, |program| program.check())), 1500);
    }
}

#[test]
fn a_call_is_followed_through_any_number_of_wrappers() {
    let mut text = function("internal i32 @w0", "alwaysinline #0", "tiny", 0);
    for n in 0..300 {
        text += &function(&format!("internal i32 @w{}", n + 1), "alwaysinline #0", &format!("w{n}"), 0);
    }
    text += &function("i32 @top", "#0", "w300", 0);
    assert_eq!(fates(&check(&text), "tiny"), [("top".into(), Outcome::Stays, Severity::Warning)]);
}

#[test]
fn many_calls_that_end_in_many_functions_are_counted() {
    let mut text = String::new();
    let mut calls = String::new();
    for n in 0..30 {
        text += &function(&format!("internal i32 @leaf{n}"), "#1", "", 0);
        calls += &format!("  call i32 @leaf{n}(i32 %x)\n");
    }
    text += &format!("define internal i32 @hub(i32 %x) alwaysinline #0 {{\n{calls}  ret i32 %x\n}}\n");
    // The first caller gives only a note, and must not speak for the others.
    text += "declare i64 @getauxval(i64)
        define i32 @dispatch(i32 %x) #0 {
          call i64 @getauxval(i64 16)
          %y = call i32 @hub(i32 %x)
          ret i32 %y
        }\n";
    for n in 0..500 {
        text += &function(&format!("i32 @f{n}"), if n < 400 { "#0" } else { "#1" }, "hub", 0);
    }
    let findings = check(&text);
    assert_eq!((warnings(&findings), findings.len()), (30, 60));
    assert_eq!((findings[0].sites, &findings[0].evidence["other_callers"]), (400, &Evidence::Number(399)));
    let asked = with_program(&text, |_| {}, |program| program.explain(Some("f77"), Some("leaf3")));
    assert_eq!(fates(&asked, "leaf3"), [("f77".into(), Outcome::Stays, Severity::Warning)]);
}
