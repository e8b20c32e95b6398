//! Caller and callee have different exception personalities.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};

pub(crate) static RULE: Rule = Rule {
    id: "personality-mismatch",
    manual: Manual {
        summary: "Caller and callee have different exception personalities",
        what: "When both functions have a personality function, it must be the same one, even between C and \
            C++. A caller without one takes that of the callee.",
        why: "A function has one personality for all its landing pads.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare i32 @__gcc_personality_v0(...)
declare i32 @__gxx_personality_v0(...)
define void @callee() personality ptr @__gcc_personality_v0 {
  ret void
}
define void @caller() personality ptr @__gxx_personality_v0 {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build the callee without exceptions, with `-fno-exceptions` or `-C panic=abort`, or write \
            both in one language.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (personality(&pair.callee)? != personality(&pair.caller)?)
        .then(|| Objection::at(Step::Inlining(4), "incompatible personality"))
}

pub(super) fn personality<'a>(side: &Side<'a>) -> Option<&'a str> {
    Some(&side.unit.module.symbol(side.function()?.personality?).name)
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let uses = |side: &Side<'_>| format!("has the personality {}", personality(side).unwrap_or_default());
    let fix: String = format!(
        "build {} with {}",
        callee.home(),
        callee.say("-C panic=abort", "-fno-exceptions", "no landing pads and no personality")
    );
    Explanation::mismatch(
        pair,
        Cause::Callee,
        format!("{caller} {}, and {callee} {}.", uses(&caller), uses(&callee)),
    )
    .function(&caller, &[], uses(&caller))
    .function(&callee, &[], uses(&callee))
    .remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]).only_if("nothing needs to unwind through it"))
}
