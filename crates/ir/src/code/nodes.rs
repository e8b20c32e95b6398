//! Metadata tuples, as either reader gives them.

use super::{ConstantId, Constants, Invalid};
use crate::Module;
use crate::limits::MAX_ATTACHED_SIZE;
use crate::metadata::NodeId;

/// An operand of a tuple.
#[derive(Debug, Clone)]
pub(crate) enum Item {
    Text(Box<str>),
    Node(NodeId),
    Constant(ConstantId),
    Other,
}

impl Item {
    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(super) fn node(&self) -> Option<NodeId> {
        if let Self::Node(id) = *self { Some(id) } else { None }
    }

    pub(super) fn constant(&self) -> Option<ConstantId> {
        if let Self::Constant(id) = *self { Some(id) } else { None }
    }
}

/// Decodes tuples.
pub(crate) trait Tuples {
    /// Gives each operand to `take`. `None` if the node is no tuple, or as soon as `take` gives that.
    fn visit(&mut self, id: NodeId, take: &mut dyn FnMut(Item) -> Option<()>) -> Option<()>;
    /// How many operands or characters were read so far.
    fn work(&self) -> u64;
}

/// Reads tuples up to a total size, since a file may state a large one once and use it many times.
pub(crate) struct Nodes<'a> {
    pub(super) constants: Constants<'a>,
    tuples: &'a mut dyn Tuples,
    size: u64,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(module: &'a Module, tuples: &'a mut dyn Tuples) -> Self {
        Self { constants: module.constants(), tuples, size: 0 }
    }

    pub(super) fn tuple(&mut self, id: NodeId) -> Option<Vec<Item>> {
        self.check().ok()?;
        let mut items: Vec<Item> = Vec::new();
        self.tuples.visit(id, &mut |item| {
            self.size += 1 + item.text().map_or(0, str::len) as u64;
            (self.size <= MAX_ATTACHED_SIZE).then(|| items.push(item))
        })?;
        Some(items)
    }

    pub(super) fn integer(&self, item: &Item) -> Option<u64> {
        self.constants.as_integer(item.constant()?)?.try_into().ok()
    }

    /// Once this fails, tuples have been left out.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let excess: Invalid = Invalid::Limit("the size of a function's metadata", MAX_ATTACHED_SIZE);
        if self.size.max(self.tuples.work()) > MAX_ATTACHED_SIZE { Err(excess) } else { Ok(()) }
    }
}
