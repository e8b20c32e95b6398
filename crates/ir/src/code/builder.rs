//! Builds a [`Code`] from instructions, so that both readers type and check them alike.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attachment::Kind;
use super::nodes::{Nodes, Tuples};
use super::{
    Access, Assembly, Bundle, CallId, CallSite, Code, Flags, Instruction, InstructionId, Invalid, MetadataId,
    Operation, Ordering, Place, PlaceId, Tail, Value, profile,
};
use crate::metadata::NodeId;
use crate::{AssemblyId, BlockId, Body, Call, CallKind, Module, SymbolId, Type, TypeId, Types};

const MISMATCH: Invalid = Invalid::Malformed("the blocks and calls of a function do not add up");
const ILL_TYPED: Invalid = Invalid::Malformed("an instruction does not fit its operands");

/// A function under construction. The parts of an instruction are given first, and then it is added.
pub(crate) struct Builder<'m> {
    pub(crate) module: &'m Module,
    /// The summary of the same function.
    body: &'m Body,
    code: Code,
    /// The types of the operands of the open instruction.
    types: Vec<TypeId>,
    /// Where the targets and the indices of the open instruction start.
    first_target: u32,
    first_index: u32,
    bundles: Vec<(Arc<str>, usize)>,
    attached: Vec<(InstructionId, Kind, NodeId)>,
    profile: Option<NodeId>,
    void: TypeId,
    boolean: TypeId,
}

/// An operand that is used before it is defined.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot(usize);

/// An instruction without its operands.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Head {
    operation: Operation,
    flags: Flags,
    /// The type of its result, unless its operands imply that.
    ty: Option<TypeId>,
}

impl Head {
    pub(crate) fn flagged((operation, flags): (Operation, Flags)) -> Self {
        Self { operation, flags, ty: None }
    }

    pub(crate) fn typed(operation: Operation, flags: Flags, ty: TypeId) -> Self {
        Self { operation, flags, ty: Some(ty) }
    }
}

impl From<Operation> for Head {
    fn from(operation: Operation) -> Self {
        Self::flagged((operation, Flags::empty()))
    }
}

impl<'m> Builder<'m> {
    pub(super) fn new(module: &'m Module, function: SymbolId, ty: TypeId, body: &'m Body) -> Self {
        let mut code: Code = Code { function, ..Code::default() };
        if let Type::Function { parameters, .. } = module.types.get(ty) {
            code.parameters = parameters.clone();
        }
        code.instructions.reserve_exact(body.instructions as usize);
        code.operands.reserve(body.instructions as usize * 2);
        code.block_ends.reserve_exact(body.blocks.len());
        code.calls.reserve_exact(body.calls.len());
        Self {
            module,
            body,
            code,
            types: Vec::new(),
            first_target: 0,
            first_index: 0,
            bundles: Vec::new(),
            attached: Vec::new(),
            profile: None,
            void: module.types.intern(Type::Void),
            boolean: module.types.intern(Type::Integer { bits: 1 }),
        }
    }

    pub(crate) fn function(&self) -> SymbolId {
        self.code.function
    }

    pub(crate) fn parameters(&self) -> &[TypeId] {
        &self.code.parameters
    }

    /// How many instructions there will be.
    pub(crate) fn capacity(&self) -> usize {
        self.body.instructions as usize
    }

    pub(crate) fn void(&self) -> TypeId {
        self.void
    }

    pub(crate) fn boolean(&self) -> TypeId {
        self.boolean
    }

    pub(crate) fn token(&self) -> TypeId {
        self.module.types.intern(Type::Other("token".into()))
    }

    /// The open block.
    pub(crate) fn block(&self) -> BlockId {
        BlockId(self.code.block_ends.len() as u32)
    }

