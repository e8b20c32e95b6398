//! The callee uses an intrinsic that is tied to its frame.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Needs, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "uninlinable-intrinsic",
    manual: Manual {
        summary: "The callee uses an intrinsic that is tied to its frame",
        what: "The callee calls `llvm.localescape`, as `__try` does on Windows, or \
            `llvm.icall.branch.funnel`.",
        why: "Both refer to the frame or the arguments of the function that they are in.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.localescape(...)
define void @callee() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Move the `__try` block into a function of its own.",
        mirrors: "CallAnalyzer::analyzeBlock, isInlineViable",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["uninlinable intrinsic"],
    says_when_forced: &[
        "disallowed inlining of @llvm.localescape",
        "disallowed inlining of @llvm.icall.branch.funnel",
    ],
    needs,
    ..Rule::USUAL
};

/// The example for the one reason that the manual's does not give.
const FORCED_FUNNEL: &str = r#"target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.icall.branch.funnel(...)
define void @callee(ptr %p, ...) alwaysinline {
  musttail call void (...) @llvm.icall.branch.funnel(ptr %p, ...)
  ret void
}
define void @caller(ptr %p) {
  call void (ptr, ...) @callee(ptr %p)
  ret void
}
"#;

fn is_mine(construct: Construct) -> bool {
    matches!(construct, Construct::LocalEscape | Construct::BranchFunnel)
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(call, is_mine)?;
    let forced: &str = match obstacle.construct {
        Construct::LocalEscape => RULE.says_when_forced[0],
        _ => RULE.says_when_forced[1],
    };
    Some(body::object(call, obstacle, RULE.says[0], forced))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: String =
        format!("move the __try block, or whatever else needs that intrinsic, out of {}", call.callee);
    body::explain(call, is_mine, "calls an intrinsic that is tied to its own frame")
        .remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]))
}

fn needs(call: &CallSite<'_>) -> Needs {
    let is_funnel: bool = body::find(call, is_mine).is_some_and(|at| at.construct == Construct::BranchFunnel);
    Needs { example: (is_funnel && body::is_forced(call)).then_some(FORCED_FUNNEL), ..Needs::default() }
}
