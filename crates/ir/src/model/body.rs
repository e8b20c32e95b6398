//! What is kept of a function's body: its control flow, its calls and its stack frame.

use std::ops::Range;
use std::sync::Arc;

use super::{AttributeListId, LocationId, SymbolId, TypeId};

id! {
    /// A basic block of one body. The entry block is the default.
    BlockId
}

/// The summary of a function's body.
///
/// Debug records and calls to `llvm.dbg.*` are left out everywhere, so `-g` changes no count.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Body {
    /// The basic blocks, in order; never empty.
    pub blocks: Vec<Block>,
    /// Every `call`, `invoke` and `callbr`, in order.
    pub calls: Vec<Call>,
    /// Every `alloca`, in order.
    pub allocas: Vec<Alloca>,
    /// The symbols that it names other than as a callee, also inside constants; sorted and each
    /// once. A `blockaddress` and metadata do not count.
    pub references: Vec<SymbolId>,
    /// The number of instructions.
    pub instructions: u32,
    /// How many instructions are a `load` or `store` straight to an `alloca`.
    pub stack_accesses: u32,
    /// How many instructions are a `phi`.
    pub phis: u32,
    /// How many calls are marked `tail`, which the optimiser infers and front ends do not write.
    pub tail_calls: u32,
    /// For each `br` whose condition is a parameter itself, the position of that parameter.
    pub parameter_branches: Vec<u32>,
    pub(crate) successors: Vec<BlockId>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) assembly: Vec<Arc<str>>,
    pub(crate) bundles: Vec<(u32, Arc<str>)>,
}

impl Body {
    /// The blocks with their ids.
    pub fn block_ids(&self) -> impl ExactSizeIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// Where a block may continue, in LLVM's order: true before false, normal before unwind, and a
    /// switch's default first.
    #[must_use]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        let range: &Range<u32> = &self.blocks[block.index()].successors;
        &self.successors[range.start as usize..range.end as usize]
    }

    /// The arguments of one of this body's calls, variadic ones included.
    #[must_use]
    pub fn arguments(&self, call: &Call) -> &[Argument] {
        &self.arguments[call.arguments.start as usize..call.arguments.end as usize]
    }

    /// The template of a piece of inline assembly.
    #[must_use]
    pub fn assembly(&self, id: AssemblyId) -> &str {
        &self.assembly[id.index()]
    }

    /// The tags of the operand bundles on the call at this index of [`Body::calls`].
    pub fn bundles(&self, call: usize) -> impl Iterator<Item = &str> {
        let first: usize = self.bundles.partition_point(|&(owner, _)| (owner as usize) < call);
        self.bundles[first..]
            .iter()
            .take_while(move |&&(owner, _)| owner as usize == call)
            .map(|(_, tag)| &**tag)
    }
}

/// A basic block.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Block {
    /// Its last instruction.
    pub terminator: Terminator,
    /// The exception-handling pad that it starts with.
    pub pad: Option<Pad>,
    /// Whether a `blockaddress` anywhere in the module names it.
    pub address_taken: bool,
    /// How many of its instructions are likely to become machine code; saturates. Not counted:
    /// calls, terminators, pads, `alloca`, a `load` or `store` straight to an `alloca`, `phi`,
    /// `getelementptr`, `extractvalue`, `insertvalue`, `freeze` and casts.
    pub operations: u16,
    pub(crate) successors: Range<u32>,
}

/// How a block ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Terminator {
    /// `ret`.
    Return,
    /// `br` without a condition.
    Jump,
    /// `br` on a value that is not a literal.
    Branch,
    /// `switch` on a value that is not a literal.
    Switch,
    /// `br` or `switch` on a literal integer, which always goes to this block.
    Decided(BlockId),
    /// `indirectbr`.
    IndirectBranch,
    /// `invoke`.
    Invoke,
    /// `callbr`.
    CallBranch,
    /// `resume`, `cleanupret`, `catchret` or `catchswitch`.
    Unwind,
    /// `unreachable`.
    Unreachable,
}

/// The instruction that starts an exception handler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Pad {
    Landing,
    Cleanup,
    Catch,
    CatchSwitch,
}

/// A call site.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Call {
    /// What is called.
    pub callee: Callee,
    /// The function type of the call, which need not be the callee's.
    pub ty: TypeId,
    /// The attributes on the call itself.
    pub attributes: AttributeListId,
    /// The block that holds it.
    pub block: BlockId,
    /// Its debug location.
    pub location: Option<LocationId>,
    /// The instruction.
    pub kind: CallKind,
    /// The kind of pad that its `funclet` bundle names.
    pub funclet: Option<Pad>,
    pub(crate) arguments: Range<u32>,
}

/// The instruction that makes a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CallKind {
    Call,
    MustTail,
    Invoke,
    CallBranch,
}

id! {
    /// A piece of inline assembly in one body.
    AssemblyId
}

/// What a call calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    /// A symbol of any kind, seen through constant pointer casts.
    Symbol(SymbolId),
    /// Inline assembly.
    Assembly(AssemblyId),
    /// Any other value.
    Indirect,
}

/// An argument of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// Its type.
    pub ty: TypeId,
    /// Its value.
    pub value: Operand,
}

/// What is known of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// The address of a symbol, seen through constant pointer casts.
    Symbol(SymbolId),
    /// An integer literal that fits, read as unsigned.
    Integer(u32),
    /// Any other constant.
    Constant,
    /// The enclosing function's parameter at this position.
    Parameter(u32),
    /// The result of an instruction, or metadata.
    Computed,
}

/// A stack allocation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alloca {
    /// The type of one element; see [`Types::size`](super::Types::size).
    pub ty: TypeId,
    /// The number of elements.
    pub count: Operand,
    /// The block that holds it.
    pub block: BlockId,
    /// How many of the body's calls come before it.
    pub calls_before: u32,
    /// Whether it is marked `inalloca`.
    pub inalloca: bool,
}
