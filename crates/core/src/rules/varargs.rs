//! The callee reads variadic arguments.

use super::shared::body;
use super::{CallSite, Explanation, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::body_facts::{Construct, Obstacle};

pub(crate) static RULE: Rule = Rule {
    id: "varargs",
    manual: Manual {
        summary: "The callee reads variadic arguments",
        what: "The callee calls `llvm.va_start`. A variadic function that never reads its extra arguments \
            can be inlined.",
        why: "`va_start` would find the arguments of the caller.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.va_start(ptr)
define void @callee(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  ret void
}
define void @caller(ptr %list) {
  call void (ptr, ...) @callee(ptr %list)
  ret void
}
"#,
        example_llvm: 22,
        fix: "Give the function fixed parameters, or use a variadic template.",
        mirrors: "CallAnalyzer::analyzeBlock, isInlineViable",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["varargs"],
    says_when_forced: &["contains VarArgs initialized with va_start"],
    ..Rule::USUAL
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::VarArgs
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(call, is_mine)?;
    Some(body::object(call, obstacle, RULE.says[0], RULE.says_when_forced[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let fix: String = format!("give {} fixed parameters", call.callee);
    body::explain(call, is_mine, "reads variadic arguments with va_start").remedy(
        Remedy::new(fix, [TrialEdit::Skip(RULE.id)]).only_if("every call passes the same kinds of argument"),
    )
}
