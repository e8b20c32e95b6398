//! A surviving call that the x86 ABI check may have refused, on evidence that is gone since.

use inlinewhy_targets::Arch;

use super::Rule;
use crate::difference::Difference;
use crate::explanation::{Cause, Explanation, Remedy};
use crate::model::{Pair, Side, TARGET_ATTRIBUTES};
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
pub(crate) fn applies(pair: &Pair<'_>) -> bool {
    pair.arch() == Arch::X86
        && pair.llvm <= 22
        && pair.caller.unit.stage == Stage::Optimized
        && !pair.crosses_modules()
        && pair.caller.profile.features() != pair.callee.profile.features()
        && !Difference::between(pair.caller, pair.callee).roots.is_empty()
        && pair.program.calls_from(pair.callee.id).any(|edge| {
            let inner: Side<'_> = pair.model.side(pair.program.callee(edge));
            inner.node.symbol.linkage.is_local() && inner.node.referrer.is_none()
        })
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let extra: Difference<'_> = Difference::between(caller, callee);
    let why: String = format!(
        "No rule blocks the call now, so it was too costly or the x86 ABI check refused it. {caller} also has \
         {extra}, which turns that check on, and {callee} calls local functions that may have returned a struct \
         until a later pass removed it. The IR before inlining shows which."
    );
    Explanation::new(Cause::Callee, why)
        .function(&caller, &TARGET_ATTRIBUTES, format!("has {extra} in addition"))
        .fact("extra", extra.all_names())
        .remedy(Remedy::force(pair))
}
