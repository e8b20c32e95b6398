//! The callee calls itself.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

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
    kind: Kind::ProvisionalUnlessForced,
    check,
    explain,
    says: &["recursive"],
    says_when_forced: &["recursive call"],
    ..Rule::USUAL
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::Recursion
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(call, is_mine)?;
    Some(body::object(call, obstacle, RULE.says[0], RULE.says_when_forced[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: String = format!("turn the recursion in {} into a loop, or move it into a helper", call.callee);
    body::explain(call, is_mine, "calls itself").remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]))
}
