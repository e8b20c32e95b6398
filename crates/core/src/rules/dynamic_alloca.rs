//! The callee allocates a variable amount of stack.

use super::shared::{body, frame};
use super::{CallSite, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Count, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "dynamic-alloca",
    manual: Manual {
        summary: "The callee allocates a variable amount of stack",
        what: "The callee has an `alloca` of unknown size, as from a variable-length array, or one outside \
            its entry block. A size that a constant argument fixes at up to 64 KiB is no obstacle, and a \
            forced call is inlined regardless.",
        why: "Inside a loop of the caller, the stack could grow without bound.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee(i32 %n) {
  %buffer = alloca i8, i32 %n
  ret void
}
define void @caller(i32 %n) {
  call void @callee(i32 %n)
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use a buffer of fixed size, or force the call.",
        mirrors: "CallAnalyzer::visitAlloca",
    },
    kind: Kind::Provisional,
    check,
    explain,
    says: &["dynamic alloca"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = find(call)?;
    Some(body::object(call, obstacle, RULE.says[0], RULE.says[0]).doubtful_if(may_be_fixed(call, obstacle)))
}

/// LLVM folds the computation of a count, which we do not.
fn may_be_fixed(call: &CallSite<'_>, obstacle: Obstacle) -> bool {
    obstacle.construct == Construct::DynamicAlloca(Count::Computed) && body::may_fold(call)
}

fn find(call: &CallSite<'_>) -> Option<Obstacle> {
    body::find(call, |construct| matches!(construct, Construct::DynamicAlloca(_)))
        .filter(|_| !body::is_forced(call))?;
    let dynamic = frame::growth(call).into_iter().filter(|growth| growth.dynamic).map(|growth| growth.at);
    dynamic.min_by_key(|&obstacle| may_be_fixed(call, obstacle))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let obstacle: Option<Obstacle> = find(call);
    let doubt =
        || "The size is computed, and this call has a constant argument, which might fix it.".to_owned();
    body::explain_at(call, obstacle, "allocates a variable amount of stack")
        .note(obstacle.is_some_and(|obstacle| may_be_fixed(call, obstacle)).then(doubt))
        .remedy(
            Remedy::new(format!("give the buffer in {callee} a fixed size"), [TrialEdit::Skip(RULE.id)])
                .only_if("its size has a known bound"),
        )
        .remedy(Remedy::force(call))
}
