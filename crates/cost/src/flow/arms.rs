//! The arms of a function's branches: the blocks that only one way of a branch leads to.

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::Operation;

use super::graph::NONE;
use super::{Shape, mass, probability};
use crate::view::View;

pub(crate) struct Arms {
    shape: Shape,
    pub all: Vec<Arm>,
}

pub(crate) struct Arm {
    /// The block that ends in the branch.
    pub from: BlockId,
    pub start: BlockId,
    /// The sum of the weights of its blocks.
    pub weight: i64,
    /// How often it is entered for each call of the function.
    pub frequency: f64,
}

impl Arms {
    /// `weights` has one for each block.
    pub(crate) fn new(view: View<'_>, mut weights: Vec<i64>) -> Self {
        let shape: Shape = Shape::new(view.code);
        let frequencies: Vec<f64> =
            mass::solve(&shape, &probability::of_edges(view, &shape).edges).frequencies;
        let mut all: Vec<Arm> = Vec::new();
        for &block in shape.order.iter().rev() {
            let above: u32 = shape.dominators.parent[block as usize];
            if above == NONE {
                continue;
            }
            let (from, weight): (BlockId, i64) = (shape.blocks[above as usize], weights[block as usize]);
            weights[above as usize] += weight;
            let branch: Operation = view.code.instruction(view.code.terminator(from)).operation;
            if matches!(branch, Operation::Branch | Operation::Switch)
                && shape.predecessors.targets(block).iter().all(|&source| source == above)
            {
                all.push(Arm {
                    from,
                    start: shape.blocks[block as usize],
                    weight,
                    frequency: frequencies[block as usize],
                });
            }
        }
        Self { shape, all }
    }

    pub(crate) fn contains(&self, arm: &Arm, block: BlockId) -> bool {
        self.shape.dominators.dominates(arm.start.index() as u32, block.index() as u32)
    }

    pub(crate) fn blocks(&self, arm: &Arm) -> Vec<BlockId> {
        self.shape.blocks.iter().copied().filter(|&block| self.contains(arm, block)).collect()
    }
}
