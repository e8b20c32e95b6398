//! The callee's frame is above the caller's limit.

use super::{Kind, Manual, Rule, body, frame, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};
use crate::profile::{Flags, string};

pub(crate) static RULE: Rule = Rule {
    id: "stack-size-limit",
    manual: Manual {
        summary: "The callee's frame is above the caller's limit",
        what: "The callee's allocas take more bytes than the caller's `\"inline-max-stacksize\"`, from \
            `-finline-max-stacksize`, and the call is not forced.",
        why: "The build asked to keep frames small.",
        versions: "From 16.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  %buffer = alloca [64 x i8]
  ret void
}
define void @caller() "inline-max-stacksize"="16" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Raise `-finline-max-stacksize`, or force the call.",
        mirrors: "CallAnalyzer::analyze",
    },
    kind: Kind::Provisional,
    check,
    explain,
    hazard: harmless,
};

const NAME: &str = "inline-max-stacksize";

fn check(pair: &Pair<'_>) -> Option<Objection> {
    if pair.llvm < 16 || !pair.caller.has(Flags::STACK_LIMIT) || body::is_forced(pair) {
        return None;
    }
    let limit: u64 = limit(pair)?;
    let growth: frame::Growth = frame::growth(pair).into_iter().find(|growth| growth.total > limit)?;
    Some(Objection { step: Step::FrameSize, ..body::object(pair, growth.at, "stacksize", "stacksize") })
}

fn limit(pair: &Pair<'_>) -> Option<u64> {
    pair.caller.profile.text(NAME)?.parse().ok()
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let (frame, limit): (u64, u64) = (frame::size(pair), limit(pair).unwrap_or(0));
    Explanation::new(
        Cause::Callee,
        format!("{callee} has {frame} bytes of local variables, and the \"{NAME}\" of {caller} is {limit}."),
    )
    .function(&caller, &[NAME], format!("takes in at most {limit} bytes"))
    .function(&callee, &[], format!("has a frame of {frame} bytes"))
    .fact("frame", frame)
    .fact("limit", limit)
    .remedy(Remedy::new(
        format!("build {} with -f{NAME}={frame}", caller.home()),
        [Edit::Set(caller.id, string(NAME, &frame.to_string()))],
    ))
    .remedy(Remedy::force(pair))
}
