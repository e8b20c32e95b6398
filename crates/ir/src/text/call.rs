//! Parses `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::attributes::Place;
use super::body::Yield;
use super::keywords::{self, Class};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::builder::is_debug_intrinsic;
use crate::{
    Argument, AssemblyId, AttributeListId, AttributeSetId, CallKind, Callee, LocationId, Operand, Terminator,
    Type, TypeId,
};

impl Parser<'_> {
    /// Parses what follows the opcode.
    pub(super) fn call(&mut self, kind: CallKind, tail: bool) -> Parsed<Yield> {
        while keywords::class(self.token.word()) == Class::Flag {
            self.advance();
        }
        self.calling_convention()?;
        let result_set: AttributeSetId = self.attributes(Place::Value)?;
        self.address_space()?;
        let written: TypeId = self.ty()?;
        if kind == CallKind::Call && self.token.kind == Kind::Global && is_debug_intrinsic(self.token.text) {
            self.builder.body.instructions -= 1;
            self.advance();
            self.skip_parentheses()?;
            self.attributes(Place::Function)?;
            return Ok(Yield::Nothing);
        }
        let callee: Callee = self.callee()?;
        let first: usize = self.builder.body.arguments.len();
        let parameter_sets: SmallVec<[AttributeSetId; 8]> = self.arguments()?;
        let function_set: AttributeSetId = self.attributes(Place::Function)?;
        self.bundles()?;
        let (ty, result): (TypeId, TypeId) = match *self.part.types.get(written) {
            Type::Function { result, .. } => (written, result),
            _ => {
                let parameters: Box<[TypeId]> =
                    self.builder.body.arguments[first..].iter().map(|argument| argument.ty).collect();
                (
                    self.part.types.intern(Type::Function { result: written, parameters, variadic: false }),
                    written,
                )
            }
        };
        let terminator: Option<Terminator> = self.call_successors(kind)?;
        let attributes: AttributeListId =
            self.part.attributes.list(function_set, result_set, &parameter_sets);
        let location: Option<LocationId> = self.location()?;
        self.builder.call(kind, callee, ty, attributes, location);
        self.builder.body.tail_calls += u32::from(tail);
        if let Some(terminator) = terminator {
            self.builder.terminate(terminator);
        }
        Ok(if *self.part.types.get(result) == Type::Void { Yield::Nothing } else { Yield::Value })
    }

    fn callee(&mut self) -> Parsed<Callee> {
        if self.eat_name(Kind::Local).is_some() {
            return Ok(Callee::Indirect);
        }
        if !self.eat_word("asm") {
            return Ok(self.constant()?.map_or(Callee::Indirect, Callee::Symbol));
        }
        while self.token.kind == Kind::Word {
            self.advance();
        }
        let template: Box<str> = self.string()?;
        self.expect(b',')?;
        self.take(Kind::String, "the constraints")?;
        self.builder.body.assembly.push(template.into());
        Ok(Callee::Assembly(AssemblyId(self.builder.body.assembly.len() as u32 - 1)))
    }

    /// Adds the arguments to the body, and gives their attributes.
    fn arguments(&mut self) -> Parsed<SmallVec<[AttributeSetId; 8]>> {
        let mut sets: SmallVec<[AttributeSetId; 8]> = SmallVec::new();
        self.expect(b'(')?;
        // LLVM 15 prints `(, ...)`.
        self.eat(b',');
        while self.next_item(sets.is_empty(), b')')? {
            // A `musttail` call passes on its caller's variadic arguments.
            if self.eat_word("...") {
                self.expect(b')')?;
                break;
            }
            let ty: TypeId = self.ty()?;
            sets.push(self.attributes(Place::Value)?);
            let value: Operand = self.value(ty)?;
            self.builder.body.arguments.push(Argument { ty, value });
        }
        Ok(sets)
    }

    fn bundles(&mut self) -> Parsed<()> {
        if !self.eat(b'[') {
            return Ok(());
        }
        let call: usize = self.builder.body.calls.len();
        let mut first: bool = true;
        while self.next_item(std::mem::take(&mut first), b']')? {
            let tag: Box<str> = self.string()?;
            self.expect(b'(')?;
            let mut first: bool = true;
            while self.next_item(std::mem::take(&mut first), b')')? {
                let ty: TypeId = self.ty()?;
                if &*tag == "funclet" && self.token.kind == Kind::Local {
                    self.locals.funclets.push((call, self.token.name()));
                }
                self.value(ty)?;
            }
            self.builder.body.bundles.push((call as u32, tag.into()));
        }
        Ok(())
    }

    fn call_successors(&mut self, kind: CallKind) -> Parsed<Option<Terminator>> {
        if matches!(kind, CallKind::Call | CallKind::MustTail) {
            return Ok(None);
        }
        self.expect_word("to")?;
        self.successor()?;
        if kind == CallKind::CallBranch {
            self.successor_list()?;
            return Ok(Some(Terminator::CallBranch));
        }
        self.expect_word("unwind")?;
        self.successor()?;
        Ok(Some(Terminator::Invoke))
    }

    /// Parses the attached metadata, and gives its `!dbg`.
    fn location(&mut self) -> Parsed<Option<LocationId>> {
        let mut location: Option<LocationId> = None;
        while self.eat(b',') {
            location = self.attachment()?.map(|node| LocationId(node.0)).or(location);
        }
        Ok(location)
    }
}
