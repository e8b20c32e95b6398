//! Decodes instructions. Each result is typed, since a variadic argument does not state its type.

use super::body::{BodyDecoder, Operands};
use super::codes::{call, instruction as code};
use super::stream::signed;
use super::values::{Kind, Value};
use crate::builder::BodyBuilder;
use crate::{
    Argument, AssemblyId, AttributeListId, BlockId, CallKind, Callee, Operand, Pad, Terminator, Type, TypeId,
};

impl<'a> BodyDecoder<'a> {
    /// Gives whether the code is known, or `None` if the record is malformed.
    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<bool> {
        match code {
            code::LOAD | code::LOAD_ATOMIC => {
                let address: Value = self.typed_value(operands)?;
                self.builder.access(address.kind == Kind::Alloca);
                self.give(self.ty(operands)?, Kind::Computed);
            }
            code::STORE | code::STORE_ATOMIC => {
                let address: Value = self.typed_value(operands)?;
                self.typed_value(operands)?;
                self.builder.access(address.kind == Kind::Alloca);
            }
            code::CALL | code::INVOKE | code::CALL_BRANCH => self.call(code, operands)?,
            code::ALLOCA => self.alloca(operands)?,
            code::FENCE => self.builder.operation(),
            code::GEP | code::CAST | code::PHI | code::EXTRACT_VALUE | code::INSERT_VALUE | code::FREEZE => {
                let ty: TypeId = self.free_instruction(code, operands)?;
                self.give(ty, Kind::Computed);
            }
            code::BINARY
            | code::UNARY
            | code::COMPARE
            | code::SELECT
            | code::EXTRACT_ELEMENT
            | code::INSERT_ELEMENT
            | code::SHUFFLE
            | code::VA_ARG
            | code::CMPXCHG
            | code::ATOMIC_RMW
            | code::ATOMIC_RMW_OLD => {
                let ty: TypeId = self.operation(code, operands)?;
                self.builder.operation();
                self.give(ty, Kind::Computed);
            }
            code::LANDING_PAD | code::CATCH_PAD | code::CLEANUP_PAD => self.pad(code, operands)?,
            code::RETURN
            | code::BRANCH
            | code::SWITCH
            | code::INDIRECT_BRANCH
            | code::UNREACHABLE
            | code::RESUME
            | code::CLEANUP_RETURN
            | code::CATCH_RETURN
            | code::CATCH_SWITCH => {
                let terminator: Terminator = self.terminator(code, operands)?;
                self.builder.terminate(terminator);
            }
            _ => return Some(false),
        }
        Some(true)
    }

    #[inline(always)]
    fn give(&mut self, ty: TypeId, kind: Kind) {
        self.pool.values.push(Value { ty, kind });
    }

