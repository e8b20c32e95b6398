//! Rough counts of machine instructions: what a function runs, and what inlining a call would spare.
//!
//! LLVM has no such figures. They come from its costs, its block frequencies and the values that live across calls.

mod registers;

use inlinewhy_ir::code::{CallSite, Instruction, Operation, Tail};
use inlinewhy_ir::{SymbolId, Type};

use crate::analyzer::Analyzer;
use crate::arguments::{self, Argument};
use crate::flow::{Frequencies, Shape};
use crate::settings::Flag;
use crate::site::Site;
use crate::types::{Charge, ChargeKind, NoFigure};
use crate::view::View;
use crate::walk::{Question, Record};

/// How many registers a function must restore if it uses them, and how many it may overwrite, as on x86-64.
const KEPT_REGISTERS: u32 = 6;
const SCRATCH_REGISTERS: u32 = 9;
/// Some arguments are in the right register already.
const PER_ARGUMENT: f64 = 0.8;

/// What a function takes in machine instructions.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Effort {
    /// All of its code.
    pub size: u32,
    /// What one call runs, without its callees. A loop counts as often as LLVM expects it to go round.
    pub per_call: f64,
    /// What it runs only to save and restore registers and to move the stack pointer.
    pub frame: f64,
    /// Whether it has a loop, so that `per_call` may be far off.
    pub has_loop: bool,
    /// The values that it keeps in registers which it must restore.
    kept: u32,
    makes_calls: bool,
    /// For each call, the values that are needed after it.
    live: Box<[u32]>,
    /// The instructions of each block, when nothing is known of the arguments.
    blocks: Box<[f64]>,
}

/// What inlining one call would change, in machine instructions.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Saving {
    /// Spared by each call: the jump there and back, the arguments, and the callee's frame.
    pub overhead: f64,
    /// Spared by each call, since the arguments decide it.
    pub folded: f64,
    /// Added to each call of the caller, whose frame grows, whether it reaches this call or not.
    pub caller_frame: f64,
    /// Added to the code; 0 when the callee has no body.
    pub growth: u32,
}

impl Effort {
    pub(crate) fn of(analyzer: &Analyzer<'_>, function: SymbolId) -> Result<Self, NoFigure> {
        let view: View<'_> = analyzer.view(function)?;
        let question: Question = Question {
            arguments: vec![Argument::default(); view.code.parameters.len()],
            is_caller_min_size: false,
            is_caller_recursive: false,
            looks_through_calls: false,
            weighs_savings: false,
            outlined_blocks: Vec::new(),
        };
        let mut record: Record = Record::default();
        analyzer.tally(analyzer, function, question, Some(&mut record))?;
        let blocks: Box<[f64]> = by_block(analyzer, view, &record.charges);
        let frequencies: &Frequencies = analyzer.frequencies(view)?;
        let runs = view.code.blocks().map(|block| blocks[block.index()] * frequencies.relative(block));

        let registers::Pressure { across_calls: live, at_most } = registers::pressure(view);
        let calls = || view.code.calls().iter().zip(&live).filter(|(call, _)| needs_frame(view, call));
        let kept: u32 =
            calls().map(|(_, &live)| live).fold(at_most.saturating_sub(SCRATCH_REGISTERS), u32::max);
        let makes_calls: bool = calls().next().is_some();
        let frame: f64 = frame(kept, makes_calls);
        Ok(Self {
            size: (blocks.iter().sum::<f64>() + frame + 1.0) as u32,
            per_call: runs.sum::<f64>() + frame + 1.0,
            frame,
            has_loop: !Shape::new(view.code).outermost_loops().is_empty(),
            kept,
            makes_calls,
            live,
            blocks,
        })
    }
}

