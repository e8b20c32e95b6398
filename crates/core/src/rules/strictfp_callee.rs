//! The callee is `strictfp` and the caller is not.

use super::{
    CallSite, Cause, Explanation, Flags, Hazard, Kind, Language, Manual, Objection, Remedy, Rule, Severity,
    Step, TrialEdit,
};
use crate::program::attributes::keyword;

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
    says: &["incompatible strictfp attributes"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    call.only_callee_has(Flags::STRICT_FP).then(|| match call.llvm {
        19.. => Objection::attributes(),
        _ => Objection::at(Step::Inlining(2), RULE.says[0]),
    })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let fix: String = match caller.language() {
        Language::Clang if call.crosses_modules() => format!(
            "put #pragma STDC FENV_ACCESS ON in {caller}, or build {} with -ffp-model=strict",
            caller.home()
        ),
        Language::Clang => format!("put #pragma STDC FENV_ACCESS ON in {caller} too"),
        _ => format!("make {caller} strictfp too, with constrained operations throughout"),
    };
    let is_fast: bool = caller.attributes.text("no-signed-zeros-fp-math") == Some("true");
    Explanation::mismatch(
        call,
        Cause::Caller,
        format!(
            "{callee} is strictfp, as it may access the floating-point environment, and {caller} is not."
        ),
    )
    .compare(call, &["strictfp"])
    .remedy((caller.language() != Language::Rust).then(|| {
        Remedy::new(fix, [TrialEdit::Set(caller.id, keyword("strictfp"))])
            .risky_if(is_fast, "it is built without -ffast-math, under which clang rejects the pragma")
    }))
    .remedy(
        Remedy::new(
            format!("build {callee} without FENV_ACCESS or -ffp-model=strict"),
            [TrialEdit::Unset(callee.id, "strictfp".into())],
        )
        .only_if("it depends on neither the rounding mode nor the exception flags"),
    )
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let consequence: String = format!(
        "{} then mixes constrained operations with ordinary ones, which LLVM may move past a change of the environment.",
        call.caller
    );
    Some(Hazard { severity: Severity::Warning, consequence })
}
