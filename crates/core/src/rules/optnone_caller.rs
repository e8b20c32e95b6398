//! The caller is `optnone`.

use super::shared::build_flags;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit,
};
use crate::source_change::Action;

pub(crate) static RULE: Rule = Rule {
    id: "optnone-caller",
    manual: Manual {
        summary: "The caller is `optnone`",
        what: "Nothing but forced calls is inlined into an `optnone` function. Clang marks every function \
            so at `-O0`, and under `#pragma clang optimize off`.",
        why: "The function asked not to be optimised.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() noinline optnone {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build the caller with optimisation, or force the callee.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Deliberate,
    check,
    explain,
    says: &["optnone attribute"],
    blames_caller: true,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    call.caller.has(Flags::OPT_NONE).then(|| Objection::at(Step::OptNone, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    if let Some(debug) = build_flags::unoptimized(call, RULE.id) {
        return debug;
    }
    let caller: Function<'_> = call.caller;
    let attribute: &str = caller.say("#[optimize(none)]", "optnone or #pragma clang optimize off", "optnone");
    Explanation::new(Cause::Caller, format!("{caller} is optnone, so only forced calls are inlined into it."))
        .function(&caller, &["optnone"], "is not optimised")
        .remedy(
            Remedy::new(
                format!("build {caller} with optimisation, and without {attribute}"),
                [TrialEdit::Unset(caller.id, "optnone".into())],
            )
            .changing(&caller, Action::Remove("optnone".to_owned())),
        )
}
