//! The callee has a call that must not be duplicated.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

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
    hazard: harmless,
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::NoDuplicate
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle =
        body::find(pair, is_mine).filter(|_| !body::is_forced(pair) && !pair.callee.has_sole_call())?;
    Some(Objection { step: Step::AfterBody, ..body::object(pair, obstacle, "noduplicate", "noduplicate") })
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: Remedy = Remedy::new(
        format!("mark the function that {} calls convergent, in place of noduplicate", pair.callee),
        [Edit::Remove(RULE.id)],
    );
    body::explain(pair, is_mine, "makes a noduplicate call")
        .remedy(fix.only_if("it is a barrier or another cross-lane operation"))
}
