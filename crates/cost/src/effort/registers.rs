//! How many values a function needs at once, which decides how many registers it saves.

use inlinewhy_ir::code::{InstructionId, Operation, Value};
use inlinewhy_ir::{BlockId, Type};

use crate::view::View;

/// Past this many steps, the values that are left are not followed. The registers are long used up by then.
const MAX_STEPS: usize = 1 << 21;

pub(super) struct Pressure {
    /// For each call, the values that are needed after it.
    pub across_calls: Box<[u32]>,
    /// The most that are needed anywhere.
    pub at_most: u32,
}

pub(super) fn pressure(view: View<'_>) -> Pressure {
    let code = view.code;
    let (parameters, instructions): (usize, usize) = (code.parameters.len(), code.instructions().len());
    let mut predecessors: Vec<Vec<BlockId>> = vec![Vec::new(); code.blocks().len()];
    for block in code.blocks() {
        code.successors(block).iter().for_each(|next| predecessors[next.index()].push(block));
    }
    // A value, and an instruction that needs it. A phi needs it at the end of the block that it comes from.
    let mut uses: Vec<(usize, InstructionId)> = Vec::new();
    for (id, it) in code.instructions() {
        let mut add = |value: Value, at: InstructionId| match value {
            _ if !takes_register(view, value) => {}
            Value::Parameter(position) => uses.push((position as usize, at)),
            Value::Instruction(own) => uses.push((parameters + own.index(), at)),
            _ => {}
        };
        match it.operation {
            Operation::Phi => code.incoming(it).for_each(|(value, from)| add(value, code.terminator(from))),
            _ => view.operands(it).iter().for_each(|&value| add(base(view, value), id)),
        }
    }
    uses.sort_unstable_by_key(|&(value, at)| (value, at.index()));

    let first = |block: BlockId| code.block(block).next().map_or(0, |(id, _)| id.index());
    let homes: Vec<BlockId> = code.instructions().map(|(_, it)| it.block).collect();
    // How the number of live values changes at each instruction.
    let mut changes: Vec<i32> = vec![0; instructions + 1];
    // For each block, the last value that was followed into it, and where in it that value ends.
    let mut ends: Vec<(usize, usize)> = vec![(usize::MAX, 0); predecessors.len()];
    let mut steps: usize = 0;
    for own in uses.chunk_by(|one, other| one.0 == other.0) {
        let value: usize = own[0].0;
        let defined: Option<usize> = value.checked_sub(parameters);
        let mut open: Vec<(BlockId, usize)> =
            own.iter().map(|(_, at)| (homes[at.index()], at.index())).collect();
        while let Some((block, end)) = open.pop().filter(|_| steps < MAX_STEPS) {
            steps += 1;
            let (last, reached): &mut (usize, usize) = &mut ends[block.index()];
            if std::mem::replace(last, value) != value {
                let here: Option<usize> = defined.filter(|&at| homes[at] == block);
                *reached = here.map_or_else(|| first(block), |at| at + 1);
                let before = predecessors[block.index()].iter().filter(|_| here.is_none());
                open.extend(before.map(|&from| (from, code.terminator(from).index() + 1)));
            }
            if end > *reached {
                changes[*reached] += 1;
                changes[end] -= 1;
                *reached = end;
            }
        }
    }
    (1..changes.len()).for_each(|at| changes[at] += changes[at - 1]);
    Pressure {
        across_calls: code.calls().iter().map(|call| changes[call.instruction.index()] as u32).collect(),
        at_most: changes.iter().copied().max().unwrap_or(0) as u32,
    }
}

/// A constant offset becomes part of the instruction that uses it.
fn base(view: View<'_>, value: Value) -> Value {
    let address = view.definition(value).filter(|it| matches!(it.operation, Operation::GetElementPtr { .. }));
    match address.and_then(|it| view.operands(it).split_first()) {
        Some((&base, indices)) if indices.iter().all(|index| index.constant().is_some()) => base,
        _ => value,
    }
}

/// Floats have registers of their own, and a stack slot is found from the stack pointer.
fn takes_register(view: View<'_>, value: Value) -> bool {
    matches!(value, Value::Parameter(_) | Value::Instruction(_))
        && matches!(view.ty(view.type_of(value)), Type::Integer { .. } | Type::Pointer { .. })
        && !view.definition(value).is_some_and(|it| matches!(it.operation, Operation::Alloca { .. }))
}
