//! What is kept of an optimised module.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use super::key::{Key, Tag};

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Record {
    pub header: Header,
    /// Those that it defines or calls.
    pub functions: Vec<Function>,
    /// Sorted.
    pub figures: Vec<Figure>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Header {
    /// The name of the source file, or of the crate.
    pub source: String,
    /// The architecture, and the GPU if there is one.
    pub target: String,
    /// Such as `clang 22.1.0`.
    pub compiler: String,
    /// Those that bear on inlining, if we ran the compiler.
    pub flags: Option<String>,
    pub is_rust: bool,
    /// Whether debug information calls C++ functions by their plain names, as `-gline-tables-only` does.
    pub has_plain_names: bool,
}

bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Traits: u16 {
        const DEFINED = 1 << 0;
        /// Its body is here, and no linker is known to drop it.
        const KEPT = 1 << 1;
        const LOCAL = 1 << 2;
        /// It has debug information, so [`Function::inlined`] is known.
        const HAS_LINES = 1 << 3;
        const RUST = 1 << 4;
        const CPP = 1 << 5;
        const HINT = 1 << 6;
        /// Other modules may have a copy.
        const SHARED = 1 << 7;
        const ADDRESS_TAKEN = 1 << 8;
        const ALWAYS_INLINE = 1 << 9;
        const NO_INLINE = 1 << 10;
        const COLD = 1 << 11;
        const OPT_SIZE = 1 << 12;
        const MIN_SIZE = 1 << 13;
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Function {
    pub key: Key,
    /// See [`instance`](super::key::instance); 0 unless it is a Rust function with a body.
    pub instance: u16,
    /// A short name, if a finding can be about it and no other module is sure to have the name.
    pub name: Box<str>,
    /// In place of a name, where [`Header::has_plain_names`]: what debug information would call it.
    pub plain_tag: Option<Tag>,
    pub traits: Traits,
    /// In instructions.
    pub size: u32,
    /// The calls that stay, by their callee's position in the record.
    pub calls: Vec<(u32, Calls)>,
    /// How many calls to each function were inlined, at any depth. Sorted.
    pub inlined: Vec<(Tag, u32)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Calls {
    pub all: u32,
    pub in_loops: u32,
    /// Those on the way to a panic or an abort.
    pub cold: u32,
}

/// What the compiler said of the costliest call to a function that it inlined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Figure {
    pub callee: Key,
    /// The cost and the threshold; `None` when the call was forced.
    pub weighed: Option<(i64, i64)>,
}

impl Function {
    pub(super) fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }
}

impl Record {
    pub(super) fn callees<'r>(&'r self, caller: &'r Function) -> impl Iterator<Item = (&'r Function, Calls)> {
        caller.calls.iter().map(|&(callee, calls)| (&self.functions[callee as usize], calls))
    }
}

impl Calls {
    /// Applies `operation` to each of the counts.
    pub(super) fn combine(self, other: Self, operation: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            all: operation(self.all, other.all),
            in_loops: operation(self.in_loops, other.in_loops),
            cold: operation(self.cold, other.cold),
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        self.combine(other, u32::saturating_add)
    }

    /// Those that `other` lacks.
    pub(super) fn beyond(self, other: Self) -> Self {
        let more: Self = self.combine(other, u32::saturating_sub);
        Self { all: more.all, in_loops: more.in_loops.min(more.all), cold: more.cold.min(more.all) }
    }

    pub(super) fn warm(self) -> u32 {
        self.all.saturating_sub(self.cold)
    }
}
