//! Which blocks are reached, and which edges the arguments rule out.

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::{Instruction, Operation, Value};

use super::Walk;
use crate::attributes::Has;
use crate::constant::{Integer, Known};
use crate::target::switches;
use crate::types::ChargeKind;

#[derive(Clone, Copy)]
struct State {
    is_reached: bool,
    /// Every edge to it is ruled out. A loop that is never entered is not dead, since it leads to itself.
    is_dead: bool,
    /// The edges to it that are not ruled out.
    entries: u32,
    /// The one way out, if the arguments decide it.
    way: Option<BlockId>,
}

pub(super) struct Blocks {
    states: Vec<State>,
    /// The reached blocks, in the order of their visits.
    queue: Vec<BlockId>,
    visited: usize,
}

impl Blocks {
    pub(super) fn new(entries: &[u32]) -> Self {
        let state = |&entries: &u32| State { is_reached: false, is_dead: false, entries, way: None };
        let mut blocks: Self =
            Self { states: entries.iter().map(state).collect(), queue: Vec::new(), visited: 0 };
        blocks.reach(BlockId::default());
        blocks
    }

    pub(super) fn next(&mut self) -> Option<BlockId> {
        self.visited += 1;
        self.queue.get(self.visited - 1).copied()
    }

    pub(super) fn reach(&mut self, block: BlockId) {
        if self
            .states
            .get_mut(block.index())
            .is_some_and(|state| !std::mem::replace(&mut state.is_reached, true))
        {
            self.queue.push(block);
        }
    }

    pub(super) fn is_reached(&self, block: BlockId) -> bool {
        self.states[block.index()].is_reached
    }

    pub(super) fn is_dead(&self, block: BlockId) -> bool {
        self.states[block.index()].is_dead
    }

    pub(super) fn is_ruled_out(&self, from: BlockId, to: BlockId) -> bool {
        self.is_dead(from) || self.states[from.index()].way.is_some_and(|way| way != to)
    }
}

impl Walk<'_> {
    /// Queues the successors of a block, and returns whether the arguments choose among them.
    pub(super) fn leave(&mut self, block: BlockId) -> bool {
        let successors: &[BlockId] = self.view.code.successors(block);
        let Some(way) = self.way(self.view.code.instruction(self.view.code.terminator(block))) else {
            successors.iter().for_each(|&next| self.blocks.reach(next));
            self.tally.has_branch |= successors.len() > 1;
            return false;
        };
        self.blocks.reach(way);
        self.blocks.states[block.index()].way = Some(way);
        let mut lost: Vec<BlockId> = successors.iter().copied().filter(|&next| next != way).collect();
        while let Some(target) = lost.pop() {
            let state: &mut State = &mut self.blocks.states[target.index()];
            state.entries = state.entries.saturating_sub(1);
            if state.entries == 0 && !std::mem::replace(&mut state.is_dead, true) {
                let way: Option<BlockId> = state.way;
                lost.extend(
                    self.view
                        .code
                        .successors(target)
                        .iter()
                        .filter(|&&next| way.is_none_or(|way| way == next)),
                );
            }
        }
        true
    }

    /// LLVM follows both sides of a branch on a literal, although it charges nothing for the branch.
    fn way(&self, terminator: &Instruction) -> Option<BlockId> {
        if !matches!(terminator.operation, Operation::Branch | Operation::Switch) {
            return None;
        }
        let condition: Integer =
            self.fact(self.view.operands(terminator)[0]).known.as_ref().and_then(Known::integer)?;
        let targets: &[BlockId] = self.view.code.targets(terminator);
        if terminator.operation == Operation::Branch {
            return targets.get(usize::from(condition.value == 0)).copied();
        }
        let mut cases = self.view.code.cases(terminator);
        let case = cases.find(|&(value, _)| self.view.integer(Value::Constant(value)) == Some(condition));
        Some(case.map_or(targets[0], |(_, target)| target))
    }

    pub(super) fn switch(&mut self, switch: &Instruction) -> bool {
        if self.integer(self.view.operands(switch)[0]).is_none() {
            let is_rare = |small: u64| self.count(switch.block).is_some_and(|count| count <= small);
            let is_for_size: bool =
                self.view.attributes.of_function(self.view.code.function).contains(Has::OPT_SIZE)
                    || self.analyzers[0].profile().is_some_and(|profile| is_rare(profile.small));
            let instructions: i64 =
                switches::instructions(self.view, self.prepared.machine, switch, is_for_size);
            self.charge(ChargeKind::Switch, (instructions + 1).saturating_mul(self.unit));
        }
        true
    }

    pub(super) fn is_address_taken(&self, block: BlockId) -> bool {
        let body =
            self.view.module.symbol(self.view.code.function).function().and_then(|it| it.body.as_deref());
        body.and_then(|body| body.blocks.get(block.index())).is_some_and(|block| block.address_taken)
    }
}
