//! The caller has a target feature that the callee must have too.

use inlinewhy_targets::FeatureSet;

use super::{Kind, Manual, Rule, harmless};
use crate::difference::Difference;
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::Objection;
use crate::model::{Pair, Side, TARGET_ATTRIBUTES};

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
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (!extra(pair).is_empty()).then(|| Objection::hook(pair.llvm))
}

fn extra(pair: &Pair<'_>) -> FeatureSet {
    pair.feature_conflict()
        .map(|conflict| conflict.extra - super::amdgpu_wave_size::sizes(pair))
        .unwrap_or_default()
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let extra: Difference<'_> = Difference::new(caller, &extra(pair));
    let why: String = format!(
        "{caller} has {} and {callee} does not. On {}, LLVM {} needs that on both or on neither.",
        extra.with_origins(),
        pair.arch().name(),
        pair.llvm
    );
    Explanation::mismatch(pair, Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, format!("has {extra}"))
        .function(&callee, &TARGET_ATTRIBUTES, format!("lacks {extra}"))
        .fact("extra", extra.all_names())
        .remedy(Remedy::match_caller(pair))
}
