//! What `diff` says of small changes.

use inlinewhy_core::{Evidence, Finding, Input, Options, Program, Severity};

const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

fn diff(old: &str, new: &str) -> Vec<Finding> {
    let [old, new] = [old, new].map(|text| inlinewhy_ir::read([X86, text].concat().into()).unwrap());
    let mut options = Options::default();
    (options.llvm, options.notes) = (Some(22), true);
    let [old, new] =
        [&old, &new].map(|modules| Program::new(Input { name: "a.ll", module: &modules[0] }, &options));
    inlinewhy_core::diff(&[old], &[new])
}

/// The attributes that calls lost, each with its severity.
fn lost(declarations: &str, old: &str, new: &str) -> Vec<String> {
    let module = |body: &str| {
        format!("{declarations}\ndefine void @f(ptr %p, ptr %q, i32 %n) {{\n{body}\nret void\n}}")
    };
    let mut all = Vec::new();
    for finding in diff(&module(old), &module(new)) {
        if let Some(Evidence::List(lost)) = finding.evidence.get("lost") {
            all.extend(lost.iter().map(|attribute| format!("{} {attribute}", finding.severity.as_str())));
        }
    }
    all
}

#[test]
fn a_function_attribute_is_lost_unless_it_still_holds() {
    for (declared, old, new, expected) in [
        ("", "alwaysinline", "", "warning alwaysinline"),
        ("", "noinline", "", "warning noinline"),
        ("", "convergent", "", "warning convergent"),
        ("", "memory(none)", "memory(read)", "warning memory(none)"),
        ("", "argmemonly readonly", "readonly", "warning argmemonly readonly"),
        ("memory(read)", "memory(argmem: read)", "", "warning memory(argmem: read)"),
        ("", "\"tag\"=\"1\"", "", "note \"tag\"=\"1\""),
        ("convergent", "convergent", "", ""),
        ("", "memory(read)", "memory(argmem: read)", ""),
        ("memory(read)", "memory(argmem: read)", "memory(argmem: readwrite)", ""),
        ("", "argmemonly readonly", "memory(argmem: read)", ""),
        ("", "nofree mustprogress", "memory(read) willreturn", ""),
        ("", "\"switch\"=\"true\" \"off\"=\"false\"", "\"switch\"", ""),
    ] {
        let call = |attributes: &str| format!("call void @g() {attributes}");
        assert_eq!(
            lost(&format!("declare void @g() {declared}"), &call(old), &call(new)).join(";"),
            expected,
            "{old}"
        );
    }
}

#[test]
fn a_value_attribute_is_lost_unless_it_still_holds() {
    for (ty, old, new, is_lost) in [
        ("ptr", "nonnull", "", true),
        ("ptr", "nonnull", "dereferenceable(4)", false),
        ("ptr addrspace(3)", "nonnull", "dereferenceable(4)", true),
        ("ptr", "align 16", "align 8", true),
        ("ptr", "align 8", "align 16", false),
        ("ptr", "dereferenceable_or_null(8)", "dereferenceable(8)", false),
        ("ptr", "dereferenceable(8)", "dereferenceable_or_null(8)", true),
        ("ptr", "nocapture", "captures(none)", false),
        ("ptr", "captures(address)", "captures(address_is_null)", false),
        ("ptr", "captures(none)", "captures(ret: address)", true),
        ("ptr", "readonly", "readnone", false),
        ("ptr", "initializes((0, 4))", "initializes((0, 8))", false),
        ("ptr", "initializes((0, 8))", "initializes((0, 4))", true),
        ("i8", "range(i8 -2, 10)", "range(i8 -1, 3)", false),
        ("i8", "range(i8 0, 10)", "range(i8 -1, 3)", true),
        ("i8", "zeroext", "signext", true),
        ("float", "nofpclass(snan pinf)", "nofpclass(nan inf)", false),
        ("float", "nofpclass(nan)", "nofpclass(qnan)", true),
    ] {
        let call = |attributes: &str| format!("%v = load {ty}, ptr %p\ncall void @g({ty} {attributes} %v)");
        let found = lost(&format!("declare void @g({ty})"), &call(old), &call(new));
        assert_eq!(found, is_lost.then(|| format!("warning {old}")).as_slice(), "{old} to {new}");
    }
    let call = |attributes: &str| format!("%r = call {attributes} ptr @g()");
    assert_eq!(lost("declare ptr @g()", &call("noalias"), &call("")), ["warning noalias"]);
    assert!(lost("declare noalias ptr @g()", &call("noalias"), &call("")).is_empty());
}

