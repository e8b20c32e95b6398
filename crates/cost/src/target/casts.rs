//! The conversions that need no instruction.

use inlinewhy_ir::code::{Binary, Cast, Instruction, InstructionId, Operation, Value};
use inlinewhy_ir::{Type, TypeId};

use super::registers::{Held, Lanes};
use super::{Family, Machine};
use crate::prepare::Users;
use crate::view::View;

pub(crate) fn is_free(
    view: View<'_>,
    machine: Machine,
    users: &Users,
    id: InstructionId,
    cast: Cast,
) -> bool {
    let it: &Instruction = view.code.instruction(id);
    let source: Value = view.operands(it)[0];
    let from_type: TypeId = view.type_of(source);
    let (from, to): (u32, u32) = (view.scalar_bits(from_type), view.scalar_bits(it.ty));
    let is_native = |bits: u32| view.module.layout().legal_integers().contains(&bits);
    let whole: Option<u32> = view.module.layout().bits(it.ty).and_then(|bits| bits.try_into().ok());
    let lanes: Option<(Lanes, Lanes)> = Lanes::of(view, from_type).zip(Lanes::of(view, it.ty));
    let is_loaded: bool =
        view.definition(source).is_some_and(|it| matches!(it.operation, Operation::Load(_)));
    match (cast, lanes) {
        (Cast::BitCast, _) => true,
        (Cast::IntToPtr, _) => is_native(from) && from <= to,
        (Cast::PtrToInt | Cast::PtrToAddr, _) => is_native(to) && to >= from,
        (Cast::AddrSpaceCast, _) => {
            let spaces: Option<(u32, u32)> = view.address_space(from_type).zip(view.address_space(it.ty));
            spaces.is_some_and(|(from, to)| is_same_memory(machine, from, to))
        }
        (Cast::Trunc, Some((from, to))) => is_free_narrowing(machine, from, to, whole.is_some_and(is_native)),
        (Cast::Trunc, None) => is_native(to) || is_free_truncation(machine, from, to),
        (Cast::ZExt | Cast::SExt, Some((from, to))) => match machine.family {
            Family::AArch64 => is_part_of_widening(view, users, id, from, to),
            Family::Amdgpu => {
                is_loaded || cast == Cast::ZExt && clears_upper_bits(machine, from.bits, to.bits)
            }
            Family::Nvptx => is_loaded && (machine.llvm <= 17 || from.bits == 32),
            Family::X86 | Family::Other => false,
        },
        (Cast::ZExt | Cast::SExt, None) => {
            cast == Cast::ZExt && clears_upper_bits(machine, from, to)
                || is_loaded && has_extending_load(machine, cast, from, to)
                || machine.family == Family::AArch64 && is_folded_into_users(view, users, id, from_type)
        }
        _ => false,
    }
}

fn is_same_memory(machine: Machine, from: u32, to: u32) -> bool {
    let is_global = |space: u32| matches!(space, 0 | 1 | 4 | 10..);
    match machine.family {
        Family::Amdgpu => from == 0 || is_global(from) && is_global(to),
        Family::X86 => from < 256 && to < 256,
        Family::AArch64 => true,
        Family::Nvptx | Family::Other => false,
    }
}

fn is_free_truncation(machine: Machine, from: u32, to: u32) -> bool {
    let (from, to): (Held, Held) = (machine.hold_integer(from), machine.hold_integer(to));
    from == to
        || machine.family == Family::X86 && from.bits == to.bits
        || from.bits > to.bits
            && match machine.family {
                Family::Amdgpu => to.bits.is_multiple_of(32),
                Family::Nvptx => false,
                _ => true,
            }
}

/// `fits_a_word` is whether the whole result is as wide as one of the target's integers.
fn is_free_narrowing(machine: Machine, from: Lanes, to: Lanes, fits_a_word: bool) -> bool {
    match machine.family {
        // Without mask registers, a vector of `i1` is held in lanes that fill a register.
        Family::X86 => {
            to.bits == 1
                && !machine.has_masks
                && (from.total_bits() == 128 || from.bits == 8 && from.count > 16)
        }
        // Narrow lanes are widened until they fill 64 bits.
        Family::AArch64 => {
            from.total_bits() <= 64
                || from.bits == 8
                || machine.llvm == 15 && (from.bits, to.bits) == (64, 32)
        }
        Family::Amdgpu => fits_a_word || from.bits == 64 && to.bits == 32,
        _ => fits_a_word,
    }
}

/// Whether writing the narrow register clears the rest of the wide one.
fn clears_upper_bits(machine: Machine, from: u32, to: u32) -> bool {
    let held: (u32, u32) = (machine.hold_integer(from).bits, machine.hold_integer(to).bits);
    match machine.family {
        Family::X86 | Family::AArch64 => held == (32, 64),
        Family::Amdgpu => matches!(held, (32, 64) | (16, 32 | 64)),
        Family::Nvptx | Family::Other => false,
    }
}

fn has_extending_load(machine: Machine, cast: Cast, from: u32, to: u32) -> bool {
    match machine.family {
        Family::Amdgpu => matches!((from, to), (8 | 16, 16 | 32)),
        Family::Nvptx => matches!((from, to), (8 | 16 | 32, 16 | 32 | 64)),
        _ => {
            (matches!(from, 8 | 16 | 32) || from == 1 && cast == Cast::ZExt)
                && matches!(to, 8 | 16 | 32 | 64)
                && to <= machine.word_bits
        }
    }
}

/// AArch64 extends an index or a shifted operand as part of the instruction that uses it.
fn is_folded_into_users(view: View<'_>, users: &Users, id: InstructionId, narrow: TypeId) -> bool {
    users.of(view, id).all(|user| {
        let operands: &[Value] = view.operands(user);
        match user.operation {
            Operation::Binary(Binary::Shl) => view.integer(operands[1]).is_some(),
            Operation::Cast(Cast::Trunc) => user.ty == narrow,
            Operation::GetElementPtr { source } => {
                let strides = view.strides(source, operands[1..].iter().map(|&index| view.integer(index)));
                strides.zip(&operands[1..]).filter(|(_, index)| index.instruction() == Some(id)).all(
                    |(stride, _)| {
                        let size: u64 = view.module.layout().store_size(stride.ty).unwrap_or(0);
                        (1..=4).contains(&size.trailing_zeros())
                    },
                )
            }
            _ => false,
        }
    })
}

/// AArch64 has additions, subtractions and multiplications that double the width of their lanes.
fn is_part_of_widening(view: View<'_>, users: &Users, id: InstructionId, from: Lanes, to: Lanes) -> bool {
    let Some(user) = users.sole(view, id) else { return false };
    let is_scalable: bool = matches!(view.ty(user.ty), Type::Vector { scalable: true, .. });
    let (Operation::Binary(operation), &[left, right]) = (user.operation, view.operands(user)) else {
        return false;
    };
    let doubles: bool = to.bits == 2 * from.bits;
    if is_scalable || !(doubles || view.llvm >= 22) || from.bits < 8 || to.bits > 64 || from.total_bits() < 64
    {
        return false;
    }
    let extension = |value: Value| {
        let it: &Instruction = view.definition(value)?;
        matches!(it.operation, Operation::Cast(Cast::ZExt | Cast::SExt))
            .then(|| (it.operation, view.type_of(view.operands(it)[0])))
    };
    let are_alike: bool = extension(left) == extension(right);
    match operation {
        Binary::Add | Binary::Sub => are_alike || doubles && right == Value::Instruction(id),
        Binary::Mul => are_alike,
        _ => false,
    }
}