    fn get(&self, ty: TypeId) -> &'a Type {
        self.context.types.table.get(ty)
    }

    /// A vector of `element` that is as long as `shape`, or `element` itself if that is no vector.
    fn shaped_like(&self, shape: TypeId, element: TypeId) -> Option<TypeId> {
        let &Type::Vector { length, scalable, .. } = self.get(shape) else { return Some(element) };
        self.context.types.table.find(&Type::Vector { length, element, scalable })
    }

    /// The element of a vector, or the type itself.
    fn scalar(&self, ty: TypeId) -> TypeId {
        if let &Type::Vector { element, .. } = self.get(ty) { element } else { ty }
    }

    fn free_instruction(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<TypeId> {
        if code == code::PHI {
            let ty: TypeId = self.ty(operands)?;
            for incoming in operands.0.chunks_exact(2) {
                self.use_value(self.absolute(signed(incoming[0]) as u64));
            }
            self.builder.body.phis += 1;
            return Some(ty);
        }
        if code == code::GEP {
            operands.0 = operands.0.get(2..)?;
        }
        let mut ty: TypeId = self.typed_value(operands)?.ty;
        match code {
            code::GEP => {
                while !operands.0.is_empty() {
                    let index: TypeId = self.typed_value(operands)?.ty;
                    if matches!(self.get(index), Type::Vector { .. }) {
                        ty = self.shaped_like(index, self.scalar(ty))?;
                    }
                }
            }
            code::CAST => ty = self.ty(operands)?,
            code::INSERT_VALUE => _ = self.typed_value(operands)?,
            code::EXTRACT_VALUE => {
                for &index in operands.0 {
                    ty = match self.get(ty) {
                        Type::Struct { fields, .. } => *fields.get(index as usize)?,
                        Type::Array { element, .. } => *element,
                        _ => return None,
                    };
                }
            }
            _ => {}
        }
        Some(ty)
    }

    fn operation(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<TypeId> {
        if code == code::VA_ARG {
            operands.next()?;
            self.value(operands)?;
            return self.ty(operands);
        }
        let first: TypeId = self.typed_value(operands)?.ty;
        match code {
            code::UNARY => Some(first),
            code::BINARY => self.value(operands).map(|_| first),
            code::COMPARE => {
                self.value(operands)?;
                // A module that only compares vectors lists `i1` too, as their element.
                self.shaped_like(first, self.context.boolean?)
            }
            code::EXTRACT_ELEMENT => self.typed_value(operands).map(|_| self.scalar(first)),
            code::ATOMIC_RMW => self.typed_value(operands).map(|value| value.ty),
            code::ATOMIC_RMW_OLD => {
                self.value(operands).and_then(|id| self.scope().get(id)).map(|value| value.ty)
            }
            code::CMPXCHG => {
                let fields: [TypeId; 2] = [self.typed_value(operands)?.ty, self.context.boolean?];
                self.value(operands)?;
                self.context.types.table.find(&Type::Struct {
                    name: None,
                    fields: fields.into(),
                    packed: false,
                })
            }
            _ => {
                self.value(operands)?;
                let third: TypeId = self.typed_value(operands)?.ty;
                if code == code::SHUFFLE { self.shaped_like(third, self.scalar(first)) } else { Some(first) }
            }
        }
    }

    fn alloca(&mut self, operands: &mut Operands<'_>) -> Option<()> {
        const INALLOCA: u64 = 1 << 5;
        let &[ty, _, count, flags, ref rest @ ..] = operands.0 else { return None };
        self.use_value(count as u32);
        let count: Operand = self.scope().operand(count as u32);
        self.builder.alloca(self.context.types.id(ty)?, count, flags & INALLOCA != 0);
        let pointer: Option<TypeId> = match rest.first() {
            Some(&space) => self.context.types.table.find(&Type::Pointer { address_space: space as u32 }),
            None => self.context.stack_pointer,
        };
        self.give(pointer?, Kind::Alloca);
        Some(())
    }

    fn pad(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<()> {
        let (pad, ty): (Pad, TypeId) = match code {
            code::LANDING_PAD => (Pad::Landing, self.ty(operands)?),
            code::CATCH_PAD => (Pad::Catch, self.context.token?),
            _ => (Pad::Cleanup, self.context.token?),
        };
        // The cleanup flag, or the parent pad.
        operands.next()?;
        for _ in 0..operands.next()? {
            if pad == Pad::Landing {
                operands.next()?;
            }
            self.typed_value(operands)?;
        }
        self.builder.pad = Some(pad);
        self.give(ty, Kind::Pad(pad));
        Some(())
    }

    fn successors(builder: &mut BodyBuilder, blocks: &[u64]) {
        builder.body.successors.extend(blocks.iter().map(|&block| BlockId(block as u32)));
    }

    fn terminator(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<Terminator> {
        let (terminator, blocks): (Terminator, &[u64]) = match (code, operands.0) {
            (code::UNREACHABLE, _) => (Terminator::Unreachable, &[]),
            (code::RETURN, []) => (Terminator::Return, &[]),
            (code::RETURN, _) => (self.typed_value(operands).map(|_| Terminator::Return)?, &[]),
            (code::RESUME, _) => (self.typed_value(operands).map(|_| Terminator::Unwind)?, &[]),
            (code::BRANCH, blocks @ [_]) => (Terminator::Jump, blocks),
            (code::BRANCH, all @ &[if_true, if_false, condition, ..]) => {
                let condition: Operand =
                    match self.use_value(self.absolute(condition)).map(|value| value.kind) {
                        Some(Kind::Integer(value)) => Operand::Integer(value),
                        Some(Kind::Parameter(position)) => Operand::Parameter(position),
                        _ => Operand::Computed,
                    };
                (self.builder.branch(condition, BlockId(if_true as u32), BlockId(if_false as u32)), &all[..2])
            }
            (code::SWITCH, &[_, condition, default, ref cases @ ..]) => {
                return Some(self.switch(condition, default, cases));
            }
            (code::INDIRECT_BRANCH, [_, address, blocks @ ..]) => {
                self.use_value(self.absolute(*address));
                (Terminator::IndirectBranch, blocks)
            }
            (code::CLEANUP_RETURN | code::CATCH_RETURN, [_, blocks @ ..]) => (Terminator::Unwind, blocks),
            (code::CATCH_SWITCH, [_, _, blocks @ ..]) => {
                self.builder.pad = Some(Pad::CatchSwitch);
                self.give(self.context.token?, Kind::Pad(Pad::CatchSwitch));
                (Terminator::Unwind, blocks)
            }
            _ => return None,
        };
        Self::successors(&mut self.builder, blocks);
        Some(terminator)
    }

    fn switch(&mut self, condition: u64, mut target: u64, cases: &[u64]) -> Terminator {
        let condition: u32 = self.absolute(condition);
        Self::successors(&mut self.builder, &[target]);
        for case in cases.chunks_exact(2) {
            Self::successors(&mut self.builder, &case[1..]);
            // Equal constants are one value.
            if case[0] == u64::from(condition) {
                target = case[1];
            }
        }
        match self.use_value(condition).map(|value| value.kind) {
            Some(Kind::Integer(_) | Kind::Large(_)) => Terminator::Decided(BlockId(target as u32)),
            _ => Terminator::Switch,
        }
    }

    /// An operand bundle, which comes before its call.
    pub(super) fn bundle(&mut self, mut operands: Operands<'_>) -> Option<()> {
        let tag: &std::sync::Arc<str> = self.context.bundle_tags.get(operands.next()? as usize)?;
        let call: usize = self.builder.body.calls.len();
        self.builder.body.bundles.push((call as u32, tag.clone()));
        if let ("funclet", Some(&pad)) = (&**tag, operands.0.first()) {
            self.funclets.push((call, self.absolute(pad)));
        }
        while let Some(&first) = operands.0.first() {
            if first == u64::from(call::METADATA_FOLLOWS) {
                operands.0 = operands.0.get(2..)?;
            } else {
                self.typed_value(&mut operands)?;
            }
        }
        Some(())
    }

    fn call(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<()> {
        const TAIL: u64 = call::TAIL as u64;
        const MUST_TAIL: u64 = call::MUST_TAIL as u64;
        const FAST_MATH_FOLLOWS: u64 = call::FAST_MATH_FOLLOWS as u64;
        let attributes: AttributeListId = *self.context.lists.get(operands.next()? as usize)?;
        let flags: u64 = operands.next()?;
        let (kind, terminator): (CallKind, Option<Terminator>) = match code {
            code::CALL => {
                operands.0.split_off(..usize::from(flags & FAST_MATH_FOLLOWS != 0))?;
                self.builder.body.tail_calls += u32::from(flags & (TAIL | MUST_TAIL) == TAIL);
                (if flags & MUST_TAIL == 0 { CallKind::Call } else { CallKind::MustTail }, None)
            }
            code::INVOKE => {
                Self::successors(&mut self.builder, operands.0.split_off(..2)?);
                (CallKind::Invoke, Some(Terminator::Invoke))
            }
            _ => {
                Self::successors(&mut self.builder, operands.0.split_off(..1)?);
                let count: usize = operands.next()? as usize;
                Self::successors(&mut self.builder, operands.0.split_off(..count)?);
                (CallKind::CallBranch, Some(Terminator::CallBranch))
            }
        };
        let ty: TypeId = self.ty(operands)?;
        let Type::Function { result, parameters, variadic } = self.get(ty) else { return None };
        let callee: Callee = self.callee(operands)?;
        if kind == CallKind::Call
            && matches!(callee, Callee::Symbol(id) if self.context.debug_intrinsics[id.index()])
        {
            self.builder.body.instructions -= 1;
            self.builder.body.tail_calls -= u32::from(flags & TAIL != 0);
            return Some(());
        }
        self.arguments(parameters, *variadic, operands)?;
        self.builder.call(kind, callee, ty, attributes, None);
        self.after_call = true;
        if !matches!(self.get(*result), Type::Void) {
            self.give(*result, Kind::Computed);
        }
        if let Some(terminator) = terminator {
            self.builder.terminate(terminator);
        }
        Some(())
    }

    fn callee(&mut self, operands: &mut Operands<'_>) -> Option<Callee> {
        let id: u32 = self.absolute(*operands.0.first()?);
        let callee: Callee = if let Some(symbol) = self.scope().symbol(id) {
            Callee::Symbol(symbol)
        } else if let Some(template) = self.scope().assembly(id).cloned() {
            self.builder.body.assembly.push(template);
            Callee::Assembly(AssemblyId(self.builder.body.assembly.len() as u32 - 1))
        } else {
            return self.typed_value(operands).map(|_| Callee::Indirect);
        };
        operands.next().map(|_| callee)
    }

    fn arguments(
        &mut self,
        parameters: &[TypeId],
        variadic: bool,
        operands: &mut Operands<'_>,
    ) -> Option<()> {
        for &ty in parameters {
            // Metadata and blocks are numbered apart from values.
            let value: Operand = if [self.context.metadata, self.context.label].contains(&Some(ty)) {
                operands.next().map(|_| Operand::Computed)?
            } else {
                self.value(operands).map(|id| self.scope().operand(id))?
            };
            self.builder.body.arguments.push(Argument { ty, value });
        }
        while let (true, Some(&distance)) = (variadic, operands.0.first()) {
            let value: Operand = self.scope().operand(self.absolute(distance));
            let ty: TypeId = self.typed_value(operands)?.ty;
            self.builder.body.arguments.push(Argument { ty, value });
        }
        Some(())
    }
}
