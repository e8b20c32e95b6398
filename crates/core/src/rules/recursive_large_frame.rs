//! The caller is recursive and the callee has a large frame.

use super::shared::{body, frame};
use super::{CallSite, Cause, Explanation, Kind, Manual, Objection, Remedy, Rule, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "recursive-large-frame",
    manual: Manual {
        summary: "The caller is recursive and the callee has a large frame",
        what: "A callee whose allocas take more than 1024 bytes is not inlined into a function that calls \
            itself, unless the call is forced.",
        why: "Every level of the recursion would carry that frame.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  %buffer = alloca [4096 x i8]
  ret void
}
define void @caller() {
  call void @callee()
  call void @caller()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Make the callee's buffers smaller, or force the call.",
        mirrors: "CallAnalyzer::analyzeBlock",
    },
    kind: Kind::Provisional,
    check,
    explain,
    says: &["recursive and allocates too much stack space"],
    ..Rule::USUAL
};

/// LLVM's `TotalAllocaSizeRecursiveCaller`.
const MAX_FRAME: u64 = 1024;

fn check(call: &CallSite<'_>) -> Option<Objection> {
    if call.callee.node.body?.allocas.is_empty() || body::is_forced(call) || !call.caller.facts().recursive {
        return None;
    }
    // A dynamic alloca ends the analysis before its size is looked at.
    let growth: frame::Growth = frame::growth(call).into_iter().find(|growth| growth.total > MAX_FRAME)?;
    (!growth.dynamic).then(|| body::object(call, growth.at, RULE.says[0], RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let frame: u64 = frame::size(call);
    Explanation::new(Cause::Callee, format!("{caller} calls itself, and {callee} has {frame} bytes of local variables, which is more than {MAX_FRAME}."))
        .function(&caller, &[], "is recursive")
        .function(&callee, &[], format!("has a frame of {frame} bytes"))
        .fact("frame", frame)
        .remedy(Remedy::new(format!("keep the local variables of {callee} within {MAX_FRAME} bytes"), [TrialEdit::Skip(RULE.id)]))
        .remedy(Remedy::force(call).map(|force| force.only_if("the stack has room for that frame at every level of the recursion")))
}
