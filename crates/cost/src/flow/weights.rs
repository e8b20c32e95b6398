//! Which blocks are rare whatever leads to them: those that end the program, handle an exception or call
//! a `cold` function, and those that can only go on to such blocks.

use inlinewhy_ir::code::{CallSite, Operation};
use inlinewhy_ir::{BlockId, CallKind};

use super::Shape;
use super::graph::{Dominators, NONE};
use crate::attributes::Has;
use crate::types::BranchReason;
use crate::view::View;

/// The weight of a block of which nothing is known.
pub(super) const ORDINARY: u32 = 0xf_ffff;
const COLD: u32 = 0xffff;

#[derive(Debug, Clone, Copy)]
pub(super) struct Weight {
    pub value: u32,
    pub reason: BranchReason,
}

/// The weights of a function's blocks and cycles. A cycle is a natural loop or, numbered after those, a
/// strongly connected set of blocks.
pub(super) struct Weights<'a> {
    shape: &'a Shape,
    /// The cycle of each block, or `NONE`.
    cycle_of: Vec<u32>,
    /// The strongly connected sets; none unless there is an irreducible loop.
    components: Vec<Vec<u32>>,
    of_block: Vec<Option<Weight>>,
    of_cycle: Vec<Option<Weight>>,
    pending_blocks: Vec<u32>,
    pending_cycles: Vec<u32>,
}

impl<'a> Weights<'a> {
    pub(super) fn new(view: View<'_>, shape: &'a Shape) -> Self {
        let loops: usize = shape.loops.headers.len();
        let mut components: Vec<Vec<u32>> = Vec::new();
        if has_irreducible_loop(shape) {
            components = shape.successors.cycles(&shape.predecessors);
            components.iter_mut().for_each(|blocks| blocks.sort_unstable());
        }
        let mut cycle_of: Vec<u32> = shape.loops.of_block.clone();
        for (id, blocks) in (loops as u32..).zip(&components) {
            blocks.iter().for_each(|&block| cycle_of[block as usize] = cycle_of[block as usize].min(id));
        }
        let mut weights: Self = Self {
            shape,
            cycle_of,
            of_block: vec![None; shape.blocks.len()],
            of_cycle: vec![None; loops + components.len()],
            components,
            pending_blocks: Vec::new(),
            pending_cycles: Vec::new(),
        };
        let own = |&block: &u32| Some((block, own_weight(view, shape, block)?));
        let seeds: Vec<(u32, Weight)> = shape.order.iter().filter_map(own).collect();
        if !seeds.is_empty() {
            weights.spread(&seeds);
        }
        weights
    }

    fn spread(&mut self, seeds: &[(u32, Weight)]) {
        let after: Dominators = Dominators::post(&self.shape.successors, &self.shape.predecessors);
        let exits: Vec<Vec<u32>> = self.exits();
        seeds.iter().for_each(|&(block, weight)| self.set_on_line(&after, block, weight));
        while !(self.pending_blocks.is_empty() && self.pending_cycles.is_empty()) {
            while let Some(block) = self.pending_cycles.pop() {
                let cycle: usize = self.cycle_of[block as usize] as usize;
                if self.of_cycle[cycle].is_none()
                    && let Some(weight) = self.heaviest(block, &exits[cycle])
                {
                    self.of_cycle[cycle] = Some(Weight { value: weight.value.max(1), ..weight });
                    self.queue_entries(cycle);
                }
            }
            while let Some(block) = self.pending_blocks.pop() {
                if self.of_block[block as usize].is_none()
                    && let Some(weight) = self.heaviest(block, self.shape.successors.targets(block))
                {
                    self.set_on_line(&after, block, weight);
                }
            }
        }
    }

    /// The blocks that each cycle leaves to.
    fn exits(&self) -> Vec<Vec<u32>> {
        let Shape { loops, successors, .. } = self.shape;
        let mut exits: Vec<Vec<u32>> = vec![Vec::new(); loops.headers.len()];
        for &block in &self.shape.order {
            for &next in successors.targets(block) {
                let mut id: u32 = loops.of_block[block as usize];
                while id != NONE && !loops.contains(id, next) {
                    exits[id as usize].push(next);
                    id = loops.parents[id as usize];
                }
            }
        }
        exits.extend(self.components.iter().map(|blocks| {
            let targets = blocks.iter().flat_map(|&block| successors.targets(block));
            targets.copied().filter(|next| blocks.binary_search(next).is_err()).collect()
        }));
        exits
    }

