//! Caller and callee together have too many basic blocks.

use inlinewhy_targets::Arch;

use super::shared::build_flags;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Manual, Objection, Remedy, Rule, TrialEdit,
};
use crate::words::count;

pub(crate) static RULE: Rule = Rule {
    id: "amdgpu-block-limit",
    manual: Manual {
        summary: "Caller and callee together have too many basic blocks",
        what: "The call is refused when the blocks of the caller and of the callee, less one, exceed \
            `-amdgpu-inline-max-bb` (1100 by default; 0 turns it off). They are counted when the inliner \
            runs, after the callee has taken in its own callees, so functions with identical attributes \
            can be reported as conflicting. A callee of one block is exempt, and so is one marked \
            `inlinehint` or `alwaysinline`. Pass `--amdgpu-inline-max-bb` if your build sets the limit.",
        why: "It keeps the compile time of the back end within bounds.",
        versions: "All, on AMDGPU. From 23 it stops a call that is forced only at the call site.",
        example: r#"; With -amdgpu-inline-max-bb=2
target triple = "amdgcn-amd-amdhsa"
define void @callee() {
  br label %second
second:
  br label %third
third:
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Pass `-mllvm -amdgpu-inline-max-bb=0` to the compile and to the link. Clang 19 ignores it \
            behind `-Xoffload-linker`. Raising the limit to the sum may not be enough, since the \
            callee grows with the limit.",
        mirrors: "GCNTTIImpl::areInlineCompatible",
    },
    kind: Kind::Limit,
    check,
    explain,
    ..Rule::USUAL
};

const OFF: &str = "-amdgpu-inline-max-bb=0";

/// Unrolling and threading multiply blocks, and later passes merge them. So functions with this share of the
/// limit, before the passes or after them, may have reached it.
pub(crate) const NEAR_SHARE: u32 = 4;

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (applies(call) && total(call) > u64::from(call.model.max_blocks)).then(|| Objection::hook(call.llvm))
}

fn applies(call: &CallSite<'_>) -> bool {
    call.arch() == Arch::Amdgpu
        && call.model.max_blocks > 0
        && call.callee.blocks() != 1
        && !call.callee.has(Flags::ALWAYS_INLINE | Flags::INLINE_HINT)
}

/// For a call in optimised IR that is under the limit now: why the limit may have refused it all the same.
pub(crate) fn doubt(call: &CallSite<'_>) -> Option<String> {
    (applies(call) && total(call) > u64::from(call.model.max_blocks / NEAR_SHARE)).then(|| {
        format!(
            "The IR is optimised and the call is still there, for its cost or for -amdgpu-inline-max-bb ({}): the \
             two functions have {} blocks now, and may have had more when LLVM counted. `inlinewhy check` on the \
             build's command tells which, as does `inlinewhy triage` on its remarks.",
            call.model.max_blocks,
            total(call)
        )
    })
}

fn total(call: &CallSite<'_>) -> u64 {
    (u64::from(call.caller.blocks()) + u64::from(call.callee.blocks())).saturating_sub(1)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let why: String = format!(
        "No attribute is at fault: {callee} has {} basic blocks and {caller} has {}, which together pass -amdgpu-inline-max-bb ({}).",
        callee.blocks(),
        caller.blocks(),
        call.model.max_blocks
    );
    let bound: String = format!(
        "The sum, {}, is only a lower bound for a limit that works, since the callee grows with the limit.",
        total(call)
    );
    let (bigger, cause): (Function<'_>, Cause) =
        if callee.blocks() >= caller.blocks() { (callee, Cause::Callee) } else { (caller, Cause::Caller) };
    // A function from a device runtime is not the user's to annotate.
    let own: bool = !callee.is_system() && callee.unit.module.subprogram(callee.node.id).is_some();
    let hint: Option<Remedy> = own.then(|| Remedy::hint(&callee, ", which exempts it"));
    Explanation::new(cause, why)
        .note(bound)
        .function(&caller, &[], format!("has {}", count(caller.blocks(), "block")))
        .function(&callee, &[], format!("has {}", count(callee.blocks(), "block")))
        .fact("caller_blocks", u64::from(caller.blocks()))
        .fact("callee_blocks", u64::from(callee.blocks()))
        .fact("limit", u64::from(call.model.max_blocks))
        .remedy(Remedy::new(lift_limit(&bigger), [TrialEdit::MaxBlocks(0)]))
        .remedy(hint)
}

/// How to turn the limit off with the driver that built this function.
pub(crate) fn lift_limit(function: &Function<'_>) -> String {
    build_flags::pass_to_llvm(function, OFF)
}
