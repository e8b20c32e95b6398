//! Indexes blocks of constants, and decodes each constant when it is first used.

use std::sync::OnceLock;

use super::{SymbolEntry, Tables, operators};
use crate::bitcode::codes::constant as code;
use crate::bitcode::metadata::BitcodeMetadata;
use crate::bitcode::stream::{Abbreviation, Decoded, Entry, Reader, Record, Span, signed, text};
use crate::bitcode::values::range_length;
use crate::code::{Assembly, ConstantId, ConstantKind, Constants, Flags, Invalid, Operation};
use crate::limits::MAX_CONSTANT_DEPTH;
use crate::{BlockId, Float, Module, SymbolId, Type, TypeId};

const MALFORMED: Invalid = Invalid::Malformed("a constant is malformed");

/// Where the constants of one block are.
#[derive(Default)]
pub(super) struct ConstantBlock {
    span: Span,
    abbreviations: Vec<Abbreviation>,
    /// The value id of the first.
    first: u32,
    slots: Vec<Slot>,
}

struct Slot {
    bit: u64,
    /// `None` for `i32`, which a block starts with.
    ty: Option<TypeId>,
    known: OnceLock<Result<ConstantId, Box<Invalid>>>,
}

impl ConstantBlock {
    pub(super) fn empty(first: u32) -> Self {
        Self { first, ..Self::default() }
    }

    pub(super) fn read(file: &BitcodeMetadata, span: Span, first: u32) -> Decoded<Self> {
        let mut reader: Reader<'_> = file.info.open(&file.data, span)?;
        let (mut record, mut slots, mut ty): (Record, Vec<Slot>, Option<TypeId>) = Default::default();
        loop {
            match reader.next_if(&mut record, |code| code == code::SET_TYPE)? {
                Entry::Record(code::SET_TYPE) => ty = file.remainder.ty(record.get(0)),
                Entry::Record(_) => slots.push(Slot { bit: reader.entry, ty, known: OnceLock::new() }),
                Entry::Block(_) => {}
                Entry::End => return Ok(Self { span, abbreviations: reader.own.into_owned(), first, slots }),
            }
        }
    }

    /// The value id after the last.
    pub(super) fn end(&self) -> u32 {
        self.first + self.slots.len() as u32
    }

    #[inline]
    fn slot(&self, id: u32) -> Option<&Slot> {
        self.slots.get(id.checked_sub(self.first)? as usize)
    }
}

/// The symbols and constants that a function, or the module, sees.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) module: &'a Module,
    pub(super) file: &'a BitcodeMetadata,
    pub(super) tables: &'a Tables,
    pub(super) local: Option<&'a ConstantBlock>,
}

impl<'a> Scope<'a> {
    pub(super) fn constant(self, id: u32) -> Result<ConstantId, Invalid> {
        self.nested(id, 0)
    }

    fn nested(self, id: u32, depth: u32) -> Result<ConstantId, Invalid> {
        if let Some(symbol) = self.tables.symbols.get(id as usize) {
            return self.address(SymbolId(id), symbol);
        }
        let (scope, block, slot): (Self, &ConstantBlock, &Slot) = self.find(id).ok_or(MALFORMED)?;
        if let Some(known) = slot.known.get() {
            return known.as_ref().copied().map_err(|invalid| **invalid);
        }
        if depth > MAX_CONSTANT_DEPTH {
            return Err(Invalid::TOO_DEEP);
        }
        let (code, record): (u32, Record) = self.record(block, slot).ok_or(MALFORMED)?;
        let ty: TypeId = slot.ty.unwrap_or_else(|| self.module.types.intern(Type::Integer { bits: 32 }));
        let decoded: Result<ConstantId, Invalid> = scope.decode(code, &record.operands, ty, depth + 1);
        // What is too deep as a part need not be so on its own.
        if depth == 0 || decoded != Err(Invalid::TOO_DEEP) {
            _ = slot.known.set(decoded.map_err(Box::new));
        }
        decoded
    }

