//! The callee allocates a variable amount of stack.

use inlinewhy_ir::Operand;

use super::{Kind, Manual, Rule, body, harmless};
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

/// LLVM's `MaxSimplifiedDynamicAllocaToInline`.
const MAX_FIXED_BY_ARGUMENT: u64 = 65536;

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let obstacle: Obstacle =
        body::find(pair, |construct| is_dynamic(pair, construct)).filter(|_| !body::is_forced(pair))?;
    Some(body::object(pair, obstacle, "dynamic alloca", "dynamic alloca"))
}

fn is_dynamic(pair: &Pair<'_>, construct: Construct) -> bool {
    let Construct::DynamicAlloca(sized_by) = construct else { return false };
    let Some((parameter, element)) = sized_by else { return true };
    match pair.program.arguments(pair.site).get(parameter as usize).map(|argument| argument.value) {
        Some(Operand::Integer(count)) => {
            element.saturating_mul(count.into()).saturating_add(pair.callee.facts().frame)
                > MAX_FIXED_BY_ARGUMENT
        }
        _ => true,
    }
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let callee: Side<'_> = pair.callee;
    body::explain(pair, |construct| is_dynamic(pair, construct), "allocates a variable amount of stack")
        .remedy(Remedy::new(format!("give the buffer in {callee} a fixed size"), [Edit::Remove(RULE.id)]))
        .remedy(Remedy::force(pair))
}
