//! Decodes a function's block: the records around its instructions, and their operands.

use super::codes::{block, instruction};
use super::metadata::{FunctionMetadata, location, optional};
use super::stream::{BlockInfo, Decoded, Entry, Reader, Record, Span};
use super::types::FileTypes;
use super::values::{Kind, Pool, Scope, Value};
use crate::builder::BodyBuilder;
use crate::inlined::InlinedScope;
use crate::metadata::Location;
use crate::{AttributeListId, Body, LocationId, Type, TypeId};

/// What every body of a module needs.
pub(super) struct Context<'a> {
    pub(super) data: &'a [u8],
    pub(super) info: &'a BlockInfo,
    pub(super) types: &'a FileTypes,
    pub(super) lists: &'a [AttributeListId],
    pub(super) values: &'a Pool,
    pub(super) bundle_tags: &'a [std::sync::Arc<str>],
    /// By symbol: whether it is one of `llvm.dbg.*`.
    pub(super) debug_intrinsics: &'a [bool],
    /// Each of these is in the file if any instruction gives it.
    pub(super) boolean: Option<TypeId>,
    pub(super) token: Option<TypeId>,
    pub(super) metadata: Option<TypeId>,
    pub(super) label: Option<TypeId>,
    pub(super) stack_pointer: Option<TypeId>,
}

pub(super) struct DecodedBody {
    pub(super) body: Box<Body>,
    pub(super) metadata: FunctionMetadata,
    pub(super) block_addresses: Vec<(u64, u64)>,
}

/// Decodes one body after another, with the same buffers.
pub(super) struct BodyDecoder<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) builder: BodyBuilder,
    pub(super) pool: Pool,
    /// The constants in use that may name symbols.
    pub(super) constants: Vec<u32>,
    /// The index of a call, and the value that its `funclet` bundle names.
    pub(super) funclets: Vec<(usize, u32)>,
    /// Whether the last instruction is a call, to which a location would belong.
    pub(super) after_call: bool,
    locations: Vec<Location>,
    inlined: Vec<InlinedScope>,
    record: Record,
}

/// The operands of a record that are still to be read.
pub(super) struct Operands<'a>(pub(super) &'a [u64]);

impl Operands<'_> {
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }
}

