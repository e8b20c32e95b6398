//! The callee calls a function that returns twice.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "returns-twice",
    manual: Manual {
        summary: "The callee calls a function that returns twice",
        what: "The callee calls `setjmp`, `vfork` or another `returns_twice` function, and is not \
            `returns_twice` itself. An `invoke` of one does not stop a forced call.",
        why: "The caller is compiled on the assumption that each call returns once.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @twice() returns_twice
define void @callee() {
  call void @twice()
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Move the call into a function of its own.",
        mirrors: "CallAnalyzer::analyzeBlock, isInlineViable",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["exposes returns twice"],
    says_when_forced: &["exposes returns-twice attribute"],
    ..Rule::USUAL
};

/// The walk for a forced call overlooks an `invoke`.
fn is_mine(call: &CallSite<'_>, construct: Construct) -> bool {
    matches!(construct, Construct::ReturnsTwice { invoked } if !invoked || !body::is_forced(call))
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(call, |construct| is_mine(call, construct))?;
    Some(body::object(call, obstacle, RULE.says[0], RULE.says_when_forced[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: String = format!("move that call and the code that it guards out of {}", call.callee);
    body::explain(
        call,
        |construct| is_mine(call, construct),
        "calls a function that returns twice, as setjmp does",
    )
    .remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]))
}
