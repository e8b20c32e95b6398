//! The loader may replace the callee.

use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit,
};

pub(crate) static RULE: Rule = Rule {
    id: "loader-replaceable",
    manual: Manual {
        summary: "The loader may replace the callee",
        what: "The callee has the `\"loader-replaceable\"` attribute, for Windows function overriding.",
        why: "Another body may be put in its place at load time.",
        versions: "From 21.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() "loader-replaceable" {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Take the function out of `-loader-replaceable-function` or `/funcoverride`.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["loader replaceable function attribute"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.llvm >= 21 && call.callee.has(Flags::LOADER_REPLACEABLE))
        .then(|| Objection::at(Step::LoaderReplaceable, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    Explanation::new(Cause::Callee, format!("{callee} is \"loader-replaceable\", so another body may run."))
        .function(&callee, &["loader-replaceable"], "can be replaced at load time")
        .remedy(
            Remedy::new(
                format!("take {callee} out of /funcoverride"),
                [TrialEdit::Unset(callee.id, "loader-replaceable".into())],
            )
            .only_if("nothing is meant to override it"),
        )
}
