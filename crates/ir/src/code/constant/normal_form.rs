//! Gives each constant one form, however a file spells it, and refuses one that does not fit its type.

use super::{ConstantId, ConstantKind, Constants, Expression};
use crate::code::{Cast, Invalid, Operation};
use crate::limits::{MAX_CONSTANT_DEPTH, MAX_INTEGER_BITS};
use crate::{Float, Function, Type, TypeId};

impl Invalid {
    pub(crate) const TOO_DEEP: Self = Self::Limit("the nesting of a constant", MAX_CONSTANT_DEPTH as u64);
}

impl Constants<'_> {
    /// [`Constants::intern`] for what comes from a file.
    pub(crate) fn checked(self, ty: TypeId, kind: ConstantKind) -> Result<ConstantId, Invalid> {
        self.check_width(ty)?;
        if !self.fits(ty, &kind) {
            return Err(Invalid::Malformed("a constant does not fit its type"));
        }
        let id: ConstantId = self.intern(ty, kind);
        if self.depth(id) > MAX_CONSTANT_DEPTH { Err(Invalid::TOO_DEEP) } else { Ok(id) }
    }

    /// An integer from its words in two's complement, lowest first, with `fill` for those that are lacking.
    pub(crate) fn integer_of_words(
        self,
        ty: TypeId,
        words: &[u64],
        fill: u64,
    ) -> Result<ConstantId, Invalid> {
        let bits: u32 = self.check_width(ty)?;
        let word = |index: usize| words.get(index).copied().unwrap_or(fill);
        let kind: ConstantKind = match bits {
            ..=128 => ConstantKind::Integer(u128::from(word(1)) << 64 | u128::from(word(0))),
            _ => ConstantKind::WideInteger((0..bits.div_ceil(64) as usize).map(word).collect()),
        };
        self.checked(ty, kind)
    }

    /// The width of an integer or of its lanes, or 0. All of its words are stored, however short its spelling.
    fn check_width(self, ty: TypeId) -> Result<u32, Invalid> {
        let bits: u32 = self.integer_bits(self.types.scalar(ty)).unwrap_or(0);
        let excess: Invalid = Invalid::Limit("the width of an integer constant", MAX_INTEGER_BITS.into());
        if bits > MAX_INTEGER_BITS { Err(excess) } else { Ok(bits) }
    }

    fn fits(self, ty: TypeId, kind: &ConstantKind) -> bool {
        let shape: &Type = self.types.get(ty);
        match (kind, shape) {
            (_, Type::Void | Type::Function { .. }) => false,
            (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => true,
            (ConstantKind::Integer(_) | ConstantKind::WideInteger(_), _) => {
                self.integer_bits(self.types.scalar(ty)).is_some()
            }
            (ConstantKind::Float(_), _) => matches!(self.types.get(self.types.scalar(ty)), Type::Float(_)),
            (ConstantKind::Splat(lane), Type::Vector { element, .. }) => self.get(*lane).ty == *element,
            (ConstantKind::Data(bytes), _) => self.sequence(ty).is_some_and(|(length, element)| {
                self.data_width(element).and_then(|width| length.checked_mul(width as u64))
                    == Some(bytes.len() as u64)
            }),
            (ConstantKind::Aggregate(parts), Type::Struct { fields, .. }) => {
                parts.iter().map(|&part| self.get(part).ty).eq(fields.iter().copied())
            }
            (ConstantKind::Aggregate(parts), _) => self.sequence(ty).is_some_and(|(length, element)| {
                length == parts.len() as u64 && parts.iter().all(|&part| self.get(part).ty == element)
            }),
            (ConstantKind::Expression(expression), _) => {
                expression.operation.takes(expression.operands.len())
            }
            (ConstantKind::SignedPointer(parts), Type::Pointer { .. }) => parts.len() >= 2,
            (ConstantKind::BlockAddress(function, block), Type::Pointer { .. }) => {
                // `internalize` may have dropped the body.
                let function: Option<&Function> = self.module.symbol(*function).function();
                function
                    .is_some_and(|it| it.body.as_ref().is_none_or(|body| block.index() < body.blocks.len()))
            }
            (ConstantKind::Splat(_), _) => false,
            _ => matches!(shape, Type::Pointer { .. }),
        }
    }

    pub(super) fn normal_form(self, ty: TypeId, kind: ConstantKind) -> ConstantKind {
        match (kind, self.types.get(ty)) {
            (
                kind @ (ConstantKind::Integer(_) | ConstantKind::WideInteger(_) | ConstantKind::Float(_)),
                &Type::Vector { element, .. },
            ) if self.types.scalar(element) == element => self.splat(self.intern(element, kind)),
            (ConstantKind::Integer(value), _) => self.cut(ty, &[value as u64, (value >> 64) as u64]),
            (ConstantKind::WideInteger(words), _) => self.cut(ty, &words),
            (ConstantKind::Float(bits), &Type::Float(float)) => {
                ConstantKind::Float(bits & u128::MAX >> (128 - float_bits(float)))
            }
            (ConstantKind::Zero, Type::Float(_)) => ConstantKind::Float(0),
            (ConstantKind::Zero, _) if self.integer_bits(ty).is_some() => self.cut(ty, &[]),
            (ConstantKind::Splat(lane), _) => self.splat(lane),
            (ConstantKind::Data(bytes), _) => self.data(ty, bytes),
            (ConstantKind::Aggregate(parts), _) => self.aggregate(ty, parts),
            (ConstantKind::SignedPointer(parts), _) => {
                let last: usize = parts.iter().rposition(|&part| !self.is_zero(part)).unwrap_or(0);
                ConstantKind::SignedPointer(parts.iter().copied().take(last.max(1) + 1).collect())
            }
            (ConstantKind::Expression(expression), _) => self.expression(ty, expression),
            (kind, _) => kind,
        }
    }

    fn cut(self, ty: TypeId, words: &[u64]) -> ConstantKind {
        let bits: u32 = self.integer_bits(ty).unwrap_or(128);
        let word = |index: u32| {
            let unused: u32 = 64 - bits.saturating_sub(index * 64).min(64);
            words.get(index as usize).map_or(0, |word| word & u64::MAX.unbounded_shr(unused))
        };
        match bits {
            ..=128 => ConstantKind::Integer(u128::from(word(1)) << 64 | u128::from(word(0))),
            // An element of a `zeroinitializer` may be of any width that a type can claim.
            _ => ConstantKind::WideInteger((0..bits.min(MAX_INTEGER_BITS).div_ceil(64)).map(word).collect()),
        }
    }

    /// What a value that consists only of `part` is as a whole.
    fn uniform(self, part: ConstantId) -> Option<ConstantKind> {
        match self.get(part).kind {
            ConstantKind::Undef => Some(ConstantKind::Undef),
            ConstantKind::Poison => Some(ConstantKind::Poison),
            _ => self.is_zero(part).then_some(ConstantKind::Zero),
        }
    }

    fn splat(self, lane: ConstantId) -> ConstantKind {
        self.uniform(lane).unwrap_or(ConstantKind::Splat(lane))
    }

    fn data(self, ty: TypeId, bytes: Box<[u8]>) -> ConstantKind {
        if bytes.iter().all(|&byte| byte == 0) {
            return ConstantKind::Zero;
        }
        if let Type::Vector { element, .. } = *self.types.get(ty)
            && let Some(first) = self.data_width(element).and_then(|width| bytes.get(..width))
            && bytes.chunks(first.len()).all(|lane| lane == first)
        {
            return ConstantKind::Splat(self.number(element, first));
        }
        ConstantKind::Data(bytes)
    }

    fn aggregate(self, ty: TypeId, parts: Box<[ConstantId]>) -> ConstantKind {
        let Some(&first) = parts.first() else { return ConstantKind::Zero };
        if let Some(whole) = self.uniform(first)
            && parts.iter().all(|&part| self.uniform(part).as_ref() == Some(&whole))
        {
            return whole;
        }
        if self.types.scalar(ty) != ty && parts.iter().all(|&part| part == first) {
            return ConstantKind::Splat(first);
        }
        let packed = || {
            let width: usize = self.data_width(self.sequence(ty)?.1)?;
            let mut bytes: Vec<u8> = Vec::with_capacity(parts.len() * width);
            for &part in &parts {
                let (ConstantKind::Integer(bits) | ConstantKind::Float(bits)) = self.get(part).kind else {
                    return None;
                };
                bytes.extend(&bits.to_le_bytes()[..width]);
            }
            Some(ConstantKind::Data(bytes.into()))
        };
        packed().unwrap_or(ConstantKind::Aggregate(parts))
    }

    /// The operand of an expression that does nothing.
    pub(super) fn unchanged(self, ty: TypeId, kind: &ConstantKind) -> Option<ConstantId> {
        let ConstantKind::Expression(expression) = kind else { return None };
        let (&first, rest): (&ConstantId, &[ConstantId]) = expression.operands.split_first()?;
        let may_be_idle: bool =
            matches!(expression.operation, Operation::Cast(Cast::BitCast) | Operation::GetElementPtr { .. });
        (may_be_idle && self.get(first).ty == ty && rest.iter().all(|&index| self.is_zero(index)))
            .then_some(first)
    }

    /// The splat of a scalable vector is an expression, which text may spell as `splat`.
    fn expression(self, ty: TypeId, expression: Box<Expression>) -> ConstantKind {
        if let (Operation::Shuffle, &[vector, _, mask]) = (expression.operation, &*expression.operands)
            && let ConstantKind::Expression(inner) = &self.get(vector).kind
            && let (Operation::InsertElement, &[_, lane, index]) = (inner.operation, &*inner.operands)
            && self.is_zero(mask)
            && self.is_zero(index)
            && self.fits(ty, &ConstantKind::Splat(lane))
        {
            return self.splat(lane);
        }
        ConstantKind::Expression(expression)
    }

    /// The length and the element of an array or of a vector of fixed length.
    pub(crate) fn sequence(self, ty: TypeId) -> Option<(u64, TypeId)> {
        match *self.types.get(ty) {
            Type::Array { length, element } => Some((length, element)),
            Type::Vector { length, element, scalable: false } => Some((length.into(), element)),
            _ => None,
        }
    }

    fn integer_bits(self, ty: TypeId) -> Option<u32> {
        match self.types.get(ty) {
            Type::Integer { bits } => Some(*bits),
            Type::Other(name) => name.strip_prefix('b')?.parse().ok(),
            _ => None,
        }
    }

    /// The bytes of an element of [`ConstantKind::Data`], if the type can be one.
    pub(crate) fn data_width(self, ty: TypeId) -> Option<usize> {
        let bits: u32 = if let Type::Float(float) = *self.types.get(ty) {
            float_bits(float)
        } else {
            self.integer_bits(ty)?
        };
        matches!(bits, 8 | 16 | 32 | 64).then_some(bits as usize / 8)
    }

    /// An element of [`ConstantKind::Data`].
    pub(super) fn number(self, ty: TypeId, bytes: &[u8]) -> ConstantId {
        let bits: u128 = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte));
        let is_float: bool = matches!(self.types.get(ty), Type::Float(_));
        self.intern(ty, if is_float { ConstantKind::Float(bits) } else { ConstantKind::Integer(bits) })
    }
}

fn float_bits(float: Float) -> u32 {
    match float {
        Float::Half | Float::BFloat => 16,
        Float::Float => 32,
        Float::Double => 64,
        Float::X86Fp80 => 80,
        Float::Fp128 | Float::PpcFp128 => 128,
    }
}
