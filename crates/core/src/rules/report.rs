//! The findings that are no refusal by LLVM.

use super::explanation::{Cause, Explanation, Remedy};
use super::shared::build_flags;
use super::{Kind, Rule};
use crate::program::call_site::CallSite;
use crate::program::stage::Stage;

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

pub(crate) static STRIPPED_IR: Rule = Rule::without_check(
    "stripped-ir",
    "A compiler's IR has lost its attributes",
    "The text comes from a compiler, but has no target triple and no function attributes. Compiler Explorer \
     removes both by default. Most rules read them, so the verdicts are not those of the real build.",
    "Save the whole IR. In Compiler Explorer, turn off the filters of the LLVM IR view.",
);

pub(crate) static UNMATCHED_REQUIREMENT: Rule = Rule::without_check(
    "unmatched-must-inline",
    "A name under `[[must-inline]]` matches no function",
    "The run covered the whole project, and no function has this name, so the entry guards nothing.",
    "Correct the name, or remove the entry. A name has its whole path, such as `parser::tokens::next`, \
     and `*` stands for any text.",
);

pub(super) fn explain_eligible(call: &CallSite<'_>) -> Explanation {
    if call.forced() || call.flattened() {
        return Explanation::new(Cause::Call, "The call is forced, and no rule stops it.");
    }
    let why: &str = match call.caller.unit.stage {
        Stage::Unoptimized => "The module is built without optimisation, so the inliner never runs.",
        _ => "No rule stands in the way, so LLVM decides by cost.",
    };
    build_flags::unoptimized(call, ELIGIBLE.id)
        .unwrap_or_else(|| Explanation::new(Cause::Call, why))
        .remedy(Remedy::force(call))
}
