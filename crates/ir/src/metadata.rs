//! Follows debug metadata, which each reader decodes one node at a time and only on demand.

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::RwLock;

use rustc_hash::FxHashMap;

use crate::code::source::CodeSource;
use crate::inlined::{InlinedScope, Nodes};
use crate::limits::{MAX_LOCATION_STEPS, MAX_LOCATION_TEXT};
use crate::tables::{Interner, lossy};
use crate::{CompileUnit, Frame, LocationId, Module, SourceFile, Subprogram, SymbolId};

/// A node or a string, in a numbering that the reader chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub(crate) u32);

/// A `DILocation`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) scope: Option<NodeId>,
    pub(crate) inlined_at: Option<NodeId>,
}

/// What is needed of a node.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Node {
    Location(Location),
    /// A `DILexicalBlock` or a `DILexicalBlockFile`.
    Block {
        scope: Option<NodeId>,
        file: Option<NodeId>,
    },
    Subprogram {
        name: Option<NodeId>,
        linkage_name: Option<NodeId>,
        file: Option<NodeId>,
        line: u32,
        artificial: bool,
        unit: Option<NodeId>,
    },
    File {
        name: Option<NodeId>,
        directory: Option<NodeId>,
    },
    Unit {
        language: Option<u32>,
        file: Option<NodeId>,
        producer: Option<NodeId>,
        optimized: bool,
    },
}

/// The nodes decoded so far. Calls share their scopes, files and units, so most are asked for many times.
#[derive(Default)]
pub(crate) struct NodeCache(RwLock<FxHashMap<NodeId, Option<Node>>>);

impl NodeCache {
    pub(crate) fn get(&self, id: NodeId, decode: impl FnOnce() -> Option<Node>) -> Option<Node> {
        if let Some(&known) = self.0.read().ok()?.get(&id) {
            return known;
        }
        let node: Option<Node> = decode();
        self.0.write().ok()?.insert(id, node);
        node
    }
}

/// A module's undecoded metadata. Bitcode numbers nodes per function, hence the `function` parameters.
pub(crate) trait Source: Send + Sync {
    fn location(&self, function: SymbolId, id: LocationId) -> Option<Location>;
    fn subprogram(&self, function: SymbolId) -> Option<NodeId>;
    fn node(&self, function: Option<SymbolId>, id: NodeId) -> Option<Node>;
    /// The nodes that only this function has, or those of the module.
    fn ids(&self, function: Option<SymbolId>) -> Vec<NodeId>;
    fn string(&self, function: Option<SymbolId>, id: NodeId) -> Option<Cow<'_, [u8]>>;
    /// The scopes of a function's inlined instructions and the nodes that they name, if the reader noted them.
    fn inlined_code(&self, _function: SymbolId) -> Option<(&[InlinedScope], Box<dyn Nodes + '_>)> {
        None
    }
    /// The rest of the module, if the reader keeps it.
    fn code(&self) -> Option<&dyn CodeSource> {
        None
    }
}

/// A module's debug information.
pub(crate) struct DebugInfo {
    pub(crate) source: Box<dyn Source>,
    /// The operands of `!llvm.dbg.cu`.
    pub(crate) units: Vec<NodeId>,
}

impl Debug for DebugInfo {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("DebugInfo").finish_non_exhaustive()
    }
}

impl Module {
    /// Where a call in `function` was written: its own place first, then each place that it was
    /// inlined at, ending in `function` itself. Decoded on demand; damaged metadata gives no frames.
    #[must_use]
    pub fn frames(&self, function: SymbolId, location: LocationId) -> Vec<Frame> {
        self.debug
            .source
            .location(function, location)
            .map(|at| self.frames_of(function, at))
            .unwrap_or_default()
    }

    pub(crate) fn frames_of(&self, function: SymbolId, location: Location) -> Vec<Frame> {
        View { source: &*self.debug.source, function: Some(function) }.frames(location).unwrap_or_default()
    }

    /// The first of [`Module::frames`], without decoding the others.
    #[must_use]
    pub fn innermost_frame(&self, function: SymbolId, location: LocationId) -> Option<Frame> {
        let view: View<'_> = View { source: &*self.debug.source, function: Some(function) };
        view.frames(Location { inlined_at: None, ..view.source.location(function, location)? })?.pop()
    }

    /// The debug description of a defined function. Decoded on demand.
    #[must_use]
    pub fn subprogram(&self, function: SymbolId) -> Option<Subprogram> {
        let view: View<'_> = View { source: &*self.debug.source, function: Some(function) };
        view.subprogram(view.node(view.source.subprogram(function))?)
    }

