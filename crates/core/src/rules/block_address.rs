//! The callee takes the address of a label.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "block-address",
    manual: Manual {
        summary: "The callee takes the address of a label",
        what: "The address of one of the callee's blocks is taken, as by `&&label` in C.",
        why: "The address would still point into the original function.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
@slot = global ptr null
define void @callee() {
  store volatile ptr blockaddress(@callee, %next), ptr @slot
  br label %next
next:
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use a `switch`, or keep the labels in a function of their own.",
        mirrors: "CallAnalyzer::analyzeBlock, isInlineViable",
    },
    kind: Kind::Inherent,
    check,
    explain,
    hazard: harmless,
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::BlockAddress
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(pair, is_mine)?;
    let reason: &str =
        if pair.llvm >= 23 { "blockaddress used" } else { "blockaddress used outside of callbr" };
    Some(body::object(pair, obstacle, reason, reason))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: String = format!("replace the label addresses in {} by a switch", pair.callee);
    body::explain(pair, is_mine, "takes the address of a label")
        .remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
