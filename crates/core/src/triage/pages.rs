//! The manual of the findings that only a log gives.

use crate::rules::Rule;

pub(crate) static RESOLVED_LATER: Rule = Rule::without_check(
    "resolved-later",
    "LLVM refused the call at first, and it went away later",
    "A call is judged again in each function that its caller is inlined into, and again under LTO. A later \
     remark says that it was inlined, or the optimised IR no longer has it.",
    "Nothing needs fixing.",
);

pub(crate) static NEEDS_IR: Rule = Rule::without_check(
    "needs-ir",
    "The remark does not name the cause, and no IR was given for the call",
    "LLVM says \"conflicting attributes\" for more than a dozen rules. Only the IR of the caller and the \
     callee tells them apart.",
    "Pass `--ir` with IR from the same build: `-save-temps=obj` for clang, `-Wl,--save-temps` for LTO, \
     `cargo inlinewhy --keep DIR` for Rust.",
);

pub(crate) static UNEXPLAINED_CONFLICT: Rule = Rule::without_check(
    "unexplained-conflict",
    "The remark reports a conflict, and the IR shows none",
    "The compiler saw something that this IR does not hold: the processor that the driver gives to functions \
     that name none, another version of LLVM at link time, or other flags.",
    "Pass `--cpu` or `--llvm` as the finding suggests, or take the IR from the build that wrote the log.",
);

/// Whether a finding under this rule leaves the cause open.
pub(super) fn needs_ir(rule: &Rule) -> bool {
    [NEEDS_IR.id, UNEXPLAINED_CONFLICT.id].contains(&rule.id)
}
