//! What the IR cannot say, and what to report.

use std::fmt;
use std::sync::Arc;

use inlinewhy_cost::OptLevel;

use crate::hotness::Hotness;
use crate::types::{Name, Share};

/// The default of [`Options::hot_threshold`].
const HOT_THRESHOLD: f64 = 0.0025;

/// Picks calls by their caller and their callee, in that order.
pub type CallFilter = Arc<dyn Fn(&Name, &Name) -> bool + Send + Sync>;

/// How to judge a program. Start from `Options::default()` and set what differs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The major version of the LLVM whose rules apply. The default is the one that wrote the IR.
    pub llvm: Option<u32>,
    /// The processor of functions that name none. The default is what plain `opt` assumes.
    pub cpu: Option<String>,
    /// LLVM's `-amdgpu-inline-max-bb`; 0 turns the limit off. The default is LLVM's, 1100.
    pub amdgpu_max_blocks: Option<u32>,
    /// The level that thresholds are worked out for. The default is 2, or 3 for rustc's IR.
    pub opt_level: Option<OptLevel>,
    /// Makes a check report only the calls whose verdict is different under this LLVM.
    pub upgrade_to: Option<u32>,
    /// Whether a check reports notes too.
    pub notes: bool,
    /// Calls that must be inlined: one that survives is an error.
    pub must_inline: Option<CallFilter>,
    /// The profile of a run, which ranks the findings. Without one, the counts that PGO left in the IR do.
    pub hotness: Option<Arc<Hotness>>,
    /// The part of the run that inlining a function must save for its calls to be warnings. The default is 0.25%.
    pub hot_threshold: Option<Share>,
}

impl Options {
    pub(crate) fn hot_share(&self) -> Share {
        self.hot_threshold.unwrap_or(Share::new(HOT_THRESHOLD))
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Options")
            .field("llvm", &self.llvm)
            .field("cpu", &self.cpu)
            .field("amdgpu_max_blocks", &self.amdgpu_max_blocks)
            .field("opt_level", &self.opt_level)
            .field("upgrade_to", &self.upgrade_to)
            .field("notes", &self.notes)
            .finish_non_exhaustive()
    }
}
