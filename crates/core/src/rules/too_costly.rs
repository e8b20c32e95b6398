//! LLVM found the callee too big for the call.

use super::{CallSite, Cause, Explanation, Kind, Remedy, Rule};
use crate::log::TOO_COSTLY;

pub(crate) static RULE: Rule = Rule {
    kind: Kind::Eligible,
    explain,
    says: &[
        TOO_COSTLY,
        "deferred",
        "cost over benefit",
        "high cost",
        "Cost over threshold.",
        "Call site analysis is not favorable to inlining.",
    ],
    ..Rule::without_check(
        "too-costly",
        "LLVM found the callee too big for the call",
        "No rule stands in the way, but the remark's cost is not below its threshold. An instruction costs 5. \
     The threshold is 225 at `-O2`, 250 at `-O3` and 325 for a callee with an inline hint; it is half as \
     much again for a callee without branches, and far lower for a cold call or when optimising for size. \
     With a profile, LLVM may also weigh the cost against the cycles saved.",
        "Make the callee smaller by moving its rare paths into a function that is not inlined, give it an \
     inline hint, or force it. `-inline-threshold` changes every call in the build.",
    )
};

fn explain(call: &CallSite<'_>) -> Explanation {
    Explanation::new(Cause::Callee, "No rule stands in the way, so LLVM decides by cost.")
        .remedy(Remedy::force(call))
}
