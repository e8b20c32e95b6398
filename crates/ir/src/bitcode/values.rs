//! The table of values, and the constants in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use super::codes::constant;
use super::stream::{Decoded, Entry, Reader, Record, signed, text};
use super::types::FileTypes;
use crate::builder::integer_operand;
use crate::limits::{MAX_EXPANSION, MIN_EXPANSION};
use crate::{Error, Operand, Pad, SymbolId, Type, TypeId};

/// Real code has two pointer casts at most; damaged code may have a cycle of them.
const MAX_CASTS: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(super) struct Value {
    pub(super) ty: TypeId,
    pub(super) kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Symbol(SymbolId),
    /// A pointer cast of this value.
    Cast(u32),
    /// A constant made of others; an index into [`Pool::parts`].
    Compound(u32),
    /// A `getelementptr` with one index, stored as a compound. LLVM reads it as its pointer if that is 0.
    Offset(u32),
    Integer(u32),
    /// Any other integer literal; an index into [`Pool::large`].
    Large(u32),
    /// An index into [`Pool::assembly`].
    Assembly(u32),
    Constant,
    Parameter(u32),
    Alloca,
    Pad(Pad),
    Computed,
}

/// The values of a module, or those that a function adds.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) values: Vec<Value>,
    /// For each compound constant, a count and that many value ids.
    parts: Vec<u32>,
    /// The low bits of large integers.
    large: Vec<u64>,
    assembly: Vec<Arc<str>>,
    /// A function's value id, and one of its blocks.
    pub(super) block_addresses: Vec<(u64, u64)>,
    /// Of the module's pool only.
    pub(super) budget: Budget,
}

/// Bounds the work on what a file states once and uses in many places, such as a large constant.
#[derive(Default)]
pub(super) struct Budget {
    limit: u64,
    spent: AtomicU64,
}

impl Budget {
    pub(super) fn for_bytes(bytes: u64) -> Self {
        Self { limit: MIN_EXPANSION + bytes * MAX_EXPANSION, spent: AtomicU64::new(0) }
    }

    pub(super) fn spend(&self, steps: usize) {
        if steps > 0 {
            self.spent.fetch_add(steps as u64, Ordering::Relaxed);
        }
    }

    /// Once this fails, work is left undone, so the module must be refused.
    pub(super) fn check(&self) -> Decoded<()> {
        if self.spent.load(Ordering::Relaxed) <= self.limit {
            return Ok(());
        }
        let what: &str = "the expansion of what the module shares, in steps per byte,";
        Err(Box::new(Error::Limit { what, limit: MAX_EXPANSION }))
    }
}

impl Pool {
    pub(super) fn clear(&mut self) {
        self.values.clear();
        self.parts.clear();
        self.large.clear();
        self.assembly.clear();
        self.block_addresses.clear();
    }

    pub(super) fn integer(&self, id: u64) -> Option<u64> {
        match self.values.get(id as usize)?.kind {
            Kind::Integer(value) => Some(value.into()),
            Kind::Large(index) => Some(self.large[index as usize]),
            _ => None,
        }
    }

