//! The functions that LLVM's cost analysis knows by name.

use inlinewhy_ir::Symbol;

use crate::target::Machine;

/// How a call is charged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CalleeKind {
    /// A pointer, inline assembly, or a function of another type.
    Unknown,
    /// A real call.
    Ordinary,
    /// A function of the C library that becomes about one instruction.
    Builtin,
    /// `__memcpy_chk` and its kin, which are builtins once the check is known to pass.
    CheckedCopy,
    /// An intrinsic that is one instruction.
    Intrinsic,
    /// An intrinsic that is none, but may touch memory.
    Free,
    /// An intrinsic that only informs the optimiser.
    Marker,
    Assumption,
    Probe,
    /// `memcpy`, `memmove` or `memset`, which keep no stack slot in memory.
    Copy,
    /// An intrinsic that returns its pointer.
    PassThrough,
    IsConstant,
    ObjectSize,
    RelativeLoad,
    VarargsStart,
    Uninlinable,
}

/// Each also with the suffixes for `float` and `long double`, and with the first LLVM that knows it.
const MATHS: [(&str, u32); 18] = [
    ("copysign", 15),
    ("fabs", 15),
    ("fmin", 15),
    ("fmax", 15),
    ("sin", 15),
    ("cos", 15),
    ("sqrt", 15),
    ("pow", 15),
    ("exp2", 15),
    ("tan", 19),
    ("asin", 20),
    ("acos", 20),
    ("atan", 20),
    ("atan2", 20),
    ("sinh", 20),
    ("cosh", 20),
    ("tanh", 20),
    ("exp10", 20),
];
const BUILTINS: [&str; 9] = ["floor", "floorf", "ceil", "round", "ffs", "ffsl", "abs", "labs", "llabs"];
const CHECKED_COPIES: [&str; 4] = ["__memcpy_chk", "__memmove_chk", "__mempcpy_chk", "__memset_chk"];

/// The names of intrinsics, without `llvm.` and the types that follow. The first that matches counts.
const INTRINSICS: [(CalleeKind, &[&str]); 12] = [
    (
        CalleeKind::Marker,
        &[
            "lifetime",
            "experimental.noalias.scope.decl",
            "invariant",
            "sideeffect",
            "ptr.annotation",
            "var.annotation",
        ],
    ),
    (
        CalleeKind::Intrinsic,
        &["memcpy.inline", "memcpy.element", "memmove.element", "memset.inline", "memset.element"],
    ),
    (CalleeKind::Copy, &["memcpy", "memmove", "memset"]),
    (CalleeKind::Assumption, &["assume"]),
    (CalleeKind::Probe, &["pseudoprobe"]),
    (CalleeKind::PassThrough, &["launder.invariant.group", "strip.invariant.group"]),
    (CalleeKind::IsConstant, &["is.constant"]),
    (CalleeKind::ObjectSize, &["objectsize"]),
    (CalleeKind::RelativeLoad, &["load.relative"]),
    (CalleeKind::VarargsStart, &["va_start"]),
    (CalleeKind::Uninlinable, &["localescape", "icall.branch.funnel"]),
    (
        CalleeKind::Free,
        &[
            "annotation",
            "arithmetic.fence",
            "allow",
            "threadlocal.address",
            "ssa.copy",
            "experimental.gc.result",
            "experimental.gc.relocate",
            "experimental.widenable.condition",
            "coro.alloc",
            "coro.begin",
            "coro.free",
            "coro.end",
            "coro.frame",
            "coro.size",
            "coro.align",
            "coro.suspend",
            "coro.subfn.addr",
        ],
    ),
];

impl CalleeKind {
    pub(crate) fn of(function: &Symbol, machine: Machine) -> Self {
        let name: &str = &function.name;
        if let Some(name) = name.strip_prefix("llvm.") {
            let is_it = |stem: &&str| {
                name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let other: Self = if machine.is_free_intrinsic(name) { Self::Free } else { Self::Intrinsic };
            return INTRINSICS
                .iter()
                .find(|(_, stems)| stems.iter().any(is_it))
                .map_or(other, |&(kind, _)| kind);
        }
        let is_maths = |&(stem, since): &(&str, u32)| {
            machine.llvm >= since && matches!(name.strip_prefix(stem), Some("" | "f" | "l"))
        };
        if function.linkage.is_local() {
            Self::Ordinary
        } else if BUILTINS.contains(&name) || MATHS.iter().any(is_maths) {
            Self::Builtin
        } else if machine.llvm >= 20 && CHECKED_COPIES.contains(&name) {
            Self::CheckedCopy
        } else {
            Self::Ordinary
        }
    }
}
