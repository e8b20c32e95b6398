//! The calls that were inlined into each function, as its debug locations show them.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::MAX_LOCATION_STEPS;
use crate::metadata::{Node, NodeId, Source};
use crate::{Module, SymbolId};

/// The scope of an instruction, and the location of the call that brought it in.
pub(crate) type InlinedScope = (NodeId, NodeId);

/// The metadata that one function sees.
pub(crate) trait Nodes {
    /// Whether other functions mean the same node by this id.
    fn is_shared(&self, id: NodeId) -> bool;
    fn node(&mut self, id: NodeId) -> Option<Node>;
    fn string(&self, id: NodeId) -> Option<Cow<'_, [u8]>>;
}

/// Lists the calls that were inlined into the functions of one module. It copies no string, and decodes only the
/// nodes that it follows.
#[derive(Debug)]
pub struct InlinedCalls<'m, T, F> {
    module: &'m Module,
    describe: F,
    /// The function of each scope: of the module's scopes, and of the current function's.
    scopes: [FxHashMap<NodeId, Option<T>>; 2],
    seen: FxHashSet<NodeId>,
    /// The blocks on the way from a scope to its function.
    blocks: Vec<NodeId>,
}

impl<'m, T: Copy, F: FnMut(&[u8]) -> T> InlinedCalls<'m, T, F> {
    /// `describe` gets the linkage name of an inlined function, or its plain name if it has none.
    pub fn new(module: &'m Module, describe: F) -> Self {
        Self { module, describe, scopes: Default::default(), seen: FxHashSet::default(), blocks: Vec::new() }
    }

    /// The callee of each call, at any depth, that left an instruction in `function`. `None` when the function
    /// has no debug information, or when the loader keeps no instructions.
    pub fn within(&mut self, function: SymbolId) -> Option<Vec<T>> {
        let source: &dyn Source = &*self.module.debug.source;
        source.subprogram(function)?;
        if let Some((scopes, mut nodes)) = source.inlined_code(function) {
            return Some(self.follow(scopes, &mut *nodes));
        }
        let scopes: Vec<InlinedScope> = (self.module.code(function).ok()?.locations(self.module))
            .filter_map(|location| location.scope.zip(location.inlined_at))
            .collect();
        Some(self.follow(&scopes, &mut Numbered(source)))
    }

    /// The name of `function` in its source. Unlike [`Module::subprogram`], this reads no more than it must.
    #[must_use]
    pub fn plain_name(&self, function: SymbolId) -> Option<Box<str>> {
        let source: &dyn Source = &*self.module.debug.source;
        let mut nodes: Box<dyn Nodes> =
            source.inlined_code(function).map_or_else(|| Box::new(Numbered(source)) as _, |(_, nodes)| nodes);
        let Node::Subprogram { name, .. } = nodes.node(source.subprogram(function)?)? else { return None };
        Some(crate::tables::lossy(&nodes.string(name?)?))
    }

    fn follow(&mut self, scopes: &[InlinedScope], nodes: &mut dyn Nodes) -> Vec<T> {
        // Clearing takes time in proportion to the room, which one large function can leave behind.
        self.scopes[1].clear();
        self.scopes[1].shrink_to(scopes.len());
        self.seen.clear();
        self.seen.shrink_to(scopes.len() * 2);
        let mut callees: Vec<T> = Vec::with_capacity(scopes.len());
        for &(mut scope, mut call) in scopes {
            while self.seen.insert(call) {
                callees.extend(self.function_of(scope, nodes));
                let Some(Node::Location(at)) = nodes.node(call) else { break };
                let Some(outer) = at.scope.zip(at.inlined_at) else { break };
                (scope, call) = outer;
            }
        }
        callees
    }

    fn function_of(&mut self, scope: NodeId, nodes: &mut dyn Nodes) -> Option<T> {
        let table = |nodes: &dyn Nodes, id: NodeId| usize::from(!nodes.is_shared(id));

        let mut id: NodeId = scope;
        let found: Option<T> = loop {
            if let Some(&known) = self.scopes[table(nodes, id)].get(&id) {
                break known;
            }
            match nodes.node(id) {
                Some(Node::Block { scope: Some(outer), .. })
                    if self.blocks.len() < MAX_LOCATION_STEPS as usize =>
                {
                    self.blocks.push(std::mem::replace(&mut id, outer));
                }
                Some(Node::Subprogram { name, linkage_name, .. }) => {
                    let text: Option<Cow<'_, [u8]>> = linkage_name.or(name).and_then(|it| nodes.string(it));
                    let found: Option<T> = text.map(|text| (self.describe)(&text));
                    self.scopes[table(nodes, id)].insert(id, found);
                    break found;
                }
                _ => break None,
            }
        };
        self.blocks.drain(..).for_each(|id| _ = self.scopes[table(nodes, id)].insert(id, found));
        found
    }
}

/// Metadata with one numbering for the whole module, as text has.
struct Numbered<'a>(&'a dyn Source);

impl Nodes for Numbered<'_> {
    fn is_shared(&self, _: NodeId) -> bool {
        true
    }

    fn node(&mut self, id: NodeId) -> Option<Node> {
        self.0.node(None, id)
    }

    fn string(&self, id: NodeId) -> Option<Cow<'_, [u8]>> {
        self.0.string(None, id)
    }
}
