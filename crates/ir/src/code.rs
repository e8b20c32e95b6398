//! One function in full, decoded when it is asked for.
//!
//! [`Module::code`] gives a function's instructions, [`Module::global`] and [`Module::initializer`] the
//! facts about a symbol, [`Module::constants`] the constants that these name, and [`Module::layout`]
//! sizes and offsets. All take `&Module`, and may be called from many threads.
//!
//! ```
//! use inlinewhy_ir::code::{Binary, Flags, Operation, Value};
//!
//! let text = "define i32 @next(i32 %n) {
//!               %sum = add nsw i32 %n, 1
//!               ret i32 %sum
//!             }";
//! let module = &inlinewhy_ir::read(text.into())?[0];
//! let (next, ..) = module.functions().next().unwrap();
//!
//! let code = module.code(next)?;
//! let (_, sum) = code.instructions().next().unwrap();
//! assert_eq!((sum.operation, sum.flags), (Operation::Binary(Binary::Add), Flags::NSW));
//! let one = module.constants().integer(sum.ty, 1);
//! assert_eq!(code.operands(sum), [Value::Parameter(0), Value::Constant(one)]);
//! # Ok::<(), inlinewhy_ir::Error>(())
//! ```
//!
//! Whatever the input, every id is in range, each block ends in its only terminator, an instruction has
//! the operands that its [`Operation`] lists, and a constant fits its type. The decoder is no verifier
//! beyond that: operands may have the wrong types, and a value may be used before it is defined.

pub(crate) mod attachment;
pub(crate) mod builder;
mod constant;
mod dump;
mod global;
mod instruction;
mod layout;
pub(crate) mod nodes;
mod operation;
mod profile;
mod shared_set;
pub(crate) mod source;

use std::ops::Range;

pub use self::attachment::{Attachment, BranchWeights, ValueProfile};
pub use self::constant::{Constant, ConstantId, ConstantKind, Constants, Expression};
pub use self::global::Global;
pub use self::instruction::{
    Assembly, Bundle, CallId, CallSite, Instruction, InstructionId, MetadataId, PlaceId, Tail, Value,
};
pub use self::layout::Layout;
pub(crate) use self::layout::TypeSet;
pub use self::operation::{Access, Atomic, Binary, Cast, Flags, Operation, Ordering, Predicate};
pub use self::profile::{Cutoff, EntryCount, ProfileKind, ProfileSummary};
pub(crate) use self::source::Invalid;
use crate::limits::{self, MAX_INSTRUCTIONS};
use crate::metadata::Location;
use crate::{AssemblyId, BlockId, Body, Error, Frame, LocationId, Module, SymbolId, Type, TypeId};

/// The instructions of one function. Its blocks and calls are numbered as in its [`Body`], and debug
/// records and calls to `llvm.dbg.*` are left out as they are there.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Code {
    /// The function.
    pub function: SymbolId,
    /// The types of its parameters.
    pub parameters: Box<[TypeId]>,
    /// How often a profile says that it was entered.
    pub entry_count: Option<EntryCount>,
    instructions: Vec<Instruction>,
    /// For each block, the position after its terminator.
    block_ends: Vec<u32>,
    operands: Vec<Value>,
    targets: Vec<BlockId>,
    indices: Vec<u32>,
    calls: Vec<CallSite>,
    assembly: Vec<Assembly>,
    metadata: Vec<Option<Box<str>>>,
    places: Vec<Place>,
    /// Each once, however many instructions have it.
    attachments: Vec<Attachment>,
    /// An instruction and a position in `attachments`; sorted.
    attached: Vec<(InstructionId, u32)>,
}

/// A debug location, as each encoding states it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Fields(Location),
    Node(LocationId),
}

impl Module {
    /// Decodes a defined function, in time that is proportional to its size. Nothing keeps the result.
    ///
    /// Fails for any other symbol, for a body that is damaged or past one of the [`limits`], and for a
    /// module from the `llvm-ir` loader.
    pub fn code(&self, function: SymbolId) -> Result<Code, Error> {
        let defined = self.symbol(function).function().and_then(|it| Some((it.ty, it.body.as_deref()?)));
        let (ty, body): (TypeId, &Body) = defined.ok_or(Error::NoCode("it is no defined function"))?;
        limits::check(
            "the number of instructions in a function",
            body.instructions.into(),
            MAX_INSTRUCTIONS,
        )?;
        self.code_source()?.code(builder::Builder::new(self, function, ty, body))
    }
}

impl Code {
    /// Every instruction, in order.
    pub fn instructions(
        &self,
    ) -> impl ExactSizeIterator<Item = (InstructionId, &Instruction)> + DoubleEndedIterator {
        self.run(0..self.instructions.len() as u32)
    }

    /// One instruction.
    #[must_use]
    pub fn instruction(&self, id: InstructionId) -> &Instruction {
        &self.instructions[id.index()]
    }