    fn address(self, id: SymbolId, symbol: &SymbolEntry) -> Result<ConstantId, Invalid> {
        let address_space: u32 = symbol.global.ok_or(MALFORMED)?.address_space;
        Ok(*symbol.address.get_or_init(|| {
            let ty: TypeId = self.module.types.intern(Type::Pointer { address_space });
            self.module.constants().intern(ty, ConstantKind::Symbol(id))
        }))
    }

    /// A constant of the module is decoded once for all functions, so it must not see those of one.
    fn find(self, id: u32) -> Option<(Self, &'a ConstantBlock, &'a Slot)> {
        match self.tables.constants.slot(id) {
            Some(slot) => Some((Self { local: None, ..self }, &self.tables.constants, slot)),
            None => Some((self, self.local?, self.local?.slot(id)?)),
        }
    }

    fn record(self, block: &ConstantBlock, slot: &Slot) -> Option<(u32, Record)> {
        self.file.info.record_at(&self.file.data, block.span, &block.abbreviations, slot.bit)
    }

    /// `None` if the value is no inline assembly.
    pub(super) fn assembly(self, id: u32) -> Option<Assembly> {
        const SIDE_EFFECTS: u64 = 1;
        const UNWINDS: u64 = 1 << 3;
        let (_, block, slot): (Self, &ConstantBlock, &Slot) = self.find(id)?;
        let (code, record): (u32, Record) = self.record(block, slot)?;
        let ((code::ASSEMBLY, [_, flags, length, rest @ ..])
        | (code::ASSEMBLY_OLD | code::ASSEMBLY_OLDER, [flags, length, rest @ ..])) =
            (code, &record.operands[..])
        else {
            return None;
        };
        let (template, [length, rest @ ..]) = rest.split_at_checked(*length as usize)? else { return None };
        Some(Assembly {
            template: text(template).into(),
            constraints: text(rest.get(..*length as usize)?).into(),
            side_effects: flags & SIDE_EFFECTS != 0,
            unwinds: flags & UNWINDS != 0,
        })
    }

    fn decode(self, code: u32, operands: &[u64], ty: TypeId, depth: u32) -> Result<ConstantId, Invalid> {
        let constants: Constants<'_> = self.module.constants();
        let parts = |ids: &[u64]| -> Result<Box<[ConstantId]>, Invalid> {
            ids.iter().map(|&id| self.nested(id as u32, depth)).collect()
        };
        let kind: ConstantKind = match (code, operands) {
            (code::NULL, _) => ConstantKind::Zero,
            (code::UNDEF, _) => ConstantKind::Undef,
            (code::POISON, _) => ConstantKind::Poison,
            (code::INTEGER | code::BYTE, &[value, ..]) => {
                return constants.integer_of_words(ty, &[signed(value) as u64], (signed(value) >> 63) as u64);
            }
            (code::WIDE_INTEGER | code::WIDE_BYTE, _) => {
                let words: Vec<u64> = operands.iter().map(|&word| signed(word) as u64).collect();
                return constants.integer_of_words(ty, &words, 0);
            }
            (code::FLOAT, _) => ConstantKind::Float(self.float(ty, operands).ok_or(MALFORMED)?),
            (code::AGGREGATE, _) => ConstantKind::Aggregate(parts(operands)?),
            (code::STRING | code::C_STRING | code::DATA, _) => {
                let width: usize =
                    constants.sequence(ty).and_then(|it| constants.data_width(it.1)).ok_or(MALFORMED)?;
                let elements = operands.iter().chain((code == code::C_STRING).then_some(&0));
                ConstantKind::Data(elements.flat_map(|it| it.to_le_bytes().into_iter().take(width)).collect())
            }
            (code::BLOCK_ADDRESS, &[_, function, block, ..]) => {
                let (function, block): (SymbolId, BlockId) = (self.symbol(function)?, BlockId(block as u32));
                ConstantKind::BlockAddress(function, block)
            }
            (code::DSO_LOCAL_EQUIVALENT, &[_, id, ..]) => ConstantKind::DsoLocalEquivalent(self.symbol(id)?),
            (code::NO_CFI, &[_, id, ..]) => ConstantKind::NoCfi(self.symbol(id)?),
            (code::PTRAUTH | code::PTRAUTH_2, _) => ConstantKind::SignedPointer(parts(operands)?),
            _ => {
                let ((operation, flags), ids) = self.expression(code, operands, ty).ok_or(MALFORMED)?;
                ConstantKind::expression(operation, flags, &parts(&ids)?)
            }
        };
        constants.checked(ty, kind)
    }

