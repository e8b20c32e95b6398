//! The findings that are no refusal by LLVM.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::model::Pair;
use crate::{device, diff};

pub(super) static ALL: &[&Rule] = &[
    &super::x86_call_abi_erased::RULE,
    &ELIGIBLE,
    &MUST_INLINE,
    &UNOPTIMIZED_MODULE,
    &diff::dropped_attribute::RULE,
    &diff::changed_attribute::RULE,
    &device::missing_definition::RULE,
    &device::empty_virtual_set::RULE,
    &device::redundant_features::RULE,
];

pub(crate) static ELIGIBLE: Rule = Rule::without_check(
    "eligible",
    "No rule stands in the way of the call",
    "The call is forced, or is left to LLVM's cost model. `explain` shows such calls, and so does \
     `--upgrade-to` when a refusal goes away.",
    "If it stays a call, the callee costs too much: make it smaller, or force it.",
);

pub(crate) static MUST_INLINE: Rule = Rule::without_check(
    "must-inline",
    "A call that the settings require to be inlined survives",
    "The settings list the call under `must-inline`, and it is still there after optimisation, or \
     is predicted to be.",
    "Follow the explanation of the rule that blocks it, or force it.",
);

pub(crate) static UNOPTIMIZED_MODULE: Rule = Rule::without_check(
    "unoptimized-module",
    "The module was built without optimisation",
    "At `-O0` or `opt-level=0` the inliner does not run, so nothing can be said about the calls.",
    "Build with `-O2` or `--release`. For IR before inlining, add `-Xclang -disable-llvm-passes` \
     or `-C no-prepopulate-passes`.",
);

impl Rule {
    /// A rule that the judge never runs, since its findings are made elsewhere.
    pub(crate) const fn without_check(
        id: &'static str,
        summary: &'static str,
        what: &'static str,
        fix: &'static str,
    ) -> Self {
        let why: &str = "This is a finding of inlinewhy, not a rule of LLVM.";
        let manual: Manual =
            Manual { summary, what, why, versions: "All.", example: "", example_llvm: 0, fix, mirrors: "" };
        Self { id, manual, kind: Kind::Inherent, check: |_| None, explain, hazard: harmless }
    }
}

fn explain(pair: &Pair<'_>) -> Explanation {
    if pair.forced() || pair.flattened() {
        return Explanation::new(Cause::Callee, "The call is forced, and no rule stops it.");
    }
    Explanation::new(Cause::Callee, "No rule stands in the way, so LLVM decides by cost.")
        .remedy(Remedy::force(pair))
}
