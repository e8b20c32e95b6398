//! Parses instructions other than calls.

use super::function::FunctionDecoder;
use crate::code::builder::Head;
use crate::code::{Access, Atomic, ConstantId, Flags, InstructionId, Operation, Ordering, Value};
use crate::text::lexer::{Kind, Name};
use crate::text::parser::Parsed;
use crate::{Type, TypeId};

impl<'a> FunctionDecoder<'a> {
    /// Gives the instruction and its type, or `None` for a call that is debug information.
    pub(super) fn instruction(&mut self) -> Parsed<Option<(InstructionId, TypeId)>> {
        let opcode: &[u8] = self.text.parser.take(Kind::Word, "an instruction")?.text;
        let head: Head = match opcode {
            b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" | b"callbr" => return self.call(opcode),
            b"load" | b"store" => self.load_or_store(opcode == b"load")?,
            b"getelementptr" => {
                let (flags, source): (Flags, TypeId) = (self.text.flags(), self.text.ty()?);
                while self.more() {
                    self.typed_value()?;
                }
                Head::flagged((Operation::GetElementPtr { source }, flags))
            }
            b"phi" => self.phi()?,
            b"alloca" => self.alloca()?,
            b"fence" => Operation::Fence(self.ordering()?).into(),
            b"cmpxchg" | b"atomicrmw" => self.atomic(opcode == b"cmpxchg")?,
            b"va_arg" => {
                self.typed_value()?;
                self.text.parser.expect(b',')?;
                Head::typed(Operation::VaArg, Flags::empty(), self.text.ty()?)
            }
            b"extractvalue" => self.member(Operation::ExtractValue, 1)?,
            b"insertvalue" => self.member(Operation::InsertValue, 2)?,
            b"landingpad" => self.landing_pad()?,
            b"catchpad" => self.pad().map(|()| Operation::CatchPad)?.into(),
            b"cleanuppad" => self.pad().map(|()| Operation::CleanupPad)?.into(),
            _ => match self.text.operator(opcode)? {
                Some((operation, flags)) => self.operation(operation, flags)?,
                None => self.terminator(opcode)?.into(),
            },
        };
        let added = self.builder.add(head);
        self.text.valid(added).map(Some)
    }

    fn operation(&mut self, operation: Operation, flags: Flags) -> Parsed<Head> {
        let ty: TypeId = self.typed_value()?;
        match operation {
            Operation::Cast(_) => {
                self.text.parser.expect_word("to")?;
                return Ok(Head::typed(operation, flags, self.text.ty()?));
            }
            Operation::Binary(_) | Operation::Compare(_) => {
                self.text.parser.expect(b',')?;
                self.value(ty)?;
            }
            _ => {
                while self.more() {
                    self.typed_value()?;
                }
            }
        }
        Ok(Head::flagged((operation, flags)))
    }

    fn member(&mut self, operation: Operation, operands: usize) -> Parsed<Head> {
        self.typed_values(operands)?;
        while self.more() {
            self.builder.index(self.text.parser.number()?);
        }
        Ok(operation.into())
    }

    fn phi(&mut self) -> Parsed<Head> {
        let (flags, ty): (Flags, TypeId) = (self.text.flags(), self.text.ty()?);
        while self.text.parser.eat(b'[') {
            self.value(ty)?;
            self.text.parser.expect(b',')?;
            self.block_name().map(|name| self.add_target(name))?;
            self.text.parser.expect(b']')?;
            self.more();
        }
        Ok(Head::typed(Operation::Phi, flags, ty))
    }

    fn alloca(&mut self) -> Parsed<Head> {
        let (flags, ty): (Flags, TypeId) = (self.text.flags(), self.text.ty()?);
        let (mut align, mut space, mut counted): (Option<u8>, u32, bool) = (None, 0, false);
        while self.more() {
            if self.text.parser.eat_word("align") {
                align = self.text.alignment()?;
            } else if self.text.parser.token.word() == b"addrspace" {
                space = self.text.parser.address_space()?;
            } else {
                counted = self.typed_value().map(|_| true)?;
            }
        }
        if !counted {
            let count_type: TypeId = self.text.module.types.intern(Type::Integer { bits: 32 });
            let one: ConstantId = self.text.module.constants().integer(count_type, 1);
            self.builder.operand(Value::Constant(one), count_type);
        }
        Ok(self.builder.alloca(ty, flags, align, Some(space)))
    }

    /// Parses the words before the operands of an access, and tells whether `volatile` is among them.
    fn volatile(&mut self) -> bool {
        let mut volatile: bool = false;
        while let word @ (b"atomic" | b"volatile" | b"elementwise") = self.text.parser.token.word() {
            volatile |= word == b"volatile";
            self.text.parser.advance();
        }
        volatile
    }

    /// Parses an optional ordering, and the scope before it.
    fn ordering(&mut self) -> Parsed<Ordering> {
        if self.text.parser.eat_word("syncscope") {
            self.text.parser.skip_parentheses()?;
        }
        let ordering: Option<Ordering> = Ordering::named(self.text.parser.token.word());
        self.text.parser.advance_if(ordering.is_some());
        Ok(ordering.unwrap_or(Ordering::NotAtomic))
    }

