//! The callee uses an intrinsic that is tied to its frame.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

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
    hazard: harmless,
};

/// The example for the one reason that the manual's does not give.
pub(crate) const FORCED_FUNNEL: &str = r#"target triple = "x86_64-unknown-linux-gnu"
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

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(pair, is_mine)?;
    let forced: &str = match obstacle.construct {
        Construct::LocalEscape => "disallowed inlining of @llvm.localescape",
        _ => "disallowed inlining of @llvm.icall.branch.funnel",
    };
    Some(body::object(pair, obstacle, "uninlinable intrinsic", forced))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: String =
        format!("move the __try block, or whatever else needs that intrinsic, out of {}", pair.callee);
    body::explain(pair, is_mine, "calls an intrinsic that is tied to its own frame")
        .remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
