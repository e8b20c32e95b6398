//! The target attributes of caller and callee are not the same text.

use inlinewhy_targets::Policy;

use super::explanation::spell;
use super::shared::feature_gap::FeatureGap;
use super::{
    CallSite, Cause, Explanation, Function, Hazard, Kind, Manual, Objection, Remedy, Rule, Severity,
};
use crate::program::call_site::TARGET_ATTRIBUTES;
use crate::words::list;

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
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.caller.attributes.target_text != call.callee.attributes.target_text
        && call.target()?.policy() == Policy::SameText)
        .then(|| Objection::hook(call.llvm))
}

/// What `function` lists and `other` does not.
fn only_in<'a>(function: &Function<'a>, other: &Function<'_>) -> Vec<&'a str> {
    let theirs: rustc_hash::FxHashSet<&str> =
        other.attributes.text("target-features").unwrap_or_default().split(',').collect();
    let own: &str = function.attributes.text("target-features").unwrap_or_default();
    own.split(',').filter(|item| !item.is_empty() && !theirs.contains(item)).collect()
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let same_cpu: bool = caller.attributes.text("target-cpu") == callee.attributes.text("target-cpu");
    let describe = |function: &Function<'_>, other: &Function<'_>| match only_in(function, other) {
        _ if !same_cpu => spell(function, &["target-cpu"]),
        own if !own.is_empty() => format!("lists {}", list(&own)),
        _ if only_in(other, function).is_empty() => "lists the same features in its own way".to_owned(),
        _ => format!("does not list {}", list(&only_in(other, function))),
    };
    let (of_caller, of_callee): (String, String) = (describe(&caller, &callee), describe(&callee, &caller));
    let why: String = format!(
        "{caller} {of_caller}, and {callee} {of_callee}. On this target LLVM {} needs the two to be the same text.",
        call.llvm
    );
    Explanation::mismatch(call, Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, of_caller)
        .function(&callee, &TARGET_ATTRIBUTES, of_callee)
        .remedy(Remedy::match_caller(call))
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let needed: FeatureGap<'_> = FeatureGap::between(call.callee, call.caller);
    (!needed.is_only_tuning()).then(|| Hazard {
        severity: Severity::Error,
        consequence: format!("Its body is then compiled without {needed}, and the back end aborts on an intrinsic that needs it."),
    })
}
