//! Reads a function's metadata once and in order, and no further than it is needed. Scopes and the locations of
//! inlined calls come before variables and types.

use std::borrow::Cow;

use super::super::codes::metadata as code;
use super::super::stream::{Entry, Reader, Record};
use super::{BitcodeMetadata, FunctionMetadata, node_of, string_offsets};
use crate::inlined::Nodes;
use crate::metadata::{Node, NodeId, Source};

pub(super) struct Forward<'a> {
    metadata: &'a BitcodeMetadata,
    /// The first id that is the function's own.
    first: usize,
    /// `None` once the block has ended.
    reader: Option<Reader<'a>>,
    record: Record,
    strings: Vec<u32>,
    nodes: Vec<Option<Node>>,
}

impl<'a> Forward<'a> {
    pub(super) fn new(metadata: &'a BitcodeMetadata, function: &FunctionMetadata) -> Self {
        Self {
            metadata,
            first: metadata.module.string_count() + metadata.module.nodes.len(),
            reader: function.nodes.and_then(|span| metadata.info.open(&metadata.data, span).ok()),
            record: Record::with_room(),
            strings: Vec::new(),
            nodes: Vec::with_capacity(4 * function.inlined.len()),
        }
    }

    fn read_to(&mut self, position: usize) {
        let wanted = |code: u32| {
            matches!(code, code::LOCATION | code::LEXICAL_BLOCK | code::LEXICAL_BLOCK_FILE | code::SUBPROGRAM)
        };
        while self.nodes.len() <= position
            && let Some(reader) = &mut self.reader
        {
            match reader.next_if(&mut self.record, wanted) {
                Ok(Entry::Record(code::STRINGS)) => {
                    self.strings = string_offsets(&self.metadata.data, &self.record).unwrap_or_default();
                }
                Ok(Entry::Record(code)) => {
                    self.nodes.push(node_of(code, &self.record).filter(|_| wanted(code)))
                }
                Ok(Entry::Block(_)) => {}
                Ok(Entry::End) | Err(_) => self.reader = None,
            }
        }
    }
}

impl Nodes for Forward<'_> {
    fn is_shared(&self, id: NodeId) -> bool {
        (id.0 as usize) < self.first
    }

    fn node(&mut self, id: NodeId) -> Option<Node> {
        if self.is_shared(id) {
            return self.metadata.decode(None, id);
        }
        // The strings come first, and the numbers of the nodes depend on them.
        self.read_to(0);
        let position: usize =
            (id.0 as usize - self.first).checked_sub(self.strings.len().saturating_sub(1))?;
        self.read_to(position);
        *self.nodes.get(position)?
    }

    fn string(&self, id: NodeId) -> Option<Cow<'_, [u8]>> {
        if self.is_shared(id) {
            return self.metadata.string(None, id);
        }
        let &[start, end] = self.strings.get(id.0 as usize - self.first..)?.first_chunk()?;
        self.metadata.data.get(start as usize..end as usize).map(Cow::Borrowed)
    }
}
