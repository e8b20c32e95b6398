//! Indexes metadata blocks, and decodes their nodes on demand.

mod forward;

use std::borrow::Cow;
use std::sync::OnceLock;

use bytes::Bytes;

use super::code::Remainder;
use super::codes::metadata as code;
use super::stream::{Abbreviation, BlockInfo, Cursor, Decoded, Entry, Reader, Record, Span, text};
use super::values::Pool;
use crate::code::source::CodeSource;
use crate::inlined::{InlinedScope, Nodes};
use crate::metadata::{Location, Node, NodeCache, NodeId, Source, distinct, language_of_name};
use crate::tables::lossy;
use crate::{LocationId, SymbolId};

/// Where the strings and nodes of one metadata block are. Its ids count the strings first.
#[derive(Default)]
pub(super) struct Index {
    span: Span,
    abbreviations: Vec<Abbreviation>,
    /// The byte offset of each string, and of the end of the last.
    strings: Vec<u32>,
    /// The bit offset of each node.
    nodes: Vec<u64>,
    named: Vec<(Box<str>, Vec<NodeId>)>,
    cache: NodeCache,
}

impl Index {
    pub(super) fn read(data: &[u8], info: &BlockInfo, span: Span) -> Decoded<Self> {
        let mut index: Self = Self { span, ..Self::default() };
        let mut reader: Reader<'_> = info.open(data, span)?;
        let mut record: Record = Record::default();
        let mut name: Box<str> = "".into();
        let mut indexed_from: Option<u64> = None;
        let wanted = |code: u32| matches!(code, code::NAME | code::NAMED | code::INDEX | code::INDEX_OFFSET);
        loop {
            match reader.next_if(&mut record, wanted)? {
                Entry::Record(code::STRINGS) => {
                    index.strings =
                        string_offsets(data, &record).ok_or_else(|| reader.malformed(code::STRINGS))?;
                }
                // A large block lists the offsets of its nodes, after them.
                Entry::Record(code::INDEX_OFFSET) => {
                    indexed_from = Some(reader.cursor.bit);
                    let target: u64 = reader.cursor.bit.saturating_add(record.get(0) | record.get(1) << 32);
                    reader.cursor.bit = target.min(span.end);
                }
                Entry::Record(code::INDEX) => {
                    let mut bit: u64 = indexed_from.take().ok_or_else(|| reader.malformed(code::INDEX))?;
                    index.nodes.extend(record.operands.iter().map(|&step| {
                        bit = bit.saturating_add(step).min(span.end);
                        bit
                    }));
                }
                Entry::Record(code::NAME) => name = text(&record.operands),
                Entry::Record(code::NAMED) => {
                    let operands: Vec<NodeId> = record.operands.iter().map(|&id| NodeId(id as u32)).collect();
                    index.named.push((std::mem::take(&mut name), operands));
                }
                Entry::Record(code::KIND | code::GLOBAL_ATTACHMENT) | Entry::Block(_) => {}
                Entry::Record(_) => index.nodes.push(reader.entry),
                Entry::End => break,
            }
        }
        index.abbreviations = reader.own.into_owned();
        Ok(index)
    }

    fn string_count(&self) -> usize {
        self.strings.len().saturating_sub(1)
    }
}

/// The blob holds the lengths as a bitstream, and then the characters.
fn string_offsets(data: &[u8], record: &Record) -> Option<Vec<u32>> {
    let (count, characters): (u64, usize) = (record.get(0), record.get(1) as usize);
    let lengths: &[u8] = data.get(record.blob.clone())?.get(..characters)?;
    if count > lengths.len() as u64 * 8 / 6 {
        return None;
    }
    let mut cursor: Cursor<'_> = Cursor { data: lengths, bit: 0 };
    let mut offset: u32 = (record.blob.start + characters) as u32;
    let mut offsets: Vec<u32> = vec![offset];
    offsets.extend((0..count).map(|_| {
        offset = offset.saturating_add(cursor.variable(6) as u32);
        offset
    }));
    (offset as usize <= record.blob.end).then_some(offsets)
}

