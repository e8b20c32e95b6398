//! Decodes a function's block: the records around its instructions, and their operands.

use rustc_hash::FxHashMap;

use super::BitcodeTuples;
use super::constants::{ConstantBlock, Scope};
use crate::bitcode::body::Operands;
use crate::bitcode::codes::{block, instruction as code};
use crate::bitcode::metadata::location;
use crate::bitcode::stream::{Decoded, Entry, Reader, Record, Span};
use crate::code::attachment::Kind;
use crate::code::builder::{Builder, Slot};
use crate::code::{Assembly, Code, ConstantId, InstructionId, Invalid, Place, Value};
use crate::metadata::NodeId;
use crate::{SymbolId, TypeId};

pub(super) struct FunctionDecoder<'a> {
    pub(super) module_scope: Scope<'a>,
    pub(super) builder: Builder<'a>,
    /// Value ids count the module's values, the parameters, these constants, and then the results.
    constants: ConstantBlock,
    results: Vec<(InstructionId, TypeId)>,
    /// The operands that name a later value, each with its id.
    pending: Vec<(Slot, u32)>,
    /// The file's instructions, among which are calls to `llvm.dbg.*`.
    numbered: Vec<Option<InstructionId>>,
    /// The records of the next call's bundles, which come before it.
    pub(super) bundles: Vec<Vec<u64>>,
    /// By value id.
    pub(super) assembly: FxHashMap<u32, Assembly>,
    /// Why a step gave `None`, if there is more to say than that the record is malformed.
    invalid: Option<Invalid>,
}

/// An operand that is read but not yet added, since records do not have them in the order of text.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    /// The error is the id of a later value.
    value: Result<Value, u32>,
    pub(super) ty: TypeId,
}

impl<'a> FunctionDecoder<'a> {
    pub(super) fn decode(scope: Scope<'a>, span: Span, builder: Builder<'a>) -> Decoded<Code> {
        let mut this: Self = Self {
            module_scope: scope,
            constants: ConstantBlock::empty(scope.tables.constants.end() + builder.parameters().len() as u32),
            results: Vec::with_capacity(builder.capacity()),
            pending: Vec::new(),
            numbered: Vec::with_capacity(builder.capacity()),
            bundles: Vec::new(),
            assembly: FxHashMap::default(),
            invalid: None,
            builder,
        };
        this.read(span)?;
        this.finish()
            .map_err(|invalid| Box::new(invalid.into_error(|message| *span.error(span.start, message))))
    }

