//! How often LLVM expects each block of a function to run.

pub(crate) mod arms;
pub(crate) mod causes;
mod graph;
mod loops;
mod mass;
mod probability;
mod weights;

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::Code;

use self::graph::{Dominators, Graph, NONE};
use self::loops::Loops;
use crate::types::NoFigure;
use crate::view::View;

/// How deeply the loops of a function may nest. Past that, its calls have no figure.
pub const MAX_LOOP_DEPTH: u32 = 200;

/// The control flow of a function.
pub(crate) struct Shape {
    blocks: Vec<BlockId>,
    successors: Graph,
    predecessors: Graph,
    /// The blocks that the entry reaches, in reverse postorder.
    order: Vec<u32>,
    dominators: Dominators,
    loops: Loops,
}

impl Shape {
    pub(crate) fn new(code: &Code) -> Self {
        let targets = |block: BlockId| code.successors(block).iter().map(|next| next.index() as u32);
        let successors: Graph = Graph::new(code.blocks().map(targets));
        let predecessors: Graph = successors.reversed();
        let order: Vec<u32> = successors.reverse_postorder();
        let dominators: Dominators = Dominators::new(&successors, &predecessors, 0);
        let loops: Loops = Loops::new(&predecessors, &order, &dominators);
        Self { blocks: code.blocks().collect(), successors, predecessors, order, dominators, loops }
    }

    /// The headers of the loops that are in no other, in order.
    pub(crate) fn outermost_loops(&self) -> Vec<BlockId> {
        let mut headers: Vec<BlockId> =
            self.loops.outermost_headers().map(|header| self.blocks[header as usize]).collect();
        headers.sort_unstable();
        headers
    }

    fn loop_depth(&self) -> u32 {
        let mut depths: Vec<u32> = vec![1; self.loops.parents.len()];
        for (id, &parent) in self.loops.parents.iter().enumerate().filter(|(_, parent)| **parent != NONE) {
            depths[parent as usize] = depths[parent as usize].max(depths[id] + 1);
        }
        depths.into_iter().max().unwrap_or(0)
    }
}

/// The frequency of each block, in the whole numbers that LLVM compares.
#[derive(Debug)]
pub(crate) struct Frequencies {
    blocks: Box<[u64]>,
    /// How often a profile saw the function entered.
    entry_count: Option<u64>,
}

impl Frequencies {
    pub(crate) fn new(view: View<'_>) -> Result<Self, NoFigure> {
        let entry_count: Option<u64> = view.code.entry_count.filter(|it| !it.synthetic).map(|it| it.count);
        if view.code.blocks().len() == 1 {
            return Ok(Self { blocks: [8].into(), entry_count });
        }
        let shape: Shape = Shape::new(view.code);
        if shape.loop_depth() > MAX_LOOP_DEPTH {
            return Err(NoFigure::LoopsTooDeep(view.module.symbol(view.code.function).name.to_string()));
        }
        let frequencies: Vec<f64> =
            mass::solve(&shape, &probability::of_edges(view, &shape).edges).frequencies;
        let reached = || frequencies.iter().copied().filter(|&frequency| frequency > 0.0);
        let (least, most): (f64, f64) = (reached().fold(f64::MAX, f64::min), reached().fold(0.0, f64::max));
        let scale: f64 = match view.llvm {
            18.. => 2f64.powi(54) / most,
            _ if most / least < 2f64.powf(61.5) => 8.0 / least,
            _ => 2f64.powi(64) / most,
        };
        // Without the nudge, a product that should be whole can fall just short.
        let whole =
            |&frequency: &f64| ((frequency * scale * (1.0 + 1e-13)) as u64).max((frequency > 0.0).into());
        Ok(Self { blocks: frequencies.iter().map(whole).collect(), entry_count })
    }

    /// For one run of the entry.
    pub(crate) fn relative(&self, block: BlockId) -> f64 {
        self.blocks[block.index()] as f64 / self.blocks[0] as f64
    }

    pub(crate) fn is_below_percent(&self, block: BlockId, percent: i64) -> bool {
        let share: u128 = (((percent.clamp(0, 100) as u128) << 31) + 50) / 100;
        u128::from(self.blocks[block.index()]) < (u128::from(self.blocks[0]) * share) >> 31
    }

    pub(crate) fn is_at_least(&self, block: BlockId, times: i64) -> bool {
        i128::from(self.blocks[block.index()]) >= i128::from(self.blocks[0]) * i128::from(times)
    }

    /// How often a block ran, by the profile.
    pub(crate) fn count(&self, block: BlockId) -> Option<u64> {
        let entry: u128 = self.blocks[0].into();
        let count: u128 =
            (u128::from(self.entry_count?) * u128::from(self.blocks[block.index()]) + entry / 2) / entry;
        Some(count.try_into().unwrap_or(u64::MAX))
    }
}
