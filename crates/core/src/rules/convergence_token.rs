//! The callee uses convergence tokens and the call passes none.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair};
use crate::profile::Flags;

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
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let convergent: bool = (pair.call_flags | pair.callee.profile.flags).contains(Flags::CONVERGENT);
    let has_token = || {
        pair.program.body_of(pair.site).bundles(pair.site.call as usize).any(|tag| tag == "convergencectrl")
    };
    (pair.llvm >= 18 && convergent && pair.callee.facts().takes_convergence_token && !has_token()).then(
        || {
            Objection::at(Step::Inlining(1), "convergent call needs convergencectrl operand")
                .certain_if(!super::lost_fact::hides_bundles(pair))
        },
    )
}

fn explain(pair: &Pair<'_>) -> Explanation {
    Explanation::new(
        Cause::Caller,
        format!("{} uses convergence tokens, and the call passes none.", pair.callee),
    )
    .call(pair.site, "has no convergencectrl bundle")
    .remedy(Remedy::new("give the call a \"convergencectrl\" bundle", [Edit::Remove(RULE.id)]))
}