    fn read(&mut self, span: Span) -> Decoded<()> {
        let Scope { file, .. } = self.module_scope;
        let mut reader: Reader<'_> = file.info.open(&file.data, span)?;
        let mut record: Record = Record::default();
        let mut place: Option<Place> = None;
        loop {
            match reader.next_if(&mut record, |code| code < code::BLOCK_ADDRESS_USERS)? {
                Entry::Record(code @ (code::LOCATION | code::LOCATION_AGAIN)) => {
                    if code == code::LOCATION {
                        place = record.operands.first_chunk().copied().and_then(location).map(Place::Fields);
                    }
                    if let (Some(&Some(id)), Some(place)) = (self.numbered.last(), place) {
                        self.builder.locate(id, place);
                    }
                }
                Entry::Record(
                    code::DECLARE_BLOCKS
                    | code::BLOCK_ADDRESS_USERS
                    | code::FIRST_DEBUG_RECORD..=code::LAST_DEBUG_RECORD,
                ) => {}
                Entry::Record(code::BUNDLE) => self.bundles.push(record.operands.clone()),
                Entry::Record(code) => {
                    if self.instruction(code, &mut Operands(&record.operands)).is_none() {
                        let locate = |message: &str| *reader.error(message);
                        return Err(self
                            .invalid
                            .map_or_else(|| reader.malformed(code), |it| it.into_error(locate).into()));
                    }
                }
                Entry::Block(inner) if inner.id == block::CONSTANTS => {
                    if self.next_id() != self.first_constant() {
                        return Err(reader.error("constants come after other values of the function"));
                    }
                    self.constants = ConstantBlock::read(file, inner, self.first_constant())?;
                }
                Entry::Block(inner) if inner.id == block::ATTACHMENTS => {
                    self.attachments(file.info.open(&file.data, inner)?, &mut record)?;
                }
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    /// Each record has pairs of a kind and a node, after the instruction if it is not for the function.
    fn attachments(&mut self, mut reader: Reader<'_>, record: &mut Record) -> Decoded<()> {
        while reader.next_record(record)?.is_some() {
            let (owner, pairs): (&[u64], &[u64]) = record.operands.split_at(record.operands.len() % 2);
            for pair in pairs.chunks_exact(2) {
                let Some(&kind) = self.module_scope.tables.kinds.get(&pair[0]) else { continue };
                let node: NodeId = NodeId(pair[1] as u32);
                match owner.first().map(|&number| self.numbered.get(number as usize)) {
                    Some(Some(&Some(id))) => self.builder.attach(id, kind, node),
                    None if kind == Kind::Profile => self.builder.profile(node),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Code, Invalid> {
        for (slot, id) in std::mem::take(&mut self.pending) {
            let value: Option<Value> = self.known(id).and_then(|operand| operand.value.ok());
            self.builder.fill(slot, value.ok_or(Invalid::Malformed("a value is not defined"))?);
        }
        let function: Option<SymbolId> = Some(self.builder.function());
        let scope: Scope<'_> = Scope { local: Some(&self.constants), ..self.module_scope };
        self.builder.finish(&mut BitcodeTuples { scope, function, work: 0 }, Some)
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { local: Some(&self.constants), ..self.module_scope }
    }

    #[inline]
    pub(super) fn valid<T>(&mut self, result: Result<T, Invalid>) -> Option<T> {
        result.map_err(|invalid| self.invalid = Some(invalid)).ok()
    }

    /// Numbers an instruction that the builder took, and its result.
    #[inline]
    pub(super) fn added(&mut self, added: Result<(InstructionId, TypeId), Invalid>) -> Option<()> {
        let (id, ty): (InstructionId, TypeId) = self.valid(added)?;
        self.numbered.push(Some(id));
        if ty != self.builder.void() {
            self.results.push((id, ty));
        }
        Some(())
    }

    /// Numbers a call that is debug information.
    pub(super) fn left_out(&mut self) {
        self.numbered.push(None);
    }

    fn first_constant(&self) -> u32 {
        self.module_scope.tables.constants.end() + self.builder.parameters().len() as u32
    }

    #[inline]
    fn next_id(&self) -> u32 {
        self.constants.end() + self.results.len() as u32
    }

    /// The id that an operand names by its distance from the next value.
    #[inline]
    pub(super) fn absolute(&self, distance: u64) -> u32 {
        self.next_id().wrapping_sub(distance as u32)
    }

    #[inline]
    fn known(&mut self, id: u32) -> Option<Operand> {
        if let Some(position) = id.checked_sub(self.constants.end()) {
            let &(id, ty): &(InstructionId, TypeId) = self.results.get(position as usize)?;
            return Some(Operand { value: Ok(Value::Instruction(id)), ty });
        }
        let position: u32 = id.wrapping_sub(self.module_scope.tables.constants.end());
        if let Some(&ty) = self.builder.parameters().get(position as usize) {
            return Some(Operand { value: Ok(Value::Parameter(position)), ty });
        }
        let constant: ConstantId = self.valid(self.scope().constant(id))?;
        Some(Operand {
            value: Ok(Value::Constant(constant)),
            ty: self.builder.module.constants().get(constant).ty,
        })
    }

    /// The value with this id. If it comes later, it is taken to have the type `ty`.
    #[inline]
    pub(super) fn value_at(&mut self, id: u32, ty: TypeId) -> Option<Operand> {
        if id < self.next_id() { self.known(id) } else { Some(Operand { value: Err(id), ty }) }
    }

    /// Reads an operand whose type is implied.
    #[inline]
    pub(super) fn value(&mut self, operands: &mut Operands<'_>, ty: TypeId) -> Option<Operand> {
        self.value_at(self.absolute(operands.next()?), ty)
    }

    /// Reads an operand that is followed by its type if it comes later.
    #[inline]
    pub(super) fn typed(&mut self, operands: &mut Operands<'_>) -> Option<Operand> {
        let id: u32 = self.absolute(operands.next()?);
        if id < self.next_id() {
            self.known(id)
        } else {
            Some(Operand { value: Err(id), ty: self.ty(operands)? })
        }
    }

    #[inline]
    pub(super) fn ty(&self, operands: &mut Operands<'_>) -> Option<TypeId> {
        self.module_scope.file.remainder.ty(operands.next()?)
    }

    /// Adds an operand to the open instruction, and gives its type.
    #[inline]
    pub(super) fn push(&mut self, Operand { value, ty }: Operand) -> TypeId {
        match value {
            Ok(value) => self.builder.operand(value, ty),
            Err(id) => self.pending.push((self.builder.later(ty), id)),
        }
        ty
    }

    #[inline]
    pub(super) fn push_value(&mut self, operands: &mut Operands<'_>, ty: TypeId) -> Option<TypeId> {
        self.value(operands, ty).map(|operand| self.push(operand))
    }

    #[inline]
    pub(super) fn push_typed(&mut self, operands: &mut Operands<'_>) -> Option<TypeId> {
        self.typed(operands).map(|operand| self.push(operand))
    }
}