    pub(super) fn read_constants(
        &mut self,
        mut reader: Reader<'_>,
        types: &FileTypes,
        record: &mut Record,
    ) -> Decoded<()> {
        // Until a record says otherwise, constants are `i32`.
        let mut ty: Option<TypeId> = types.table.find(&Type::Integer { bits: 32 });
        loop {
            match reader.next_if(record, |code| {
                !matches!(code, constant::STRING | constant::C_STRING | constant::DATA)
            })? {
                Entry::Record(constant::SET_TYPE) => ty = types.id(record.get(0)),
                Entry::Record(code) => {
                    let value: Option<Value> = ty.and_then(|ty| {
                        Some(Value { ty, kind: self.constant(code, &record.operands, types.table.get(ty))? })
                    });
                    self.values.push(value.ok_or_else(|| reader.malformed(code))?);
                }
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    fn constant(&mut self, code: u32, operands: &[u64], ty: &Type) -> Option<Kind> {
        const POINTER_CASTS: [u64; 2] = [11, 12];
        Some(match (code, operands, ty) {
            (constant::NULL, _, Type::Integer { .. }) => Kind::Integer(0),
            (constant::INTEGER, &[value, ..], &Type::Integer { bits }) => {
                self.literal(signed(value), bits.min(64), true)
            }
            (constant::WIDE_INTEGER, [low, high @ ..], Type::Integer { .. }) => {
                self.literal(signed(*low), 64, high.iter().all(|&word| word == 0))
            }
            (constant::CAST, &[opcode, _, value, ..], Type::Pointer { .. })
                if POINTER_CASTS.contains(&opcode) =>
            {
                Kind::Cast(value as u32)
            }
            (constant::BLOCK_ADDRESS, &[_, function, block, ..], _) => {
                self.block_addresses.push((function, block));
                Kind::Constant
            }
            (constant::ASSEMBLY, [_, _, length, rest @ ..], _)
            | (constant::ASSEMBLY_OLD | constant::ASSEMBLY_OLDER, [_, length, rest @ ..], _) => {
                self.assembly.push(text(rest.get(..*length as usize)?).into());
                Kind::Assembly(self.assembly.len() as u32 - 1)
            }
            (
                constant::AGGREGATE
                | constant::SELECT
                | constant::SHUFFLE
                | constant::PTRAUTH
                | constant::PTRAUTH_2,
                ..,
            ) => self.compound(operands.iter()),
            (constant::CAST, ..) => self.compound(operands.get(2..3)?.iter()),
            (constant::BINARY | constant::COMPARE, ..) => self.compound(operands.get(1..3)?.iter()),
            (
                constant::UNARY | constant::DSO_LOCAL_EQUIVALENT | constant::NO_CFI | constant::SHUFFLE_TYPED,
                ..,
            ) => self.compound(operands.get(1..)?.iter()),
            (constant::INSERT_ELEMENT, [vector, element, _, index, ..], _) => {
                self.compound([vector, element, index].into_iter())
            }
            (constant::EXTRACT_ELEMENT, ..) => self.typed_compound(operands),
            (constant::GEP_OLD | constant::GEP_INBOUNDS, ..) => {
                self.address(&operands[operands.len() % 2..], ty)
            }
            (constant::GEP | constant::GEP_INRANGE_OLD, ..) => self.address(operands.get(2..)?, ty),
            (constant::GEP_INRANGE, &[_, _, bits, counts, ..], _) => {
                self.typed_compound(operands.get(3 + range_length(bits, counts)..)?)
            }
            _ => Kind::Constant,
        })
    }

    fn literal(&mut self, value: i64, bits: u32, whole: bool) -> Kind {
        if let (Operand::Integer(small), true) = (integer_operand(value.into(), bits), whole) {
            return Kind::Integer(small);
        }
        self.large.push(value as u64 & u64::MAX.unbounded_shr(64 - bits));
        Kind::Large(self.large.len() as u32 - 1)
    }

    fn address(&mut self, pairs: &[u64], ty: &Type) -> Kind {
        match (self.typed_compound(pairs), pairs.len(), ty) {
            (Kind::Compound(start), 4, Type::Pointer { .. }) => Kind::Offset(start),
            (other, ..) => other,
        }
    }

    /// From pairs of a type and a value.
    fn typed_compound(&mut self, pairs: &[u64]) -> Kind {
        self.compound(pairs.iter().skip(1).step_by(2))
    }

    fn compound<'a>(&mut self, parts: impl ExactSizeIterator<Item = &'a u64>) -> Kind {
        let start: u32 = self.parts.len() as u32;
        self.parts.push(parts.len() as u32);
        self.parts.extend(parts.map(|&id| id as u32));
        Kind::Compound(start)
    }
}

/// How many operands state a range of integers with this many bits. `first` is the first of them.
pub(super) fn range_length(bits: u64, first: u64) -> usize {
    if bits > 64 { (1 + (first & 0xffff_ffff) + (first >> 32)) as usize } else { 2 }
}

/// The values that one function sees.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) module: &'a Pool,
    pub(super) function: &'a Pool,
}

impl<'a> Scope<'a> {
    #[inline(always)]
    pub(super) fn get(self, id: u32) -> Option<Value> {
        match (id as usize).checked_sub(self.module.values.len()) {
            Some(local) => self.function.values.get(local).copied(),
            None => Some(self.module.values[id as usize]),
        }
    }

    fn pool(self, id: u32) -> &'a Pool {
        if (id as usize) < self.module.values.len() { self.module } else { self.function }
    }

    pub(super) fn assembly(self, id: u32) -> Option<&'a Arc<str>> {
        let Kind::Assembly(index) = self.get(id)?.kind else { return None };
        Some(&self.pool(id).assembly[index as usize])
    }

    /// The symbol that a value is, perhaps under pointer casts.
    pub(super) fn symbol(self, mut id: u32) -> Option<SymbolId> {
        for _ in 0..MAX_CASTS {
            match self.get(id)?.kind {
                Kind::Symbol(symbol) => return Some(symbol),
                Kind::Cast(inner) => id = inner,
                Kind::Offset(start) => {
                    let &[_, pointer, index] = self.pool(id).parts[start as usize..].first_chunk()?;
                    id = (self.get(index)?.kind == Kind::Integer(0)).then_some(pointer)?;
                }
                _ => break,
            }
        }
        None
    }

    pub(super) fn operand(self, id: u32) -> Operand {
        match self.get(id).map_or(Kind::Computed, |value| value.kind) {
            Kind::Symbol(_) | Kind::Cast(_) | Kind::Offset(_) => {
                self.symbol(id).map_or(Operand::Constant, Operand::Symbol)
            }
            Kind::Integer(value) => Operand::Integer(value),
            Kind::Compound(_) | Kind::Large(_) | Kind::Assembly(_) | Kind::Constant => Operand::Constant,
            Kind::Parameter(position) => Operand::Parameter(position),
            Kind::Alloca | Kind::Pad(_) | Kind::Computed => Operand::Computed,
        }
    }

    /// Empties a list of constants, and adds the symbols that they name at any depth.
    pub(super) fn collect_symbols(self, pending: &mut Vec<u32>, symbols: &mut Vec<SymbolId>) {
        if self.module.budget.check().is_err() {
            return pending.clear();
        }
        let mut seen: FxHashSet<u32> = FxHashSet::default();
        let mut steps: usize = 0;
        while let Some(id) = pending.pop() {
            match self.get(id).map(|value| value.kind) {
                Some(Kind::Symbol(symbol)) => symbols.push(symbol),
                Some(Kind::Cast(inner)) if seen.insert(id) => {
                    steps += 1;
                    pending.push(inner);
                }
                Some(Kind::Compound(start) | Kind::Offset(start)) if seen.insert(id) => {
                    let parts: &[u32] = &self.pool(id).parts[start as usize..];
                    pending.extend_from_slice(&parts[1..=parts[0] as usize]);
                    steps += parts[0] as usize;
                }
                _ => {}
            }
        }
        self.module.budget.spend(steps);
    }
}
