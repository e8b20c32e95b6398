//! Parses top-level entities.

use super::attributes::Place;
use super::body::Local;
use super::keywords::{self, Class};
use super::lexer::{self, Kind, Name, Token};
use super::parser::{Definition, Parsed, Parser, Part};
use crate::metadata::NodeId;
use crate::tables::lossy;
use crate::{
    AttributeListId, AttributeSetId, Function, Linkage, Operand, Symbol, SymbolId, SymbolKind, Type, TypeId,
    UnnamedAddr, Variable,
};

/// The words before a global value's type.
#[derive(Default)]
struct Header {
    linkage: Option<Linkage>,
    dso_local: bool,
    hidden: bool,
}

pub(super) struct Parameters {
    types: Vec<TypeId>,
    sets: Vec<AttributeSetId>,
    variadic: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn parse(mut self) -> Parsed<Part<'a>> {
        while self.token.kind != Kind::End {
            self.entity()?;
        }
        Ok(self.part)
    }

    pub(super) fn entity(&mut self) -> Parsed<()> {
        self.builder.body.references.clear();
        match (self.token.kind, self.token.word()) {
            (Kind::Meta, _) => self.metadata_definition(),
            (Kind::Global, _) => self.global(),
            (Kind::Local, _) => self.type_definition(),
            (_, b"define" | b"declare") => self.function(),
            (_, b"attributes") => self.attribute_group(),
            (_, b"source_filename" | b"target") => self.setting(),
            (_, b"module") => self.module_assembly(),
            (_, b"uselistorder" | b"uselistorder_bb") => self.use_list_order(),
            (Kind::Comdat, _) => {
                self.advance();
                self.expect(b'=')?;
                self.expect_word("comdat")?;
                self.take(Kind::Word, "a kind of comdat").map(drop)
            }
            // An entry of the ThinLTO summary, such as `^0 = module: (...)`.
            (Kind::Punct(b'^'), _) => {
                self.advance();
                self.number::<u64>()?;
                self.expect(b'=')?;
                self.take(Kind::Label, "a summary entry")?;
                self.skip_quietly()
            }
            _ => Err(self.expected("a function, a global, a type, attributes or metadata")),
        }
    }

    fn setting(&mut self) -> Parsed<()> {
        self.eat_word("target");
        let key: &[u8] = self.token.word();
        if !matches!(key, b"triple" | b"datalayout" | b"source_filename") {
            return Err(self.expected("`triple` or `datalayout`"));
        }
        self.advance();
        self.expect(b'=')?;
        let value: Option<Box<str>> = Some(self.string()?);
        match key {
            b"triple" => self.part.triple = value,
            b"datalayout" => self.part.data_layout = value,
            _ => self.part.source_filename = value,
        }
        Ok(())
    }

    fn module_assembly(&mut self) -> Parsed<()> {
        self.advance();
        self.expect_word("asm")?;
        self.skip_parentheses()?;
        self.take(Kind::String, "a string")?;
        while self.token.kind == Kind::String {
            self.advance();
        }
        Ok(())
    }

    pub(super) fn use_list_order(&mut self) -> Parsed<()> {
        while !(self.eat(b',') && self.at(b'{')) {
            self.skip_quietly()?;
        }
        self.skip_quietly()
    }

    fn attribute_group(&mut self) -> Parsed<()> {
        self.advance();
        let number: u64 =
            lexer::number(self.token.text).ok_or_else(|| self.expected("an attribute group"))?;
        self.take(Kind::Group, "an attribute group")?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let set: AttributeSetId = self.attributes(Place::Function)?;
        self.part.groups.push((number, set));
        self.expect(b'}')
    }

    fn metadata_definition(&mut self) -> Parsed<()> {
        let name: Name<'a> = self.take(Kind::Meta, "metadata")?.name();
        let start: usize = self.lexer.position;
        if !self.at(b'=') {
            return Err(self.expected("`=`"));
        }
        match name {
            Name::Number(number) => {
                self.part.nodes.push((number, start as u32));
                let start: usize = super::metadata::index_lines(self.lexer.text, start, &mut self.part.nodes);
                self.seek(start);
                self.node().map(drop)
            }
            Name::Text(name) => {
                self.advance();
                self.expect(b'!')?;
                self.expect(b'{')?;
                let mut first: bool = true;
                while self.next_item(std::mem::take(&mut first), b'}')? {
                    let node: NodeId = self.node()?;
                    self.part.named_nodes.push((name, node));
                }
                Ok(())
            }
        }
    }

    fn header(&mut self) -> Parsed<Header> {
        let mut header: Header = Header::default();
        loop {
            match self.token.word() {
                b"global" | b"constant" | b"alias" | b"ifunc" => return Ok(header),
                word if keywords::class(word) != Class::Header => return Ok(header),
                b"dso_local" => header.dso_local = true,
                b"hidden" | b"protected" => header.hidden = true,
                word => header.linkage = Linkage::of_keyword(word).or(header.linkage),
            }
            self.advance();
            self.skip_parentheses()?;
        }
    }

    fn define(
        &mut self,
        start: usize,
        name: Token<'a>,
        header: &Header,
        kind: SymbolKind,
        subprogram: Option<NodeId>,
    ) {
        let linkage: Linkage = header.linkage.unwrap_or(Linkage::External);
        let dso_local: bool =
            header.dso_local || linkage.is_local() || (header.hidden && linkage != Linkage::ExternWeak);
        let symbol: Symbol = Symbol { name: lossy(&lexer::unescape(name.text)), linkage, dso_local, kind };
        self.part.definitions.push(Definition { name: name.name(), symbol, start, subprogram });
    }

    fn global(&mut self) -> Parsed<()> {
        let name: Token<'a> = self.take(Kind::Global, "a global name")?;
        self.expect(b'=')?;
        let header: Header = self.header()?;
        let kind: SymbolKind = if self.eat_word("alias") {
            SymbolKind::Alias(self.alias_target()?)
        } else if self.eat_word("ifunc") {
            SymbolKind::IFunc(self.alias_target()?)
        } else if self.eat_word("global") || self.eat_word("constant") {
            let ty: TypeId = self.ty()?;
            let defined: bool = !matches!(header.linkage, Some(Linkage::External | Linkage::ExternWeak));
            if defined {
                self.value(ty)?;
            }
            SymbolKind::Variable(Variable {
                defined,
                references: self.builder.body.references.as_slice().into(),
            })
        } else {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        };
        while self.eat(b',') {
            if self.token.kind == Kind::Meta {
                self.attachment()?;
            } else {
                self.global_property()?;
            }
        }
        self.attributes(Place::Function)?;
        self.define(name.start, name, &header, kind, None);
        Ok(())
    }

    pub(super) fn global_property(&mut self) -> Parsed<()> {
        self.take(Kind::Word, "a property of a global")?;
        let has_value: bool =
            matches!(self.token.kind, Kind::String | Kind::Punct(b'(')) || self.token.unsigned().is_some();
        if has_value { self.skip_quietly() } else { Ok(()) }
    }

    fn alias_target(&mut self) -> Parsed<Option<SymbolId>> {
        self.ty()?;
        self.expect(b',')?;
        // An expression may stand here without its type.
        if keywords::class(self.token.word()) != Class::Free {
            self.ty()?;
        }
        self.constant()
    }

    pub(super) fn calling_convention(&mut self) -> Parsed<u32> {
        if self.eat_word("cc") {
            return self.number();
        }
        if self.eat_word("riscv_vls_cc") {
            self.expect(b'(')?;
            let length: u32 = self.number()?;
            self.expect(b')')?;
            return Ok(107 + length.trailing_zeros());
        }
        let convention: Option<u32> = keywords::calling_convention(self.token.word());
        self.advance_if(convention.is_some());
        Ok(convention.unwrap_or(0))
    }

    fn function(&mut self) -> Parsed<()> {
        let start: usize = self.token.start;
        let defined: bool = self.token.text == b"define";
        self.advance();
        self.attachments()?;
        let header: Header = self.header()?;
        let calling_convention: u32 = self.calling_convention()?;
        let result_set: AttributeSetId = self.attributes(Place::Value)?;
        let result: TypeId = self.ty()?;
        let name: Token<'a> = self.take(Kind::Global, "the function's name")?;
        let Parameters { types, sets: parameter_sets, variadic } = self.parameters()?;
        let ty: TypeId =
            self.part.types.intern(Type::Function { result, parameters: types.into(), variadic });
        let unnamed_addr: UnnamedAddr = self.unnamed_addr();
        self.address_space()?;
        let function_set: AttributeSetId = self.attributes(Place::Function)?;
        let attributes: AttributeListId =
            self.part.attributes.list(function_set, result_set, &parameter_sets);
        let mut function: Function =
            Function { unnamed_addr, ..Function::new(ty, attributes, calling_convention) };
        while self.function_property(&mut function)? {}
        let mut subprogram: Option<NodeId> = None;
        if defined {
            subprogram = self.attachments()?;
            self.builder.body.references.clear();
            function.body = Some(self.body()?);
        }
        self.define(start, name, &header, SymbolKind::Function(function), subprogram);
        Ok(())
    }

    pub(super) fn unnamed_addr(&mut self) -> UnnamedAddr {
        if self.eat_word("unnamed_addr") {
            UnnamedAddr::Global
        } else if self.eat_word("local_unnamed_addr") {
            UnnamedAddr::Local
        } else {
            UnnamedAddr::None
        }
    }

    /// Parses a function's parameters, which become its first locals.
    pub(super) fn parameters(&mut self) -> Parsed<Parameters> {
        self.locals.clear();
        let mut types: Vec<TypeId> = Vec::new();
        let mut sets: Vec<AttributeSetId> = Vec::new();
        let mut variadic: bool = false;
        self.expect(b'(')?;
        while self.next_item(types.is_empty() && !variadic, b')')? {
            if self.eat_word("...") {
                variadic = true;
                continue;
            }
            let position: u32 = types.len() as u32;
            types.push(self.ty()?);
            sets.push(self.attributes(Place::Value)?);
            let name: Option<Name<'a>> = self.eat_name(Kind::Local);
            let name: Name<'a> = self.locals.name(name);
            self.locals.values.insert(name, Local::Parameter(position));
        }
        Ok(Parameters { types, sets, variadic })
    }

    /// Parses one of the properties after a function's attributes, and tells whether there was one.
    pub(super) fn function_property(&mut self, function: &mut Function) -> Parsed<bool> {
        if self.eat_word("section") || self.eat_word("partition") || self.eat_word("align") {
            self.skip_quietly()?;
        } else if self.eat_word("comdat") || self.eat_word("prefalign") {
            self.skip_parentheses()?;
        } else if self.eat_word("gc") {
            function.gc = Some(self.string()?);
        } else if self.eat_word("prefix") || self.eat_word("prologue") {
            self.typed_value()?;
        } else if self.eat_word("personality") {
            if let Operand::Symbol(symbol) = self.typed_value()?.value {
                function.personality = Some(symbol);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Parses a function's metadata, and gives its `!dbg`.
    fn attachments(&mut self) -> Parsed<Option<NodeId>> {
        let mut subprogram: Option<NodeId> = None;
        while self.token.kind == Kind::Meta {
            subprogram = self.attachment()?.or(subprogram);
        }
        Ok(subprogram)
    }
}