    /// Every block, in order. The first is the entry.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = BlockId> + DoubleEndedIterator + use<> {
        (0..self.block_ends.len() as u32).map(BlockId)
    }

    /// The instructions of one block, in order.
    pub fn block(
        &self,
        block: BlockId,
    ) -> impl ExactSizeIterator<Item = (InstructionId, &Instruction)> + DoubleEndedIterator {
        let start: u32 = block.index().checked_sub(1).map_or(0, |previous| self.block_ends[previous]);
        self.run(start..self.block_ends[block.index()])
    }

    fn run(
        &self,
        range: Range<u32>,
    ) -> impl ExactSizeIterator<Item = (InstructionId, &Instruction)> + DoubleEndedIterator {
        range.clone().map(InstructionId).zip(slice(&self.instructions, &range))
    }

    /// The last instruction of a block.
    #[must_use]
    pub fn terminator(&self, block: BlockId) -> InstructionId {
        InstructionId(self.block_ends[block.index()] - 1)
    }

    /// Where a block may continue, in the order that its terminator's [`Operation`] lists.
    #[must_use]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.targets(self.instruction(self.terminator(block)))
    }

    /// The values that an instruction uses; each [`Operation`] says which they are. Blocks are not among them.
    #[must_use]
    pub fn operands(&self, instruction: &Instruction) -> &[Value] {
        slice(&self.operands, &instruction.operands)
    }

    /// The successors of a terminator, or the block that each operand of a `phi` comes from.
    #[must_use]
    pub fn targets(&self, instruction: &Instruction) -> &[BlockId] {
        if instruction.operation.has_indices() { &[] } else { slice(&self.targets, &instruction.list) }
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    #[must_use]
    pub fn indices(&self, instruction: &Instruction) -> &[u32] {
        if instruction.operation.has_indices() { slice(&self.indices, &instruction.list) } else { &[] }
    }

    /// The values of a `phi`, each with the block that it comes from.
    pub fn incoming(&self, phi: &Instruction) -> impl ExactSizeIterator<Item = (Value, BlockId)> {
        self.operands(phi).iter().copied().zip(self.targets(phi).iter().copied())
    }

    /// The cases of a `switch` without its default: each an integer, and where it leads.
    pub fn cases(&self, switch: &Instruction) -> impl Iterator<Item = (ConstantId, BlockId)> {
        self.incoming(switch).skip(1).filter_map(|(value, block)| Some((value.constant()?, block)))
    }

    /// Every call, in the order of [`Body::calls`].
    #[must_use]
    pub fn calls(&self) -> &[CallSite] {
        &self.calls
    }

    /// One call.
    #[must_use]
    pub fn call(&self, id: CallId) -> &CallSite {
        &self.calls[id.index()]
    }

    /// The arguments of a call, variadic ones included.
    #[must_use]
    pub fn arguments(&self, call: &CallSite) -> &[Value] {
        &self.operands(self.instruction(call.instruction))[..call.arguments as usize]
    }

    /// A piece of inline assembly.
    #[must_use]
    pub fn assembly(&self, id: AssemblyId) -> &Assembly {
        &self.assembly[id.index()]
    }

    /// The text of an operand such as `metadata !"round.dynamic"`; `None` if it is no string.
    #[must_use]
    pub fn metadata_text(&self, id: MetadataId) -> Option<&str> {
        self.metadata[id.index()].as_deref()
    }

    /// The attached metadata of the kinds that [`Attachment`] lists. What is malformed is left out.
    pub fn attachments(&self, id: InstructionId) -> impl Iterator<Item = &Attachment> {
        let first: usize = self.attached.partition_point(|&(owner, _)| owner < id);
        let own = self.attached[first..].iter().take_while(move |&&(owner, _)| owner == id);
        own.map(|&(_, position)| &self.attachments[position as usize])
    }

    /// The `!prof` branch weights of an instruction.
    #[must_use]
    pub fn branch_weights(&self, id: InstructionId) -> Option<&BranchWeights> {
        self.attachments(id).find_map(|attachment| match attachment {
            Attachment::BranchWeights(weights) => Some(weights),
            _ => None,
        })
    }

    /// The type of a value. `module` is the one that gave this code, here and below.
    #[must_use]
    pub fn type_of(&self, module: &Module, value: Value) -> TypeId {
        match value {
            Value::Instruction(id) => self.instruction(id).ty,
            Value::Parameter(position) => self.parameters[position as usize],
            Value::Constant(id) => module.constants().get(id).ty,
            Value::Assembly(_) => module.types.intern(Type::Pointer { address_space: 0 }),
            Value::Metadata(_) => module.types.intern(Type::Other("metadata".into())),
        }
    }

    /// Where an instruction was written, as [`Module::frames`] tells it for a call.
    #[must_use]
    pub fn frames(&self, module: &Module, place: PlaceId) -> Vec<Frame> {
        self.location(module, place).map(|at| module.frames_of(self.function, at)).unwrap_or_default()
    }

    /// The first of [`Code::frames`], without decoding the others.
    #[must_use]
    pub fn innermost_frame(&self, module: &Module, place: PlaceId) -> Option<Frame> {
        module.frames_of(self.function, Location { inlined_at: None, ..self.location(module, place)? }).pop()
    }

    pub(crate) fn locations(&self, module: &Module) -> impl Iterator<Item = Location> {
        self.instructions().filter_map(|(_, instruction)| self.location(module, instruction.place?))
    }

    fn location(&self, module: &Module, place: PlaceId) -> Option<Location> {
        match self.places[place.index()] {
            Place::Fields(location) => Some(location),
            Place::Node(id) => module.debug.source.location(self.function, id),
        }
    }
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}