impl Site<'_> {
    /// What inlining the call would change. Without a body for the callee, it has only the caller's side.
    pub fn saving(&self) -> Result<Saving, NoFigure> {
        let view: View<'_> = self.analyzer.view(self.caller)?;
        let call: &CallSite = view.code.calls().get(self.call).ok_or(NoFigure::NotDirect)?;
        let has_result: bool = !matches!(view.ty(view.code.instruction(call.instruction).ty), Type::Void);
        let moves: f64 = (arguments::setup_instructions(view, call) + i64::from(has_result)) as f64;
        let jumps: f64 = if is_jump(view, call) { 1.0 } else { 2.0 };
        let mut saving: Saving = Saving { overhead: jumps + moves * PER_ARGUMENT, ..Saving::default() };
        let Ok(resolved) = self.resolve() else { return Ok(saving) };

        let (caller, callee): (&Effort, &Effort) =
            (self.analyzer.effort(self.caller)?, resolved.home.effort(resolved.callee)?);
        let body: View<'_> = resolved.home.view(resolved.callee)?;
        let mut record: Record = Record::default();
        resolved.home.tally(self.analyzer, resolved.callee, resolved.plain_question()?, Some(&mut record))?;
        let left: Box<[f64]> = by_block(resolved.home, body, &record.charges);
        let frequencies: &Frequencies = resolved.home.frequencies(body)?;
        // A block that the arguments rule out does not run today either. In a loop, what folds is mostly hoisted.
        let live = body.code.blocks().filter(|block| record.dead_blocks.binary_search(block).is_err());
        let folded =
            live.map(|it| (callee.blocks[it.index()] - left[it.index()]) * frequencies.relative(it).min(1.0));
        saving.folded = folded.sum::<f64>().max(0.0);
        saving.growth = (left.iter().sum::<f64>() - saving.overhead).max(0.0) as u32;

        // What lives across the call and what the callee keeps must then share the registers.
        let together: u32 = if callee.kept > 0 { caller.live[self.call] + callee.kept } else { 0 };
        let spilled: u32 = together.min(2 * KEPT_REGISTERS).saturating_sub(KEPT_REGISTERS);
        saving.overhead += (callee.frame - f64::from(spilled.min(callee.kept))).max(0.0);
        saving.caller_frame =
            frame(together.max(caller.kept), caller.makes_calls || callee.makes_calls) - caller.frame;
        Ok(saving)
    }
}

fn frame(kept: u32, makes_calls: bool) -> f64 {
    f64::from(2 * kept.min(KEPT_REGISTERS) + 2 * u32::from(makes_calls))
}

/// The instructions of each block, from what LLVM charges for them.
fn by_block(analyzer: &Analyzer<'_>, view: View<'_>, charges: &[Charge]) -> Box<[f64]> {
    let unit: f64 = analyzer.flag(Flag::InstructionCost).max(1) as f64;
    let mut blocks: Box<[f64]> = vec![0.0; view.code.blocks().len()].into();
    for (charge, place) in charges.iter().filter_map(|charge| Some((charge, charge.place?))) {
        blocks[place.block.index()] += match charge.kind {
            ChargeKind::Call(Some(_)) => {
                ((i64::from(charge.cost) - analyzer.flag(Flag::CallPenalty)) as f64 / unit).max(1.0)
            }
            ChargeKind::DirectCallBonus => 0.0,
            _ => f64::from(charge.cost) / unit,
        };
    }
    blocks
}

/// Whether it is a real call that returns here.
fn needs_frame(view: View<'_>, call: &CallSite) -> bool {
    let last: &Instruction =
        view.code.instruction(view.code.terminator(view.code.instruction(call.instruction).block));
    view.intrinsic(call).is_none()
        && !matches!(call.callee, inlinewhy_ir::code::Value::Assembly(_))
        && last.operation != Operation::Unreachable
        && !is_jump(view, call)
}

/// Whether nothing but a return follows a tail call, which then is a jump.
fn is_jump(view: View<'_>, call: &CallSite) -> bool {
    let block = view.code.instruction(call.instruction).block;
    let last = view.code.terminator(block);
    let only_returns = |next: &inlinewhy_ir::BlockId| {
        view.code.block(*next).all(|(_, it)| matches!(it.operation, Operation::Phi | Operation::Return))
    };
    matches!(call.tail, Tail::Tail | Tail::MustTail)
        && last.index() == call.instruction.index() + 1
        && match view.code.instruction(last).operation {
            Operation::Jump => view.code.successors(block).iter().all(only_returns),
            operation => operation == Operation::Return,
        }
}
