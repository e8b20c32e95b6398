//! Caller and callee sign their return addresses differently.

use inlinewhy_targets::Arch;

use super::explanation::spell;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Manual, Needs, Objection, Remedy, Rule, TrialEdit,
};

pub(crate) static RULE: Rule = Rule {
    id: "return-address-signing",
    manual: Manual {
        summary: "Caller and callee sign their return addresses differently",
        what: "`\"sign-return-address\"`, `\"sign-return-address-key\"` and \
            `\"branch-protection-pauth-lr\"` must each be the same text, on any target. `\"none\"` \
            differs from an absent attribute. From LLVM 22, on Arm and AArch64, a module from an older \
            compiler is converted: `\"none\"` is dropped, and its module flags stand in for absent attributes.",
        why: "Inlining would drop the protection that the callee asked for, or change its key.",
        versions: "From 18.",
        example: r#"target triple = "aarch64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "sign-return-address"="non-leaf" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use the same `-mbranch-protection` for both files.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    needs: |_| Needs { module_flag: Some(SCOPE), ..Needs::default() },
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.llvm >= 18 && call.either_has(Flags::SIGNING) && differing(call).next().is_some())
        .then(Objection::attributes)
}

fn differing(call: &CallSite<'_>) -> impl Iterator<Item = &'static str> {
    [SCOPE, KEY, PAUTH_LR]
        .into_iter()
        .filter(|name| value(call, &call.caller, name) != value(call, &call.callee, name))
}

const SCOPE: &str = "sign-return-address";
const KEY: &str = "sign-return-address-key";
const PAUTH_LR: &str = "branch-protection-pauth-lr";
const ALL: &str = "sign-return-address-all";
const B_KEY: &str = "sign-return-address-with-bkey";
/// The module flags for branch protection. A 2 in any of them says that the functions have their own.
const FLAGS: [&str; 6] = [SCOPE, ALL, B_KEY, PAUTH_LR, "branch-target-enforcement", "guarded-control-stack"];

/// From LLVM 22, reading a module for Arm moves the settings in its old module flags onto its functions.
fn value<'a>(call: &CallSite<'_>, function: &Function<'a>, name: &str) -> Option<&'a str> {
    let own: Option<&str> = function.attributes.text(name);
    let already_moved = || FLAGS.iter().any(|name| function.unit.module.flag(name) == Some(2));
    if call.llvm < 22 || !matches!(call.arch(), Arch::AArch64 | Arch::Arm) || already_moved() {
        return own;
    }
    let flag = |name: &str| function.unit.module.flag(name) == Some(1);
    match name {
        PAUTH_LR if own == Some("false") => None,
        PAUTH_LR => (own.is_some() || flag(PAUTH_LR)).then_some(""),
        SCOPE if flag(SCOPE) => own.or(Some(if flag(ALL) { "all" } else { "non-leaf" })),
        _ if flag(SCOPE) => own.or(Some(if flag(B_KEY) { "b_key" } else { "a_key" })),
        _ => own.filter(|_| function.attributes.text(SCOPE) != Some("none")),
    }
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let names: Vec<&str> = differing(call).collect();
    let why: String = format!(
        "{caller} {}, and {callee} {}. The two must be equal.",
        spell(&caller, &names),
        spell(&callee, &names)
    );
    let flag = |function: &Function<'_>| {
        function.say("-Z branch-protection", "-mbranch-protection", "-mbranch-protection")
    };
    let fix: String = format!("build {} with the same {} as {}", callee.home(), flag(&callee), caller.home());
    Explanation::mismatch(call, Cause::Callee, why).compare(call, &names).remedy(
        Remedy::new(fix, TrialEdit::copy(&names, &caller, &callee))
            .only_if("that protection suits all of its code"),
    )
}
