//! Decodes functions, symbols and constants in full, from the bytes that the summary keeps.

mod call;
mod constants;
mod function;
mod instruction;
mod operators;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::constants::{ConstantBlock, Scope};
use self::function::FunctionDecoder;
use super::codes::{block, metadata};
use super::metadata::{BitcodeMetadata, optional};
use super::module::{Outline, read_strings};
use super::stream::{Decoded, Reader, Record, Span, text};
use crate::code::attachment::Kind;
use crate::code::builder::Builder;
use crate::code::nodes::{Item, Tuples};
use crate::code::source::CodeSource;
use crate::code::{Code, ConstantId, Global};
use crate::limits::MAX_ATTACHED_SIZE;
use crate::metadata::{NodeId, Source};
use crate::tables::lossy;
use crate::{Error, Module, SymbolId, TypeId};

/// What the summary leaves behind for this decoder.
pub(super) struct Remainder {
    module: Span,
    /// The id of each of the file's types.
    types: Vec<TypeId>,
    tables: OnceLock<Decoded<Box<Tables>>>,
}

impl Remainder {
    pub(super) fn new(module: Span, types: Vec<TypeId>) -> Self {
        Self { module, types, tables: OnceLock::new() }
    }

    #[inline]
    fn ty(&self, index: u64) -> Option<TypeId> {
        self.types.get(index as usize).copied()
    }
}

/// What every function of a module needs.
struct Tables {
    /// In the order of [`BitcodeMetadata::functions`].
    bodies: Vec<Span>,
    symbols: Vec<SymbolEntry>,
    constants: ConstantBlock,
    bundle_tags: Vec<Arc<str>>,
    /// By the file's number for it.
    kinds: FxHashMap<u64, Kind>,
}

struct SymbolEntry {
    /// `None` if its record is malformed.
    global: Option<Global>,
    /// A value id.
    initializer: u32,
    /// Where its record is.
    bit: u64,
    address: OnceLock<ConstantId>,
}

impl Tables {
    fn read(file: &BitcodeMetadata) -> Decoded<Box<Self>> {
        let outline: Outline = Outline::read(&file.data, file.remainder.module)?;
        let symbols: Vec<SymbolEntry> = (outline.symbols.iter())
            .map(|record| SymbolEntry {
                global: record.global(&file.remainder.types),
                initializer: record.initializer(),
                bit: record.bit,
                address: OnceLock::new(),
            })
            .collect();
        let constants: ConstantBlock = match outline.span(block::CONSTANTS) {
            Some(span) => ConstantBlock::read(file, span, symbols.len() as u32)?,
            None => ConstantBlock::empty(symbols.len() as u32),
        };
        let tags: Vec<Box<str>> = outline.block(&file.data, block::BUNDLE_TAGS, read_strings)?;
        Ok(Box::new(Self {
            kinds: outline.block(&file.data, block::METADATA_KINDS, read_kinds)?,
            bundle_tags: tags.into_iter().map(Arc::from).collect(),
            bodies: outline.bodies,
            symbols,
            constants,
        }))
    }
}

fn read_kinds(mut reader: Reader<'_>) -> Decoded<FxHashMap<u64, Kind>> {
    let mut record: Record = Record::default();
    let mut kinds: FxHashMap<u64, Kind> = FxHashMap::default();
    while let Some(code) = reader.next_record(&mut record)? {
        if let (metadata::KIND, [number, name @ ..]) = (code, &record.operands[..]) {
            kinds.extend(Kind::named(text(name).as_bytes()).map(|kind| (*number, kind)));
        }
    }
    Ok(kinds)
}

impl BitcodeMetadata {
    fn scope<'a>(&'a self, module: &'a Module) -> Result<Scope<'a>, Error> {
        match self.remainder.tables.get_or_init(|| Tables::read(self)) {
            Ok(tables) => Ok(Scope { module, file: self, tables, local: None }),
            Err(error) => Err(Error::clone(error)),
        }
    }
}

impl CodeSource for BitcodeMetadata {
    fn code(&self, builder: Builder<'_>) -> Result<Code, Error> {
        let scope: Scope<'_> = self.scope(builder.module)?;
        let position: Option<usize> = self.position(builder.function());
        let span: Span = scope.tables.bodies[position.ok_or(Error::NoCode("it has no body in the file"))?];
        FunctionDecoder::decode(scope, span, builder).map_err(|error| *error)
    }

    fn global(&self, module: &Module, symbol: SymbolId) -> Result<Global, Error> {
        let entry: &SymbolEntry = &self.scope(module)?.tables.symbols[symbol.index()];
        entry.global.ok_or_else(|| *self.remainder.module.error(entry.bit, "a symbol's record is malformed"))
    }

    fn initializer(&self, module: &Module, symbol: SymbolId) -> Result<ConstantId, Error> {
        let scope: Scope<'_> = self.scope(module)?;
        let entry: &SymbolEntry = &scope.tables.symbols[symbol.index()];
        let locate = |message: &str| *self.remainder.module.error(entry.bit, message);
        scope.constant(entry.initializer).map_err(|invalid| invalid.into_error(locate))
    }

    fn flags(&self) -> Vec<NodeId> {
        self.named("llvm.module.flags").collect()
    }

    fn module_tuples<'a>(&'a self, module: &'a Module) -> Result<Box<dyn Tuples + 'a>, Error> {
        Ok(Box::new(BitcodeTuples { scope: self.scope(module)?, function: None, work: 0 }))
    }
}

/// The metadata that a function, or the module, sees.
struct BitcodeTuples<'a> {
    scope: Scope<'a>,
    function: Option<SymbolId>,
    work: u64,
}

impl BitcodeTuples<'_> {
    fn record(&mut self, id: NodeId) -> Option<(u32, Record)> {
        let (code, record): (u32, Record) = self.scope.file.record(self.function, id)?;
        self.work += record.operands.len() as u64;
        Some((code, record))
    }

    fn item(&mut self, id: NodeId) -> Option<Item> {
        Some(match self.record(id) {
            Some((metadata::VALUE, value)) => Item::Constant(self.scope.constant(value.get(1) as u32).ok()?),
            Some((metadata::STRING, _)) | None => {
                let text: Cow<'_, [u8]> = self.scope.file.string(self.function, id)?;
                Item::Text(lossy(&text))
            }
            Some(_) => Item::Node(id),
        })
    }
}

impl Tuples for BitcodeTuples<'_> {
    fn visit(&mut self, id: NodeId, take: &mut dyn FnMut(Item) -> Option<()>) -> Option<()> {
        let (metadata::TUPLE | metadata::DISTINCT_TUPLE, record) = self.record(id)? else { return None };
        for &stored in &record.operands {
            (self.work <= MAX_ATTACHED_SIZE).then_some(())?;
            take(optional(stored).and_then(|id| self.item(id)).unwrap_or(Item::Other))?;
        }
        Some(())
    }

    fn work(&self) -> u64 {
        self.work
    }
}
