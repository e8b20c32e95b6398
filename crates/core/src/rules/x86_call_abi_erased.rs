//! A surviving call that the x86 ABI check may have refused, on evidence that is gone since.

use inlinewhy_targets::Arch;

use super::shared::feature_gap::FeatureGap;
use super::{CallSite, Cause, Explanation, Function, Remedy, Rule};
use crate::program::call_site::TARGET_ATTRIBUTES;
use crate::program::stage::Stage;

pub(crate) static RULE: Rule = Rule {
    explain,
    ..Rule::without_check(
        "x86-call-abi-erased",
        "A call survives that `x86-call-abi` may have refused",
        "The IR is optimised, no rule blocks the call now, and the caller has more features than the \
         callee. After inlining, LLVM removes unused results and arguments from local functions, so a \
         call inside the callee may have passed a struct or a vector when the inliner looked. Otherwise \
         the callee was too costly.",
        "Check the IR from before inlining, or triage the build's remarks, to learn which it was.",
    )
};

/// Whether a call that is allowed as it stands could have been refused when the inliner ran.
pub(crate) fn applies(call: &CallSite<'_>) -> bool {
    call.arch() == Arch::X86
        && call.llvm <= 22
        && call.caller.unit.stage == Stage::Optimized
        && !call.crosses_modules()
        && call.caller.attributes.features() != call.callee.attributes.features()
        && !FeatureGap::between(call.caller, call.callee).roots.is_empty()
        && call.program.calls_from(call.callee.id).any(|edge| {
            let inner: Function<'_> = call.model.function(call.program.callee(edge));
            inner.node.symbol.linkage.is_local() && inner.node.referrer.is_none()
        })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let extra: FeatureGap<'_> = FeatureGap::between(caller, callee);
    let why: String = format!(
        "No rule blocks the call now, so it was too costly or the x86 ABI check refused it. {caller} also has \
         {extra}, which turns that check on, and {callee} calls local functions that may have returned a struct \
         until a later pass removed it. The IR before inlining shows which."
    );
    Explanation::new(Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, format!("has {extra} in addition"))
        .fact("extra", extra.all_names())
        .remedy(Remedy::force(call))
}
