//! One pass over the blocks of a callee that its arguments leave alive, which adds up their cost.
//!
//! The pass is breadth first and visits each block once, as LLVM's does. The order shows in the result:
//! a value that is defined in a block yet to come is unknown.

mod blocks;
mod calls;
mod memory;
mod outline;
mod values;

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::{Instruction, InstructionId, Operation, Value};

use self::blocks::Blocks;
use self::memory::Memory;
pub(crate) use self::memory::is_unordered;
use self::outline::Outline;
use crate::analyzer::Analyzer;
use crate::arguments::{Argument, Offset};
use crate::constant::Known;
use crate::flow::Shape;
use crate::prepare::{Prepared, Traits};
use crate::settings::Flag;
use crate::types::{Charge, ChargeKind, Obstacle, ObstacleKind};
use crate::view::View;

/// What each loop costs a caller that is `minsize`.
const LOOP_PENALTY: i64 = 25;

/// All that the cost of a callee's body depends on, other than that body.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub arguments: Vec<Argument>,
    pub is_caller_min_size: bool,
    pub is_caller_recursive: bool,
    /// Whether an indirect call that becomes direct is tried too.
    pub looks_through_calls: bool,
    /// Whether to add up [`Tally::savings`] and [`Tally::cold_cost`], which need a profile.
    pub weighs_savings: bool,
    pub outlined_blocks: Vec<BlockId>,
}

/// What a pass found.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub cost: i64,
    pub instructions: u32,
    pub vector_instructions: u32,
    /// Whether a branch is left that the arguments do not decide.
    pub has_branch: bool,
    pub obstacle: Option<Obstacle>,
    /// A `noduplicate` call, which is an obstacle unless the callee goes away.
    pub unique_call: Option<Obstacle>,
    pub stack_bytes: u64,
    /// The sum of `"call-threshold-bonus"`.
    pub threshold_bonus: i64,
    /// The cost of each instruction that folds, times how often it ran.
    pub savings: u128,
    /// The cost of the blocks that never ran.
    pub cold_cost: i64,
}

/// The reasons for a [`Tally`].
#[derive(Debug, Default)]
pub(crate) struct Record {
    pub charges: Vec<Charge>,
    pub dead_blocks: Vec<BlockId>,
}

/// What is known of one value.
#[derive(Debug, Clone, Default)]
struct Fact {
    known: Option<Known>,
    offset: Option<Offset>,
    /// The caller's stack slot that it points into, as the position of the first argument that does.
    slot: Option<u32>,
}

pub(crate) struct Walk<'a> {
    /// The analyzers of the callee and of the caller.
    analyzers: [&'a Analyzer<'a>; 2],
    view: View<'a>,
    prepared: &'a Prepared,
    question: &'a Question,
    /// The cost of one instruction.
    unit: i64,
    /// One that is empty, one for each parameter, and then those of instructions.
    facts: Vec<Fact>,
    /// A position in `facts`, for each instruction.
    fact_of: Vec<u32>,
    memory: Memory,
    blocks: Blocks,
    outline: Outline,
    has_returned: bool,
    /// The instruction at hand.
    at: InstructionId,
    tally: Tally,
    record: Option<&'a mut Record>,
}

impl<'a> Walk<'a> {
    pub(crate) fn run(
        analyzers: [&'a Analyzer<'a>; 2],
        view: View<'a>,
        prepared: &'a Prepared,
        question: &'a Question,
        record: Option<&'a mut Record>,
    ) -> Tally {
        let of_parameter = |position: usize| {
            let Some(argument) = question.arguments.get(position) else { return Fact::default() };
            let slot: Option<u32> = argument.slot.and(argument.offset).map(|offset| offset.base);
            Fact { known: argument.known.clone(), offset: argument.offset, slot }
        };
        let mut walk: Self = Self {
            analyzers,
            view,
            prepared,
            question,
            unit: analyzers[0].flag(Flag::InstructionCost),
            facts: [Fact::default()]
                .into_iter()
                .chain((0..view.code.parameters.len()).map(of_parameter))
                .collect(),
            fact_of: vec![0; prepared.traits.len()],
            memory: Memory::new(&question.arguments),
            blocks: Blocks::new(&prepared.entries),
            outline: Outline::new(view, &question.outlined_blocks),
            has_returned: false,
            at: InstructionId::default(),
            tally: Tally::default(),
            record,
        };
        while let Some(block) = walk.blocks.next() {
            if walk.outline.contains(block) { walk.outlined_block(block) } else { walk.block(block) }
        }
        walk.finish()
    }

