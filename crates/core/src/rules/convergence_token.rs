//! The callee uses convergence tokens and the call passes none.

use super::{
    CallSite, Cause, Explanation, Flags, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit, lost_fact,
};

pub(crate) static RULE: Rule = Rule {
    id: "convergence-token",
    manual: Manual {
        summary: "The callee uses convergence tokens and the call passes none",
        what: "The callee starts with `llvm.experimental.convergence.entry`, and the convergent call has no \
            `convergencectrl` bundle.",
        why: "The entry token of the callee is replaced by the token of the call.",
        versions: "From 18.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare token @llvm.experimental.convergence.entry()
define void @callee() convergent {
  %token = call token @llvm.experimental.convergence.entry()
  ret void
}
define void @caller() convergent {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Generate convergence tokens in the caller too.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["convergent call needs convergencectrl operand"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let convergent: bool = (call.flags | call.callee.attributes.flags).contains(Flags::CONVERGENT);
    let has_token =
        || call.program.body_of(call.id).bundles(call.id.call as usize).any(|tag| tag == "convergencectrl");
    (call.llvm >= 18 && convergent && call.callee.facts().takes_convergence_token && !has_token())
        .then(|| Objection::at(Step::Inlining(1), RULE.says[0]).certain_if(!lost_fact::hides_bundles(call)))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    Explanation::new(
        Cause::Caller,
        format!("{} uses convergence tokens, and the call passes none.", call.callee),
    )
    .call(call.id, "has no convergencectrl bundle")
    .remedy(Remedy::new("give the call a \"convergencectrl\" bundle", [TrialEdit::Skip(RULE.id)]))
}
