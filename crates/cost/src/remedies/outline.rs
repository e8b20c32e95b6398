//! The rarest arm of a branch whose removal would do.

use std::ops::RangeInclusive;

use inlinewhy_ir::BlockId;

use super::{Change, Outline, Remedy, Trial};
use crate::breakdown::{Line, Lines};
use crate::flow::arms::{Arm, Arms};
use crate::types::{Analysis, Explanation, NoFigure, WhatIf};
use crate::view::View;

const MAX_TRIES: usize = 12;
/// Moving an arm that runs more often than this would only trade one call for another.
const MAX_FREQUENCY: f64 = 0.7;
/// The source will not compile to quite what the trial imagines, so this much must be left to spare.
const MIN_MARGIN: i64 = 10;
/// The least that the call in its place costs.
const CALL: i64 = 30;

impl Trial<'_> {
    /// `worst` is the call that is furthest over its threshold.
    pub(super) fn outline(&self, worst: &Explanation) -> Result<Option<Remedy>, NoFigure> {
        let callee: View<'_> = self.sites[0].home.view(self.sites[0].callee)?;
        // It fails for loops that nest too deeply.
        if self.sites[0].home.frequencies(callee).is_err() {
            return Ok(None);
        }
        let mut costs: Vec<i64> = vec![0; callee.code.blocks().len()];
        for (place, cost) in worst.charges.iter().filter_map(|charge| Some((charge.place?, charge.cost))) {
            costs[place.block.index()] += i64::from(cost);
        }
        let arms: Arms = Arms::new(callee, costs);
        let obstacle: Option<BlockId> = worst.analysis.obstacle.and_then(|it| Some(it.place?.block));
        let could_do = |arm: &&Arm| {
            arm.frequency <= MAX_FREQUENCY
                && arm.weight - CALL + worst.analysis.margin() >= MIN_MARGIN
                && obstacle.is_none_or(|block| arms.contains(arm, block))
        };
        let mut candidates: Vec<&Arm> = arms.all.iter().filter(could_do).collect();
        candidates.sort_by(|left, right| {
            left.frequency.total_cmp(&right.frequency).then(left.weight.cmp(&right.weight))
        });
        Ok(candidates.into_iter().take(MAX_TRIES).find_map(|arm| {
            let what_if: WhatIf = WhatIf { outlined_blocks: arms.blocks(arm), ..WhatIf::default() };
            let after: Analysis = self.after(&what_if).filter(|after| after.margin() >= MIN_MARGIN)?;
            Some(Remedy { change: Change::Outline(describe(callee, arm, what_if.outlined_blocks)), after })
        }))
    }
}

fn describe(callee: View<'_>, arm: &Arm, blocks: Vec<BlockId>) -> Outline {
    let all: Lines = Lines::new(callee);
    let branch: Option<&Line> = all.of(callee.code.terminator(arm.from));
    // A jump out of an arm has the line of its closing brace, or of whatever follows. A line before the
    // branch is that of an instruction which the optimiser sank into the arm.
    let instructions = blocks.iter().flat_map(|&block| callee.code.block(block).rev().skip(1));
    let own = instructions
        .filter_map(|(id, _)| all.stated(id))
        .filter(|line| branch.is_some_and(|it| it.file == line.file && it.line <= line.line));
    // The optimiser copies code into an arm from the lines after it, which still have code outside.
    let outside = callee.code.instructions().filter(|(_, it)| !blocks.contains(&it.block));
    let shared: rustc_hash::FxHashSet<u32> =
        outside.filter_map(|(id, _)| Some(all.stated(id)?.line)).collect();
    let own = own.filter(|line| Some(line.line) == branch.map(|it| it.line) || !shared.contains(&line.line));
    let lines: Option<RangeInclusive<u32>> = own.fold(None, |range, &Line { line, .. }| {
        Some(range.map_or(line..=line, |range| line.min(*range.start())..=line.max(*range.end())))
    });
    Outline {
        blocks,
        branch: branch.cloned(),
        lines,
        cost: crate::clamp(arm.weight),
        frequency: arm.frequency,
    }
}
