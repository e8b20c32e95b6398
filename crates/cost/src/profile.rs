//! Which counts of a profile are hot and which are cold.

use inlinewhy_ir::Module;
use inlinewhy_ir::code::{Attachment, Code, Cutoff, InstructionId, ProfileKind, ProfileSummary};

use crate::flow::Frequencies;

/// Counts are hot while they make up this many millionths of the total, and cold past the second figure.
const HOT_SHARE: u64 = 990_000;
const COLD_SHARE: u64 = 999_999;
/// With more hot counts than this, LLVM optimises for size all that is outside the share below.
const LARGE_WORKING_SET: u64 = 12_500;
const SPEED_SHARE: u64 = 950_000;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    pub is_sampled: bool,
    pub is_instrumented: bool,
    /// The least count that is hot.
    pub hot: u64,
    /// The greatest count that is cold.
    pub cold: u64,
    /// The greatest count of a block that is optimised for size.
    pub small: u64,
}

impl Profile {
    pub(crate) fn of(module: &Module) -> Option<Self> {
        let summary: &ProfileSummary = module.profile_summary()?;
        let cutoff = |share: u64| summary.cutoffs.iter().find(|cutoff| cutoff.share >= share);
        let (hot, cold): (&Cutoff, u64) = (cutoff(HOT_SHARE)?, cutoff(COLD_SHARE)?.min_count);
        let is_sampled: bool = summary.kind == ProfileKind::Sampled;
        let small: u64 = match () {
            () if hot.counts <= LARGE_WORKING_SET || summary.partial => cold,
            () if is_sampled => hot.min_count,
            () => cutoff(SPEED_SHARE)?.min_count.saturating_sub(1),
        };
        Some(Self {
            is_sampled,
            is_instrumented: summary.kind == ProfileKind::Instrumented,
            hot: hot.min_count,
            cold,
            small,
        })
    }

    /// How often a call ran. A sampled profile counts each call, and an instrumented one each block.
    pub(crate) fn count(&self, code: &Code, frequencies: &Frequencies, call: InstructionId) -> Option<u64> {
        if !self.is_sampled {
            return frequencies.count(code.instruction(call).block);
        }
        code.attachments(call).find_map(|attachment| match attachment {
            Attachment::BranchWeights(given) => {
                Some(given.weights.iter().fold(0u64, |sum, &it| sum.saturating_add(it)))
            }
            Attachment::ValueProfile(values) => Some(values.total),
            _ => None,
        })
    }
}
