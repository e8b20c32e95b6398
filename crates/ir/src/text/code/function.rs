//! Parses a function's body: what is around its instructions, and their operands.

use rustc_hash::FxHashMap;

use super::Decoder;
use crate::code::attachment;
use crate::code::builder::{Builder, Slot};
use crate::code::{Code, InstructionId, Invalid, Place, Value};
use crate::metadata::NodeId;
use crate::text::body::{Local, spell};
use crate::text::lexer::{Kind, Name};
use crate::text::parser::{Fault, Parsed};
use crate::{BlockId, LocationId, TypeId};

pub(super) struct FunctionDecoder<'a> {
    pub(super) text: Decoder<'a>,
    pub(super) builder: Builder<'a>,
    values: FxHashMap<Name<'a>, Value>,
    /// The operands that name a later value, each with its offset.
    pending: Vec<(Slot, Name<'a>, usize)>,
    /// The builder has positions in this list until every block is known.
    targets: Vec<Name<'a>>,
}

/// An operand that is parsed but not yet added.
pub(super) struct Operand<'a> {
    /// The error is the name of a later value, and its offset.
    value: Result<Value, (Name<'a>, usize)>,
    ty: TypeId,
}

impl<'a> FunctionDecoder<'a> {
    pub(super) fn decode(mut text: Decoder<'a>, mut builder: Builder<'a>) -> Parsed<Code> {
        text.function_head(TypeId::default())?;
        if let Some(node) = text.function_profile()? {
            builder.profile(node);
        }
        let mut values: FxHashMap<Name<'a>, Value> = FxHashMap::default();
        values.reserve(builder.capacity());
        for (&name, &local) in &text.parser.locals.values {
            if let Local::Parameter(position) = local
                && (position as usize) < builder.parameters().len()
            {
                values.insert(name, Value::Parameter(position));
            }
        }
        let mut this: Self = Self { text, builder, values, pending: Vec::new(), targets: Vec::new() };
        this.text.parser.expect(b'{')?;
        while !this.text.parser.at(b'}') {
            this.block()?;
            while this.text.parser.token.word() == b"uselistorder" {
                this.text.parser.use_list_order()?;
            }
        }
        this.finish()
    }

    fn block(&mut self) -> Parsed<()> {
        let label: Option<Name<'a>> = self.text.parser.eat_name(Kind::Label);
        let (name, block): (Name<'a>, BlockId) = (self.text.parser.locals.name(label), self.builder.block());
        self.text.parser.locals.blocks.insert(name, block);
        while self.builder.block() == block {
            if self.text.parser.token.kind == Kind::Group {
                self.text.parser.debug_record()?;
                continue;
            }
            let written: Option<Name<'a>> = self.text.parser.eat_name(Kind::Local);
            if written.is_some() {
                self.text.parser.expect(b'=')?;
            }
            let added: Option<(InstructionId, TypeId)> = self.instruction()?;
            if let Some((id, _)) = added.filter(|&(_, ty)| ty != self.builder.void()) {
                self.values.insert(self.text.parser.locals.name(written), Value::Instruction(id));
            }
            self.attachments(added.map(|(id, _)| id))?;
        }
        Ok(())
    }

    /// `id` is `None` for a call that is debug information.
    fn attachments(&mut self, id: Option<InstructionId>) -> Parsed<()> {
        while self.text.parser.token.kind == Kind::Meta || self.text.parser.eat(b',') {
            let name: &[u8] = self.text.parser.take(Kind::Meta, "metadata")?.text;
            let node: NodeId = self.text.parser.node()?;
            match (id, attachment::Kind::named(name)) {
                (Some(id), Some(kind)) => self.builder.attach(id, kind, node),
                (Some(id), None) if name == b"dbg" => {
                    self.builder.locate(id, Place::Node(LocationId(node.0)))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Parsed<Code> {
        for &(slot, name, start) in &self.pending {
            let missing = || Fault::new(start, format!("there is no value `%{}`", spell(name)));
            self.builder.fill(slot, *self.values.get(&name).ok_or_else(missing)?);
        }
        let blocks: FxHashMap<Name<'a>, BlockId> = std::mem::take(&mut self.text.parser.locals.blocks);
        let end: usize = self.text.parser.token.start;
        let code: Result<Code, Invalid> =
            self.builder.finish(&mut self.text, |target| blocks.get(&self.targets[target.index()]).copied());
        code.map_err(|invalid| Fault::invalid(end, invalid))
    }

    /// Moves past a comma, and tells whether more of the instruction follows, and not its metadata.
    pub(super) fn more(&mut self) -> bool {
        self.text.parser.eat(b',') && self.text.parser.token.kind != Kind::Meta
    }

    pub(super) fn operand(&mut self, ty: TypeId) -> Parsed<Operand<'a>> {
        let start: usize = self.text.parser.token.start;
        let value: Result<Value, (Name<'a>, usize)> = match self.text.parser.eat_name(Kind::Local) {
            Some(name) => self.values.get(&name).copied().ok_or((name, start)),
            None => Ok(Value::Constant(self.text.constant(ty, 0)?)),
        };
        Ok(Operand { value, ty })
    }

    /// Adds an operand to the open instruction.
    pub(super) fn push(&mut self, Operand { value, ty }: Operand<'a>) {
        match value {
            Ok(value) => self.builder.operand(value, ty),
            Err((name, start)) => self.pending.push((self.builder.later(ty), name, start)),
        }
    }

    /// Parses an operand of this type, and adds it.
    pub(super) fn value(&mut self, ty: TypeId) -> Parsed<()> {
        self.operand(ty).map(|operand| self.push(operand))
    }

    /// Parses an operand after its type, and gives that.
    pub(super) fn typed_value(&mut self) -> Parsed<TypeId> {
        let ty: TypeId = self.text.ty()?;
        self.value(ty).map(|()| ty)
    }

    /// Parses this many typed operands, and gives the type of the last.
    pub(super) fn typed_values(&mut self, count: usize) -> Parsed<TypeId> {
        for _ in 1..count {
            self.typed_value()?;
            self.text.parser.expect(b',')?;
        }
        self.typed_value()
    }

    pub(super) fn block_name(&mut self) -> Parsed<Name<'a>> {
        Ok(self.text.parser.take(Kind::Local, "a block")?.name())
    }

    pub(super) fn add_target(&mut self, name: Name<'a>) {
        self.builder.target(BlockId(self.targets.len() as u32));
        self.targets.push(name);
    }

    /// Parses `label %name`, and adds it to the open instruction.
    pub(super) fn target(&mut self) -> Parsed<()> {
        self.text.parser.expect_word("label")?;
        self.block_name().map(|name| self.add_target(name))
    }

    /// Parses a list of blocks in brackets.
    pub(super) fn block_names(&mut self) -> Parsed<Vec<Name<'a>>> {
        let mut names: Vec<Name<'a>> = Vec::new();
        self.text.parser.expect(b'[')?;
        while self.text.parser.next_item(names.is_empty(), b']')? {
            self.text.parser.expect_word("label")?;
            names.push(self.block_name()?);
        }
        Ok(names)
    }

    pub(super) fn target_list(&mut self) -> Parsed<()> {
        self.block_names().map(|names| names.into_iter().for_each(|name| self.add_target(name)))
    }
}