/// The metadata of one function.
#[derive(Default)]
pub(super) struct FunctionMetadata {
    pub(super) nodes: Option<Span>,
    pub(super) attachments: Option<Span>,
    /// Of its calls.
    pub(super) locations: Box<[Location]>,
    /// One for each run of instructions that came from one inlined call.
    pub(super) inlined: Box<[InlinedScope]>,
    index: OnceLock<Option<Box<Index>>>,
}

/// The metadata of a bitcode module.
pub(super) struct BitcodeMetadata {
    pub(super) data: Bytes,
    pub(super) info: BlockInfo,
    pub(super) module: Index,
    /// Sorted by function.
    pub(super) functions: Vec<(SymbolId, FunctionMetadata)>,
    pub(super) remainder: Remainder,
}

impl BitcodeMetadata {
    /// Where a function is among those that are defined.
    pub(super) fn position(&self, id: SymbolId) -> Option<usize> {
        self.functions.binary_search_by_key(&id, |entry| entry.0).ok()
    }

    fn function(&self, id: SymbolId) -> Option<&FunctionMetadata> {
        Some(&self.functions[self.position(id)?].1)
    }

    /// The block that holds an id, and the position in it.
    fn find(&self, function: Option<SymbolId>, id: NodeId) -> Option<(&Index, usize)> {
        let Some(local) = (id.0 as usize).checked_sub(self.module.string_count() + self.module.nodes.len())
        else {
            return Some((&self.module, id.0 as usize));
        };
        let function: &FunctionMetadata = self.function(function?)?;
        let read = || Index::read(&self.data, &self.info, function.nodes?).ok().map(Box::new);
        Some((function.index.get_or_init(read).as_ref()?, local))
    }

    pub(super) fn record(&self, function: Option<SymbolId>, id: NodeId) -> Option<(u32, Record)> {
        let (index, position): (&Index, usize) = self.find(function, id)?;
        let bit: u64 = *index.nodes.get(position.checked_sub(index.string_count())?)?;
        self.info.record_at(&self.data, index.span, &index.abbreviations, bit)
    }

    /// A string of the block's list, which takes no record to be read.
    pub(super) fn listed_string(&self, function: Option<SymbolId>, id: NodeId) -> Option<&[u8]> {
        let (index, position): (&Index, usize) = self.find(function, id)?;
        let &[start, end] = index.strings.get(position..)?.first_chunk()?;
        self.data.get(start as usize..end as usize)
    }

