//! The callee has a computed `goto`.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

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
    says: &["indirect branch"],
    says_when_forced: &["contains indirect branches"],
    ..Rule::USUAL
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::IndirectBranch
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(call, is_mine)?;
    Some(body::object(call, obstacle, RULE.says[0], RULE.says_when_forced[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: String = format!("replace the computed goto in {} by a switch", call.callee);
    body::explain(call, is_mine, "has a computed goto").remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]))
}
