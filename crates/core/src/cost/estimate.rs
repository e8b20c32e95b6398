//! A rough model of LLVM's cost analysis, in its units. It only has to be right far from the threshold.

use inlinewhy_ir::{Body, Callee, Terminator};

use super::thresholds::{CALL_PENALTY, INSTRUCTION, Threshold, ends_in_unreachable};
use crate::log::SOLE_CALL_BONUS;
use crate::program::attributes::Flags;
use crate::program::call_site::CallSite;
use crate::program::control_flow::Frequency;
use crate::program::elsewhere::Definition;
use crate::program::{CallId, FunctionId, Program};

/// Our estimate is of code that has yet to be simplified, so it must be this many times the
/// threshold before a call is sure to be too costly.
const SURELY_TOO_COSTLY: u32 = 5;

/// The size of a function, between what it has for sure and what it may take in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub low: u32,
    pub high: u32,
    pub loops: bool,
    /// Whether it keeps a call outside its cold paths.
    pub calls: bool,
}

/// What the inliner does with one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Inlined,
    /// Too near the threshold to tell.
    Open,
    /// Allowed, but too costly.
    Kept,
    Refused,
    /// In a dead block.
    Deleted,
}

impl Size {
    /// A function without its calls to other functions.
    pub(crate) fn of_own_code(program: &Program<'_>, function: FunctionId) -> Self {
        let Some(body): Option<&Body> = program.graph[function].body else { return Self::default() };
        let frequencies: &[Frequency] = program.frequencies(function);
        let mut size: Self = Self { loops: frequencies.contains(&Frequency::Repeatedly), ..Self::default() };
        for (id, block) in body.block_ids().zip(&body.blocks) {
            let branches: u32 = match block.terminator {
                Terminator::Branch => 1,
                Terminator::Switch => body.successors(id).len().min(8) as u32,
                _ => 0,
            };
            size.add_code(frequencies[id.index()], INSTRUCTION * (u32::from(block.operations) + branches));
        }
        for (index, call) in (0..).zip(&body.calls) {
            let site: CallId = CallId { function, call: index };
            match program.named_callee(site).map(|callee| program.graph[callee].symbol) {
                Some(symbol) if is_free(&symbol.name) => {}
                Some(symbol) if symbol.is_intrinsic() => size.add_code(program.frequency(site), INSTRUCTION),
                Some(_) => {}
                None if call.callee == Callee::Indirect => size.add_call(program, site),
                None => size.add_code(program.frequency(site), INSTRUCTION),
            }
        }
        size
    }

    /// A function whose calls all stay.
    pub(crate) fn as_it_stands(program: &Program<'_>, function: FunctionId) -> Self {
        let mut size: Self = Self::of_own_code(program, function);
        program.calls_from(function).for_each(|edge| size.add_call(program, program.site(edge)));
        size
    }

    /// Cold code counts in full if it stays, but checks and cleanups are often optimised away.
    fn add_code(&mut self, frequency: Frequency, cost: u32) {
        if frequency > Frequency::Cold {
            self.low = self.low.saturating_add(cost);
        }
        if frequency > Frequency::Dead {
            self.high = self.high.saturating_add(cost);
        }
    }

    pub(crate) fn add_call(&mut self, program: &Program<'_>, site: CallId) {
        self.add_code(program.frequency(site), of_call(program, site));
        self.calls |= program.frequency(site) > Frequency::Cold;
    }

    /// Swaps `count` calls like this one for the body that they call.
    pub(crate) fn replace_calls(&mut self, program: &Program<'_>, site: CallId, count: u32, callee: Self) {
        let calls: u32 = of_call(program, site).saturating_mul(count);
        self.low = self.low.saturating_sub(calls).saturating_add(callee.low.saturating_mul(count));
        self.high = self.high.saturating_sub(calls).saturating_add(callee.high.saturating_mul(count));
        self.loops |= callee.loops;
    }

    /// Adds a callee that is inlined, or with `Decision::Open` may be.
    pub(crate) fn add_callee(
        &mut self,
        program: &Program<'_>,
        site: CallId,
        callee: Self,
        decision: Decision,
    ) {
        let call: u32 = of_call(program, site);
        let (low, high): (u32, u32) = match decision {
            // If it is inlined after all, it was within some threshold.
            Decision::Open => (callee.low.min(call), callee.high.clamp(call, call.max(1000))),
            _ => (callee.low, callee.high),
        };
        self.high = self.high.saturating_add(high);
        if program.frequency(site) > Frequency::Cold {
            self.low = self.low.saturating_add(low);
            self.loops |= callee.loops;
            self.calls |= callee.calls || decision == Decision::Open;
        }
    }
}

/// The cost of a body in any input, with all of its blocks.
pub(crate) fn of_definition(definition: &Definition<'_>) -> u32 {
    let body: &Body = definition.body;
    let of_call = |call: &inlinewhy_ir::Call| match call.callee {
        Callee::Symbol(id) if is_free(&definition.input.module.symbol(id).name) => 0,
        Callee::Symbol(id) if definition.input.module.symbol(id).is_intrinsic() => INSTRUCTION,
        _ => CALL_PENALTY + INSTRUCTION * (1 + body.arguments(call).len().min(1000) as u32),
    };
    let of_block = |block: &inlinewhy_ir::Block| {
        INSTRUCTION * (u32::from(block.operations) + u32::from(block.terminator == Terminator::Branch))
    };
    body.blocks.iter().map(of_block).chain(body.calls.iter().map(of_call)).fold(0, u32::saturating_add)
}

fn of_call(program: &Program<'_>, site: CallId) -> u32 {
    CALL_PENALTY + INSTRUCTION * (1 + program.arguments(site).len().min(1000) as u32)
}

/// Whether a symbol is an intrinsic that leaves no code behind.
pub(crate) fn is_free(symbol: &str) -> bool {
    const FREE: [&str; 7] =
        ["lifetime.", "assume", "expect", "experimental.noalias", "invariant.", "is.constant", "objectsize"];
    symbol.strip_prefix("llvm.").is_some_and(|name| FREE.iter().any(|prefix| name.starts_with(prefix)))
}

/// The decision on a call that no rule refuses. `sole` says that it is the only one to a local function.
pub(crate) fn decide(call: &CallSite<'_>, callee: Size, sole: bool) -> Decision {
    if call.forced() || call.flattened() {
        return Decision::Inlined;
    }
    let cold: bool = call.program.frequency(call.id) == Frequency::Cold
        || (call.flags | call.callee.attributes.flags).contains(Flags::COLD);
    let allowed: u32 = Threshold::of(call, cold).value() + of_call(call.program, call.id);
    let bonus: u32 = if sole && !cold && !ends_in_unreachable(call) { SOLE_CALL_BONUS } else { 0 };
    if callee.high <= allowed + bonus {
        Decision::Inlined
    } else if callee.low > allowed * SURELY_TOO_COSTLY + bonus * 2 {
        Decision::Kept
    } else {
        Decision::Open
    }
}
