//! What the calls inside a callee cost.

use inlinewhy_ir::code::{CallId, CallSite, Value};
use inlinewhy_ir::{AttributeListId, CallKind, SymbolId};

use super::{Fact, Walk};
use crate::analyzer::Analyzer;
use crate::attributes::Has;
use crate::callees::CalleeKind;
use crate::constant::{Integer, Known, calls};
use crate::settings::Flag;
use crate::site::Site;
use crate::types::{ChargeKind, Obstacle, ObstacleKind};

impl<'a> Walk<'a> {
    /// Returns whether nothing is left to charge.
    pub(super) fn call(&mut self, id: CallId) -> bool {
        let call: &'a CallSite = self.view.code.call(id);
        let has: Has = self.view.call_has(call);
        if has.contains(Has::FIGURE) && self.obey_figures(call) {
            return true;
        }
        if has.contains(Has::RETURNS_TWICE)
            && !self.view.attributes.of_function(self.view.code.function).contains(Has::RETURNS_TWICE)
        {
            self.forbid(ObstacleKind::ReturnsTwice);
        }
        if has.contains(Has::NO_DUPLICATE) && call.kind != CallKind::Invoke {
            let place = Some(self.view.place(self.at));
            self.tally.unique_call.get_or_insert(Obstacle { kind: ObstacleKind::NoDuplicate, place });
        }
        let arguments: &'a [Value] = self.view.code.arguments(call);
        let setup: i64 = (arguments.len() as i64 + 1) * self.unit;
        let callee: Option<SymbolId> = self.view.callee(call);
        match self.prepared.callees[id.index()] {
            CalleeKind::Unknown => return self.indirect_call(id, has, setup),
            CalleeKind::CheckedCopy if self.is_check_passed(arguments) => {
                self.charge(ChargeKind::Instruction, self.unit)
            }
            CalleeKind::Ordinary | CalleeKind::CheckedCopy => {
                if callee == Some(self.view.code.function) {
                    self.forbid(ObstacleKind::Recursion);
                }
                self.charge(ChargeKind::Call(callee), setup + self.analyzers[0].flag(Flag::CallPenalty));
            }
            CalleeKind::Builtin => self.charge(ChargeKind::Instruction, self.unit),
            intrinsic => return self.intrinsic(call, intrinsic, has),
        }
        self.escape(has);
        true
    }

    /// What a call that LLVM cannot see into does to memory.
    fn escape(&mut self, has: Has) {
        if !has.contains(Has::ONLY_READS) {
            self.clobber();
        }
        self.lose_slots(self.view.operands(self.view.code.instruction(self.at)));
    }

    /// Applies the attributes that set figures, and returns whether one gave the cost.
    fn obey_figures(&mut self, call: &CallSite) -> bool {
        let of_callee: AttributeListId =
            self.view.callee(call).map(|id| self.view.attributes.list_of(id)).unwrap_or_default();
        let attributes = self.view.attributes;
        let figure = |name: &str| {
            attributes.figure(call.attributes, name).or_else(|| attributes.figure(of_callee, name))
        };
        self.tally.threshold_bonus += figure("call-threshold-bonus").unwrap_or(0);
        figure("call-inline-cost").map(|cost| self.charge(ChargeKind::Attribute, cost)).is_some()
    }

    fn is_check_passed(&self, arguments: &[Value]) -> bool {
        let &[_, _, length, room] = arguments else { return false };
        self.integer(length).zip(self.integer(room)).is_some_and(|(length, room)| length.value <= room.value)
    }

    fn indirect_call(&mut self, id: CallId, mut has: Has, setup: i64) -> bool {
        let Some((analyzer, function)) = self.pointee(self.view.code.call(id)) else {
            self.charge(ChargeKind::Call(None), setup);
            self.escape(has);
            return true;
        };
        let is_here: bool = std::ptr::eq(analyzer, self.analyzers[0]);
        if is_here && function == self.view.code.function {
            self.forbid(ObstacleKind::Recursion);
        }
        has |= analyzer.attributes().of_function(function) & Has::ONLY_READS;
        let kind: ChargeKind = ChargeKind::Call(is_here.then_some(function));
        if CalleeKind::of(analyzer.module().symbol(function), self.prepared.machine) != CalleeKind::Ordinary {
            self.charge(ChargeKind::Instruction, self.unit);
        } else if self.question.looks_through_calls {
            self.charge(kind, setup);
            let site: Site<'_> =
                self.analyzers[0].site(self.view.code.function, id.index()).calling(analyzer, function);
            self.charge(ChargeKind::DirectCallBonus, -site.bonus_for_becoming_direct());
        } else {
            self.charge(kind, setup + self.analyzers[0].flag(Flag::CallPenalty));
        }
        self.escape(has);
        true
    }

    /// The function that the arguments make a call go to.
    fn pointee(&self, call: &CallSite) -> Option<(&'a Analyzer<'a>, SymbolId)> {
        let Some(Known::Address(address)) = self.fact(call.callee).known else { return None };
        let analyzer: &'a Analyzer<'a> = self.analyzers.into_iter().find(|it| it.id() == address.module)?;
        (address.offset == 0 && analyzer.has_type(address.symbol, self.view.module, call.ty))
            .then_some((analyzer, address.symbol))
    }

    /// Returns whether it is free.
    fn intrinsic(&mut self, call: &CallSite, kind: CalleeKind, has: Has) -> bool {
        let arguments: &'a [Value] = self.view.code.arguments(call);
        let bits = || self.view.scalar_bits(self.view.code.instruction(self.at).ty);
        match (kind, arguments) {
            (CalleeKind::IsConstant, &[value]) => return self.fold(Some(self.is_known(value).into())),
            (CalleeKind::ObjectSize, &[_, is_least, _, is_dynamic]) if self.view.llvm >= 16 => {
                let is_set = |flag: Value| self.integer(flag).is_some_and(|flag| flag.value != 0);
                let unknown: Integer = Integer::new(bits(), if is_set(is_least) { 0 } else { u128::MAX });
                return !is_set(is_dynamic) && self.fold(Some(unknown.into()));
            }
            (CalleeKind::PassThrough, &[pointer]) => {
                self.learn(Fact { slot: self.slot(pointer), ..Fact::default() })
            }
            (CalleeKind::Copy, _) => self.clobber(),
            (CalleeKind::RelativeLoad, _) => self.charge(ChargeKind::Instruction, 3 * self.unit),
            (CalleeKind::VarargsStart, _) => self.forbid(ObstacleKind::Varargs),
            (CalleeKind::Uninlinable, _) => self.forbid(ObstacleKind::UninlinableIntrinsic),
            (CalleeKind::Intrinsic | CalleeKind::Free, _) => {
                if !has.contains(Has::NO_BUILTIN) && arguments.iter().all(|&value| self.is_known(value)) {
                    let known: Vec<Known> = arguments.iter().filter_map(|&value| self.known(value)).collect();
                    let name: &str = self.view.intrinsic(call).unwrap_or_default();
                    if self.fold(calls::intrinsic(name, &known.iter().collect::<Vec<&Known>>(), bits())) {
                        return true;
                    }
                }
                if kind == CalleeKind::Intrinsic {
                    self.escape(has);
                } else if !has.contains(Has::ONLY_READS) {
                    self.clobber();
                }
            }
            _ => {}
        }
        use CalleeKind::*;
        !matches!(kind, Intrinsic | Copy | RelativeLoad | VarargsStart | Uninlinable)
    }
}
