//! Instructions, and the values that they use.

use std::ops::Range;
use std::sync::Arc;

use super::{ConstantId, Flags, Operation};
use crate::model::id;
use crate::{AssemblyId, AttributeListId, BlockId, CallKind, TypeId};

id! {
    /// An instruction of one function, and the value that it gives. Ids count from 0 in order.
    InstructionId
}

id! {
    /// A call of one function. Its index is also that in [`Body::calls`](crate::Body::calls).
    CallId
}

id! {
    /// A debug location in one function; see [`Code::frames`](super::Code::frames). Ids that differ
    /// may still give the same frames.
    PlaceId
}

id! {
    /// An operand of the type `metadata`; see [`Code::metadata_text`](super::Code::metadata_text).
    MetadataId
}

/// An operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// The result of an instruction.
    Instruction(InstructionId),
    /// The function's parameter at this position.
    Parameter(u32),
    /// A constant, which may be the address of a symbol.
    Constant(ConstantId),
    /// Inline assembly, which only a callee can be.
    Assembly(AssemblyId),
    /// Metadata, which only an argument or an input of a bundle can be.
    Metadata(MetadataId),
}

impl Value {
    /// The constant, if it is one.
    #[must_use]
    pub fn constant(self) -> Option<ConstantId> {
        if let Self::Constant(id) = self { Some(id) } else { None }
    }

    /// The instruction, if it is the result of one.
    #[must_use]
    pub fn instruction(self) -> Option<InstructionId> {
        if let Self::Instruction(id) = self { Some(id) } else { None }
    }
}

/// One instruction. Its [`Code`](super::Code) holds its operands, targets, indices and attachments.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Instruction {
    /// What it does.
    pub operation: Operation,
    /// The type of its result, which is `void` if it has none.
    pub ty: TypeId,
    /// The keywords that qualify it.
    pub flags: Flags,
    /// The block that holds it.
    pub block: BlockId,
    /// Its debug location.
    pub place: Option<PlaceId>,
    pub(super) operands: Range<u32>,
    /// Its targets or its indices; none has both.
    pub(super) list: Range<u32>,
}

/// A `call`, an `invoke` or a `callbr`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CallSite {
    /// The instruction.
    pub instruction: InstructionId,
    /// Which of the three it is.
    pub kind: CallKind,
    /// What is called, which is also the last operand.
    pub callee: Value,
    /// The function type of the call, which need not be the callee's.
    pub ty: TypeId,
    /// The attributes on the call, its result and its arguments, without those of the callee.
    pub attributes: AttributeListId,
    /// Numbered as [`Function::calling_convention`](crate::Function::calling_convention) is.
    pub calling_convention: u32,
    /// The word before `call`.
    pub tail: Tail,
    /// The operand bundles.
    pub bundles: Box<[Bundle]>,
    /// How many of the operands are arguments.
    pub(super) arguments: u32,
}

/// What a call says about being a tail call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Tail {
    None,
    Tail,
    MustTail,
    NoTail,
}

/// An operand bundle.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bundle {
    /// Its tag, such as `deopt`.
    pub tag: Arc<str>,
    /// The positions of its inputs among the call's operands.
    pub inputs: Range<usize>,
}

/// A piece of inline assembly.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assembly {
    /// The instructions.
    pub template: Arc<str>,
    /// The constraints, such as `=r,r,~{memory}`.
    pub constraints: Arc<str>,
    /// Whether it is marked `sideeffect`.
    pub side_effects: bool,
    /// Whether it is marked `unwind`.
    pub unwinds: bool,
}