    /// Every source function that the debug information describes, also those that were inlined and
    /// left no call. One may come more than once. This decodes all the metadata.
    pub fn subprograms(&self) -> impl Iterator<Item = Subprogram> {
        let defined = self.functions().filter(|(_, _, function)| function.body.is_some());
        [None].into_iter().chain(defined.map(|(id, ..)| Some(id))).flat_map(|function| {
            let view: View<'_> = View { source: &*self.debug.source, function };
            view.source.ids(function).into_iter().filter_map(move |id| view.subprogram(view.node(Some(id))?))
        })
    }
}

impl DebugInfo {
    pub(crate) fn compile_units(&self) -> Vec<CompileUnit> {
        let view: View<'_> = View { source: &*self.source, function: None };
        self.units.iter().filter_map(|&unit| view.unit(unit)).collect()
    }
}

/// Each node once. A list may repeat one for a few bits, and each would copy its strings.
pub(crate) fn distinct(ids: impl Iterator<Item = NodeId>) -> impl Iterator<Item = NodeId> {
    ids.collect::<Interner<NodeId>>().into_iter()
}

/// The metadata that one function sees.
struct View<'a> {
    source: &'a dyn Source,
    function: Option<SymbolId>,
}

impl View<'_> {
    fn node(&self, id: Option<NodeId>) -> Option<Node> {
        self.source.node(self.function, id?)
    }

    fn string(&self, id: Option<NodeId>) -> String {
        let bytes: Option<Cow<'_, [u8]>> = id.and_then(|id| self.source.string(self.function, id));
        bytes.map(|bytes| lossy(&bytes).into()).unwrap_or_default()
    }

    fn file(&self, id: Option<NodeId>) -> SourceFile {
        let Some(Node::File { name, directory }) = self.node(id) else { return SourceFile::default() };
        SourceFile { name: self.string(name), directory: self.string(directory) }
    }

    fn frames(&self, mut location: Location) -> Option<Vec<Frame>> {
        // The whole chain is followed before any string is copied, so a cycle costs little.
        let mut chain: Vec<(Location, Option<NodeId>, Node)> = Vec::new();
        let mut steps: u32 = MAX_LOCATION_STEPS;
        loop {
            let mut node: Node = self.node(location.scope)?;
            let (Node::Block { file, .. } | Node::Subprogram { file, .. }) = node else { return None };
            while let Node::Block { scope, .. } = node {
                steps = steps.checked_sub(1)?;
                node = self.node(scope)?;
            }
            chain.push((location, file, node));
            if location.inlined_at.is_none() {
                break;
            }
            steps = steps.checked_sub(1)?;
            let Node::Location(outer) = self.node(location.inlined_at)? else { return None };
            location = outer;
        }
        let mut text: usize = MAX_LOCATION_TEXT;
        let frame = |(Location { line, column, .. }, file, node): (Location, Option<NodeId>, Node)| {
            let (file, function): (SourceFile, Subprogram) = (self.file(file), self.subprogram(node)?);
            let paths = [&file, &function.file].into_iter().flat_map(|file| [&file.name, &file.directory]);
            text = text.checked_sub(
                paths.chain([&function.name]).chain(&function.linkage_name).map(String::len).sum(),
            )?;
            Some(Frame { file, line, column, function })
        };
        chain.into_iter().map(frame).collect()
    }

    fn subprogram(&self, node: Node) -> Option<Subprogram> {
        let Node::Subprogram { name, linkage_name, file, line, artificial, unit } = node else { return None };
        Some(Subprogram {
            name: self.string(name),
            linkage_name: Some(self.string(linkage_name)).filter(|name| !name.is_empty()),
            file: self.file(file),
            line,
            artificial,
            language: if let Some(Node::Unit { language, .. }) = self.node(unit) { language } else { None },
        })
    }

    fn unit(&self, id: NodeId) -> Option<CompileUnit> {
        let Node::Unit { language, file, producer, optimized } = self.node(Some(id))? else { return None };
        Some(CompileUnit { language, producer: self.string(producer), file: self.file(file), optimized })
    }
}

/// The `DW_LANG` code for a `DW_LNAME` code, with which DWARF 6 names a language apart from its version.
pub(crate) fn language_of_name(code: u32) -> Option<u32> {
    match code {
        0x03 => Some(0x02),
        0x04 => Some(0x04),
        0x10 => Some(0x10),
        0x11 => Some(0x11),
        0x13 => Some(0x15),
        0x18 => Some(0x1c),
        0x1d => Some(0x30),
        _ => None,
    }
}
