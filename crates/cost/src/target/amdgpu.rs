//! AMDGPU raises the threshold of a call whose arguments would go through scratch memory.

use inlinewhy_ir::code::{CallSite, Cast, Instruction, Operation, Value};
use inlinewhy_ir::{Type, TypeId};
use rustc_hash::FxHashSet;

use super::Machine;
use crate::attributes::Has;
use crate::settings::{Flag, Flags};
use crate::view::View;

/// How many scalar and vector registers hold arguments.
const SCALAR_REGISTERS: i64 = 26;
const VECTOR_REGISTERS: i64 = 32;
/// A store, a load and a wait.
const SPILL_INSTRUCTIONS: i64 = 3;
/// How many steps LLVM takes from a pointer towards its object.
const MAX_STEPS: usize = 6;
/// How many members of one aggregate are counted.
const MAX_MEMBERS: u32 = 4096;

pub(super) fn is_free_intrinsic(llvm: u32, name: &str) -> bool {
    name.starts_with("fabs.") || llvm >= 21 && name.starts_with("amdgcn.work")
}

/// The caller's stack slots that a call passes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scratch {
    bytes: u64,
    /// Whether they are too large to be kept in registers after inlining.
    is_large: bool,
}

impl Scratch {
    pub(crate) fn of(view: View<'_>, call: &CallSite, flags: &Flags) -> Self {
        let mut seen: FxHashSet<Value> = FxHashSet::default();
        let pointers =
            view.code.arguments(call).iter().filter(|&&value| {
                matches!(view.ty(view.type_of(value)), Type::Pointer { address_space: 0 | 5 })
            });
        let objects = pointers.map(|&pointer| object(view, pointer)).filter(|&object| seen.insert(object));
        let slots = objects.filter_map(|object| view.definition(object));
        let bytes: u64 = slots.filter_map(|slot| slot_bytes(view, slot)).fold(0, u64::saturating_add);
        Self { bytes, is_large: i128::from(bytes) > flags.get(Flag::AmdgpuStackArgumentCutoff).into() }
    }

    /// What is added to the threshold, before the multiplier.
    pub(crate) fn bonus(self, llvm: u32, flags: &Flags) -> i64 {
        let is_given: bool = self.bytes > 0 && (llvm >= 17 || !self.is_large);
        if is_given { flags.get(Flag::AmdgpuStackArgumentBonus) } else { 0 }
    }

    /// The part of the bonus that is taken back if a large slot stays in memory after all.
    pub(crate) fn penalty(self, machine: Machine, flags: &Flags, bytes: u64, has_branch: bool) -> i64 {
        if !self.is_large || machine.llvm < 17 || self.bytes == 0 {
            return 0;
        }
        let bonus: i64 =
            flags.get(Flag::AmdgpuStackArgumentBonus) * i64::from(machine.threshold_multiplier());
        let bonus: i64 = if has_branch { bonus } else { bonus + bonus / 2 };
        (i128::from(bonus) * i128::from(bytes) / i128::from(self.bytes)).clamp(0, i32::MAX.into()) as i64
    }
}

/// The size of one element of a static `alloca`.
pub(crate) fn slot_bytes(view: View<'_>, slot: &Instruction) -> Option<u64> {
    let Operation::Alloca { ty, .. } = slot.operation else { return None };
    view.module.types.size(ty).filter(|_| view.is_static_alloca(slot))
}

fn object(view: View<'_>, mut pointer: Value) -> Value {
    for _ in 0..if view.llvm >= 21 { 10 } else { MAX_STEPS } {
        let Some(it) = view.definition(pointer) else { break };
        pointer = match (it.operation, view.operands(it)) {
            (
                Operation::GetElementPtr { .. } | Operation::Cast(Cast::BitCast | Cast::AddrSpaceCast),
                [base, ..],
            ) => *base,
            (Operation::Phi, [only]) => *only,
            _ => break,
        };
    }
    pointer
}

/// The instructions that pass the arguments for which no register is left.
pub(crate) fn spill_instructions(view: View<'_>, call: &CallSite) -> i64 {
    if view.llvm < 17 {
        return 0;
    }
    let (mut scalar, mut vector): (i64, i64) = (0, 0);
    for (position, &argument) in view.code.arguments(call).iter().enumerate() {
        let is_scalar: bool =
            view.llvm >= 18 && view.parameter_has(call, position).contains(Has::IN_REGISTER);
        *(if is_scalar { &mut scalar } else { &mut vector }) += registers(view, view.type_of(argument));
    }
    ((scalar - SCALAR_REGISTERS).max(0) + (vector - VECTOR_REGISTERS).max(0)) * SPILL_INSTRUCTIONS
}

fn registers(view: View<'_>, ty: TypeId) -> i64 {
    let (mut pending, mut total): (Vec<(TypeId, u64)>, u64) = (vec![(ty, 1)], 0);
    for _ in 0..MAX_MEMBERS {
        let Some((ty, times)) = pending.pop() else { break };
        let words = || u64::from(view.scalar_bits(ty).div_ceil(32));
        let each: u64 = match *view.ty(ty) {
            Type::Struct { ref fields, .. } => {
                pending.extend(fields.iter().take(MAX_MEMBERS as usize).map(|&field| (field, times)));
                continue;
            }
            Type::Array { length, element } => {
                pending.push((element, times.saturating_mul(length)));
                continue;
            }
            Type::Vector { length, .. } if view.scalar_bits(ty) == 16 => length.div_ceil(2).into(),
            Type::Vector { length, .. } => u64::from(length) * words(),
            _ => words(),
        };
        total = total.saturating_add(each.saturating_mul(times));
    }
    total.min(1 << 20) as i64
}
