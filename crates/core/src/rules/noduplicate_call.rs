//! The callee has a call that must not be duplicated.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "noduplicate-call",
    manual: Manual {
        summary: "The callee has a call that must not be duplicated",
        what: "The callee contains a `noduplicate` call. It is inlined only when forced, or when this is \
            the only call to a local function.",
        why: "Inlining would make a second copy of the call.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @barrier() noduplicate
define void @callee() {
  call void @barrier()
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use `convergent` for barriers, in place of `noduplicate`.",
        mirrors: "CallAnalyzer::analyze",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["noduplicate"],
    ..Rule::USUAL
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::NoDuplicate
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle =
        body::find(call, is_mine).filter(|_| !body::is_forced(call) && !call.callee.has_sole_call())?;
    Some(Objection { step: Step::AfterBody, ..body::object(call, obstacle, RULE.says[0], RULE.says[0]) })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: Remedy = Remedy::new(
        format!("mark the function that {} calls convergent, in place of noduplicate", call.callee),
        [TrialEdit::Skip(RULE.id)],
    );
    body::explain(call, is_mine, "makes a noduplicate call")
        .remedy(fix.only_if("it is a barrier or another cross-lane operation"))
}
