//! The probability of each edge, by the heuristics of LLVM's `BranchProbabilityInfo` in their order.

use inlinewhy_ir::code::{Binary, Instruction, InstructionId, Operation, Predicate, Value};
use inlinewhy_ir::{BlockId, Type};
use smallvec::SmallVec;

use super::Shape;
use super::graph::NONE;
use super::weights::{ORDINARY, Weight, Weights};
use crate::constant::{Integer, Known, fold};
use crate::types::BranchReason;
use crate::view::View;

/// How often LLVM expects a loop to go round for each time that it is left.
const ROUNDS: u32 = 31;
/// The probability of the outcome that a comparison's heuristic prefers.
const LIKELY: f64 = 0.625;
const NAN: f64 = 1.0 / (1 << 20) as f64;
const LEAST: f64 = 1.0 / (1u64 << 31) as f64;
/// How many instructions the search for a loop's own answer to a test may visit.
const MAX_LOOP_SEARCH: usize = 64;

pub(super) struct Probabilities {
    /// In the order of the graph's edges.
    pub edges: Vec<f64>,
    /// For each block.
    pub reasons: Vec<BranchReason>,
}

pub(super) fn of_edges(view: View<'_>, shape: &Shape) -> Probabilities {
    let weights: Weights<'_> = Weights::new(view, shape);
    let mut all: Probabilities = Probabilities {
        edges: vec![1.0; shape.successors.edge_count()],
        reasons: vec![BranchReason::Even; shape.blocks.len()],
    };
    for &block in shape.order.iter().filter(|&&block| shape.successors.targets(block).len() > 1) {
        let terminator: InstructionId = view.code.terminator(shape.blocks[block as usize]);
        let branch: Fork<'_> = Fork { view, shape, weights: &weights, block, terminator };
        let shares: &mut [f64] = &mut all.edges[shape.successors.edges(block)];
        let reason: Option<BranchReason> = branch
            .by_metadata(shares)
            .or_else(|| branch.by_weights(shares))
            .or_else(|| branch.by_comparison(shares));
        all.reasons[block as usize] = reason.unwrap_or(BranchReason::Even);
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share = (*share / total / LEAST).round() * LEAST);
    }
    all
}

/// A block with several successors. A heuristic that applies writes their shares, whose sum is above zero.
struct Fork<'a> {
    view: View<'a>,
    shape: &'a Shape,
    weights: &'a Weights<'a>,
    block: u32,
    terminator: InstructionId,
}

