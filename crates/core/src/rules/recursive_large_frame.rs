//! The caller is recursive and the callee has a large frame.

use super::{Kind, Manual, Rule, body, frame, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};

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
    hazard: harmless,
};

/// LLVM's `TotalAllocaSizeRecursiveCaller`.
const MAX_FRAME: u64 = 1024;

fn check(pair: &Pair<'_>) -> Option<Objection> {
    const REASON: &str = "recursive and allocates too much stack space";
    if pair.callee.node.body?.allocas.is_empty() || body::is_forced(pair) || !pair.caller.facts().recursive {
        return None;
    }
    // A dynamic alloca ends the analysis before its size is looked at.
    let growth: frame::Growth = frame::growth(pair).into_iter().find(|growth| growth.total > MAX_FRAME)?;
    (!growth.dynamic).then(|| body::object(pair, growth.at, REASON, REASON))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let frame: u64 = frame::size(pair);
    Explanation::new(Cause::Callee, format!("{caller} calls itself, and {callee} has {frame} bytes of local variables, which is more than {MAX_FRAME}."))
        .function(&caller, &[], "is recursive")
        .function(&callee, &[], format!("has a frame of {frame} bytes"))
        .fact("frame", frame)
        .remedy(Remedy::new(format!("keep the local variables of {callee} within {MAX_FRAME} bytes"), [Edit::Remove(RULE.id)]))
        .remedy(Remedy::force(pair))
}
