//! What holds for a callee whatever its arguments are, worked out once for all of its calls.

use inlinewhy_ir::code::{Attachment, Binary, CallSite, Cast, Instruction, InstructionId, Operation, Value};
use inlinewhy_ir::{CallKind, Type};

use crate::attributes::Has;
use crate::callees::CalleeKind;
use crate::simplify::Simplifier;
use crate::target::{Machine, addressing, casts, vectors};
use crate::view::View;

bitflags::bitflags! {
    /// Facts about one instruction.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// It only feeds an `llvm.assume`, or is a profiling probe, so LLVM does not look at it.
        const UNSEEN = 1;
        const VECTOR = 1 << 1;
        /// The target needs no instruction for it as it is written.
        const FREE = 1 << 2;
        /// It is floating-point work that becomes a library call.
        const LIBRARY = 1 << 3;
        /// It is arithmetic that simplifies even when no argument is known.
        const SIMPLIFIES = 1 << 4;
    }
}

#[derive(Debug)]
pub(crate) struct Prepared {
    pub machine: Machine,
    pub traits: Box<[Traits]>,
    /// For each call.
    pub callees: Box<[CalleeKind]>,
    pub users: Users,
    /// How many edges lead to each block.
    pub entries: Box<[u32]>,
}

/// The instructions that use each instruction, once for each use.
#[derive(Debug)]
pub(crate) struct Users {
    /// Where the users of each instruction start, and where the last one's end.
    starts: Vec<u32>,
    users: Vec<InstructionId>,
}

impl Users {
    fn new(view: View<'_>) -> Self {
        let used = |it: &Instruction| view.operands(it).iter().filter_map(|value| value.instruction());
        let mut starts: Vec<u32> = vec![0; view.code.instructions().len() + 1];
        view.code.instructions().flat_map(|(_, it)| used(it)).for_each(|id| starts[id.index()] += 1);
        (1..starts.len()).for_each(|id| starts[id] += starts[id - 1]);
        let mut users: Vec<InstructionId> = vec![InstructionId::default(); starts[starts.len() - 1] as usize];
        for (user, it) in view.code.instructions() {
            for id in used(it) {
                starts[id.index()] -= 1;
                users[starts[id.index()] as usize] = user;
            }
        }
        Self { starts, users }
    }

    fn ids(&self, id: InstructionId) -> &[InstructionId] {
        &self.users[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }

    pub(crate) fn of<'a>(
        &'a self,
        view: View<'a>,
        id: InstructionId,
    ) -> impl Iterator<Item = &'a Instruction> {
        self.ids(id).iter().map(move |&user| view.code.instruction(user))
    }

    /// The one instruction that has all the uses.
    pub(crate) fn sole<'a>(&self, view: View<'a>, id: InstructionId) -> Option<&'a Instruction> {
        let users: &[InstructionId] = self.ids(id);
        users.first().filter(|&first| users.last() == Some(first)).map(|&user| view.code.instruction(user))
    }
}

impl Prepared {
    pub(crate) fn new(view: View<'_>, machine: Machine) -> Self {
        let mut entries: Box<[u32]> = vec![0; view.code.blocks().len()].into();
        view.code
            .blocks()
            .flat_map(|block| view.code.successors(block))
            .for_each(|to| entries[to.index()] += 1);
        let kind = |call: &CallSite| {
            view.callee(call)
                .map_or(CalleeKind::Unknown, |id| CalleeKind::of(view.module.symbol(id), machine))
        };
        let mut prepared: Self = Self {
            machine,
            traits: Box::default(),
            callees: view.code.calls().iter().map(kind).collect(),
            users: Users::new(view),
            entries,
        };
        prepared.traits = view.code.instructions().map(|(id, it)| prepared.traits_of(view, id, it)).collect();
        prepared.hide_assumptions(view);
        prepared
    }

