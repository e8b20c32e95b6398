//! The callee's frame is above the caller's limit.

use super::shared::{body, frame};
use super::{CallSite, Cause, Explanation, Flags, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};
use crate::program::attributes::string;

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
    says: &["stacksize"],
    ..Rule::USUAL
};

const HAS_ROOM: &str = "the stack has room for the bigger frame";
const NAME: &str = "inline-max-stacksize";

fn check(call: &CallSite<'_>) -> Option<Objection> {
    if call.llvm < 16 || !call.caller.has(Flags::STACK_LIMIT) || body::is_forced(call) {
        return None;
    }
    let limit: u64 = limit(call)?;
    let growth: frame::Growth = frame::growth(call).into_iter().find(|growth| growth.total > limit)?;
    Some(Objection { step: Step::FrameSize, ..body::object(call, growth.at, RULE.says[0], RULE.says[0]) })
}

fn limit(call: &CallSite<'_>) -> Option<u64> {
    call.caller.attributes.text(NAME)?.parse().ok()
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let (frame, limit): (u64, u64) = (frame::size(call), limit(call).unwrap_or(0));
    Explanation::new(
        Cause::Callee,
        format!("{callee} has {frame} bytes of local variables, and the \"{NAME}\" of {caller} is {limit}."),
    )
    .function(&caller, &[NAME], format!("takes in at most {limit} bytes"))
    .function(&callee, &[], format!("has a frame of {frame} bytes"))
    .fact("frame", frame)
    .fact("limit", limit)
    .remedy(
        Remedy::new(
            format!("build {} with -f{NAME}={frame}", caller.home()),
            [TrialEdit::Set(caller.id, string(NAME, &frame.to_string()))],
        )
        .only_if(HAS_ROOM),
    )
    .remedy(Remedy::force(call).map(|force| force.only_if(HAS_ROOM)))
}
