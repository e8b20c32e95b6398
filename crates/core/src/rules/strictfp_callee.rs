//! The callee is `strictfp` and the caller is not.

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Hazard, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};
use crate::profile::{Flags, keyword};

pub(crate) static RULE: Rule = Rule {
    id: "strictfp-callee",
    manual: Manual {
        summary: "The callee is `strictfp` and the caller is not",
        what: "A function that accesses the floating-point environment, as under `#pragma STDC FENV_ACCESS \
            ON` or `-ffp-model=strict`, is inlined only into another such function. From LLVM 19 \
            `alwaysinline` overrides the rule.",
        why: "In an ordinary function LLVM moves and folds floating-point operations as if the rounding \
            mode never changed.",
        versions: "All. Up to 18 it has a reason of its own and stops forced calls too.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() strictfp {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Turn `FENV_ACCESS` on in the caller too.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    pair.only_callee_has(Flags::STRICT_FP).then(|| match pair.llvm {
        19.. => Objection::attributes(),
        _ => Objection::at(Step::Inlining(2), "incompatible strictfp attributes"),
    })
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let fix: String = match caller.language() {
        Language::Clang if pair.crosses_modules() => format!(
            "put #pragma STDC FENV_ACCESS ON in {caller}, or build {} with -ffp-model=strict",
            caller.home()
        ),
        Language::Clang => format!("put #pragma STDC FENV_ACCESS ON in {caller} too"),
        _ => format!("make {caller} strictfp too, with constrained operations throughout"),
    };
    Explanation::mismatch(
        pair,
        Cause::Caller,
        format!(
            "{callee} is strictfp, as it may access the floating-point environment, and {caller} is not."
        ),
    )
    .compare(pair, &["strictfp"])
    .remedy(
        (caller.language() != Language::Rust)
            .then(|| Remedy::new(fix, [Edit::Set(caller.id, keyword("strictfp"))])),
    )
    .remedy(
        Remedy::new(
            format!("build {callee} without FENV_ACCESS or -ffp-model=strict"),
            [Edit::Unset(callee.id, "strictfp".into())],
        )
        .only_if("it depends on neither the rounding mode nor the exception flags"),
    )
}

fn hazard(pair: &Pair<'_>) -> Option<Hazard> {
    let consequence: String = format!(
        "{} then mixes constrained operations with ordinary ones, which LLVM may move past a change of the environment.",
        pair.caller
    );
    Some(Hazard { severity: Severity::Warning, consequence })
}
