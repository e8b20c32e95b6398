//! ThinLTO's limit on the functions that it copies from one module into another.

use super::build_flags;
use crate::compile_flags::Lto;
use crate::program::attributes::Flags;
use crate::program::call_site::CallSite;
use crate::program::elsewhere::Definition;
use crate::program::stage::Stage;

/// LLVM's default for `-import-instr-limit`.
const DEFAULT_LIMIT: u32 = 100;

/// The most instructions of a function that is imported for this call.
pub(crate) fn limit(call: &CallSite<'_>) -> u32 {
    let given: Option<&str> =
        call.caller.unit.given.flags.and_then(|it| it.llvm_option("import-instr-limit"));
    given.and_then(|limit| limit.parse().ok()).unwrap_or(DEFAULT_LIMIT)
}

/// Whether a body is too big to import. A forced function has no limit.
pub(crate) fn is_exceeded(call: &CallSite<'_>, definition: &Definition<'_>) -> bool {
    definition.body.instructions > limit(call) && !definition.flags.contains(Flags::ALWAYS_INLINE)
}

/// Whether a link that is still to come will leave the callee in its own module.
pub(crate) fn will_keep_out(call: &CallSite<'_>) -> bool {
    call.crosses_modules()
        && call.callee.unit.stage == Stage::Optimized
        && build_flags::lto(call.caller.unit) == Lto::Thin
        && call.program.definition(call.callee.id).is_some_and(|it| is_exceeded(call, &it))
        // A profile raises the limit for hot calls.
        && call.caller.unit.module.profile_summary().is_none()
}
