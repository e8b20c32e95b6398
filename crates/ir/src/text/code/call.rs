//! Parses `call`, `invoke` and `callbr`.

use super::function::{FunctionDecoder, Operand};
use crate::builder::is_debug_intrinsic;
use crate::code::{Assembly, Flags, InstructionId, Tail};
use crate::text::attributes::Place;
use crate::text::lexer::{self, Kind, Token};
use crate::text::parser::Parsed;
use crate::{Type, TypeId};

/// It is written first, and is the last operand.
enum Callee<'a> {
    Assembly(Assembly),
    Value(Operand<'a>),
}

impl<'a> FunctionDecoder<'a> {
    /// Parses what follows the first word. Gives `None` for a call that is debug information.
    pub(super) fn call(&mut self, word: &[u8]) -> Parsed<Option<(InstructionId, TypeId)>> {
        let tail: Tail = match word {
            b"tail" => Tail::Tail,
            b"musttail" => Tail::MustTail,
            b"notail" => Tail::NoTail,
            _ => Tail::None,
        };
        if tail != Tail::None {
            self.text.parser.expect_word("call")?;
        }
        let (flags, convention): (Flags, u32) = (self.text.flags(), self.text.parser.calling_convention()?);
        self.text.parser.skip_attributes(Place::Value)?;
        let address_space: u32 = self.text.program_address_space()?;
        self.text.parser.ty()?;
        let (callee, has_targets): (Token<'a>, bool) =
            (self.text.parser.token, matches!(word, b"invoke" | b"callbr"));
        if !has_targets && callee.kind == Kind::Global && is_debug_intrinsic(callee.text) {
            self.text.parser.advance();
            self.text.parser.skip_parentheses()?;
            return self.text.parser.skip_attributes(Place::Function).map(|()| None);
        }
        let callee: Callee<'a> = match self.text.parser.eat_word("asm") {
            true => Callee::Assembly(self.assembly()?),
            false => Callee::Value(self.operand(self.text.pointer(address_space))?),
        };
        self.arguments()?;
        self.text.parser.skip_attributes(Place::Function)?;
        self.bundles()?;
        match callee {
            Callee::Assembly(assembly) => self.builder.assembly(assembly),
            Callee::Value(operand) => self.push(operand),
        }
        if has_targets {
            self.text.parser.expect_word("to")?;
            self.target()?;
            if self.text.parser.eat_word("unwind") { self.target() } else { self.target_list() }?;
        }
        let added = self.builder.call(convention, tail, flags);
        self.text.valid(added).map(Some)
    }

    fn assembly(&mut self) -> Parsed<Assembly> {
        let (mut side_effects, mut unwinds): (bool, bool) = (false, false);
        while self.text.parser.token.kind == Kind::Word {
            side_effects |= self.text.parser.token.text == b"sideeffect";
            unwinds |= self.text.parser.token.text == b"unwind";
            self.text.parser.advance();
        }
        let template: Box<str> = self.text.parser.string()?;
        self.text.parser.expect(b',')?;
        Ok(Assembly {
            template: template.into(),
            constraints: self.text.parser.string()?.into(),
            side_effects,
            unwinds,
        })
    }

    fn arguments(&mut self) -> Parsed<()> {
        self.text.parser.expect(b'(')?;
        // LLVM 15 prints `(, ...)`.
        self.text.parser.eat(b',');
        let mut first: bool = true;
        while self.text.parser.next_item(std::mem::take(&mut first), b')')? {
            // A `musttail` call passes on its caller's variadic arguments.
            if self.text.parser.eat_word("...") {
                return self.text.parser.expect(b')');
            }
            let ty: TypeId = self.text.ty()?;
            self.text.parser.skip_attributes(Place::Value)?;
            match self.text.module.types.get(ty) {
                Type::Other(name) if &**name == "metadata" => self.metadata()?,
                Type::Other(name) if &**name == "label" => {
                    self.block_name().map(|_| self.builder.metadata(None))?
                }
                _ => self.value(ty)?,
            }
        }
        Ok(())
    }

    fn metadata(&mut self) -> Parsed<()> {
        let text: Option<&[u8]> = self.text.metadata_string();
        if text.is_none() {
            self.text.parser.metadata_operand()?;
        }
        self.builder.metadata(text.map(lexer::unescape).as_deref());
        Ok(())
    }

    fn bundles(&mut self) -> Parsed<()> {
        if !self.text.parser.eat(b'[') {
            return Ok(());
        }
        let mut first: bool = true;
        while self.text.parser.next_item(std::mem::take(&mut first), b']')? {
            self.builder.bundle(self.text.parser.string()?.into());
            self.arguments()?;
        }
        Ok(())
    }
}