    fn decode(&self, function: Option<SymbolId>, id: NodeId) -> Option<Node> {
        let (code, record): (u32, Record) = self.record(function, id)?;
        node_of(code, &record)
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = NodeId> {
        distinct(
            self.module.named.iter().filter(move |(key, _)| &**key == name).flat_map(|(_, ids)| ids).copied(),
        )
    }

    fn element(&self, tuple: NodeId, position: usize) -> Option<NodeId> {
        let (code::TUPLE, record) = self.record(None, tuple)? else { return None };
        optional(record.get(position))
    }

    /// An operand of `!llvm.ident`.
    pub(super) fn ident(&self, id: NodeId) -> Option<String> {
        Some(lossy(&self.string(None, self.element(id, 0)?)?).into())
    }

    /// An operand of `!llvm.module.flags`.
    pub(super) fn flag(&self, id: NodeId, values: &Pool) -> Option<(String, u64)> {
        let (code::VALUE, value) = self.record(None, self.element(id, 2)?)? else { return None };
        Some((lossy(&self.string(None, self.element(id, 1)?)?).into(), values.integer(value.get(1))?))
    }
}

#[inline]
fn node_of(code: u32, record: &Record) -> Option<Node> {
    const HAS_UNIT: u64 = 1 << 1;
    const PACKED: u64 = 1 << 2;
    const ARTIFICIAL: u64 = 1 << 6;
    const VERSIONED_LANGUAGE: u64 = 1 << 63;
    let number = |index: usize| record.get(index) as u32;
    let node = |index: usize| optional(record.get(index));
    Some(match code {
        code::LOCATION => Node::Location(Location {
            line: number(1),
            column: number(2),
            scope: Some(NodeId(number(3))),
            inlined_at: node(4),
        }),
        code::LEXICAL_BLOCK | code::LEXICAL_BLOCK_FILE => Node::Block { scope: node(1), file: node(2) },
        code::FILE => Node::File { name: node(1), directory: node(2) },
        code::SUBPROGRAM => {
            // LLVM 8 packed four fields into one, and LLVM 3.9 added the unit.
            let (flags, unit): (usize, usize) = if record.get(0) & PACKED == 0 { (13, 15) } else { (11, 12) };
            Node::Subprogram {
                name: node(2),
                linkage_name: node(3),
                file: node(4),
                line: number(5),
                artificial: record.get(flags) & ARTIFICIAL != 0,
                unit: node(unit).filter(|_| record.get(0) & (HAS_UNIT | PACKED) != 0),
            }
        }
        code::COMPILE_UNIT => Node::Unit {
            language: if record.get(1) & VERSIONED_LANGUAGE == 0 {
                Some(number(1))
            } else {
                language_of_name(number(1))
            },
            file: node(2),
            producer: node(3),
            optimized: number(4) != 0,
        },
        _ => return None,
    })
}

/// An id that is stored plus one, with 0 for none.
pub(super) fn optional(stored: u64) -> Option<NodeId> {
    (stored as u32).checked_sub(1).map(NodeId)
}

/// From the record that follows an instruction.
#[inline(always)]
pub(super) fn location([line, column, scope, inlined_at]: [u64; 4]) -> Option<Location> {
    let (line, column): (u32, u32) = (line as u32, column as u32);
    (scope != 0).then(|| Location { line, column, scope: optional(scope), inlined_at: optional(inlined_at) })
}

impl Source for BitcodeMetadata {
    fn code(&self) -> Option<&dyn CodeSource> {
        Some(self)
    }

    fn inlined_code(&self, function: SymbolId) -> Option<(&[InlinedScope], Box<dyn Nodes + '_>)> {
        let function: &FunctionMetadata = self.function(function)?;
        Some((&function.inlined, Box::new(forward::Forward::new(self, function))))
    }

    fn location(&self, function: SymbolId, id: LocationId) -> Option<Location> {
        self.function(function)?.locations.get(id.index()).copied()
    }

    fn subprogram(&self, function: SymbolId) -> Option<NodeId> {
        const DEBUG_KIND: u64 = 0;
        let mut reader: Reader<'_> =
            self.info.open(&self.data, self.function(function)?.attachments?).ok()?;
        let mut record: Record = Record::default();
        reader.next_record(&mut record).ok()??;
        // The function's own record comes first, and is the only one of even length.
        let pairs = record.operands.chunks_exact(2);
        pairs
            .remainder()
            .is_empty()
            .then_some(pairs)?
            .find(|pair| pair[0] == DEBUG_KIND)
            .map(|pair| NodeId(pair[1] as u32))
    }

    fn node(&self, function: Option<SymbolId>, id: NodeId) -> Option<Node> {
        self.find(function, id)?.0.cache.get(id, || self.decode(function, id))
    }

    fn ids(&self, function: Option<SymbolId>) -> Vec<NodeId> {
        let first: usize = function.map_or(0, |_| self.module.string_count() + self.module.nodes.len());
        let Some((index, _)) = self.find(function, NodeId(first as u32)) else { return Vec::new() };
        (0..index.nodes.len()).map(|node| NodeId((first + index.string_count() + node) as u32)).collect()
    }

    fn string(&self, function: Option<SymbolId>, id: NodeId) -> Option<Cow<'_, [u8]>> {
        if let Some(text) = self.listed_string(function, id) {
            return Some(Cow::Borrowed(text));
        }
        // LLVM 3.8 gives each string a record, among the nodes.
        let (code::STRING, record) = self.record(function, id)? else { return None };
        Some(record.operands.iter().map(|&byte| byte as u8).collect())
    }
}