    fn traits_of(&self, view: View<'_>, id: InstructionId, it: &Instruction) -> Traits {
        let (machine, operands): (Machine, &[Value]) = (self.machine, view.operands(it));
        let is_vector: bool = matches!(view.ty(it.ty), Type::Vector { .. });
        let mut traits: Traits = Traits::empty();
        traits.set(Traits::VECTOR, is_vector || it.operation == Operation::ExtractElement);
        let is_implicit =
            |id: InstructionId| view.code.attachments(id).any(|it| *it == Attachment::MakeImplicit);
        let is_free: bool = match it.operation {
            Operation::Binary(operation) => {
                let simplifier: Simplifier<'_> = Simplifier { view, ty: it.ty };
                let (left, right) = (simplifier.term(operands[0]), simplifier.term(operands[1]));
                traits
                    .set(Traits::SIMPLIFIES, simplifier.binary(operation, it.flags, &left, &right).is_some());
                let is_negation: bool = operation == Binary::FSub && view.is_negative_zero(operands[0]);
                let is_float: bool = matches!(view.ty(it.ty), Type::Float(_)) && !is_negation;
                traits.set(Traits::LIBRARY, is_float && machine.needs_library(view, it.ty));
                false
            }
            Operation::Cast(cast) => {
                use Cast::*;
                let is_float: bool = matches!(cast, FpTrunc | FpExt | UiToFp | SiToFp | FpToUi | FpToSi);
                traits.set(Traits::LIBRARY, is_float && machine.needs_library(view, it.ty));
                casts::is_free(view, machine, &self.users, id, cast)
            }
            Operation::GetElementPtr { .. } => {
                addressing::is_free(view, machine, &self.users, id, |index| view.lane_integer(index))
            }
            Operation::ExtractElement | Operation::InsertElement | Operation::Shuffle => {
                vectors::is_free(view, machine, it)
            }
            Operation::Call(call) => {
                traits.set(Traits::UNSEEN, self.callees[call.index()] == CalleeKind::Probe);
                false
            }
            // A test for null that the hardware makes by trapping.
            Operation::Compare(_) => {
                view.is_null_test(it) && self.users.ids(id).iter().copied().all(is_implicit)
            }
            Operation::Branch => is_implicit(id),
            Operation::Jump | Operation::Unreachable | Operation::Freeze | Operation::ExtractValue => true,
            _ => false,
        };
        traits.set(Traits::FREE, is_free);
        traits
    }

    /// Marks each `llvm.assume`, and what is computed for those alone. As in LLVM, an instruction is
    /// considered only once, when the first of its users is marked.
    fn hide_assumptions(&mut self, view: View<'_>) {
        let calls = view.code.calls().iter().zip(&self.callees);
        let assumptions =
            calls.filter(|(_, kind)| **kind == CalleeKind::Assumption).map(|(call, _)| call.instruction);
        let mut pending: Vec<InstructionId> = assumptions.collect();
        if pending.is_empty() {
            return;
        }
        let mut is_queued: Vec<bool> = vec![false; self.traits.len()];
        let mut hidden_uses: Vec<u32> = vec![0; self.traits.len()];
        let mut next: usize = 0;
        while let Some(&id) = pending.get(next) {
            next += 1;
            if hidden_uses[id.index()] as usize != self.users.ids(id).len() {
                continue;
            }
            self.traits[id.index()] |= Traits::UNSEEN;
            for operand in
                view.operands(view.code.instruction(id)).iter().filter_map(|value| value.instruction())
            {
                hidden_uses[operand.index()] += 1;
                if !std::mem::replace(&mut is_queued[operand.index()], true) && !has_effect(view, operand) {
                    pending.push(operand);
                }
            }
        }
    }
}

fn has_effect(view: View<'_>, id: InstructionId) -> bool {
    match view.code.instruction(id).operation {
        Operation::Load(access) => !crate::walk::is_unordered(access),
        Operation::Call(call) => {
            let call: &CallSite = view.code.call(call);
            call.kind == CallKind::Invoke
                || !view.call_has(call).contains(Has::ONLY_READS | Has::NO_UNWIND | Has::WILL_RETURN)
        }
        Operation::Atomic(..) | Operation::CompareExchange { .. } | Operation::VaArg => true,
        _ => false,
    }
}
