//! The caller has a target feature that the callee must have too.

use inlinewhy_targets::FeatureSet;

use super::shared::feature_gap::FeatureGap;
use super::{CallSite, Cause, Explanation, Kind, Manual, Objection, Remedy, Rule, amdgpu_wave_size};
use crate::program::call_site::TARGET_ATTRIBUTES;

pub(crate) static RULE: Rule = Rule {
    id: "unequal-target-feature",
    manual: Manual {
        summary: "The caller has a target feature that the callee must have too",
        what: "On some targets a subset is not enough. 32-bit Arm needs all features outside an allow-list \
            to be equal, among them `thumb-mode`, `soft-float` and, up to LLVM 21, the architecture \
            level. PowerPC needs equal sets in LLVM 21 and 22. AArch64's `execute-only` must be on the \
            callee if it is on the caller.",
        why: "Such a feature changes what the code means, or the target has not listed it as safe.",
        versions: "All on Arm; from 21 on AArch64 and PowerPC.",
        example: r#"target triple = "armv7a-unknown-linux-gnueabihf"
define void @callee() {
  ret void
}
define void @caller() "target-features"="+thumb-mode" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Give the callee the same target attribute as the caller.",
        mirrors: "ARMTTIImpl::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (!extra(call).is_empty()).then(|| Objection::hook(call.llvm))
}

fn extra(call: &CallSite<'_>) -> FeatureSet {
    call.feature_conflict().map(|conflict| conflict.extra - amdgpu_wave_size::sizes(call)).unwrap_or_default()
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let extra: FeatureGap<'_> = FeatureGap::new(caller, &extra(call));
    let why: String = format!(
        "{caller} has {} and {callee} does not. On {}, LLVM {} needs that on both or on neither.",
        extra.with_origins(),
        call.arch().name(),
        call.llvm
    );
    Explanation::mismatch(call, Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, format!("has {extra}"))
        .function(&callee, &TARGET_ATTRIBUTES, format!("lacks {extra}"))
        .fact("extra", extra.all_names())
        .remedy(Remedy::match_caller(call))
}
