//! Decodes a module's block.

use std::borrow::Cow;

use bytes::Bytes;
use rayon::prelude::*;

use super::attributes::{self, Groups};
use super::body::{BodyDecoder, Context, DecodedBody};
use super::code::Remainder;
use super::codes::{block, module as code};
use super::metadata::{BitcodeMetadata, FunctionMetadata, Index};
use super::stream::{BlockInfo, Decoded, Entry, Reader, Record, Span, text};
use super::symbols::{SymbolRecord, Tables};
use super::types::FileTypes;
use super::values::{Budget, Pool};
use crate::builder::{is_debug_intrinsic, number_unnamed};
use crate::metadata::DebugInfo;
use crate::tables::AttributeTable;
use crate::{AttributeListId, Encoding, Function, Module, Symbol, SymbolId, SymbolKind, Type, TypeId};

/// Below this many bytes, starting threads costs more than it saves.
const PARALLEL_SIZE: u64 = 256 << 10;

/// The format from LLVM 5, whose names are in a string table after the module.
pub(super) const STRING_TABLE_FORMAT: u64 = 2;
/// The format of LLVM 3.3 to 4, whose names are in a block of the module.
const OWN_NAMES_FORMAT: u64 = 1;

/// The version of a module's format. Its record comes first, and before LLVM 3.3 there is none.
pub(super) fn format(data: &[u8], span: Span) -> Decoded<u64> {
    let (no_info, mut record): (BlockInfo, Record) = Default::default();
    let mut reader: Reader<'_> = no_info.open(data, span)?;
    while let Some(code) = reader.next_record(&mut record)? {
        if code == code::VERSION {
            return Ok(record.get(0));
        }
    }
    Ok(0)
}

/// A module's own records, and where its inner blocks are.
#[derive(Default)]
pub(super) struct Outline {
    pub(super) info: BlockInfo,
    pub(super) blocks: Vec<Span>,
    pub(super) bodies: Vec<Span>,
    pub(super) symbols: Vec<SymbolRecord>,
    has_own_names: bool,
    collectors: Vec<Box<str>>,
    triple: String,
    data_layout: String,
    source_filename: String,
}

impl Outline {
    pub(super) fn read(data: &[u8], span: Span) -> Decoded<Self> {
        let mut outline: Self = Self::default();
        let no_info: BlockInfo = BlockInfo::default();
        let mut reader: Reader<'_> = no_info.open(data, span)?;
        let mut record: Record = Record::default();
        // The operands that place a symbol's name in the string table, where records lack them.
        let lacking: usize = match format(data, span)? {
            STRING_TABLE_FORMAT => 0,
            OWN_NAMES_FORMAT => 2,
            other => return Err(reader.error(format!("format {other} is unknown"))),
        };
        outline.has_own_names = lacking > 0;
        loop {
            match reader.next(&mut record)? {
                Entry::Record(code::TRIPLE) => outline.triple = text(&record.operands).into(),
                Entry::Record(code::DATA_LAYOUT) => outline.data_layout = text(&record.operands).into(),
                Entry::Record(code::SOURCE_FILENAME) => {
                    outline.source_filename = text(&record.operands).into()
                }
                Entry::Record(code::GC_NAME) => outline.collectors.push(text(&record.operands)),
                Entry::Record(code @ (code::VARIABLE | code::FUNCTION | code::ALIAS | code::IFUNC)) => {
                    if lacking + record.operands.len() < 6 {
                        return Err(reader.malformed(code));
                    }
                    let operands: [u32; 19] = std::array::from_fn(|index| {
                        index.checked_sub(lacking).map_or(0, |at| record.get(at) as u32)
                    });
                    outline.symbols.push(SymbolRecord { code, bit: reader.entry, operands });
                }
                Entry::Record(_) => {}
                Entry::Block(inner) if inner.id == block::INFO => {
                    outline.info = BlockInfo::read(data, inner)?
                }
                Entry::Block(inner) if inner.id == block::FUNCTION => outline.bodies.push(inner),
                Entry::Block(inner) => outline.blocks.push(inner),
                Entry::End if reader.cursor.bit.next_multiple_of(32) == span.end => return Ok(outline),
                Entry::End => return Err(reader.error("the block ends before its stated length")),
            }
        }
    }

