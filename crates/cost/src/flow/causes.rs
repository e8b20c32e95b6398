//! Why a block is rare.

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::Instruction;

use super::graph::NONE;
use super::probability::{self, Probabilities};
use super::{Shape, mass, weights};
use crate::types::{Branch, BranchReason};
use crate::view::View;

/// A branch that lets more than this through is not worth naming.
const NEARLY_CERTAIN: f64 = 0.9;

pub(crate) struct Causes {
    /// From the entry on.
    pub branches: Vec<Branch>,
    pub is_on_unwind_path: bool,
}

/// Follows the blocks that every path to `block` goes through, and names those after which the chance drops.
pub(crate) fn of(view: View<'_>, block: BlockId) -> Causes {
    let shape: Shape = Shape::new(view.code);
    let probabilities: Probabilities = probability::of_edges(view, &shape);
    let chances: Vec<f64> = mass::solve(&shape, &probabilities.edges).chances;
    let mut branches: Vec<Branch> = Vec::new();
    let mut below: usize = block.index();
    while shape.dominators.parent[below] != NONE {
        let above: usize = shape.dominators.parent[below] as usize;
        let probability: f64 = chances[below] / chances[above];
        if probability <= NEARLY_CERTAIN {
            let block: BlockId = shape.blocks[above];
            let terminator: &Instruction = view.code.instruction(view.code.terminator(block));
            let condition = || view.definition(*view.operands(terminator).first()?)?.place;
            let reason: BranchReason = if weights::is_pad(view, shape.blocks[below]) {
                BranchReason::Unwind
            } else {
                probabilities.reasons[above]
            };
            branches.push(Branch {
                block,
                location: terminator.place.or_else(condition),
                probability,
                reason,
            });
        }
        below = above;
    }
    branches.reverse();
    Causes { branches, is_on_unwind_path: is_on_unwind_path(view, &shape, block) }
}

/// Whether every path from the entry to a block goes through a handler.
fn is_on_unwind_path(view: View<'_>, shape: &Shape, block: BlockId) -> bool {
    let mut is_reached: Vec<bool> = vec![false; shape.blocks.len()];
    let mut pending: Vec<u32> = vec![0];
    while let Some(next) = pending.pop() {
        if !is_reached[next as usize] && !weights::is_pad(view, shape.blocks[next as usize]) {
            is_reached[next as usize] = true;
            pending.extend(shape.successors.targets(next));
        }
    }
    shape.dominators.reaches(block.index() as u32) && !is_reached[block.index()]
}
