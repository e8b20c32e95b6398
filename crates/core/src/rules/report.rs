//! The findings that are no refusal by LLVM.

use super::explanation::{Cause, Explanation, Remedy};
use super::{Kind, Rule};
use crate::program::call_site::CallSite;

pub(crate) static ELIGIBLE: Rule = Rule {
    kind: Kind::Eligible,
    ..Rule::without_check(
        "eligible",
        "No rule stands in the way of the call",
        "The call is forced, or is left to LLVM's cost model. `explain` shows such calls, and so does \
     `--upgrade-to` when a refusal goes away.",
        "If it stays a call, the callee costs too much: make it smaller, or force it.",
    )
};

pub(crate) static UNOPTIMIZED_MODULE: Rule = Rule::without_check(
    "unoptimized-module",
    "The module was built without optimisation",
    "At `-O0` or `opt-level=0` the inliner does not run, so nothing can be said about the calls.",
    "Build with `-O2` or `--release`. For IR before inlining, add `-Xclang -disable-llvm-passes` \
     or `-C no-prepopulate-passes`.",
);

pub(super) fn explain_eligible(call: &CallSite<'_>) -> Explanation {
    if call.forced() || call.flattened() {
        return Explanation::new(Cause::Call, "The call is forced, and no rule stops it.");
    }
    Explanation::new(Cause::Call, "No rule stands in the way, so LLVM decides by cost.")
        .remedy(Remedy::force(call))
}