    pub(super) fn span(&self, id: u32) -> Option<Span> {
        self.blocks.iter().find(|span| span.id == id).copied()
    }

    /// Decodes an inner block, which is left out when it would be empty.
    pub(super) fn block<T: Default>(
        &self,
        data: &[u8],
        id: u32,
        read: impl FnOnce(Reader<'_>) -> Decoded<T>,
    ) -> Decoded<T> {
        self.span(id).map_or_else(|| Ok(T::default()), |span| read(self.info.open(data, span)?))
    }
}

pub(super) fn read(
    data: &Bytes,
    span: Span,
    identification: Option<String>,
    names: &[u8],
) -> Decoded<Module> {
    let mut outline: Outline = Outline::read(data, span)?;
    let names: Cow<'_, [u8]> = match outline.span(block::VALUE_NAMES).filter(|_| outline.has_own_names) {
        Some(own) => super::names::read(outline.info.open(data, own)?, &mut outline.symbols)?.into(),
        None => names.into(),
    };
    let mut types: FileTypes = outline.block(data, block::TYPES, FileTypes::read)?;
    let llvm: Option<u32> = identification.as_deref().and_then(crate::producer::llvm_of_identification);
    let mut attributes: AttributeTable = AttributeTable::default();
    let groups: Groups = outline.block(data, block::ATTRIBUTE_GROUPS, |reader| {
        attributes::read_groups(reader, &types, llvm, &mut attributes)
    })?;
    let mut lists: Vec<AttributeListId> = outline.block(data, block::ATTRIBUTE_LISTS, |reader| {
        attributes::read_lists(reader, &groups, &mut attributes)
    })?;
    lists.resize(lists.len().max(1), AttributeListId::default());

    let mut values: Pool = Pool::default();
    values.budget = Budget::for_bytes((span.end - span.start) / 8);
    values
        .values
        .extend(outline.symbols.iter().zip(0..).map(|(record, id)| record.value(SymbolId(id), &mut types)));
    outline.block(data, block::CONSTANTS, |reader| {
        values.read_constants(reader, &types, &mut Record::default())
    })?;
    let tables: Tables<'_> = Tables {
        names: &names,
        types: &types,
        lists: &lists,
        collectors: &outline.collectors,
        values: &values,
    };
    let mut symbols: Vec<Symbol> = read_symbols(&outline, span, &tables)?;
    let functions: Vec<(SymbolId, FunctionMetadata)> =
        read_bodies(data, &outline, span, &tables, &mut symbols)?;
    values.budget.check()?;

    let index: Option<Index> =
        outline.span(block::METADATA).map(|span| Index::read(data, &outline.info, span)).transpose()?;
    let metadata: BitcodeMetadata = BitcodeMetadata {
        data: data.clone(),
        info: outline.info,
        module: index.unwrap_or_default(),
        functions,
        remainder: Remainder::new(span, types.ids),
    };
    let flags: Vec<(String, u64)> =
        metadata.named("llvm.module.flags").filter_map(|id| metadata.flag(id, &values)).collect();
    let idents: Vec<String> = metadata.named("llvm.ident").filter_map(|id| metadata.ident(id)).collect();
    let debug: DebugInfo =
        DebugInfo { units: metadata.named("llvm.dbg.cu").collect(), source: Box::new(metadata) };
    Ok(Module {
        encoding: Encoding::Bitcode,
        member: String::new(),
        producer: crate::producer::producer(identification, idents, &debug),
        triple: outline.triple,
        source_filename: outline.source_filename,
        flags,
        types: types.table.finish(&outline.data_layout),
        data_layout: outline.data_layout,
        attributes: attributes.finish(),
        symbols,
        losses: Vec::new(),
        debug,
        decoded: Default::default(),
    })
}

