//! Decodes functions, symbols and constants in full, by parsing again where the summary found them.

mod call;
mod constants;
mod floats;
mod function;
mod instruction;
mod operators;
mod symbols;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use self::function::FunctionDecoder;
use super::lexer::{self, Kind, Lexer, Name, Token};
use super::metadata::TextMetadata;
use super::parser::{Fault, Parsed, Parser, newlines};
use super::types::lettered_address_space;
use crate::code::builder::Builder;
use crate::code::nodes::{Item, Tuples};
use crate::code::source::CodeSource;
use crate::code::{Code, ConstantId, Global, Invalid};
use crate::metadata::NodeId;
use crate::tables::{lossy, map_parts};
use crate::{BlockId, Error, Module, SymbolId, Type, TypeId};

/// What the summary leaves behind for this decoder.
#[derive(Default)]
pub(super) struct Remainder {
    /// By symbol: where it is defined or declared, or else where it is first used.
    pub(super) symbols: Vec<u32>,
    /// Where each named type is defined.
    pub(super) types: Vec<(u32, TypeId)>,
    /// The blocks that a `blockaddress` names.
    pub(super) taken_blocks: FxHashMap<SymbolId, Names<BlockId>>,
    /// The operands of `!llvm.module.flags`.
    pub(super) flags: Vec<NodeId>,
    pub(super) tables: OnceLock<Tables>,
    /// How many each stretch of the text has.
    pub(super) newlines: OnceLock<Box<[usize]>>,
}

/// What every function of a module needs.
#[derive(Default)]
pub(super) struct Tables {
    symbols: Names<SymbolId>,
    types: Names<TypeId>,
    /// The entries of the data layout that an address space may name. Each parser gets a copy.
    address_spaces: Box<str>,
}

/// What names stand for, however they are escaped.
#[derive(Default)]
pub(super) struct Names<T> {
    numbers: FxHashMap<u32, T>,
    texts: FxHashMap<Box<[u8]>, T>,
}

impl<T: Copy> Names<T> {
    pub(super) fn insert(&mut self, name: Name<'_>, value: T) {
        match name {
            Name::Number(number) => self.numbers.insert(number, value),
            Name::Text(text) => self.texts.insert(lexer::unescape(text).into(), value),
        };
    }

    fn get(&self, name: Name<'_>) -> Option<T> {
        match name {
            Name::Number(number) => self.numbers.get(&number).copied(),
            Name::Text(text) => self.texts.get(&*lexer::unescape(text)).copied(),
        }
    }
}

impl Tables {
    fn read(file: &TextMetadata, data_layout: &str) -> Self {
        let first = |offset: u32, kind: Kind| {
            let mut lexer: Lexer<'_> = Lexer::new(&file.text, offset as usize);
            loop {
                let token: Token<'_> = lexer.next();
                if token.kind == kind || token.kind == Kind::End {
                    return token.name();
                }
            }
        };
        let entry =
            |letter: char| format!("{letter}{}", lettered_address_space(data_layout, &letter.to_string()));
        let mut tables: Self =
            Self { address_spaces: ['A', 'G', 'P'].map(entry).join("-").into(), ..Self::default() };
        for (&offset, id) in file.remainder.symbols.iter().zip(0..) {
            tables.symbols.insert(first(offset, Kind::Global), SymbolId(id));
        }
        for &(offset, id) in &file.remainder.types {
            tables.types.insert(first(offset, Kind::Local), id);
        }
        tables
    }
}

/// A parser that gives the ids of a finished module.
struct Decoder<'a> {
    parser: Parser<'a>,
    module: &'a Module,
    file: &'a TextMetadata,
    tables: &'a Tables,
    /// The module's id for each of the parser's types.
    types: Vec<TypeId>,
    /// How many bytes of metadata were parsed.
    work: u64,
}

impl<'a> Decoder<'a> {
    fn new(file: &'a TextMetadata, module: &'a Module, offset: usize) -> Self {
        let mut parser: Parser<'a> = Parser::new(&file.text, offset);
        let tables: &Tables = file.remainder.tables.get_or_init(|| Tables::read(file, &module.data_layout));
        parser.part.data_layout = Some(tables.address_spaces.clone());
        Self { parser, module, file, tables, types: Vec::new(), work: 0 }
    }

    fn at_symbol(file: &'a TextMetadata, module: &'a Module, symbol: SymbolId) -> Self {
        Self::new(file, module, file.remainder.symbols[symbol.index()] as usize)
    }

