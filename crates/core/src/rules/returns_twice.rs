//! The callee calls a function that returns twice.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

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
    hazard: harmless,
};

/// The walk for a forced call overlooks an `invoke`.
fn is_mine(pair: &Pair<'_>, construct: Construct) -> bool {
    matches!(construct, Construct::ReturnsTwice { invoked } if !invoked || !body::is_forced(pair))
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(pair, |construct| is_mine(pair, construct))?;
    Some(body::object(pair, obstacle, "exposes returns twice", "exposes returns-twice attribute"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: String = format!("move that call and the code that it guards out of {}", pair.callee);
    body::explain(
        pair,
        |construct| is_mine(pair, construct),
        "calls a function that returns twice, as setjmp does",
    )
    .remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