fn read_symbols(outline: &Outline, span: Span, tables: &Tables<'_>) -> Decoded<Vec<Symbol>> {
    let mut symbols: Vec<Symbol> = Vec::with_capacity(outline.symbols.len());
    // Names do not overlap, so together they cannot be much longer than their table.
    let mut budget: usize = tables.names.len() * 2;
    for record in &outline.symbols {
        let malformed = || span.error(record.bit, "a symbol's record is malformed");
        budget = budget.checked_sub(record.operands[1] as usize).ok_or_else(malformed)?;
        let symbol: Symbol = record.decode(tables).ok_or_else(malformed)?;
        if let Some(function) = symbol.function() {
            // Each function copies its collector's name, and each body lists its parameters.
            tables.values.budget.spend(function.gc.as_deref().map_or(0, str::len));
            if let (Type::Function { parameters, .. }, true) =
                (tables.types.table.get(function.ty), record.has_body())
            {
                tables.values.budget.spend(parameters.len());
            }
        }
        tables.values.budget.check()?;
        symbols.push(symbol);
    }
    number_unnamed(&mut symbols);
    Ok(symbols)
}

/// Gives each defined function its body.
fn read_bodies(
    data: &[u8],
    outline: &Outline,
    span: Span,
    tables: &Tables<'_>,
    symbols: &mut [Symbol],
) -> Decoded<Vec<(SymbolId, FunctionMetadata)>> {
    let defined: Vec<(SymbolId, TypeId)> = (outline.symbols.iter().zip(&*symbols).zip(0..))
        .filter(|((record, _), _)| record.has_body())
        .filter_map(|((_, symbol), id)| Some((SymbolId(id), symbol.function()?.ty)))
        .collect();
    if defined.len() != outline.bodies.len() {
        let message: String =
            format!("{} functions are defined, with {} bodies", defined.len(), outline.bodies.len());
        return Err(span.error(span.start, message));
    }
    let other = |name: &str| tables.types.table.find(&Type::Other(name.into()));
    let stack: Option<u32> =
        outline.data_layout.split('-').find_map(|part| part.strip_prefix('A')?.parse().ok());
    let context: Context<'_> = Context {
        data,
        info: &outline.info,
        types: tables.types,
        lists: tables.lists,
        values: tables.values,
        bundle_tags: &Vec::from_iter(
            outline.block(data, block::BUNDLE_TAGS, read_strings)?.into_iter().map(Into::into),
        ),
        debug_intrinsics: &symbols
            .iter()
            .map(|symbol| is_debug_intrinsic(symbol.name.as_bytes()))
            .collect::<Vec<bool>>(),
        boolean: tables.types.table.find(&Type::Integer { bits: 1 }),
        token: other("token"),
        metadata: other("metadata"),
        label: other("label"),
        stack_pointer: tables.types.table.find(&Type::Pointer { address_space: stack.unwrap_or(0) }),
    };
    let decode =
        |decoder: &mut BodyDecoder<'_>, index: usize| decoder.decode(outline.bodies[index], defined[index].1);
    // Every result is kept, so that the error is the first one whatever the number of threads.
    let decoded: Vec<Decoded<DecodedBody>> = if (span.end - span.start) / 8 < PARALLEL_SIZE {
        let mut decoder: BodyDecoder<'_> = BodyDecoder::new(&context);
        (0..defined.len()).map(|index| decode(&mut decoder, index)).collect()
    } else {
        (0..defined.len()).into_par_iter().map_init(|| BodyDecoder::new(&context), decode).collect()
    };

    let mut functions: Vec<(SymbolId, FunctionMetadata)> = Vec::with_capacity(defined.len());
    let mut block_addresses: Vec<(u64, u64)> = tables.values.block_addresses.clone();
    for (&(id, _), decoded) in defined.iter().zip(decoded) {
        let decoded: DecodedBody = decoded?;
        if let SymbolKind::Function(function) = &mut symbols[id.index()].kind {
            function.body = Some(decoded.body);
        }
        functions.push((id, decoded.metadata));
        block_addresses.extend(decoded.block_addresses);
    }
    for (function, block) in block_addresses {
        let kind: Option<&mut SymbolKind> = symbols.get_mut(function as usize).map(|symbol| &mut symbol.kind);
        if let Some(SymbolKind::Function(Function { body: Some(body), .. })) = kind
            && let Some(block) = body.blocks.get_mut(block as usize)
        {
            block.address_taken = true;
        }
    }
    Ok(functions)
}

/// The text of each record.
pub(super) fn read_strings(mut reader: Reader<'_>) -> Decoded<Vec<Box<str>>> {
    let mut record: Record = Record::default();
    let mut strings: Vec<Box<str>> = Vec::new();
    while reader.next_record(&mut record)?.is_some() {
        strings.push(text(&record.operands));
    }
    Ok(strings)
}
