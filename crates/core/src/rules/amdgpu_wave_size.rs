//! Caller and callee have different wave sizes.

use inlinewhy_targets::{Arch, FeatureSet};

use super::shared::feature_gap::FeatureGap;
use super::{
    CallSite, Cause, Explanation, Hazard, Kind, Manual, Objection, Remedy, Rule, Severity, TrialEdit,
};
use crate::program::call_site::TARGET_ATTRIBUTES;

pub(crate) static RULE: Rule = Rule {
    id: "amdgpu-wave-size",
    manual: Manual {
        summary: "Caller and callee have different wave sizes",
        what: "`wavefrontsize32` and `wavefrontsize64` are ordinary features, so each refuses the other. A \
            function that names neither gets the default of its processor, and one that names no \
            processor gets that of the default one.",
        why: "Lane masks and cross-lane operations are compiled for one wave size.",
        versions: "All, on AMDGPU. From 23 it stops forced calls too.",
        example: r#"target triple = "amdgcn-amd-amdhsa"
define void @callee() "target-cpu"="gfx1030" "target-features"="+wavefrontsize64" {
  ret void
}
define void @caller() "target-cpu"="gfx1030" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build both with the same `-mwavefrontsize64` or `-mno-wavefrontsize64`.",
        mirrors: "GCNTTIImpl::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
    ..Rule::USUAL
};

/// The wave-size features, on AMDGPU.
pub(super) fn sizes(call: &CallSite<'_>) -> FeatureSet {
    let target = call.target().filter(|_| call.arch() == Arch::Amdgpu);
    ["wavefrontsize16", "wavefrontsize32", "wavefrontsize64"]
        .iter()
        .filter_map(|name| target?.feature(name))
        .collect()
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let conflict: inlinewhy_targets::Conflict = call.feature_conflict()?;
    (!((conflict.missing | conflict.extra) & sizes(call)).is_empty()).then(|| Objection::hook(call.llvm))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let own = |function| {
        FeatureGap::new(
            function,
            &(function.attributes.features().copied().unwrap_or_default() & sizes(call)),
        )
    };
    let (of_caller, of_callee): (FeatureGap<'_>, FeatureGap<'_>) = (own(caller), own(callee));
    let words = |size: &FeatureGap<'_>| {
        if size.roots.is_empty() { "no wave size".to_owned() } else { size.with_origins() }
    };
    let why: String = format!("{callee} has {}, and {caller} has {}.", words(&of_callee), words(&of_caller));
    let flag: &str = if caller.attributes.has_feature("wavefrontsize64") {
        "-mwavefrontsize64"
    } else {
        "-mno-wavefrontsize64"
    };
    let fix: String = match caller
        .attributes
        .text("target-cpu")
        .filter(|&cpu| Some(cpu) != callee.attributes.text("target-cpu"))
    {
        Some(cpu) => format!("build {} with {} {flag}", callee.home(), callee.cpu_flag(cpu)),
        None => format!("build {} with {flag}, as {caller} is", callee.home()),
    };
    let retarget: Option<Remedy> =
        callee.attributes.text("target-cpu").filter(|_| caller.attributes.text("target-cpu").is_none()).map(
            |cpu| {
                Remedy::new(
                    format!("build {} with {}", caller.home(), caller.cpu_flag(cpu)),
                    TrialEdit::copy(&TARGET_ATTRIBUTES, &callee, &caller),
                )
            },
        );
    Explanation::mismatch(call, Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, format!("has {}", words(&of_caller)))
        .function(&callee, &TARGET_ATTRIBUTES, format!("has {}", words(&of_callee)))
        .remedy(retarget.unwrap_or_else(|| {
            Remedy::new(fix, TrialEdit::copy(&TARGET_ATTRIBUTES, &caller, &callee))
                .only_if("that code works with either wave size")
        }))
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    // A library function that names no target is written for any wave size.
    let chosen: bool = TARGET_ATTRIBUTES.iter().any(|name| call.callee.attributes.text(name).is_some());
    chosen.then(|| Hazard {
        severity: Severity::Error,
        consequence:
            "Its body then runs with another wave size than it was built for. LLVM 23 refuses the call."
                .to_owned(),
    })
}
