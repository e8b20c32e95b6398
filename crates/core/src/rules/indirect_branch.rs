//! The callee has a computed `goto`.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "indirect-branch",
    manual: Manual {
        summary: "The callee has a computed `goto`",
        what: "The callee contains an `indirectbr`.",
        why: "Its targets would still be in the original function.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %to) {
  indirectbr ptr %to, [label %next]
next:
  ret void
}
define void @caller(ptr %to) {
  call void @callee(ptr %to)
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use a `switch`.",
        mirrors: "CallAnalyzer::analyzeBlock, isInlineViable",
    },
    kind: Kind::Inherent,
    check,
    explain,
    hazard: harmless,
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::IndirectBranch
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(pair, is_mine)?;
    Some(body::object(pair, obstacle, "indirect branch", "contains indirect branches"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: String = format!("replace the computed goto in {} by a switch", pair.callee);
    body::explain(pair, is_mine, "has a computed goto").remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
