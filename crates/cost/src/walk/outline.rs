//! Blocks that are imagined in a function of their own, with one call in their place.

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::{Operation, Value};
use rustc_hash::FxHashSet;

use super::Walk;
use crate::settings::Flag;
use crate::types::ChargeKind;
use crate::view::View;

#[derive(Default)]
pub(super) struct Outline {
    /// For each block; empty if none moves.
    is_moved: Vec<bool>,
    /// The instructions that the call needs, until it is charged.
    instructions: Option<i64>,
}

impl Outline {
    pub(super) fn new(view: View<'_>, blocks: &[BlockId]) -> Self {
        if blocks.is_empty() {
            return Self::default();
        }
        let mut is_moved: Vec<bool> = vec![false; view.code.blocks().len()];
        let count: usize = is_moved.len();
        blocks
            .iter()
            .filter(|block| (1..count).contains(&block.index()))
            .for_each(|block| is_moved[block.index()] = true);
        let (mut inputs, mut outputs): (FxHashSet<Value>, FxHashSet<Value>) = Default::default();
        let mut exits: FxHashSet<BlockId> = FxHashSet::default();
        for (_, it) in view.code.instructions() {
            let is_inside: bool = is_moved[it.block.index()];
            for &value in view.operands(it) {
                let is_from_inside: bool =
                    view.definition(value).is_some_and(|it| is_moved[it.block.index()]);
                if is_inside
                    && !is_from_inside
                    && matches!(value, Value::Instruction(_) | Value::Parameter(_))
                {
                    inputs.insert(value);
                } else if !is_inside && is_from_inside {
                    outputs.insert(value);
                }
            }
            if is_inside && it.operation != Operation::Phi {
                exits.extend(view.code.targets(it).iter().filter(|next| !is_moved[next.index()]));
            }
        }
        // The first result is returned. Each other needs a slot, an argument and a load, and each exit
        // after the first a test and a branch.
        let (results, exits): (usize, usize) =
            (outputs.len().saturating_sub(1), exits.len().saturating_sub(1));
        Self { is_moved, instructions: Some((1 + inputs.len() + 3 * results + 2 * exits) as i64) }
    }

    pub(super) fn contains(&self, block: BlockId) -> bool {
        self.is_moved.get(block.index()) == Some(&true)
    }
}

impl Walk<'_> {
    pub(super) fn outlined_block(&mut self, block: BlockId) {
        for (id, it) in self.view.code.block(block) {
            self.at = id;
            if let Some(instructions) = self.outline.instructions.take() {
                self.charge(
                    ChargeKind::Outlined,
                    instructions * self.unit + self.analyzers[0].flag(Flag::CallPenalty),
                );
                self.tally.instructions += 1;
                self.clobber();
            }
            self.lose_slots(self.view.operands(it));
        }
        self.view.code.successors(block).iter().for_each(|&next| self.blocks.reach(next));
    }
}