impl<'a> BodyDecoder<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            builder: BodyBuilder::default(),
            pool: Pool::default(),
            constants: Vec::new(),
            funclets: Vec::new(),
            after_call: false,
            locations: Vec::new(),
            inlined: Vec::new(),
            record: Record::default(),
        }
    }

    pub(super) fn decode(&mut self, span: Span, ty: TypeId) -> Decoded<DecodedBody> {
        let mut record: Record = std::mem::take(&mut self.record);
        let decoded: Decoded<DecodedBody> = self.read(span, ty, &mut record);
        if decoded.is_err() {
            *self = Self::new(self.context);
        }
        self.record = record;
        decoded
    }

    fn read(&mut self, span: Span, ty: TypeId, record: &mut Record) -> Decoded<DecodedBody> {
        let context: &Context<'_> = self.context;
        let mut reader: Reader<'_> = context.info.open(context.data, span)?;
        self.pool.clear();
        self.locations.clear();
        self.inlined.clear();
        self.after_call = false;
        if let Type::Function { parameters, .. } = context.types.table.get(ty) {
            let values = parameters
                .iter()
                .zip(0..)
                .map(|(&ty, position)| Value { ty, kind: Kind::Parameter(position) });
            self.pool.values.extend(values);
        }
        let mut metadata: FunctionMetadata = FunctionMetadata::default();
        let mut declared_blocks: u64 = 0;
        let mut location: [u64; 4] = [0; 4];
        loop {
            match reader.next_if(record, |code| code < instruction::BLOCK_ADDRESS_USERS)? {
                Entry::Record(instruction::LOCATION) => {
                    let last_call: u64 = location[3];
                    location = *record
                        .operands
                        .first_chunk()
                        .ok_or_else(|| reader.malformed(instruction::LOCATION))?;
                    if location[3] != last_call
                        && let Some(scope) = optional(location[2]).zip(optional(location[3]))
                    {
                        self.inlined.push(scope);
                    }
                    self.locate(location);
                }
                Entry::Record(instruction::LOCATION_AGAIN) => self.locate(location),
                Entry::Record(instruction::DECLARE_BLOCKS) => declared_blocks = record.get(0),
                Entry::Record(
                    instruction::BLOCK_ADDRESS_USERS
                    | instruction::FIRST_DEBUG_RECORD..=instruction::LAST_DEBUG_RECORD,
                ) => {}
                Entry::Record(instruction::BUNDLE) => {
                    self.bundle(Operands(&record.operands))
                        .ok_or_else(|| reader.malformed(instruction::BUNDLE))?;
                }
                Entry::Record(code) => {
                    self.after_call = false;
                    self.builder.body.instructions += 1;
                    match self.instruction(code, &mut Operands(&record.operands)) {
                        Some(true) => {}
                        Some(false) => {
                            return Err(reader.error(format!("the instruction code {code} is unknown")));
                        }
                        None => return Err(reader.malformed(code)),
                    }
                }
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => {
                        self.pool.read_constants(
                            context.info.open(context.data, inner)?,
                            context.types,
                            record,
                        )?;
                    }
                    block::METADATA => metadata.nodes = Some(inner),
                    block::ATTACHMENTS => metadata.attachments = Some(inner),
                    _ => {}
                },
                Entry::End => break,
            }
        }
        let body: Box<Body> =
            self.finish(declared_blocks).ok_or_else(|| reader.error("the basic blocks do not add up"))?;
        metadata.inlined = self.inlined.as_slice().into();
        metadata.locations = self.locations.as_slice().into();
        Ok(DecodedBody { body, metadata, block_addresses: std::mem::take(&mut self.pool.block_addresses) })
    }

    #[inline(always)]
    fn locate(&mut self, fields: [u64; 4]) {
        if std::mem::take(&mut self.after_call)
            && let (Some(call), Some(location)) = (self.builder.body.calls.last_mut(), location(fields))
        {
            call.location = Some(LocationId(self.locations.len() as u32));
            self.locations.push(location);
        }
    }

    fn finish(&mut self, declared_blocks: u64) -> Option<Box<Body>> {
        let scope: Scope<'_> = Scope { module: self.context.values, function: &self.pool };
        let body: &mut Body = &mut self.builder.body;
        let count: usize = body.blocks.len();
        let last_blocks = body
            .calls
            .last()
            .map(|call| call.block)
            .into_iter()
            .chain(body.allocas.last().map(|alloca| alloca.block));
        let in_range: bool =
            body.successors.iter().copied().chain(last_blocks).all(|block| block.index() < count);
        if count == 0 || count as u64 != declared_blocks || !in_range {
            return None;
        }
        scope.collect_symbols(&mut self.constants, &mut body.references);
        for (call, id) in self.funclets.drain(..) {
            if let (Some(call), Kind::Pad(pad)) = (body.calls.get_mut(call), scope.get(id)?.kind) {
                call.funclet = Some(pad);
            }
        }
        Some(self.builder.finish())
    }

    #[inline(always)]
    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { module: self.context.values, function: &self.pool }
    }

    /// The id that an operand names by its distance from the next value.
    #[inline(always)]
    pub(super) fn absolute(&self, distance: u64) -> u32 {
        ((self.context.values.values.len() + self.pool.values.len()) as u32).wrapping_sub(distance as u32)
    }

    /// Notes a use of a value, and gives it unless it comes later.
    #[inline(always)]
    pub(super) fn use_value(&mut self, id: u32) -> Option<Value> {
        let value: Value = self.scope().get(id)?;
        if matches!(value.kind, Kind::Symbol(_) | Kind::Cast(_) | Kind::Compound(_) | Kind::Offset(_)) {
            self.constants.push(id);
        }
        Some(value)
    }

    /// Reads an operand whose type is implied.
    #[inline(always)]
    pub(super) fn value(&mut self, operands: &mut Operands<'_>) -> Option<u32> {
        let id: u32 = self.absolute(operands.next()?);
        self.use_value(id);
        Some(id)
    }

    /// Reads an operand that is followed by its type if it comes later.
    #[inline(always)]
    pub(super) fn typed_value(&mut self, operands: &mut Operands<'_>) -> Option<Value> {
        let id: u32 = self.absolute(operands.next()?);
        self.use_value(id).or_else(|| Some(Value { ty: self.ty(operands)?, kind: Kind::Computed }))
    }

    #[inline(always)]
    pub(super) fn ty(&self, operands: &mut Operands<'_>) -> Option<TypeId> {
        self.context.types.id(operands.next()?)
    }
}