    fn block(&mut self, block: BlockId) {
        let cost_before: i64 = self.tally.cost;
        let mut folded: u32 = 0;
        for (position, (id, it)) in self.view.code.block(block).enumerate() {
            self.at = id;
            if position == 0 && self.is_address_taken(block) {
                self.forbid(ObstacleKind::BlockAddress);
            }
            let traits: Traits = self.prepared.traits[id.index()];
            if traits.contains(Traits::UNSEEN) {
                continue;
            }
            self.tally.instructions += 1;
            self.tally.vector_instructions += u32::from(traits.contains(Traits::VECTOR));
            if !self.is_free(it, traits) {
                self.charge(ChargeKind::Instruction, self.unit);
            }
            folded +=
                u32::from(self.question.weighs_savings && self.fact(Value::Instruction(id)).known.is_some());
        }
        let is_decided: bool = self.leave(block);
        if self.question.weighs_savings {
            let count: u64 = self.count(block).unwrap_or(0);
            let saved: u128 = u128::from(folded + u32::from(is_decided)) * self.unit.max(0) as u128;
            self.tally.savings = self.tally.savings.saturating_add(saved.saturating_mul(count.into()));
            self.tally.cold_cost += if count == 0 && !is_decided { self.tally.cost - cost_before } else { 0 };
        }
    }

    /// Follows an instruction. What it costs beyond one unit is charged on the way.
    fn is_free(&mut self, it: &'a Instruction, traits: Traits) -> bool {
        let operands: &'a [Value] = self.view.operands(it);
        match it.operation {
            Operation::Load(access) => self.load(operands[0], access),
            Operation::Store(access) => self.store(operands[1], access),
            Operation::GetElementPtr { source } => self.address(it, source, traits),
            Operation::Compare(predicate) => self.compare(it, predicate, traits),
            Operation::Binary(operation) => self.binary(it, operation, traits),
            Operation::Cast(cast) => self.cast(it, cast, traits),
            Operation::Phi => self.phi(it),
            Operation::Call(call) => self.call(call),
            Operation::Branch => traits.contains(Traits::FREE) || self.integer(operands[0]).is_some(),
            Operation::Switch => self.switch(it),
            // One return becomes a fall-through.
            Operation::Return => !std::mem::replace(&mut self.has_returned, true),
            Operation::Alloca { ty, .. } => self.alloca(it, ty),
            Operation::IndirectBranch => {
                self.forbid(ObstacleKind::IndirectBranch);
                false
            }
            Operation::Resume | Operation::CleanupReturn | Operation::CatchReturn => false,
            Operation::Select if self.select(it) => true,
            Operation::Negate if self.negate(operands[0]) => true,
            Operation::ExtractValue | Operation::InsertValue if self.aggregate(it) => true,
            _ if traits.contains(Traits::FREE) => true,
            _ => {
                self.lose_slots(operands);
                false
            }
        }
    }

    fn finish(mut self) -> Tally {
        if self.question.is_caller_min_size {
            for header in Shape::new(self.view.code).outermost_loops() {
                if !self.blocks.is_dead(header) && !self.outline.contains(header) {
                    self.at = self.view.code.block(header).next().map_or(self.at, |(first, _)| first);
                    self.charge(ChargeKind::Loop, LOOP_PENALTY);
                }
            }
        }
        if let Some(record) = self.record {
            record.dead_blocks =
                self.view.code.blocks().filter(|&block| !self.blocks.is_reached(block)).collect();
        }
        self.tally
    }

    fn charge(&mut self, kind: ChargeKind, cost: i64) {
        let cost: i32 = crate::clamp(cost);
        self.tally.cost += i64::from(cost);
        if let Some(record) = self.record.as_mut().filter(|_| cost != 0) {
            record.charges.push(Charge { kind, cost, place: Some(self.view.place(self.at)) });
        }
    }

    fn forbid(&mut self, kind: ObstacleKind) {
        self.tally.obstacle.get_or_insert(Obstacle { kind, place: Some(self.view.place(self.at)) });
    }

    /// How often a profile saw one of the callee's blocks run.
    fn count(&self, block: BlockId) -> Option<u64> {
        self.analyzers[0].frequencies(self.view).ok()?.count(block)
    }

    fn fact(&self, value: Value) -> &Fact {
        &self.facts[match value {
            Value::Instruction(id) => self.fact_of[id.index()] as usize,
            Value::Parameter(position) => position as usize + 1,
            _ => 0,
        }]
    }

    /// Notes what is known of the instruction at hand.
    fn learn(&mut self, fact: Fact) {
        if fact.known.is_some() || fact.offset.is_some() || fact.slot.is_some() {
            self.fact_of[self.at.index()] = self.facts.len() as u32;
            self.facts.push(fact);
        }
    }

    /// Notes that the instruction at hand is this constant, and returns whether it is one.
    fn fold(&mut self, known: Option<Known>) -> bool {
        let folds: bool = known.is_some();
        self.learn(Fact { known, ..Fact::default() });
        folds
    }

    fn is_known(&self, value: Value) -> bool {
        value.constant().is_some() || self.fact(value).known.is_some()
    }

    /// A literal, or what a value folds to.
    fn known(&self, value: Value) -> Option<Known> {
        self.fact(value).known.clone().or_else(|| self.view.literal(value))
    }

    fn integer(&self, value: Value) -> Option<crate::constant::Integer> {
        self.fact(value).known.as_ref().map_or_else(|| self.view.integer(value), Known::integer)
    }
}
