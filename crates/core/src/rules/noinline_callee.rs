//! The callee is `noinline`.

use super::{
    CallSite, Cause, Explanation, Flags, Function, Hazard, Kind, Language, Manual, Objection, Remedy, Rule,
    Severity, Step, TrialEdit,
};
use crate::symbol;

pub(crate) static RULE: Rule = Rule {
    id: "noinline-callee",
    manual: Manual {
        summary: "The callee is `noinline`",
        what: "The callee is marked `noinline`, which `optnone` implies. When a C++ specialisation inherits \
            it from the primary template, clang keeps it and drops `always_inline`. `alwaysinline` on \
            the call overrides it.",
        why: "The author asked for it.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() noinline {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Remove the attribute, wherever the function is declared.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Inherent,
    check,
    explain,
    hazard,
    says: &["noinline function attribute"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    call.callee.has(Flags::NO_INLINE).then(|| Objection::at(Step::NoInlineCallee, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let edits: [TrialEdit; 2] = ["noinline", "optnone"].map(|name| TrialEdit::Unset(callee.id, name.into()));
    if callee.has(Flags::OPT_NONE) {
        return Explanation::new(Cause::Callee, format!("{callee} is optnone, which implies noinline."))
            .function(&callee, &["noinline", "optnone"], "is not optimised")
            .remedy(Remedy::new(format!("build {callee} with optimisation, and without optnone"), edits));
    }
    let fix: String = match callee.language() {
        Language::Rust => format!("remove #[inline(never)] from {callee}"),
        Language::Clang if symbol::demangle(callee.symbol()).contains('<') => {
            format!("remove noinline from {callee}, and from the primary template if it is a specialisation")
        }
        _ => format!("remove noinline from {callee}"),
    };
    Explanation::new(Cause::Callee, format!("{callee} is marked noinline."))
        .function(&callee, &["noinline"], "is noinline")
        .remedy((!callee.is_system()).then(|| Remedy::new(fix, edits)))
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let consequence: String = format!(
        "The attribute on the call wins, so whatever needs {} to stay a function of its own is broken here.",
        call.callee
    );
    Some(Hazard { severity: Severity::Error, consequence })
}
