//! Only one of caller and callee is profiled.

use super::explanation::spell;
use super::{CallSite, Cause, Explanation, Flags, Kind, Manual, Objection, Remedy, Rule, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "profiling-mismatch",
    manual: Manual {
        summary: "Only one of caller and callee is profiled",
        what: "`noprofile` and `\"use-sample-profile\"` must each be on both functions or on neither.",
        why: "Counters and samples are attributed to whole functions.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() noprofile {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build both files with the same profiling flags, or put `no_profile_instrument_function` on \
            both.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Deliberate,
    check,
    explain,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.either_has(Flags::PROFILING) && differing(call).next().is_some()).then(Objection::attributes)
}

fn differing(call: &CallSite<'_>) -> impl Iterator<Item = &'static str> {
    ["noprofile", "use-sample-profile"]
        .into_iter()
        .filter(|name| call.caller.attributes.text(name) != call.callee.attributes.text(name))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let names: Vec<&str> = differing(call).collect();
    let why: String = format!(
        "{caller} {}, and {callee} {}. The two must agree.",
        spell(&caller, &names),
        spell(&callee, &names)
    );
    let fix: String = if names == ["noprofile"] {
        format!("put no_profile_instrument_function on both {caller} and {callee}, or on neither")
    } else {
        format!(
            "build {} and {} with the same profiling flags, such as -fprofile-sample-use",
            caller.home(),
            callee.home()
        )
    };
    Explanation::mismatch(call, Cause::Callee, why)
        .compare(call, &names)
        .remedy(Remedy::new(fix, TrialEdit::copy(&names, &caller, &callee)))
}