    /// The summary of the next call.
    pub(crate) fn next_call(&self) -> Option<&'m Call> {
        self.body.calls.get(self.code.calls.len())
    }

    #[inline]
    pub(crate) fn operand(&mut self, value: Value, ty: TypeId) {
        self.code.operands.push(value);
        self.types.push(ty);
    }

    /// Adds an operand that [`Self::fill`] gives later.
    pub(crate) fn later(&mut self, ty: TypeId) -> Slot {
        self.operand(Value::Parameter(u32::MAX), ty);
        Slot(self.code.operands.len() - 1)
    }

    pub(crate) fn fill(&mut self, slot: Slot, value: Value) {
        self.code.operands[slot.0] = value;
    }

    pub(crate) fn target(&mut self, block: BlockId) {
        self.code.targets.push(block);
    }

    pub(crate) fn index(&mut self, index: u32) {
        self.code.indices.push(index);
    }

    /// Starts a bundle, whose inputs are the operands up to the next bundle or the callee.
    pub(crate) fn bundle(&mut self, tag: Arc<str>) {
        self.bundles.push((tag, self.types.len()));
    }

    /// Adds inline assembly as an operand.
    pub(crate) fn assembly(&mut self, assembly: Assembly) {
        let value: Value = Value::Assembly(AssemblyId(self.code.assembly.len() as u32));
        self.code.assembly.push(assembly);
        self.operand(value, self.code.type_of(self.module, value));
    }

    /// Adds metadata as an operand.
    pub(crate) fn metadata(&mut self, text: Option<&[u8]>) {
        /// The strings that intrinsics take are a few words, and each use copies one.
        const MAX_LENGTH: usize = 1024;
        self.code.metadata.push(text.map(|text| crate::tables::lossy(&text[..text.len().min(MAX_LENGTH)])));
        let value: Value = Value::Metadata(MetadataId(self.code.metadata.len() as u32 - 1));
        self.operand(value, self.code.type_of(self.module, value));
    }

    /// Where no alignment is stated, that of an atomic access is its size, and that of another the type's.
    #[inline]
    pub(crate) fn access(
        &self,
        ty: TypeId,
        align_log2: Option<u8>,
        volatile: bool,
        ordering: Ordering,
    ) -> Access {
        let implied = || match ordering {
            Ordering::NotAtomic => log2(self.module.layout().align(ty)),
            _ => log2(self.module.layout().store_size(ty)),
        };
        Access { align_log2: align_log2.unwrap_or_else(implied), volatile, ordering }
    }

    /// An `alloca`, with the defaults for what is not stated.
    pub(crate) fn alloca(
        &self,
        ty: TypeId,
        flags: Flags,
        align_log2: Option<u8>,
        address_space: Option<u32>,
    ) -> Head {
        let align_log2: u8 = align_log2.unwrap_or_else(|| log2(self.module.layout().preferred_align(ty)));
        let address_space: u32 = address_space.unwrap_or_else(|| self.module.layout().stack_address_space());
        Head::typed(
            Operation::Alloca { ty, align_log2 },
            flags,
            self.module.types.intern(Type::Pointer { address_space }),
        )
    }

    /// Adds a call, whose last operand is the callee. The summary knows its kind, type and attributes.
    pub(crate) fn call(
        &mut self,
        calling_convention: u32,
        tail: Tail,
        flags: Flags,
    ) -> Result<(InstructionId, TypeId), Invalid> {
        let call: &Call = self.next_call().ok_or(MISMATCH)?;
        let mut end: usize = self.types.len().checked_sub(1).ok_or(ILL_TYPED)?;
        let mut bundles: Vec<Bundle> = Vec::new();
        for (tag, start) in self.bundles.drain(..).rev() {
            bundles.push(Bundle { tag, inputs: start..std::mem::replace(&mut end, start) });
        }
        bundles.reverse();
        let Type::Function { result, .. } = *self.module.types.get(call.ty) else { return Err(ILL_TYPED) };
        if end != call.arguments.len() || call.block != self.block() {
            return Err(MISMATCH);
        }
        self.code.calls.push(CallSite {
            instruction: InstructionId(self.code.instructions.len() as u32),
            kind: call.kind,
            callee: Value::Parameter(u32::MAX),
            ty: call.ty,
            attributes: call.attributes,
            calling_convention,
            tail,
            bundles: bundles.into(),
            arguments: end as u32,
        });
        self.add(Head::typed(Operation::Call(CallId(self.code.calls.len() as u32 - 1)), flags, result))
    }

    /// Adds an instruction, and gives the type of its result.
    #[inline]
    pub(crate) fn add(
        &mut self,
        Head { operation, flags, ty: stated }: Head,
    ) -> Result<(InstructionId, TypeId), Invalid> {
        let targets: Range<u32> = self.first_target..self.code.targets.len() as u32;
        let indices: Range<u32> = self.first_index..self.code.indices.len() as u32;
        let ends_block: bool = self.ends_block(operation, targets.len()).ok_or(ILL_TYPED)?;
        if !operation.takes(self.types.len()) || operation.has_indices() == indices.is_empty() {
            return Err(ILL_TYPED);
        }
        let ty: TypeId = stated.or_else(|| self.result(operation)).ok_or(ILL_TYPED)?;
        let id: InstructionId = InstructionId(self.code.instructions.len() as u32);
        if id.0 == self.body.instructions {
            return Err(MISMATCH);
        }
        let end: u32 = self.code.operands.len() as u32;
        (self.first_target, self.first_index) = (targets.end, indices.end);
        self.code.instructions.push(Instruction {
            operation,
            ty,
            flags,
            block: self.block(),
            place: None,
            operands: end - self.types.len() as u32..end,
            list: if indices.is_empty() { targets } else { indices },
        });
        self.types.clear();
        if ends_block {
            self.code.block_ends.push(id.0 + 1);
        }
        Ok((id, ty))
    }

    /// `None` if the operation cannot have this many targets.
    #[inline]
    fn ends_block(&self, operation: Operation, targets: usize) -> Option<bool> {
        let (ends_block, fits): (bool, bool) = match operation {
            Operation::Return | Operation::Resume | Operation::Unreachable => (true, targets == 0),
            Operation::Jump | Operation::CatchReturn => (true, targets == 1),
            Operation::Branch => (true, targets == 2),
            Operation::Switch => (true, targets == self.types.len()),
            Operation::IndirectBranch => (true, true),
            Operation::CleanupReturn => (true, targets <= 1),
            Operation::CatchSwitch { .. } => (true, targets > 0),
            Operation::Phi => (false, targets == self.types.len()),
            Operation::Call(id) => match self.code.call(id).kind {
                CallKind::Call | CallKind::MustTail => (false, targets == 0),
                CallKind::Invoke => (true, targets == 2),
                CallKind::CallBranch => (true, targets > 0),
            },
            _ => (false, targets == 0),
        };
        fits.then_some(ends_block)
    }

    /// The type that the operands of the open instruction imply.
    #[inline]
    fn result(&self, operation: Operation) -> Option<TypeId> {
        let (types, operands): (&Types, &[TypeId]) = (&self.module.types, &self.types);
        Some(match operation {
            Operation::Negate
            | Operation::Binary(_)
            | Operation::Freeze
            | Operation::InsertElement
            | Operation::InsertValue => operands[0],
            Operation::Select | Operation::Atomic(..) => operands[1],
            Operation::Compare(_) => types.shaped_like(operands[0], self.boolean),
            Operation::GetElementPtr { .. } => {
                let vector: Option<&TypeId> = operands.iter().find(|&&ty| types.scalar(ty) != ty);
                vector.map_or(operands[0], |&shape| types.shaped_like(shape, types.scalar(operands[0])))
            }
            Operation::ExtractElement => types.scalar(operands[0]),
            Operation::Shuffle => types.shaped_like(operands[2], types.scalar(operands[0])),
            Operation::ExtractValue => {
                let mut indices = self.code.indices[self.first_index as usize..].iter();
                indices.try_fold(operands[0], |ty, &index| types.element(ty, index.into()))?
            }
            Operation::CompareExchange { .. } => types.intern(Type::Struct {
                name: None,
                fields: [operands[1], self.boolean].into(),
                packed: false,
            }),
            Operation::CatchPad | Operation::CleanupPad | Operation::CatchSwitch { .. } => self.token(),
            _ => self.void,
        })
    }

    #[inline]
    pub(crate) fn locate(&mut self, id: InstructionId, place: Place) {
        if self.code.places.last() != Some(&place) {
            self.code.places.push(place);
        }
        self.code.instructions[id.index()].place = Some(PlaceId(self.code.places.len() as u32 - 1));
    }

    pub(crate) fn attach(&mut self, id: InstructionId, kind: Kind, node: NodeId) {
        let it: &Instruction = self.code.instruction(id);
        let is_pointer = || matches!(self.module.types.get(it.ty), Type::Pointer { .. });
        if kind != Kind::Tbaa || matches!(it.operation, Operation::Load(_)) && is_pointer() {
            self.attached.push((id, kind, node));
        }
    }

    /// Notes the `!prof` of the function.
    pub(crate) fn profile(&mut self, node: NodeId) {
        self.profile = Some(node);
    }

    /// `block` gives the block that a target stands for.
    pub(crate) fn finish(
        mut self,
        tuples: &mut dyn Tuples,
        block: impl Fn(BlockId) -> Option<BlockId>,
    ) -> Result<Code, Invalid> {
        let (code, body): (&mut Code, &Body) = (&mut self.code, self.body);
        if code.block_ends.last() != Some(&body.instructions)
            || (code.block_ends.len(), code.calls.len()) != (body.blocks.len(), body.calls.len())
        {
            return Err(MISMATCH);
        }
        for target in &mut code.targets {
            *target = block(*target).filter(|block| block.index() < body.blocks.len()).ok_or(MISMATCH)?;
        }
        for call in &mut code.calls {
            call.callee =
                code.operands[code.instructions[call.instruction.index()].operands.end as usize - 1];
        }
        if !code.instructions.iter().all(|instruction| has_its_constants(self.module, code, instruction)) {
            return Err(ILL_TYPED);
        }
        self.decode_metadata(&mut Nodes::new(self.module, tuples))?;
        Ok(self.code)
    }

    fn decode_metadata(&mut self, nodes: &mut Nodes<'_>) -> Result<(), Invalid> {
        let code: &mut Code = &mut self.code;
        code.entry_count = self.profile.and_then(|node| profile::entry_count(nodes, node));
        // Access types only tell what an indirect call reaches, and most loads have one to decode.
        if code.calls.iter().all(|call| call.callee.instruction().is_none()) {
            self.attached.retain(|&(_, kind, _)| kind != Kind::Tbaa);
        }
        self.attached.sort_by_key(|&(id, kind, _)| (id, kind));
        let mut known: FxHashMap<(Kind, NodeId), Option<u32>> = FxHashMap::default();
        for &(id, kind, node) in &self.attached {
            let position: Option<u32> = *known.entry((kind, node)).or_insert_with(|| {
                code.attachments.push(kind.decode(nodes, node)?);
                Some(code.attachments.len() as u32 - 1)
            });
            code.attached.extend(position.map(|position| (id, position)));
        }
        nodes.check()
    }
}

fn log2(bytes: Option<u64>) -> u8 {
    bytes.and_then(u64::checked_ilog2).unwrap_or(0) as u8
}

/// Whether the cases of a `switch` and the mask of a `shufflevector` are constants.
fn has_its_constants(module: &Module, code: &Code, instruction: &Instruction) -> bool {
    let is_integer = |id| matches!(module.types.get(module.constants().get(id).ty), Type::Integer { .. });
    match instruction.operation {
        Operation::Switch => {
            code.operands(instruction)[1..].iter().all(|case| case.constant().is_some_and(is_integer))
        }
        Operation::Shuffle => code.operands(instruction)[2].constant().is_some(),
        _ => true,
    }
}