    fn queue_entries(&mut self, cycle: usize) {
        let Shape { loops, predecessors, .. } = self.shape;
        if let Some(&header) = loops.headers.get(cycle) {
            self.pending_blocks.extend(predecessors.targets(header));
        } else {
            let blocks: &[u32] = &self.components[cycle - loops.headers.len()];
            let is_entered = |block: &&u32| {
                predecessors.targets(**block).iter().any(|from| blocks.binary_search(from).is_err())
            };
            self.pending_blocks.extend(blocks.iter().filter(is_entered));
        }
    }

    /// Gives a weight to a block, and to the blocks above it that run exactly when it does.
    fn set_on_line(&mut self, after: &Dominators, block: u32, weight: Weight) {
        let mut above: u32 = block;
        while above != NONE && self.shape.dominators.reaches(above) && after.dominates(block, above) {
            if self.enters_cycle(block, above) {
                self.pending_cycles.push(above);
            } else if !self.enters_cycle(above, block) {
                if self.of_block[above as usize].is_some() {
                    return;
                }
                self.of_block[above as usize] = Some(weight);
                for &from in self.shape.predecessors.targets(above) {
                    match self.enters_cycle(above, from) {
                        true => self.pending_cycles.push(from),
                        false => self.pending_blocks.push(from),
                    }
                }
            }
            above = self.shape.dominators.parent[above as usize];
        }
    }

    /// With its ends swapped, it tells whether an edge leaves a cycle.
    pub(super) fn enters_cycle(&self, from: u32, to: u32) -> bool {
        match self.cycle_of[to as usize] {
            NONE => false,
            id if (id as usize) < self.shape.loops.headers.len() => !self.shape.loops.contains(id, from),
            id => id != self.cycle_of[from as usize],
        }
    }

    pub(super) fn of_edge(&self, from: u32, to: u32) -> Option<Weight> {
        match self.enters_cycle(from, to) {
            true => self.of_cycle[self.cycle_of[to as usize] as usize],
            false => self.of_block[to as usize],
        }
    }

    /// `None` unless every target has a weight.
    fn heaviest(&self, from: u32, targets: &[u32]) -> Option<Weight> {
        let first: Weight = self.of_edge(from, *targets.first()?)?;
        targets[1..].iter().try_fold(first, |most, &to| {
            self.of_edge(from, to).map(|it| if it.value > most.value { it } else { most })
        })
    }
}

fn has_irreducible_loop(shape: &Shape) -> bool {
    let mut is_passed: Vec<bool> = vec![false; shape.blocks.len()];
    shape.order.iter().any(|&block| {
        is_passed[block as usize] = true;
        shape
            .successors
            .targets(block)
            .iter()
            .any(|&next| is_passed[next as usize] && !shape.dominators.dominates(next, block))
    })
}

fn own_weight(view: View<'_>, shape: &Shape, block: u32) -> Option<Weight> {
    let id: BlockId = shape.blocks[block as usize];
    let calls = || {
        view.code.block(id).filter_map(|(_, instruction)| match instruction.operation {
            Operation::Call(call) => Some(view.code.call(call)),
            _ => None,
        })
    };
    let has_call =
        |has: Has| calls().any(|call| call.kind != CallKind::Invoke && view.call_has(call).contains(has));
    let last = |block: BlockId| view.code.instruction(view.code.terminator(block)).operation;
    let deoptimizes = |call: &CallSite| {
        view.intrinsic(call).is_some_and(|name| name.starts_with("experimental.deoptimize"))
    };
    if last(id) == Operation::Unreachable
        || last(id) == Operation::Return && calls().next_back().is_some_and(deoptimizes)
    {
        return Some(Weight { value: has_call(Has::NO_RETURN).into(), reason: BranchReason::Unreachable });
    }
    let is_invoked = |&from: &u32| matches!(last(shape.blocks[from as usize]), Operation::Call(_));
    if is_pad(view, id) && (view.llvm >= 19 || shape.predecessors.targets(block).iter().any(is_invoked)) {
        return Some(Weight { value: 1, reason: BranchReason::Unwind });
    }
    has_call(Has::COLD).then_some(Weight { value: COLD, reason: BranchReason::ColdCall })
}

pub(super) fn is_pad(view: View<'_>, block: BlockId) -> bool {
    let mut operations = view.code.block(block).map(|(_, instruction)| instruction.operation);
    matches!(
        operations.find(|&operation| operation != Operation::Phi),
        Some(
            Operation::LandingPad { .. }
                | Operation::CatchPad
                | Operation::CleanupPad
                | Operation::CatchSwitch { .. }
        )
    )
}
