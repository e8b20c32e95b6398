//! Debug locations from `llvm-ir`, which keeps a file, a line and a column, but no scope or `inlinedAt`.

use std::borrow::Cow;

use ::llvm_ir::{DebugLoc, Function};
use rustc_hash::FxHashMap;

use crate::metadata::{Location, Node, NodeId, Source};
use crate::{LocationId, SymbolId};

/// The metadata under construction.
#[derive(Default)]
pub(super) struct Locations<'m> {
    pub(super) metadata: Metadata,
    files: FxHashMap<(&'m str, Option<&'m str>), NodeId>,
}

#[derive(Default)]
pub(super) struct Metadata {
    nodes: Vec<Node>,
    strings: Vec<String>,
    /// For each definition.
    subprograms: Vec<Option<NodeId>>,
}

impl<'m> Locations<'m> {
    pub(super) fn start_function(&mut self, function: &'m Function) {
        let subprogram: Option<NodeId> = function.debugloc.as_ref().map(|place| {
            let (name, file): (Option<NodeId>, NodeId) = (self.string(&function.name), self.file(place));
            let line: u32 = place.line;
            self.node(Node::Subprogram {
                name,
                linkage_name: name,
                file: Some(file),
                line,
                artificial: false,
                unit: None,
            })
        });
        self.metadata.subprograms.push(subprogram);
    }

    /// A place in the function that was started last.
    pub(super) fn add(&mut self, place: Option<&'m DebugLoc>) -> Option<LocationId> {
        let (place, function): (&DebugLoc, NodeId) = (place?, (*self.metadata.subprograms.last()?)?);
        let file: NodeId = self.file(place);
        let scope: Option<NodeId> = Some(self.node(Node::Block { scope: Some(function), file: Some(file) }));
        let location: Location =
            Location { line: place.line, column: place.col.unwrap_or(0), scope, inlined_at: None };
        Some(LocationId(self.node(Node::Location(location)).0))
    }

    fn file(&mut self, place: &'m DebugLoc) -> NodeId {
        let key: (&str, Option<&str>) = (&place.filename, place.directory.as_deref());
        self.files.get(&key).copied().unwrap_or_else(|| {
            let file: Node =
                Node::File { name: self.string(key.0), directory: key.1.and_then(|text| self.string(text)) };
            let id: NodeId = self.node(file);
            self.files.insert(key, id);
            id
        })
    }

    fn node(&mut self, node: Node) -> NodeId {
        self.metadata.nodes.push(node);
        NodeId(self.metadata.nodes.len() as u32 - 1)
    }

    fn string(&mut self, text: &str) -> Option<NodeId> {
        self.metadata.strings.push(text.to_owned());
        u32::try_from(self.metadata.strings.len() - 1).ok().map(NodeId)
    }
}

impl Source for Metadata {
    fn location(&self, _: SymbolId, id: LocationId) -> Option<Location> {
        if let Node::Location(location) = self.nodes.get(id.index())? { Some(*location) } else { None }
    }

    fn subprogram(&self, function: SymbolId) -> Option<NodeId> {
        *self.subprograms.get(function.index())?
    }

    fn node(&self, _: Option<SymbolId>, id: NodeId) -> Option<Node> {
        self.nodes.get(id.0 as usize).copied()
    }

    fn ids(&self, function: Option<SymbolId>) -> Vec<NodeId> {
        function.map_or_else(|| (0..self.nodes.len() as u32).map(NodeId).collect(), |_| Vec::new())
    }

    fn string(&self, _: Option<SymbolId>, id: NodeId) -> Option<Cow<'_, [u8]>> {
        Some(self.strings.get(id.0 as usize)?.as_bytes().into())
    }
}