    fn ty(&mut self) -> Parsed<TypeId> {
        let parsed: TypeId = self.parser.ty()?;
        // The parser numbers a type after its parts.
        while self.types.len() <= parsed.index() {
            let next: TypeId = TypeId(self.types.len() as u32);
            let id: TypeId = if let Some(name) = self.parser.part.stands_in_for(next) {
                self.tables.types.get(name).ok_or_else(|| self.fault("a named type is never defined"))?
            } else {
                let mut ty: Type = self.parser.part.types.get(next).clone();
                map_parts(&mut ty, |part| self.types[part.index()]);
                self.module.types.intern(ty)
            };
            self.types.push(id);
        }
        Ok(self.types[parsed.index()])
    }

    /// Parses an optional `addrspace(N)` of a function or a call.
    fn program_address_space(&mut self) -> Parsed<u32> {
        let stated: bool = self.parser.token.word() == b"addrspace";
        if stated { self.parser.address_space() } else { Ok(self.module.layout().program_address_space()) }
    }

    /// Parses the number after `align`, and gives its binary logarithm.
    fn alignment(&mut self) -> Parsed<Option<u8>> {
        Ok(self.parser.number::<u64>()?.checked_ilog2().map(|log| log as u8))
    }

    /// A fault in what was just parsed.
    #[cold]
    fn fault(&self, message: &str) -> Fault {
        Fault::new(self.parser.previous_end.saturating_sub(1), message)
    }

    #[inline]
    fn valid<T>(&self, result: Result<T, Invalid>) -> Parsed<T> {
        result.map_err(|invalid| Fault::invalid(self.parser.previous_end.saturating_sub(1), invalid))
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.parser.eat_word("null") {
            Ok(Item::Other)
        } else if let Some(text) = self.metadata_string() {
            Ok(Item::Text(lossy(&lexer::unescape(text))))
        } else if self.parser.token.kind == Kind::Meta || self.parser.at(b'!') {
            self.parser.node().map(Item::Node)
        } else {
            self.typed_constant(0).map(Item::Constant)
        }
    }

    /// Takes `!"text"`, if that is next.
    fn metadata_string(&mut self) -> Option<&'a [u8]> {
        let text: Token<'a> =
            self.parser.at(b'!').then(|| self.parser.peek()).filter(|it| it.kind == Kind::String)?;
        self.parser.advance();
        self.parser.advance();
        Some(text.text)
    }

    fn tuple(&mut self, take: &mut dyn FnMut(Item) -> Option<()>) -> Option<()> {
        self.parser.eat_word("distinct");
        (self.parser.eat(b'!') && self.parser.eat(b'{')).then_some(())?;
        let mut first: bool = true;
        while self.parser.next_item(std::mem::take(&mut first), b'}').ok()? {
            take(self.item().ok()?)?;
        }
        Some(())
    }
}

impl Tuples for Decoder<'_> {
    fn visit(&mut self, id: NodeId, take: &mut dyn FnMut(Item) -> Option<()>) -> Option<()> {
        let start: usize = self.file.offset(id).filter(|&offset| offset < self.file.text.len())?;
        self.parser.seek(start);
        let visited: Option<()> = self.tuple(take);
        self.work += self.parser.lexer.position.saturating_sub(start) as u64;
        visited
    }

    fn work(&self) -> u64 {
        self.work
    }
}

impl TextMetadata {
    /// Each of many functions may fail, so the lines before it are not counted from the start each time.
    fn error(&self, fault: Fault) -> Error {
        const STRETCH: usize = 1 << 16;
        let counts: &[usize] =
            self.remainder.newlines.get_or_init(|| self.text.chunks(STRETCH).map(newlines).collect());
        fault.into_error_with(&self.text, |before| {
            let whole: usize = before.len() / STRETCH;
            counts[..whole].iter().sum::<usize>() + newlines(&before[whole * STRETCH..])
        })
    }
}

impl CodeSource for TextMetadata {
    fn code(&self, builder: Builder<'_>) -> Result<Code, Error> {
        let decoder: Decoder<'_> = Decoder::at_symbol(self, builder.module, builder.function());
        FunctionDecoder::decode(decoder, builder).map_err(|fault| self.error(fault))
    }

    fn global(&self, module: &Module, symbol: SymbolId) -> Result<Global, Error> {
        Decoder::at_symbol(self, module, symbol).global(symbol).map_err(|fault| self.error(fault))
    }

    fn initializer(&self, module: &Module, symbol: SymbolId) -> Result<ConstantId, Error> {
        Decoder::at_symbol(self, module, symbol).initializer(symbol).map_err(|fault| self.error(fault))
    }

    fn flags(&self) -> Vec<NodeId> {
        self.remainder.flags.clone()
    }

    fn module_tuples<'a>(&'a self, module: &'a Module) -> Result<Box<dyn Tuples + 'a>, Error> {
        Ok(Box::new(Decoder::new(self, module, self.text.len())))
    }
}
