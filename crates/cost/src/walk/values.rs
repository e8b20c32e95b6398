//! Follows constants and pointers through the instructions that compute values. Each method returns
//! whether its instruction is free.

use inlinewhy_ir::code::{Binary, Cast, Flags, Instruction, Operation, Predicate, Value};
use inlinewhy_ir::{Type, TypeId};

use super::{Fact, Walk};
use crate::arguments::Offset;
use crate::constant::{Integer, Known, fold};
use crate::prepare::Traits;
use crate::settings::Flag;
use crate::simplify::{Simplifier, Term};
use crate::target::addressing;
use crate::types::ChargeKind;

impl Walk<'_> {
    /// Notes that the instruction at hand is the same pointer as another.
    fn copy_pointer(&mut self, source: Value) {
        if let Some(offset) = self.fact(source).offset {
            self.learn(Fact { known: None, offset: Some(offset), slot: self.slot(source) });
        }
    }

    fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.view.ty(ty), Type::Pointer { .. })
    }

    /// The offsets of two pointers from the same base.
    fn offsets(&self, left: Value, right: Value) -> Option<(i64, i64)> {
        let (left, right): (Offset, Offset) = self.fact(left).offset.zip(self.fact(right).offset)?;
        (left.base == right.base).then_some((left.bytes, right.bytes))
    }

    fn both_known(&self, left: Value, right: Value) -> Option<(Known, Known)> {
        (self.is_known(left) && self.is_known(right)).then(|| self.known(left).zip(self.known(right)))?
    }

    fn charge_library(&mut self, traits: Traits) {
        if traits.contains(Traits::LIBRARY) {
            self.charge(ChargeKind::LibraryArithmetic, self.analyzers[0].flag(Flag::CallPenalty));
        }
    }

    pub(super) fn address(&mut self, it: &Instruction, source: TypeId, traits: Traits) -> bool {
        let [base, ref indices @ ..] = *self.view.operands(it) else { return false };
        if !indices.iter().all(|&index| self.is_known(index)) {
            self.lose_slots(&[base]);
            if indices.iter().all(|&index| self.fact(index).known.is_none()) {
                return traits.contains(Traits::FREE);
            }
            let index = |value: Value| self.known(value)?.lane().integer();
            return addressing::is_free(
                self.view,
                self.prepared.machine,
                &self.prepared.users,
                self.at,
                index,
            );
        }
        let bytes = || self.view.offset(source, indices.iter().map(|&index| self.integer(index)));
        let is_in_bounds: bool = it.flags.contains(Flags::INBOUNDS);
        if let Some(known) = self.known(base) {
            let moved: Option<Known> = bytes().map(|bytes| fold::offset(&known, bytes, is_in_bounds));
            return self.fold(moved.or_else(|| Some(Known::opaque((known, self.at)))));
        }
        let offset: Option<Offset> = self.fact(base).offset.filter(|_| is_in_bounds);
        let moved = offset.and_then(|from| Some(Offset { bytes: from.bytes.wrapping_add(bytes()?), ..from }));
        self.learn(Fact { known: None, offset: moved, slot: self.slot(base) });
        true
    }

    pub(super) fn compare(&mut self, it: &Instruction, predicate: Predicate, traits: Traits) -> bool {
        let &[left, right] = self.view.operands(it) else { return false };
        let llvm: u32 = self.view.llvm;
        if self.fold(
            self.both_known(left, right)
                .and_then(|(left, right)| fold::compare(llvm, predicate, &left, &right)),
        ) {
            return true;
        }
        if predicate.is_float() {
            return false;
        }
        if let Some((left, right)) = self.offsets(left, right) {
            let number = |bytes: i64| Known::from(Integer::new(64, bytes as u128));
            return self.fold(fold::compare(llvm, predicate, &number(left), &number(right)));
        }
        let is_marked =
            |position: u32| self.question.arguments.get(position as usize).is_some_and(|it| it.is_non_null);
        let is_non_null: bool =
            self.fact(left).slot.is_some() || matches!(left, Value::Parameter(at) if is_marked(at));
        if is_non_null && self.view.is_null_test(it) {
            return self.fold(Some((predicate == Predicate::Ne).into()));
        }
        traits.contains(Traits::FREE)
            || self.slot(left).is_some() && self.use_slot(left, self.view.is_null(right))
    }

    pub(super) fn binary(&mut self, it: &Instruction, operation: Binary, traits: Traits) -> bool {
        let operands @ &[left, right] = self.view.operands(it) else { return false };
        if operation == Binary::Sub
            && let Some((left, right)) = self.offsets(left, right)
        {
            let distance: Integer =
                Integer::new(self.view.scalar_bits(it.ty), left.wrapping_sub(right) as u128);
            return self.fold(Some(distance.into()));
        }
        if traits.contains(Traits::SIMPLIFIES)
            || operands.iter().any(|&value| self.fact(value).known.is_some())
        {
            let term = |value: Value| self.known(value).map_or(Term::Unknown(value), Term::Known);
            let simplifier: Simplifier<'_> = Simplifier { view: self.view, ty: it.ty };
            match simplifier.binary(operation, it.flags, &term(left), &term(right)) {
                Some(Term::Known(known)) => return self.fold(Some(known)),
                Some(Term::Unknown(_)) => return true,
                None => {}
            }
        }
        self.lose_slots(operands);
        self.charge_library(traits);
        false
    }

    pub(super) fn negate(&mut self, value: Value) -> bool {
        self.fold(self.known(value).and_then(|known| fold::negate(&known)))
            || self.view.definition(value).is_some_and(|it| it.operation == Operation::Negate)
    }

    pub(super) fn cast(&mut self, it: &Instruction, cast: Cast, traits: Traits) -> bool {
        let source: Value = self.view.operands(it)[0];
        let (llvm, module) = (self.view.llvm, self.view.module);
        if self.fold(self.known(source).and_then(|known| fold::cast(llvm, module, cast, &known, it.ty))) {
            return true;
        }
        if matches!(cast, Cast::BitCast | Cast::PtrToInt | Cast::IntToPtr) {
            let (from, to): (u32, u32) =
                (self.view.scalar_bits(self.view.type_of(source)), self.view.scalar_bits(it.ty));
            let is_lossless: bool = from == to || cast == Cast::IntToPtr && from < to;
            self.learn(Fact {
                known: None,
                offset: self.fact(source).offset.filter(|_| is_lossless),
                slot: self.slot(source),
            });
        } else {
            self.lose_slots(&[source]);
            self.charge_library(traits);
        }
        traits.contains(Traits::FREE)
    }

    pub(super) fn phi(&mut self, it: &Instruction) -> bool {
        let is_open = |&(value, from): &(Value, _)| {
            value != Value::Instruction(self.at) && !self.blocks.is_ruled_out(from, it.block)
        };
        let mut values = self.view.code.incoming(it).filter(is_open).map(|(value, _)| value);
        let Some(first) = values.next() else { return true };
        if self.is_known(first) {
            let is_same =
                |value: Value| value == first || self.both_known(value, first).is_some_and(|(a, b)| a == b);
            let is_constant: bool = values.all(is_same);
            self.fold(is_constant.then(|| self.known(first)).flatten());
        } else if let Some(offset) = self.fact(first).offset.filter(|_| self.is_pointer(it.ty)) {
            let is_same: bool =
                values.all(|value| !self.is_known(value) && self.fact(value).offset == Some(offset));
            if is_same {
                self.copy_pointer(first);
            }
        }
        true
    }

    pub(super) fn select(&mut self, it: &Instruction) -> bool {
        let &[condition, yes, no] = self.view.operands(it) else { return false };
        let is_pointer: bool = self.is_pointer(it.ty);
        let Some(condition) = self.fact(condition).known.clone() else {
            if self.fold(self.both_known(yes, no).filter(|(yes, no)| yes == no).map(|(yes, _)| yes)) {
                return true;
            }
            let is_same: bool = is_pointer && self.offsets(yes, no).is_some_and(|(yes, no)| yes == no);
            if is_same {
                self.copy_pointer(yes);
            }
            return is_same;
        };
        let Some(truth) = condition.lane().integer() else {
            return self.fold(self.both_known(yes, no).map(|both| Known::opaque((condition, both))));
        };
        // LLVM passes on a literal, but not a value that folded.
        let chosen: Value = if truth.value != 0 { yes } else { no };
        if !self.fold(self.view.literal(chosen)) && is_pointer {
            self.copy_pointer(chosen);
        }
        true
    }

    pub(super) fn aggregate(&mut self, it: &Instruction) -> bool {
        let path: &[u32] = self.view.code.indices(it);
        let known: Option<Known> = match *self.view.operands(it) {
            [whole, member] => (self.both_known(whole, member))
                .map(|(whole, member)| fold::insert(self.view.module, it.ty, &whole, path, &member)),
            [Value::Parameter(position)] if !self.is_known(Value::Parameter(position)) => {
                let members =
                    self.question.arguments.get(position as usize).map_or(&[][..], |it| &it.members);
                members.iter().find(|(index, _)| [*index] == path).map(|(_, known)| known.clone())
            }
            [whole] => self.known(whole).map(|whole| fold::extract(&whole, path)),
            _ => None,
        };
        self.fold(known)
    }
}