    fn symbol(self, id: u64) -> Result<SymbolId, Invalid> {
        (id < self.tables.symbols.len() as u64).then_some(SymbolId(id as u32)).ok_or(MALFORMED)
    }

    pub(super) fn is_float(self, ty: TypeId) -> bool {
        matches!(self.module.types.get(self.module.types.scalar(ty)), Type::Float(_))
    }

    fn float(self, ty: TypeId, operands: &[u64]) -> Option<u128> {
        Some(match (self.module.types.get(self.module.types.scalar(ty)), operands) {
            (Type::Float(Float::X86Fp80), &[high, low, ..]) => {
                u128::from(high) << 16 | u128::from(low as u16)
            }
            (_, &[low, high, ..]) => u128::from(high) << 64 | u128::from(low),
            _ => u128::from(*operands.first()?),
        })
    }

    /// What a constant expression does, and the value ids of its operands.
    fn expression(self, code: u32, operands: &[u64], ty: TypeId) -> Option<((Operation, Flags), Vec<u64>)> {
        let plain = |operation: Operation| (operation, Flags::empty());
        let address = |source: u64, flags: u64, pairs: &[u64]| {
            let operation: Operation = Operation::GetElementPtr { source: self.file.remainder.ty(source)? };
            Some(((operation, operators::address(flags)), pairs.iter().copied().skip(1).step_by(2).collect()))
        };
        Some(match (code, operands) {
            (code::BINARY, &[opcode, left, right, ref flags @ ..]) => {
                let flags: u64 = flags.first().copied().unwrap_or(0);
                (operators::binary(opcode, self.is_float(ty), flags)?, vec![left, right])
            }
            (code::UNARY, &[_, value, ..]) => (plain(Operation::Negate), vec![value]),
            (code::CAST, &[opcode, _, value, ..]) => (operators::cast(opcode, 0)?, vec![value]),
            (code::COMPARE, &[_, left, right, predicate, ..]) => {
                (operators::compare(predicate, 0)?, vec![left, right])
            }
            (code::SELECT, _) => (plain(Operation::Select), operands.to_vec()),
            (code::EXTRACT_ELEMENT, &[_, vector, _, index]) => {
                (plain(Operation::ExtractElement), vec![vector, index])
            }
            (code::INSERT_ELEMENT, &[vector, element, _, index]) => {
                (plain(Operation::InsertElement), vec![vector, element, index])
            }
            (code::SHUFFLE, ids) | (code::SHUFFLE_TYPED, [_, ids @ ..]) => {
                (plain(Operation::Shuffle), ids.to_vec())
            }
            (code::GEP_OLD | code::GEP_INBOUNDS, &[source, ref pairs @ ..]) => {
                address(source, (code == code::GEP_INBOUNDS).into(), pairs)?
            }
            (code::GEP_INRANGE_OLD, &[source, flags, ref pairs @ ..]) => address(source, flags & 1, pairs)?,
            (code::GEP, &[source, flags, ref pairs @ ..]) => address(source, flags, pairs)?,
            (code::GEP_INRANGE, &[source, flags, bits, counts, ..]) => {
                address(source, flags, operands.get(3 + range_length(bits, counts)..)?)?
            }
            _ => return None,
        })
    }
}
