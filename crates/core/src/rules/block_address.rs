//! The callee takes the address of a label.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "block-address",
    manual: Manual {
        summary: "The callee takes the address of a label",
        what: "The address of one of the callee's blocks is taken, as by `&&label` in C.",
        why: "The address would still point into the original function.",
        versions: "All. Up to 22 an address that is only an operand of `asm goto` is no obstacle.",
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
    says: &["blockaddress used", "blockaddress used outside of callbr"],
    ..Rule::USUAL
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::BlockAddress
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(call, is_mine)?;
    let reason: &str = if call.llvm >= 23 { RULE.says[0] } else { RULE.says[1] };
    Some(body::object(call, obstacle, reason, reason).doubtful_if(may_be_exempt(call)))
}

/// Whether only an `asm goto` might use the address. The reader does not keep who uses a constant.
fn may_be_exempt(call: &CallSite<'_>) -> bool {
    call.llvm <= 22 && call.callee.facts().asm_goto_takes_address
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: String = format!("replace the label addresses in {} by a switch", call.callee);
    let doubt =
        || "The address might only be an operand of `asm goto`, which LLVM allows up to 22.".to_owned();
    body::explain(call, is_mine, "takes the address of a label")
        .note(may_be_exempt(call).then(doubt))
        .remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]))
}
