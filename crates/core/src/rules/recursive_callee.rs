//! The callee calls itself.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "recursive-callee",
    manual: Manual {
        summary: "The callee calls itself",
        what: "A function that calls itself is not inlined, even when forced. Earlier passes may turn a \
            tail call into a loop and so lift the rule.",
        why: "Inlining would never end.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  call void @callee()
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Turn the recursion into a loop, or move it out of the part that should be inlined.",
        mirrors: "CallAnalyzer::analyzeBlock, isInlineViable",
    },
    kind: Kind::Provisional,
    check,
    explain,
    hazard: harmless,
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::Recursion
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(pair, is_mine)?;
    Some(body::object(pair, obstacle, "recursive", "recursive call"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: String = format!("turn the recursion in {} into a loop, or move it into a helper", pair.callee);
    body::explain(pair, is_mine, "calls itself").remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