impl Fork<'_> {
    fn targets(&self) -> &[u32] {
        self.shape.successors.targets(self.block)
    }

    fn by_metadata(&self, shares: &mut [f64]) -> Option<BranchReason> {
        let given: &[u64] = &self.view.code.branch_weights(self.terminator)?.weights;
        if given.len() != shares.len() {
            return None;
        }
        let is_dead =
            |&to: &u32| self.weights.of_edge(self.block, to).is_some_and(|weight| weight.value == 0);
        let dead: SmallVec<[bool; 8]> = self.targets().iter().map(is_dead).collect();
        if dead.contains(&false) {
            let live: f64 = given
                .iter()
                .zip(&dead)
                .filter(|(_, is_dead)| !**is_dead)
                .map(|(&weight, _)| weight as f64)
                .sum();
            for ((share, &weight), &is_dead) in shares.iter_mut().zip(given).zip(&dead) {
                *share = match (is_dead, live > 0.0) {
                    (true, _) => LEAST,
                    (false, true) => weight as f64 / live,
                    (false, false) => 1.0,
                };
            }
        }
        Some(BranchReason::Weights)
    }

    fn by_weights(&self, shares: &mut [f64]) -> Option<BranchReason> {
        let unlikely: SmallVec<[u32; 2]> = self.unlikely_in_loop().unwrap_or_default();
        let weigh = |&to: &u32| {
            let lessen = |weight: Option<Weight>, by: u32, reason: BranchReason| match weight {
                Some(Weight { value: 0, .. }) => weight,
                Some(weight) => Some(Weight { value: (weight.value / by).max(1), ..weight }),
                None => Some(Weight { value: ORDINARY / by, reason }),
            };
            let mut weight: Option<Weight> = self.weights.of_edge(self.block, to);
            if self.weights.enters_cycle(to, self.block) {
                weight = lessen(weight, ROUNDS, BranchReason::LoopExit);
            }
            if unlikely.contains(&to) { lessen(weight, 2, BranchReason::LoopCondition) } else { weight }
        };
        let weights: SmallVec<[Option<Weight>; 8]> = self.targets().iter().map(weigh).collect();
        let lightest: &Weight = weights.iter().flatten().min_by_key(|weight| weight.value)?;
        let value = |weight: &Option<Weight>| weight.map_or(ORDINARY, |weight| weight.value);
        if weights.iter().all(|weight| value(weight) == 0) {
            return None;
        }
        shares.iter_mut().zip(&weights).for_each(|(share, weight)| *share = value(weight).into());
        Some(if shares.iter().all(|&share| share == shares[0]) {
            BranchReason::Even
        } else {
            lightest.reason
        })
    }

    /// The comparison that a conditional branch tests.
    fn comparison(&self) -> Option<(Predicate, Value, Value)> {
        let branch: &Instruction = self.view.code.instruction(self.terminator);
        let condition: &Instruction = (branch.operation == Operation::Branch)
            .then(|| self.view.definition(self.view.operands(branch)[0]))??;
        let Operation::Compare(predicate) = condition.operation else { return None };
        Some((predicate, self.view.operands(condition)[0], self.view.operands(condition)[1]))
    }

    /// The successors that set a variable of the loop so that the next round does not take them.
    fn unlikely_in_loop(&self) -> Option<SmallVec<[u32; 2]>> {
        let id: u32 = Some(self.shape.loops.of_block[self.block as usize]).filter(|&id| id != NONE)?;
        let is_inside = |block: BlockId| self.shape.loops.contains(id, block.index() as u32);
        let (predicate, mut tested, bound): (Predicate, Value, Value) = self.comparison()?;
        bound.constant()?;
        let mut steps: SmallVec<[(Binary, Value); 2]> = SmallVec::new();
        loop {
            let it: &Instruction = self.view.definition(tested).filter(|it| is_inside(it.block))?;
            match (it.operation, self.view.operands(it)) {
                (Operation::Phi, _) => break,
                (Operation::Binary(step), &[from, by @ Value::Constant(_)])
                    if steps.len() < MAX_LOOP_SEARCH =>
                {
                    steps.push((step, by));
                    tested = from;
                }
                _ => return None,
            }
        }
        let outcome = |start: Value| {
            let step = |value: Known, &(step, by): &(Binary, Value)| {
                fold::binary(self.view.llvm, step, &value, &self.view.literal(by)?)
            };
            let value: Known = steps.iter().rev().try_fold(self.view.literal(start)?, step)?;
            fold::compare(self.view.llvm, predicate, &value, &self.view.literal(bound)?)?.integer()
        };
        let (mut phis, mut unlikely): (SmallVec<[Value; 8]>, SmallVec<[u32; 2]>) =
            ([tested][..].into(), SmallVec::new());
        for next in 0..MAX_LOOP_SEARCH {
            let Some(phi) = phis.get(next).and_then(|&phi| self.view.definition(phi)) else { break };
            for (value, from) in self.view.code.incoming(phi).filter(|&(_, from)| is_inside(from)) {
                let from: u32 = from.index() as u32;
                if self.view.definition(value).is_some_and(|it| it.operation == Operation::Phi) {
                    if phis.len() < MAX_LOOP_SEARCH && !phis.contains(&value) {
                        phis.push(value);
                    }
                } else if self.targets().contains(&from)
                    && outcome(value)
                        .is_some_and(|truth| self.targets()[usize::from(truth.value != 0)] == from)
                {
                    unlikely.push(from);
                }
            }
        }
        Some(unlikely)
    }

    fn by_comparison(&self, shares: &mut [f64]) -> Option<BranchReason> {
        use Predicate::*;
        let (predicate, left, right): (Predicate, Value, Value) = self.comparison()?;
        let is_pointer: bool = matches!(self.view.ty(self.view.type_of(left)), Type::Pointer { .. });
        let (chance, reason): (f64, BranchReason) = match predicate {
            Eq if is_pointer => (1.0 - LIKELY, BranchReason::PointerComparison),
            Ne if is_pointer => (LIKELY, BranchReason::PointerComparison),
            FOeq | FOne | FUne => (LIKELY, BranchReason::FloatComparison),
            FUeq => (1.0 - LIKELY, BranchReason::FloatComparison),
            FOrd => (1.0 - NAN, BranchReason::FloatComparison),
            FUno => (NAN, BranchReason::FloatComparison),
            _ => {
                let is_likely: bool =
                    self.is_integer_test_likely(predicate, left, self.view.integer(right)?)?;
                (if is_likely { LIKELY } else { 1.0 - LIKELY }, BranchReason::ZeroComparison)
            }
        };
        shares.iter_mut().zip([chance, 1.0 - chance]).for_each(|(share, chance)| *share = chance);
        Some(reason)
    }

    fn is_integer_test_likely(&self, predicate: Predicate, left: Value, bound: Integer) -> Option<bool> {
        const COMPARE_MEMORY: [&str; 6] =
            ["strcmp", "strncmp", "strcasecmp", "strncasecmp", "memcmp", "bcmp"];
        let compares_memory: bool =
            match self.view.definition(left).map(|it| (it.operation, self.view.operands(it))) {
                Some((Operation::Binary(Binary::And), &[_, mask]))
                    if self.view.integer(mask).is_some_and(|it| it.value.is_power_of_two()) =>
                {
                    return None;
                }
                Some((Operation::Call(call), _)) => self
                    .view
                    .callee(self.view.code.call(call))
                    .is_some_and(|id| COMPARE_MEMORY.contains(&&*self.view.module.symbol(id).name)),
                _ => false,
            };
        match (predicate, if bound.value == 1 { 1 } else { bound.signed() }) {
            (Predicate::Eq | Predicate::Ne, _) if compares_memory => Some(predicate == Predicate::Ne),
            _ if compares_memory => None,
            (Predicate::Eq, 0 | -1) | (Predicate::Slt, 0 | 1) => Some(false),
            (Predicate::Ne | Predicate::Sgt, 0 | -1) => Some(true),
            _ => None,
        }
    }
}
