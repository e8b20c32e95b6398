//! Constants in a form that belongs to no module, so that they can pass from one to another.

pub(crate) mod calls;
pub(crate) mod fold;

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use inlinewhy_ir::{Float, SymbolId};
use rustc_hash::FxBuildHasher;

/// A value that is known at compile time.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Known {
    Integer(Integer),
    /// The bits of a number.
    Float(Float, u128),
    /// A pointer with this numeric value; 0 is null.
    Pointer(u64),
    Address(Address),
    /// `ptrtoint` of an address.
    AddressAsInteger(Address),
    Undef,
    Poison,
    /// The lanes of a vector, or the members of a struct or an array.
    Parts(Arc<[Known]>),
    /// Any other constant. Equal ones have equal numbers.
    Opaque(u64),
}

/// An integer of 1 to 128 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub bits: u32,
    pub value: u128,
}

/// A place in a symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// The number of the analyzer whose module has the symbol.
    pub module: u32,
    pub symbol: SymbolId,
    pub offset: i64,
    pub is_never_null: bool,
    /// Whether no other symbol can share it.
    pub is_unique: bool,
}

impl Integer {
    pub(crate) fn new(bits: u32, value: u128) -> Self {
        let bits: u32 = bits.clamp(1, 128);
        Self { bits, value: value & (u128::MAX >> (128 - bits)) }
    }

    pub(crate) fn with(self, value: u128) -> Self {
        Self::new(self.bits, value)
    }

    pub(crate) fn signed(self) -> i128 {
        ((self.value << (128 - self.bits)) as i128) >> (128 - self.bits)
    }

    pub(crate) fn is_all_ones(self) -> bool {
        self.signed() == -1
    }
}

impl From<Integer> for Known {
    fn from(integer: Integer) -> Self {
        Self::Integer(integer)
    }
}

impl From<bool> for Known {
    fn from(truth: bool) -> Self {
        Self::Integer(Integer::new(1, truth.into()))
    }
}

impl Known {
    /// A constant of which only the recipe is known.
    pub(crate) fn opaque(recipe: impl Hash) -> Self {
        Self::Opaque(FxBuildHasher.hash_one(recipe))
    }

    pub(crate) fn integer(&self) -> Option<Integer> {
        if let Self::Integer(integer) = self { Some(*integer) } else { None }
    }

    /// The value itself, or the one that every lane of a vector has.
    pub(crate) fn lane(&self) -> &Self {
        match self {
            Self::Parts(lanes) if !lanes.is_empty() && lanes.iter().all(|lane| *lane == lanes[0]) => {
                &lanes[0]
            }
            _ => self,
        }
    }

    /// The value, if it is a `float` or a `double`.
    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(Float::Float, bits) => Some(f32::from_bits(bits as u32).into()),
            Self::Float(Float::Double, bits) => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }

    pub(crate) fn of_number(kind: Float, number: f64) -> Self {
        match kind {
            Float::Float => Self::Float(kind, (number as f32).to_bits().into()),
            Float::Double => Self::Float(kind, number.to_bits().into()),
            _ => Self::opaque((kind, number.to_bits())),
        }
    }
}
