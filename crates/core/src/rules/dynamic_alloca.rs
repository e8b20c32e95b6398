//! The callee allocates a variable amount of stack.

use super::{Kind, Manual, Rule, body, frame, harmless};
use crate::explanation::{Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::program::facts::{Construct, Obstacle};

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
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    Some(body::object(pair, find(pair)?, "dynamic alloca", "dynamic alloca"))
}

fn find(pair: &Pair<'_>) -> Option<Obstacle> {
    body::find(pair, |construct| matches!(construct, Construct::DynamicAlloca(_)))
        .filter(|_| !body::is_forced(pair))?;
    frame::growth(pair).into_iter().find(|growth| growth.dynamic).map(|growth| growth.at)
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let callee: Side<'_> = pair.callee;
    body::explain_at(pair, find(pair), "allocates a variable amount of stack")
        .remedy(Remedy::new(format!("give the buffer in {callee} a fixed size"), [Edit::Remove(RULE.id)]))
        .remedy(Remedy::force(pair))
}
