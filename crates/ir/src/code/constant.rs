//! Constants, each of which a module holds once.

mod normal_form;

use super::shared_set::SharedSet;
use super::{Flags, Operation};
use crate::{BlockId, Module, SymbolId, Type, TypeId, Types};

/// A constant of a module. Equal constants have equal ids, whichever function or initialiser names them.
///
/// Ids are given out as constants are met, which threads do in any order, so they have no order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstantId(u32);

/// A constant.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Constant {
    /// Its type.
    pub ty: TypeId,
    /// Its value.
    pub kind: ConstantKind,
}

/// The value of a constant. Of the variants that could stand for a value, it has the first.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstantKind {
    /// An integer of up to 128 bits, read as unsigned. LLVM's byte types count as integers.
    Integer(u128),
    /// A wider integer, read as unsigned: all of its words, from the lowest.
    WideInteger(Box<[u64]>),
    /// The bits of a floating-point number.
    Float(u128),
    /// `null`, `none` or `zeroinitializer`.
    Zero,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// A vector with this in every lane.
    Splat(ConstantId),
    /// A string, or another array or vector of numbers that have 8, 16, 32 or 64 bits: their bytes, with
    /// the lowest of each first on any target.
    Data(Box<[u8]>),
    /// The elements of a struct, an array or a vector.
    Aggregate(Box<[ConstantId]>),
    /// The address of a symbol.
    Symbol(SymbolId),
    /// `blockaddress`.
    BlockAddress(SymbolId, BlockId),
    /// `dso_local_equivalent`.
    DsoLocalEquivalent(SymbolId),
    /// `no_cfi`.
    NoCfi(SymbolId),
    /// `ptrauth`: the pointer and the key, then the discriminators and the deactivation symbol without
    /// the zeros at the end.
    SignedPointer(Box<[ConstantId]>),
    /// A constant expression. It is not folded, except that these are dropped: a `bitcast` to the same
    /// type, a `getelementptr` whose indices are all 0, and `inrange`.
    Expression(Box<Expression>),
}

/// A constant expression.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Expression {
    /// What it does.
    pub operation: Operation,
    /// The keywords that qualify it.
    pub flags: Flags,
    /// As those of an instruction.
    pub operands: Box<[ConstantId]>,
}

impl ConstantKind {
    /// A [`ConstantKind::Expression`].
    #[must_use]
    pub fn expression(operation: Operation, flags: Flags, operands: &[ConstantId]) -> Self {
        Self::Expression(Box::new(Expression { operation, flags, operands: operands.into() }))
    }

    /// The constants that it is directly made of. In a decoded constant they nest no deeper than
    /// [`MAX_CONSTANT_DEPTH`](crate::limits::MAX_CONSTANT_DEPTH), but one may be reached in many ways.
    #[must_use]
    pub fn parts(&self) -> &[ConstantId] {
        match self {
            Self::Splat(lane) => std::slice::from_ref(lane),
            Self::Aggregate(parts) | Self::SignedPointer(parts) => parts,
            Self::Expression(expression) => &expression.operands,
            _ => &[],
        }
    }
}

/// Each constant with the depth to which it nests.
pub(super) type ConstantSet = SharedSet<Constant, u32>;

/// A module's constants: those decoded so far, and any that are added.
#[derive(Debug, Clone, Copy)]
pub struct Constants<'m> {
    module: &'m Module,
    types: &'m Types,
    set: &'m ConstantSet,
}

impl Module {
    /// The constants that [`Module::code`] and [`Module::initializer`] name.
    #[must_use]
    pub fn constants(&self) -> Constants<'_> {
        Constants { module: self, types: &self.types, set: &self.decoded().constants }
    }
}

impl<'m> Constants<'m> {
    /// One constant.
    #[must_use]
    pub fn get(self, id: ConstantId) -> &'m Constant {
        &self.set.get(id.0).0
    }

    /// The id of a constant, such as the result of folding. It is brought into its one form first: an
    /// integer is cut to its width, `Zero` of a number becomes that number, an aggregate of zeros becomes
    /// `Zero`, and so on. The value must be of a kind that the type can have.
    #[must_use]
    pub fn intern(self, ty: TypeId, kind: ConstantKind) -> ConstantId {
        if let Some(same) = self.unchanged(ty, &kind) {
            return same;
        }
        let constant: Constant = Constant { ty, kind: self.normal_form(ty, kind) };
        ConstantId(self.set.insert(constant, |constant| {
            constant.kind.parts().iter().map(|&part| self.depth(part).saturating_add(1)).max().unwrap_or(0)
        }))
    }

    fn depth(self, id: ConstantId) -> u32 {
        self.set.get(id.0).1
    }

    /// An integer, or a vector with it in every lane.
    #[must_use]
    pub fn integer(self, ty: TypeId, value: u128) -> ConstantId {
        self.intern(ty, ConstantKind::Integer(value))
    }

    /// The value of a [`ConstantKind::Integer`].
    #[must_use]
    pub fn as_integer(self, id: ConstantId) -> Option<u128> {
        if let ConstantKind::Integer(value) = self.get(id).kind { Some(value) } else { None }
    }

    /// Whether it is 0, +0.0, `null`, `none` or `zeroinitializer`.
    #[must_use]
    pub fn is_zero(self, id: ConstantId) -> bool {
        match &self.get(id).kind {
            ConstantKind::Integer(0) | ConstantKind::Float(0) | ConstantKind::Zero => true,
            ConstantKind::WideInteger(words) => words.iter().all(|&word| word == 0),
            _ => false,
        }
    }

    /// An element of a struct, an array or a vector. `None` past the end, and for an expression.
    #[must_use]
    pub fn element(self, id: ConstantId, index: u64) -> Option<ConstantId> {
        let Constant { ty, kind } = self.get(id);
        let ty: TypeId = self.types.element(*ty, index)?;
        match kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                Some(self.intern(ty, kind.clone()))
            }
            ConstantKind::Splat(lane) => Some(*lane),
            ConstantKind::Aggregate(parts) => parts.get(usize::try_from(index).ok()?).copied(),
            ConstantKind::Data(bytes) => {
                let mut elements = bytes.chunks_exact(self.data_width(ty)?);
                Some(self.number(ty, elements.nth(usize::try_from(index).ok()?)?))
            }
            _ => None,
        }
    }

    /// The lane that a `shufflevector` picks for each lane of its result, or `None` where it is poison.
    pub fn mask(self, id: ConstantId) -> impl ExactSizeIterator<Item = Option<u32>> + use<'m> {
        let lanes: u32 = match *self.types.get(self.get(id).ty) {
            Type::Vector { length, .. } => length,
            _ => 0,
        };
        (0..lanes).map(move |lane| u32::try_from(self.as_integer(self.element(id, lane.into())?)?).ok())
    }
}
