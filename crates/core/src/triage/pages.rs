//! The manual of the findings that only a log gives.

use crate::rules::Rule;

pub(crate) static ALL: &[&Rule] = &[&TOO_COSTLY, &RESOLVED_LATER, &NEEDS_IR, &UNEXPLAINED_CONFLICT];

pub(super) static TOO_COSTLY: Rule = Rule::without_check(
    "too-costly",
    "LLVM found the callee too big for the call",
    "No rule stands in the way, but the remark's cost is not below its threshold. An instruction costs 5. \
     The threshold is 225 at `-O2`, 250 at `-O3` and 325 for a callee with an inline hint; it is half as \
     much again for a callee without branches, and far lower for a cold call or when optimising for size. \
     With a profile, LLVM may also weigh the cost against the cycles saved.",
    "Make the callee smaller by moving its rare paths into a function that is not inlined, give it an \
     inline hint, or force it. `-inline-threshold` changes every call in the build.",
);

pub(super) static RESOLVED_LATER: Rule = Rule::without_check(
    "resolved-later",
    "LLVM refused the call at first, and it went away later",
    "A call is judged again in each function that its caller is inlined into, and again under LTO. A later \
     remark says that it was inlined, or the optimised IR no longer has it.",
    "Nothing needs fixing.",
);

pub(super) static NEEDS_IR: Rule = Rule::without_check(
    "needs-ir",
    "The remark does not name the cause, and no IR was given for the call",
    "LLVM says \"conflicting attributes\" for more than a dozen rules. Only the IR of the caller and the \
     callee tells them apart.",
    "Pass `--ir` with IR from the same build: `-save-temps=obj` for clang, `-Wl,--save-temps` for LTO, \
     `--emit=llvm-bc` for rustc.",
);

pub(super) static UNEXPLAINED_CONFLICT: Rule = Rule::without_check(
    "unexplained-conflict",
    "The remark reports a conflict, and the IR shows none",
    "The compiler saw something that this IR does not hold: the processor that the driver gives to functions \
     that name none, another version of LLVM at link time, or other flags.",
    "Pass `--cpu` or `--llvm` as the finding suggests, or take the IR from the build that wrote the log.",
);

/// Whether a finding under this rule leaves the cause open.
pub(super) fn needs_ir(rule: &str) -> bool {
    rule == NEEDS_IR.id || rule == UNEXPLAINED_CONFLICT.id
}
