//! Caller and callee name different garbage collectors.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};

pub(crate) static RULE: Rule = Rule {
    id: "gc-mismatch",
    manual: Manual {
        summary: "Caller and callee name different garbage collectors",
        what: "When both functions name a `gc`, the names must be the same. A caller without one takes that \
            of the callee.",
        why: "A function has one strategy for its stack maps.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() gc "shadow-stack" {
  ret void
}
define void @caller() gc "erlang" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use one collector for both.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (collector(&pair.callee)? != collector(&pair.caller)?)
        .then(|| Objection::at(Step::Inlining(3), "incompatible GC"))
}

fn collector<'a>(side: &Side<'a>) -> Option<&'a str> {
    side.function()?.gc.as_deref()
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let uses = |side: &Side<'_>| format!("uses gc \"{}\"", collector(side).unwrap_or_default());
    Explanation::mismatch(
        pair,
        Cause::Callee,
        format!("{caller} {}, and {callee} {}.", uses(&caller), uses(&callee)),
    )
    .function(&caller, &[], uses(&caller))
    .function(&callee, &[], uses(&callee))
    .remedy(Remedy::new(format!("generate {callee} for the collector of {caller}"), [Edit::Remove(RULE.id)]))
}