#[test]
fn calls_that_move_merge_or_go_lose_nothing() {
    let (plain, cold) = ("call void @g(ptr %p)\n", "call void @g(ptr %p) cold\n");
    let lost = |old: &[&str], new: &[&str]| lost("declare void @g(ptr)", &old.concat(), &new.concat());
    assert!(lost(&[plain, cold], &[cold, plain]).is_empty());
    assert!(lost(&[cold, plain], &[plain]).is_empty());
    assert!(lost(&[cold, "call void @g(ptr nonnull %p)\n"], &[plain]).is_empty());
    assert!(lost(&[cold], &[plain, cold]).is_empty());
    assert!(lost(&["call void @g(ptr noundef %p)"], &["call void @g(ptr poison)"]).is_empty());
    assert_eq!(lost(&[cold, cold], &[cold, plain]), ["warning cold"]);
    assert_eq!(lost(&[cold, cold], &[plain]), ["note cold"]);
}

#[test]
fn a_call_that_inlining_may_have_brought_in_is_uncertain() {
    let declarations = "declare void @g()\ndefine void @inner() { call void @g() ret void }";
    assert_eq!(
        lost(declarations, "call void @g() cold\ncall void @inner()", "call void @g()"),
        ["note cold"]
    );
}

#[test]
fn arguments_are_followed_into_a_clone_with_fewer() {
    let declarations = "declare void @g(ptr, ptr)\ndeclare void @g.specialized.1(ptr)";
    let old = "call void @g(ptr nonnull %p, ptr noalias %q)";
    assert!(lost(declarations, old, "call void @g.specialized.1(ptr noalias %q)").is_empty());
    assert_eq!(lost(declarations, old, "call void @g.specialized.1(ptr %q)"), ["warning noalias"]);
}

#[test]
fn a_location_ties_calls_together_and_doubt_is_told() {
    let module = |body: &str| {
        format!(
            "declare void @g()\ndeclare void @h()\ndefine void @f() !dbg !1 {{\n{body}\nret void\n}}
            !0 = !DIFile(filename: \"a.c\", directory: \"\")
            !1 = distinct !DISubprogram(name: \"f\", file: !0, line: 1)
            !2 = !DILocation(line: 2, column: 1, scope: !1)
            !3 = !DILocation(line: 3, column: 1, scope: !1)"
        )
    };
    let old = module("call void @g() noinline, !dbg !2\ncall void @g(), !dbg !3");
    let [sure] = &diff(&old, &module("call void @g(), !dbg !2"))[..] else { panic!() };
    assert_eq!((sure.severity, sure.locations[0].line), (Severity::Warning, 2));
    assert!(diff(&old, &module("call void @g(), !dbg !3")).is_empty());
    assert!(diff(&old, &module("call void @g(), !dbg !2\ncall void @g() noinline, !dbg !3")).is_empty());
    let [unsure] = &diff(&old, &module("call void @h(), !dbg !2"))[..] else { panic!() };
    assert_eq!(unsure.severity, Severity::Note);
    assert!(unsure.message().contains("The match is uncertain"), "{}", unsure.message());
}

fn pair(callee: &str) -> String {
    format!(
        "define void @callee() \"target-cpu\"=\"x86-64\" {callee} {{ ret void }}
         define void @caller() \"target-cpu\"=\"x86-64\" \"target-features\"=\"+avx\" {{ call void @callee() ret void }}"
    )
}

#[test]
fn features_are_compared_by_meaning() {
    let with = |list: &str| pair(&format!("\"target-features\"=\"{list}\""));
    assert!(diff(&with("+avx"), &with("+sse2,+sse4.2,+avx,+ssse3")).is_empty());

    let findings = diff(&with("+avx"), &with("+avx,+avx2,+avx512f,+fma"));
    let [verdict, function] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!((verdict.rule, verdict.severity), ("missing-target-feature", Severity::Warning));
    assert_eq!(
        verdict.notes[0],
        "The call was eligible and is now refused, because `callee` gained the feature avx512f."
    );
    assert_eq!(function.evidence["features"], Evidence::List(vec!["+avx512f".to_owned()]));
}

#[test]
fn only_a_regression_is_more_than_a_note() {
    let worst =
        |old: &str, new: &str| diff(&pair(old), &pair(new)).iter().map(|finding| finding.severity).max();
    let wide = "\"target-features\"=\"+avx2\"";
    assert_eq!(worst("", "noinline"), Some(Severity::Warning));
    assert_eq!(worst("alwaysinline", ""), Some(Severity::Warning));
    assert_eq!(worst("noinline", ""), Some(Severity::Note));
    assert_eq!(worst(wide, ""), Some(Severity::Note));
    assert_eq!(worst("\"frame-pointer\"=\"all\"", ""), Some(Severity::Note));
    assert_eq!(worst("\"no-frame-pointer-elim\"=\"true\"", "\"frame-pointer\"=\"all\""), None);
    assert_eq!(worst("\"denormal-fp-math\"=\"ieee,ieee\"", ""), None);
}
