//! The target attributes of caller and callee are not the same text.

use inlinewhy_targets::Policy;

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::difference::Difference;
use crate::explanation::{Cause, Explanation, Hazard, Remedy, list, spell};
use crate::judge::Objection;
use crate::model::{Pair, Side, TARGET_ATTRIBUTES};

pub(crate) static RULE: Rule = Rule {
    id: "different-target-strings",
    manual: Manual {
        summary: "The target attributes of caller and callee are not the same text",
        what: "Where a target has no hook of its own, the `\"target-cpu\"` strings and the \
            `\"target-features\"` strings must be identical. A caller with more features is refused, and \
            so is a list in another order.",
        why: "The default hook knows nothing about the features of the target.",
        versions: "Up to 18 on RISC-V; up to 19 on PowerPC, SystemZ, LoongArch, MIPS, SPARC, Hexagon, BPF and \
            SPIR-V; all on SPIR and without a triple.",
        example: r#"target triple = "powerpc64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "target-features"="+vsx" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 16,
        fix: "Give the callee the same target attribute as the caller.",
        mirrors: "TargetTransformInfoImplBase::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.caller.profile.target_text != pair.callee.profile.target_text
        && pair.target()?.policy() == Policy::SameText)
        .then(|| Objection::hook(pair.llvm))
}

/// What `side` lists and `other` does not.
fn only_in<'a>(side: &Side<'a>, other: &Side<'_>) -> Vec<&'a str> {
    let theirs: rustc_hash::FxHashSet<&str> =
        other.profile.text("target-features").unwrap_or_default().split(',').collect();
    let own: &str = side.profile.text("target-features").unwrap_or_default();
    own.split(',').filter(|item| !item.is_empty() && !theirs.contains(item)).collect()
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let same_cpu: bool = caller.profile.text("target-cpu") == callee.profile.text("target-cpu");
    let describe = |side: &Side<'_>, other: &Side<'_>| match only_in(side, other) {
        _ if !same_cpu => spell(side, &["target-cpu"]),
        own if !own.is_empty() => format!("lists {}", list(&own)),
        _ if only_in(other, side).is_empty() => "lists the same features in its own way".to_owned(),
        _ => format!("does not list {}", list(&only_in(other, side))),
    };
    let (of_caller, of_callee): (String, String) = (describe(&caller, &callee), describe(&callee, &caller));
    let why: String = format!(
        "{caller} {of_caller}, and {callee} {of_callee}. On this target LLVM {} needs the two to be the same text.",
        pair.llvm
    );
    Explanation::mismatch(pair, Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, of_caller)
        .function(&callee, &TARGET_ATTRIBUTES, of_callee)
        .remedy(Remedy::match_caller(pair))
}

fn hazard(pair: &Pair<'_>) -> Option<Hazard> {
    let needed: Difference<'_> = Difference::between(pair.callee, pair.caller);
    (!needed.is_only_tuning()).then(|| Hazard {
        severity: Severity::Error,
        consequence: format!("Its body is then compiled without {needed}, and the back end aborts on an intrinsic that needs it."),
    })
}
