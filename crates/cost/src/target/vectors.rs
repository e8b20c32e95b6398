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
            lanes.is_float && is_first && (!is_insert || is_fresh || machine.llvm < 17) || lanes.count == 1
        }
        Family::AArch64 => is_first && (lanes.is_float || machine.llvm < 16),
        Family::Amdgpu => lanes.bits >= 32 || lanes.bits == 16 && index == 0 && machine.has_16_bit_registers,
        Family::Nvptx | Family::Other => false,
    }
}

/// At least 1.
fn lanes_per_register(machine: Machine, lanes: Lanes) -> u32 {
    (machine.vector_bits / lanes.bits.max(1)).max(1)
}

fn is_free_shuffle(machine: Machine, lanes: Lanes, mask: &[Option<u32>]) -> bool {
    let mut picks = (0i64..).zip(mask).filter_map(|(lane, pick)| Some((lane, i64::from((*pick)?))));
    let count: i64 = lanes.count.max(1).into();
    let Some((lane, pick)) = picks.next() else { return false };
    // A run of consecutive lanes of one operand, which starts at `start`.
    let (operand, start): (i64, i64) = (pick / count, pick % count - lane);
    let is_run: bool =
        start >= 0 && picks.all(|(lane, pick)| pick / count == operand && pick % count - lane == start);
    let length: i64 = mask.len() as i64;
    match machine.family {
        _ if is_run && start == 0 && length >= count => true,
        Family::X86 => is_run && start % i64::from(lanes_per_register(machine, lanes)) == 0,
        _ => false,
    }
}
