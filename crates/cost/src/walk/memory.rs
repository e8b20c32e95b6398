//! The loads and stores that are free on credit: those of a stack slot of the caller, which may dissolve
//! into registers, and repeated loads. What spoils that later is charged for all of them.

use inlinewhy_ir::TypeId;
use inlinewhy_ir::code::{Access, Instruction, Ordering, Value};
use rustc_hash::FxHashSet;

use super::Walk;
use crate::arguments::Argument;
use crate::settings::Flag;
use crate::types::{ChargeKind, ObstacleKind};

/// A slot whose size only the arguments make constant may bring the frame to this many bytes.
const MAX_FOLDED_FRAME: u64 = 65_536;

pub(super) struct Memory {
    /// By the first argument that points into it: the credit of each slot that may still dissolve.
    slots: Vec<Option<i64>>,
    /// The addresses loaded so far; `None` once anything may have been written.
    loaded: Option<FxHashSet<Value>>,
    load_credit: i64,
}

impl Memory {
    pub(super) fn new(arguments: &[Argument]) -> Self {
        Self {
            slots: arguments.iter().map(|argument| argument.slot).collect(),
            loaded: Some(FxHashSet::default()),
            load_credit: 0,
        }
    }
}

pub(crate) fn is_unordered(access: Access) -> bool {
    !access.volatile && matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered)
}

fn is_plain(access: Access) -> bool {
    !access.volatile && access.ordering == Ordering::NotAtomic
}

impl Walk<'_> {
    /// The slot that a value points into, if that may still dissolve.
    pub(super) fn slot(&self, value: Value) -> Option<u32> {
        self.fact(value).slot.filter(|&slot| self.memory.slots[slot as usize].is_some())
    }

    pub(super) fn lose_slots(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(argument) = self.fact(value).slot
                && let Some(credit) = self.memory.slots[argument as usize].take()
            {
                self.charge(ChargeKind::LostStackSlot { argument }, credit);
                self.clobber();
            }
        }
    }

    /// Returns whether the use is of a slot that may dissolve, and leaves it so.
    pub(super) fn use_slot(&mut self, pointer: Value, is_harmless: bool) -> bool {
        let Some(slot) = self.slot(pointer) else { return false };
        match &mut self.memory.slots[slot as usize] {
            Some(credit) if is_harmless => *credit += self.unit,
            _ => self.lose_slots(&[pointer]),
        }
        is_harmless
    }

    pub(super) fn clobber(&mut self) {
        if self.memory.loaded.take().is_some() {
            self.charge(ChargeKind::LostLoadElimination, self.memory.load_credit);
        }
    }

    pub(super) fn load(&mut self, pointer: Value, access: Access) -> bool {
        if self.use_slot(pointer, is_plain(access)) {
            return true;
        }
        if self.memory.loaded.as_mut().is_some_and(|loaded| !loaded.insert(pointer)) && is_unordered(access) {
            self.memory.load_credit += self.unit;
            return true;
        }
        self.charge_access();
        false
    }

    pub(super) fn store(&mut self, pointer: Value, access: Access) -> bool {
        if self.use_slot(pointer, is_plain(access)) {
            return true;
        }
        self.clobber();
        self.charge_access();
        false
    }

    fn charge_access(&mut self) {
        self.charge(ChargeKind::Instruction, self.analyzers[0].flag(Flag::MemoryAccessCost));
    }

    pub(super) fn alloca(&mut self, alloca: &Instruction, ty: TypeId) -> bool {
        let count: Value = self.view.operands(alloca)[0];
        self.lose_slots(&[count]);
        let is_folded: bool = count.constant().is_none() && self.integer(count).is_some();
        // Before LLVM 23, an array whose length is a literal counts as one element.
        let elements: u64 = match self.integer(count) {
            Some(count) if is_folded || self.view.llvm >= 23 => count.value.try_into().unwrap_or(u64::MAX),
            _ => 1,
        };
        let bytes: u64 = self.view.module.types.size(ty).unwrap_or(0).saturating_mul(elements);
        self.tally.stack_bytes = self.tally.stack_bytes.saturating_add(bytes);
        if if is_folded {
            self.tally.stack_bytes > MAX_FOLDED_FRAME
        } else {
            !self.view.is_static_alloca(alloca)
        } {
            self.forbid(ObstacleKind::DynamicAlloca);
        }
        let limit: i64 = self.analyzers[0].flag(Flag::RecursiveMaxStackSize);
        if self.question.is_caller_recursive && i128::from(self.tally.stack_bytes) > limit.into() {
            self.forbid(ObstacleKind::RecursiveCallerFrame);
        }
        false
    }
}
