//! The callee reads variadic arguments.

use super::{Kind, Manual, Rule, body, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair};
use crate::program::facts::{Construct, Obstacle};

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
    hazard: harmless,
};

fn is_mine(construct: Construct) -> bool {
    construct == Construct::VarArgs
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle = body::find(pair, is_mine)?;
    Some(body::object(pair, obstacle, "varargs", "contains VarArgs initialized with va_start"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let fix: String = format!("give {} fixed parameters", pair.callee);
    body::explain(pair, is_mine, "reads variadic arguments with va_start")
        .remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
