//! The moves of vector lanes that need no instruction.

use inlinewhy_ir::code::{ConstantKind, Instruction, Operation, Value};
use smallvec::SmallVec;

use super::registers::Lanes;
use super::{Family, Machine};
use crate::view::View;

/// A longer shuffle is taken to cost an instruction.
const MAX_LANES: u32 = 1024;

/// For an `extractelement`, an `insertelement` or a `shufflevector`.
pub(crate) fn is_free(view: View<'_>, machine: Machine, it: &Instruction) -> bool {
    let operands: &[Value] = view.operands(it);
    let (Some(lanes), Some(&last)) = (Lanes::of(view, view.type_of(operands[0])), operands.last()) else {
        return false;
    };
    if it.operation == Operation::Shuffle {
        let mask = last.constant().map(|mask| view.module.constants().mask(mask));
        return mask.filter(|mask| mask.len() <= MAX_LANES as usize).is_some_and(|mask| {
            is_free_shuffle(machine, lanes, &mask.collect::<SmallVec<[Option<u32>; 16]>>())
        });
    }
    let Some(index) = view.integer(last).and_then(|index| u32::try_from(index.value).ok()) else {
        return false;
    };
    let is_insert: bool = it.operation == Operation::InsertElement;
    let is_first: bool = index.is_multiple_of(lanes_per_register(machine, lanes));
    match machine.family {
        Family::X86 => {
            let is_fresh: bool =
                matches!(view.constant_kind(operands[0]), Some(ConstantKind::Undef | ConstantKind::Poison));
            let is_loaded: bool =
                view.definition(operands[1]).is_some_and(|it| matches!(it.operation, Operation::Load(_)));
            let is_plain_load: bool = is_insert && is_fresh && is_loaded && machine.llvm >= 16;
            is_first && (is_plain_load || lanes.is_float && (!is_insert || is_fresh || machine.llvm < 17))
                || lanes.count == 1
        }
        Family::AArch64 => is_first && (lanes.is_float || machine.llvm < 16),
        Family::Amdgpu => match lanes.bits {
            32.. => true,
            16 => index == 0 && machine.has_16_bit_registers,
            8 => machine.llvm >= 23 && !is_insert && lanes.count >= 4,
            _ => false,
        },
        Family::Nvptx | Family::Other => false,
    }
}

/// At least 1.
fn lanes_per_register(machine: Machine, lanes: Lanes) -> u32 {
    (machine.vector_bits / lanes.bits.max(1)).max(1)
}

fn is_free_shuffle(machine: Machine, lanes: Lanes, mask: &[Option<u32>]) -> bool {
    let picks = || (0i64..).zip(mask).filter_map(|(lane, pick)| Some((lane, i64::from((*pick)?))));
    let (count, length): (i64, i64) = (lanes.count.max(1).into(), mask.len() as i64);
    let Some((lane, pick)) = picks().next() else { return false };
    let has_one_source: bool = picks().all(|(_, other)| other / count == pick / count);
    let is_consecutive: bool = picks().all(|(at, other)| other - at == pick - lane);
    // Where it starts, if it is a run of the lanes of one operand.
    let run: Option<i64> =
        Some(pick % count - lane).filter(|&start| start >= 0 && has_one_source && is_consecutive);
    let is_join: bool = is_consecutive && pick == lane && length == 2 * count;
    let starts_at_multiple = |lanes: u32| run.is_some_and(|start| start % i64::from(lanes) == 0);
    match machine.family {
        _ if run == Some(0) && length >= count => true,
        Family::X86 => {
            starts_at_multiple(lanes_per_register(machine, lanes))
                || is_join && machine.llvm >= 20 && lanes.total_bits() >= machine.vector_bits.into()
        }
        Family::AArch64 => {
            run == Some(0) && (length == 1 || machine.llvm >= 19)
                || is_join && count == 2 && matches!(lanes.bits, 16 | 32)
        }
        // Each lane of 32 bits is a register of its own. Narrower ones are packed.
        Family::Amdgpu => match lanes.bits {
            32.. => true,
            16 if count == 2 && length == 2 && has_one_source => true,
            16 if machine.llvm >= 19 => is_join || starts_at_multiple(2),
            8 if machine.llvm >= 21 => is_join && count >= 4 || starts_at_multiple(4),
            _ => false,
        },
        Family::Nvptx | Family::Other => false,
    }
}
