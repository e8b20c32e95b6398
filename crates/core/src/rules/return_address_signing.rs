//! Caller and callee sign their return addresses differently.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy, spell};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

pub(crate) static RULE: Rule = Rule {
    id: "return-address-signing",
    manual: Manual {
        summary: "Caller and callee sign their return addresses differently",
        what: "`\"sign-return-address\"`, `\"sign-return-address-key\"` and \
            `\"branch-protection-pauth-lr\"` must each be the same text, on any target. `\"none\"` \
            differs from an absent attribute.",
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
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.llvm >= 18 && pair.either_has(Flags::SIGNING) && differing(pair).next().is_some())
        .then(Objection::attributes)
}

fn differing(pair: &Pair<'_>) -> impl Iterator<Item = &'static str> {
    ["sign-return-address", "sign-return-address-key", "branch-protection-pauth-lr"]
        .into_iter()
        .filter(|name| pair.caller.profile.text(name) != pair.callee.profile.text(name))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let names: Vec<&str> = differing(pair).collect();
    let why: String = format!(
        "{caller} {}, and {callee} {}. The two must be equal.",
        spell(&caller, &names),
        spell(&callee, &names)
    );
    let flag =
        |side: &Side<'_>| side.say("-Z branch-protection", "-mbranch-protection", "-mbranch-protection");
    let fix: String = format!("build {} with the same {} as {}", callee.home(), flag(&callee), caller.home());
    Explanation::mismatch(pair, Cause::Callee, why)
        .compare(pair, &names)
        .remedy(Remedy::new(fix, Edit::copy(&names, &caller, &callee)))
}