    /// Parses the optional alignment that ends an access.
    fn access(&mut self, ty: TypeId, volatile: bool, ordering: Ordering) -> Parsed<Access> {
        let mut align: Option<u8> = None;
        if self.more() {
            self.text.parser.expect_word("align")?;
            align = self.text.alignment()?;
        }
        Ok(self.builder.access(ty, align, volatile, ordering))
    }

    fn load_or_store(&mut self, is_load: bool) -> Parsed<Head> {
        let volatile: bool = self.volatile();
        let ty: TypeId = if is_load { self.text.ty()? } else { self.typed_value()? };
        self.text.parser.expect(b',')?;
        self.typed_value()?;
        let ordering: Ordering = self.ordering()?;
        let access: Access = self.access(ty, volatile, ordering)?;
        Ok(if is_load {
            Head::typed(Operation::Load(access), Flags::empty(), ty)
        } else {
            Operation::Store(access).into()
        })
    }

    fn atomic(&mut self, compares: bool) -> Parsed<Head> {
        let (flags, volatile): (Flags, bool) = (self.text.flags(), self.volatile());
        if compares {
            let ty: TypeId = self.typed_values(3)?;
            let (success, failure): (Ordering, Ordering) = (self.ordering()?, self.ordering()?);
            let access: Access = self.access(ty, volatile, success)?;
            return Ok(Head::flagged((Operation::CompareExchange { access, failure }, flags)));
        }
        let atomic: Option<Atomic> = Atomic::named(self.text.parser.token.word());
        let atomic: Atomic = atomic.ok_or_else(|| self.text.parser.expected("an atomic operation"))?;
        self.text.parser.advance();
        let (ty, ordering): (TypeId, Ordering) = (self.typed_values(2)?, self.ordering()?);
        Ok(Operation::Atomic(atomic, self.access(ty, volatile, ordering)?).into())
    }

    fn landing_pad(&mut self) -> Parsed<Head> {
        let (ty, cleanup): (TypeId, bool) = (self.text.ty()?, self.text.parser.eat_word("cleanup"));
        while self.text.parser.eat_word("catch") || self.text.parser.eat_word("filter") {
            self.typed_value()?;
        }
        Ok(Head::typed(Operation::LandingPad { cleanup }, Flags::empty(), ty))
    }

    /// Parses `from` or `within`, and a pad.
    fn parent(&mut self, word: &str) -> Parsed<()> {
        self.text.parser.expect_word(word)?;
        self.value(self.builder.token())
    }

    fn pad(&mut self) -> Parsed<()> {
        self.parent("within")?;
        self.text.parser.expect(b'[')?;
        let mut first: bool = true;
        while self.text.parser.next_item(std::mem::take(&mut first), b']')? {
            self.typed_value()?;
        }
        Ok(())
    }

    /// Parses where an exception goes, and tells whether that is the caller.
    fn unwind(&mut self) -> Parsed<bool> {
        self.text.parser.expect_word("unwind")?;
        let to_caller: bool = self.text.parser.eat_word("to");
        if to_caller { self.text.parser.expect_word("caller") } else { self.target() }.map(|()| to_caller)
    }

    fn terminator(&mut self, opcode: &[u8]) -> Parsed<Operation> {
        Ok(match opcode {
            b"ret" => {
                let ty: TypeId = self.text.ty()?;
                if ty != self.builder.void() {
                    self.value(ty)?;
                }
                Operation::Return
            }
            b"br" if self.text.parser.token.word() == b"label" => self.target().map(|()| Operation::Jump)?,
            b"br" => {
                self.case()?;
                self.text.parser.expect(b',')?;
                self.target().map(|()| Operation::Branch)?
            }
            b"switch" => {
                self.case()?;
                self.text.parser.expect(b'[')?;
                while !self.text.parser.eat(b']') {
                    self.case()?;
                }
                Operation::Switch
            }
            b"indirectbr" => {
                self.typed_value()?;
                self.text.parser.expect(b',')?;
                self.target_list().map(|()| Operation::IndirectBranch)?
            }
            b"unreachable" => Operation::Unreachable,
            b"resume" => self.typed_value().map(|_| Operation::Resume)?,
            b"cleanupret" => {
                self.parent("from").and_then(|()| self.unwind()).map(|_| Operation::CleanupReturn)?
            }
            b"catchret" => {
                self.parent("from")?;
                self.text.parser.expect_word("to")?;
                self.target().map(|()| Operation::CatchReturn)?
            }
            b"catchswitch" => {
                self.parent("within")?;
                let handlers: Vec<Name<'a>> = self.block_names()?;
                let unwinds_to_caller: bool = self.unwind()?;
                handlers.into_iter().for_each(|name| self.add_target(name));
                Operation::CatchSwitch { unwinds_to_caller }
            }
            _ => return Err(self.text.fault("expected an instruction")),
        })
    }

    /// Parses a typed operand, and then a target.
    fn case(&mut self) -> Parsed<()> {
        self.typed_value()?;
        self.text.parser.expect(b',')?;
        self.target()
    }
}
