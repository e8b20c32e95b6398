//! The registers that a value of each type lives in.

use inlinewhy_ir::{Float, Type, TypeId};

use super::{Family, Machine};
use crate::view::View;

/// How a scalar is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Held {
    pub registers: u32,
    /// The width of each.
    pub bits: u32,
}

/// A vector of a fixed length.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lanes {
    pub count: u32,
    /// The width of each.
    pub bits: u32,
    pub is_float: bool,
}

impl Lanes {
    pub(super) fn of(view: View<'_>, ty: TypeId) -> Option<Self> {
        let Type::Vector { length, element, .. } = *view.ty(ty) else { return None };
        let is_float: bool = matches!(view.ty(element), Type::Float(_));
        Some(Self { count: length, bits: view.scalar_bits(ty), is_float })
    }

    pub(super) fn total_bits(self) -> u64 {
        u64::from(self.count) * u64::from(self.bits)
    }
}

impl Machine {
    fn integer_widths(self) -> &'static [u32] {
        match self.family {
            Family::X86 if self.word_bits == 64 => &[8, 16, 32, 64],
            Family::X86 => &[8, 16, 32],
            Family::Amdgpu if !self.has_16_bit_registers => &[1, 32, 64],
            Family::Amdgpu | Family::Nvptx => &[1, 16, 32, 64],
            _ if self.word_bits == 64 => &[32, 64],
            _ => &[32],
        }
    }

    pub(super) fn has_integer(self, bits: u32) -> bool {
        self.integer_widths().contains(&bits)
    }

    pub(super) fn hold_integer(self, bits: u32) -> Held {
        let widths: &[u32] = self.integer_widths();
        let widest: u32 = widths[widths.len() - 1];
        match widths.iter().find(|&&width| width >= bits) {
            Some(&bits) => Held { registers: 1, bits },
            None => Held { registers: bits.div_ceil(widest).next_power_of_two(), bits: widest },
        }
    }

    /// Whether a vector fills one register exactly.
    pub(super) fn has_vector(self, lanes: Lanes) -> bool {
        let total: u64 = lanes.total_bits();
        let is_plain: bool = matches!(lanes.bits, 8 | 16 | 32 | 64) && self.vector_bits > 0;
        match self.family {
            Family::X86 if lanes.bits == 1 => self.has_masks && lanes.count.is_power_of_two(),
            Family::AArch64 => is_plain && matches!(total, 64 | 128),
            Family::Amdgpu if lanes.bits == 32 => matches!(lanes.count, 2..=12 | 16 | 32),
            Family::Amdgpu if lanes.bits == 64 => matches!(lanes.count, 2 | 3 | 4 | 8 | 16),
            Family::Amdgpu => lanes.bits == 16 && matches!(lanes.count, 2 | 4 | 8 | 16),
            Family::Nvptx => {
                total == 32 && lanes.count > 1 && is_plain && (lanes.is_float || self.llvm >= 18)
            }
            _ => is_plain && total.is_power_of_two() && (128..=self.vector_bits.into()).contains(&total),
        }
    }

    /// Whether LLVM expects a library call for floating-point work with a result of this type. It asks
    /// whether the type has an `fadd`, even when it is an integer.
    pub(crate) fn needs_library(self, view: View<'_>, ty: TypeId) -> bool {
        match (view.ty(ty), Lanes::of(view, ty)) {
            (Type::Vector { scalable: true, .. }, _) => false,
            (_, Some(lanes)) if self.family == Family::Amdgpu => match (lanes.is_float, lanes.bits) {
                (true, 16 | 32) => !self.has_vector(lanes),
                (false, 32) => !matches!(lanes.count, 2 | 4),
                _ => true,
            },
            (_, Some(lanes)) => !self.has_vector(lanes),
            (&Type::Integer { bits }, _) => !self.has_integer(bits),
            _ if self.has_soft_float => true,
            (Type::Float(Float::Float | Float::Double), _) => false,
            (Type::Float(Float::Half), _) => self.family == Family::Amdgpu && !self.has_16_bit_registers,
            (Type::Float(Float::BFloat), _) => match self.family {
                Family::AArch64 => false,
                Family::Amdgpu => self.llvm < 18,
                Family::Nvptx => self.llvm < 17,
                _ => true,
            },
            (Type::Float(Float::X86Fp80), _) => self.family != Family::X86,
            _ => true,
        }
    }
}
