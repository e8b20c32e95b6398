//! What a profile says of the calls of one program.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::{HeatSource, Matched};

/// A function by its index in the program.
pub(crate) type Index = usize;

#[derive(Debug, Default)]
pub(crate) struct Heats {
    pub source: HeatSource,
    /// The calls that ran, by their function and their position in it.
    pub sites: FxHashMap<(Index, u32), SiteHeat>,
    /// The callers and callees whose calls get a finding for their heat alone.
    pub warm: FxHashSet<(Index, Option<Index>)>,
    /// The functions of whose calls the profile cannot tell.
    pub unknown_callers: FxHashSet<Index>,
    /// The same for a library's functions, which often run under another name.
    pub unknown_callees: FxHashSet<Index>,
    pub matched: Matched,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct SiteHeat {
    /// A count, or for samples a figure in proportion to it.
    pub calls: f64,
    /// The part of the run that inlining it would save.
    pub share: f64,
    /// The same for all calls to its callee, less what the callers would lose.
    pub callee_share: f64,
    /// The bytes that inlining all of those in this program would add.
    pub growth: u64,
    /// Whether the profile names this very caller, so that the call surely stayed.
    pub is_seen: bool,
    pub bar: Option<Bar>,
    /// For an indirect call, the names of what it reached with their `calls`.
    pub targets: Vec<(String, f64)>,
}

/// Why a call is no candidate, however often it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bar {
    Library,
    Recursion,
    Size,
    FewSamples,
}
