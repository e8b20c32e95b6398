//! Parses a function's body.

use rustc_hash::FxHashMap;

use super::keywords::{self, Class};
use super::lexer::{Kind, Name, Token};
use super::parser::{Fault, Parsed, Parser};
use super::values::integer;
use crate::error::excerpt;
use crate::{BlockId, Body, CallKind, Operand, Pad, Terminator, Type, TypeId};

/// A value whose uses matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Local {
    Parameter(u32),
    Alloca,
    Pad(Pad),
}

/// The names in one function.
#[derive(Default)]
pub(super) struct Locals<'a> {
    pub(super) values: FxHashMap<Name<'a>, Local>,
    pub(super) blocks: FxHashMap<Name<'a>, BlockId>,
    /// The index of a call, and the pad that its `funclet` bundle names.
    pub(super) funclets: Vec<(usize, Name<'a>)>,
    /// The name and offset of each successor.
    successors: Vec<(Name<'a>, usize)>,
    next_number: u32,
}

impl<'a> Locals<'a> {
    pub(super) fn clear(&mut self) {
        // Clearing a map takes time for its capacity, which one huge function must not set for all.
        const KEPT_CAPACITY: usize = 256;
        self.values.clear();
        self.values.shrink_to(KEPT_CAPACITY);
        self.blocks.clear();
        self.blocks.shrink_to(KEPT_CAPACITY);
        self.funclets.clear();
        self.successors.clear();
        self.next_number = 0;
    }

    /// The name of a new value or block: the next number, unless one is written.
    pub(super) fn name(&mut self, written: Option<Name<'a>>) -> Name<'a> {
        let name: Name<'a> = written.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        name
    }
}

/// What an instruction gives.
pub(super) enum Yield {
    Nothing,
    Value,
    Local(Local),
}

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self) -> Parsed<Box<Body>> {
        self.expect(b'{')?;
        loop {
            self.block()?;
            while self.token.word() == b"uselistorder" {
                self.use_list_order()?;
            }
            if self.eat(b'}') {
                break;
            }
        }
        self.resolve_names()?;
        Ok(self.builder.finish())
    }

    fn block(&mut self) -> Parsed<()> {
        let start: usize = self.token.start;
        let label: Option<Name<'a>> = self.eat_name(Kind::Label);
        let name: Name<'a> = self.locals.name(label);
        let block: BlockId = self.builder.block();
        if self.locals.blocks.insert(name, block).is_some() {
            return Err(Fault::new(start, format!("the block `{}` is defined twice", spell(name))));
        }
        while self.builder.block() == block {
            if self.token.kind == Kind::Group {
                self.debug_record()?;
                continue;
            }
            let written: Option<Name<'a>> = self.eat_name(Kind::Local);
            if written.is_some() {
                self.expect(b'=')?;
            }
            self.builder.body.instructions += 1;
            match self.instruction()? {
                Yield::Nothing => {}
                Yield::Value => _ = self.locals.name(written),
                Yield::Local(local) => {
                    let name: Name<'a> = self.locals.name(written);
                    self.locals.values.insert(name, local);
                }
            }
            self.skip_to_instruction()?;
        }
        Ok(())
    }

    pub(super) fn debug_record(&mut self) -> Parsed<()> {
        if !self.token.text.starts_with(b"dbg_") {
            return Err(self.expected("an instruction"));
        }
        self.advance();
        self.skip_parentheses()
    }

    fn resolve_names(&mut self) -> Parsed<()> {
        let body: &mut Body = &mut self.builder.body;
        for (successor, &(name, offset)) in body.successors.iter_mut().zip(&self.locals.successors) {
            let missing = || Fault::new(offset, format!("there is no block `%{}`", spell(name)));
            *successor = *self.locals.blocks.get(&name).ok_or_else(missing)?;
        }
        for block in &mut body.blocks {
            // Until now it has held a position among the successors.
            if let Terminator::Decided(target) = &mut block.terminator {
                *target = body.successors[target.index()];
            }
        }
        for (call, name) in &self.locals.funclets {
            if let Some(&Local::Pad(pad)) = self.locals.values.get(name) {
                body.calls[*call].funclet = Some(pad);
            }
        }
        Ok(())
    }

    /// Parses as much of an instruction as the summary needs.
    fn instruction(&mut self) -> Parsed<Yield> {
        let opcode: &[u8] = self.token.word();
        let class: Class = keywords::class(opcode);
        if !matches!(class, Class::Operation | Class::Free | Class::Instruction) || opcode == b"uselistorder"
        {
            return Err(self.expected("an instruction"));
        }
        self.advance();
        match opcode {
            b"call" => return self.call(CallKind::Call, false),
            b"tail" | b"musttail" | b"notail" => {
                self.expect_word("call")?;
                let kind: CallKind = if opcode == b"musttail" { CallKind::MustTail } else { CallKind::Call };
                return self.call(kind, opcode == b"tail");
            }
            b"invoke" => return self.call(CallKind::Invoke, false),
            b"callbr" => return self.call(CallKind::CallBranch, false),
            b"alloca" => return self.alloca(),
            b"load" => return self.access().map(|()| Yield::Value),
            b"store" => return self.access().map(|()| Yield::Nothing),
            b"fence" => {
                self.builder.operation();
                return Ok(Yield::Nothing);
            }
            b"phi" => self.builder.body.phis += 1,
            b"landingpad" => return Ok(self.pad(Pad::Landing)),
            b"cleanuppad" => return Ok(self.pad(Pad::Cleanup)),
            b"catchpad" => return Ok(self.pad(Pad::Catch)),
            b"atomicrmw" => {
                // Its operation, such as `add`, starts no instruction.
                while self.token.kind == Kind::Word && keywords::class(self.token.text) != Class::Type {
                    self.advance();
                }
                self.builder.operation();
            }
            _ if class == Class::Operation => self.builder.operation(),
            _ if class == Class::Free => {}
            _ => return self.terminator(opcode),
        }
        Ok(Yield::Value)
    }

    fn pad(&mut self, pad: Pad) -> Yield {
        self.builder.pad = Some(pad);
        Yield::Local(Local::Pad(pad))
    }

    fn alloca(&mut self) -> Parsed<Yield> {
        let inalloca: bool = self.eat_word("inalloca");
        self.eat_word("swifterror");
        let ty: TypeId = self.ty()?;
        let mut count: Operand = Operand::Integer(1);
        if self.at(b',') && keywords::class(self.peek().word()) == Class::Type {
            self.advance();
            count = self.typed_value()?.value;
        }
        self.builder.alloca(ty, count, inalloca);
        Ok(Yield::Local(Local::Alloca))
    }

    /// A `load` or a `store`, up to its address.
    fn access(&mut self) -> Parsed<()> {
        while !self.eat(b',') {
            self.skip()?;
        }
        self.ty()?;
        let is_alloca: bool = self.token.kind == Kind::Local
            && self.locals.values.get(&self.token.name()) == Some(&Local::Alloca);
        self.builder.access(is_alloca);
        self.advance_if(is_alloca);
        Ok(())
    }

    fn terminator(&mut self, opcode: &[u8]) -> Parsed<Yield> {
        let mut result: Yield = Yield::Nothing;
        let terminator: Terminator = match opcode {
            b"ret" => Terminator::Return,
            b"unreachable" => Terminator::Unreachable,
            b"resume" => Terminator::Unwind,
            b"br" => self.branch()?,
            b"switch" => self.switch()?,
            b"indirectbr" => {
                self.typed_value()?;
                self.expect(b',')?;
                self.successor_list()?;
                Terminator::IndirectBranch
            }
            _ => {
                // `from` or `within`, and a pad.
                self.take(Kind::Word, "`from` or `within`")?;
                self.skip()?;
                if opcode == b"catchswitch" {
                    result = self.pad(Pad::CatchSwitch);
                    self.successor_list()?;
                }
                self.expect_word(if opcode == b"catchret" { "to" } else { "unwind" })?;
                if self.eat_word("to") {
                    self.expect_word("caller")?;
                } else {
                    self.successor()?;
                }
                Terminator::Unwind
            }
        };
        self.builder.terminate(terminator);
        Ok(result)
    }

    fn branch(&mut self) -> Parsed<Terminator> {
        if self.token.word() == b"label" {
            self.successor()?;
            return Ok(Terminator::Jump);
        }
        let condition: Operand = self.typed_value()?.value;
        self.expect(b',')?;
        let if_true: BlockId = self.successor()?;
        self.expect(b',')?;
        let if_false: BlockId = self.successor()?;
        Ok(self.builder.branch(condition, if_true, if_false))
    }

    fn switch(&mut self) -> Parsed<Terminator> {
        let condition: Option<i128> = self.case_value()?;
        self.expect(b',')?;
        let mut target: BlockId = self.successor()?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            let case: Option<i128> = self.case_value()?;
            self.expect(b',')?;
            let successor: BlockId = self.successor()?;
            if case == condition {
                target = successor;
            }
        }
        Ok(if condition.is_some() { Terminator::Decided(target) } else { Terminator::Switch })
    }

    /// Parses a typed value. Of a literal, gives a number that is equal for equal literals.
    fn case_value(&mut self) -> Parsed<Option<i128>> {
        let ty: TypeId = self.ty()?;
        let literal: Option<i128> = integer(self.token);
        self.value(ty)?;
        let &Type::Integer { bits } = self.part.types.get(ty) else { return Ok(None) };
        Ok(literal.map(|value| value.wrapping_shl(128_u32.saturating_sub(bits))))
    }

    /// Parses `label %name`, and gives its position among the body's successors.
    pub(super) fn successor(&mut self) -> Parsed<BlockId> {
        self.expect_word("label")?;
        let token: Token<'a> = self.take(Kind::Local, "a block")?;
        self.locals.successors.push((token.name(), token.start));
        self.builder.body.successors.push(BlockId::default());
        Ok(BlockId(self.locals.successors.len() as u32 - 1))
    }

    pub(super) fn successor_list(&mut self) -> Parsed<()> {
        self.expect(b'[')?;
        let mut first: bool = true;
        while self.next_item(std::mem::take(&mut first), b']')? {
            self.successor()?;
        }
        Ok(())
    }

    /// Skips the rest of an instruction. Line ends mean nothing in IR, so this looks for what can
    /// only start the next one.
    fn skip_to_instruction(&mut self) -> Parsed<()> {
        let mut after_comma: bool = false;
        loop {
            let ends: bool = match self.token.kind {
                Kind::Label | Kind::Group | Kind::Punct(b'}') | Kind::End => true,
                Kind::Local => !after_comma && self.before_equals(),
                Kind::Word if !after_comma => match keywords::class(self.token.text) {
                    Class::Instruction | Class::Structure => true,
                    Class::Operation | Class::Free => !self.at_constant_expression(),
                    // Likely an instruction that this reader does not know, which must not pass unseen.
                    Class::Other => self.token.starts_line,
                    _ => false,
                },
                Kind::Meta if after_comma => {
                    self.attachment()?;
                    after_comma = false;
                    continue;
                }
                _ => false,
            };
            if ends {
                return Ok(());
            }
            after_comma = self.at(b',');
            self.skip()?;
        }
    }

    fn before_equals(&self) -> bool {
        match self.lexer.text[self.lexer.position..] {
            [b',', ..] => false,
            [b' ', b'=', ..] => true,
            _ => self.peek().kind == Kind::Punct(b'='),
        }
    }

    /// In a constant expression, the opcode and its flags are followed by `(`, not by a type.
    fn at_constant_expression(&self) -> bool {
        let mut lexer: super::lexer::Lexer<'a> = self.lexer.clone();
        // No opcode takes more flags than this.
        for _ in 0..12 {
            let token: Token<'a> = lexer.next();
            if token.kind != Kind::Word || keywords::class(token.text) == Class::Type {
                return token.kind == Kind::Punct(b'(');
            }
        }
        false
    }
}

pub(super) fn spell(name: Name<'_>) -> String {
    match name {
        Name::Number(number) => number.to_string(),
        Name::Text(text) => excerpt(text, super::parser::EXCERPT_LENGTH),
    }
}
