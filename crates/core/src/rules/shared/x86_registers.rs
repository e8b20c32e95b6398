//! Which registers an x86 function passes a value in.

use inlinewhy_ir::{Float, Module, Type, TypeId};
use rustc_hash::FxHashSet;

use crate::program::attributes::FunctionAttributes;

/// What decides which registers a function passes values in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Registers {
    /// The bits of a general register.
    word: u64,
    /// The bits of the widest vector register in use; 0 without SSE2.
    width: u64,
    sse: bool,
    x87: bool,
    soft_float: bool,
    /// Whether it has AVX-512's mask registers, and whether they have 64 lanes.
    masks: bool,
    long_masks: bool,
    /// The calling convention's number.
    convention: u32,
}

/// The conventions that pass masks in mask registers.
const INTEL_OCL: u32 = 77;
const REGCALL: u32 = 92;

/// The type of a register, or of one lane of it, with its bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Scalar {
    Integer(u64),
    Float(u64),
}

/// The type of the registers that hold a value: a lane, and how many lanes if it is a vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Register(Scalar, Option<u64>);

impl Registers {
    pub(crate) fn of(attributes: &FunctionAttributes) -> Self {
        Self::new(attributes, uses_zmm(attributes))
    }

    /// As it is once the function holds a 512-bit value, which raises its `"min-legal-vector-width"`.
    pub(crate) fn widest(attributes: &FunctionAttributes) -> Self {
        Self::new(attributes, has_zmm(attributes))
    }

    fn new(attributes: &FunctionAttributes, zmm: bool) -> Self {
        let has = |name: &str| attributes.has_feature(name);
        let width: u64 = match () {
            () if zmm => 512,
            () if has("avx") => 256,
            () if has("sse2") => 128,
            () => 0,
        };
        Self {
            word: if has("64bit-mode") { 64 } else { 32 },
            width,
            sse: has("sse"),
            x87: has("x87"),
            soft_float: has("soft-float"),
            masks: has("avx512f"),
            long_masks: has("avx512bw"),
            convention: 0,
        }
    }

    /// Under another calling convention than C's.
    pub(crate) fn under(self, convention: u32) -> Self {
        Self { convention, ..self }
    }

    /// LLVM's `getRegisterTypeForCallingConv`.
    pub(crate) fn holding(self, module: &Module, ty: TypeId) -> Register {
        let (element, lanes): (TypeId, Option<u32>) = match *module.types.get(ty) {
            Type::Vector { length, element, .. } => (element, Some(length)),
            _ => (ty, None),
        };
        let bfloat: bool = *module.types.get(element) == Type::Float(Float::BFloat);
        match (self.lane(module, element), lanes) {
            // `bfloat` travels as `half` where that is a legal type, and else as `float`.
            (half, _) if bfloat && !self.has_vector(half, 8) => self.scalar(Scalar::Float(32)),
            (lane, Some(lanes)) => self.vector(lane, lanes.into()),
            (Scalar::Float(64 | 80), None) if self.word == 32 && !self.x87 => {
                Register(Scalar::Integer(32), None)
            }
            (lane, None) => self.scalar(lane),
        }
    }

    fn lane(self, module: &Module, ty: TypeId) -> Scalar {
        match *module.types.get(ty) {
            Type::Integer { bits } => Scalar::Integer(bits.into()),
            Type::Float(Float::X86Fp80) => Scalar::Float(80),
            Type::Float(_) => Scalar::Float(module.types.size(ty).unwrap_or(0) * 8),
            _ => Scalar::Integer(module.types.size(ty).unwrap_or(0).saturating_mul(8)),
        }
    }

    fn scalar(self, lane: Scalar) -> Register {
        let native: bool = match lane {
            Scalar::Float(16) => self.width > 0,
            Scalar::Float(32) => self.sse || self.x87,
            Scalar::Float(64) => self.width > 0 || self.x87,
            Scalar::Float(80) => self.x87,
            Scalar::Float(_) => self.sse && self.word == 64,
            Scalar::Integer(_) => false,
        };
        let (Scalar::Integer(bits) | Scalar::Float(bits)) = lane;
        let integer: Scalar = Scalar::Integer(bits.clamp(8, self.word).next_power_of_two());
        Register(if native && !self.soft_float { lane } else { integer }, None)
    }

    /// Whether one register holds exactly these lanes.
    fn has_vector(self, lane: Scalar, lanes: u64) -> bool {
        let fits: bool = match lane {
            Scalar::Integer(1) => self.masks && lanes <= if self.long_masks { 64 } else { 16 },
            Scalar::Float(32) if lanes == 4 => self.sse,
            Scalar::Integer(bits @ (8 | 16 | 32 | 64)) | Scalar::Float(bits @ (16 | 32 | 64)) => {
                (128..=self.width).contains(&(bits * lanes))
            }
            _ => false,
        };
        fits && lanes.is_power_of_two() && !self.soft_float
    }

    fn vector(self, lane: Scalar, lanes: u64) -> Register {
        let legal = |(lane, lanes): (Scalar, u64)| {
            self.has_vector(lane, lanes).then_some(Register(lane, Some(lanes)))
        };
        let whole: Option<Register> = match (lane, lanes) {
            (Scalar::Integer(1), 2..) if self.masks => return self.mask(lanes),
            (Scalar::Float(16), ..8) => return Register(lane, Some(8)),
            (_, 1) => None,
            // A lane of an odd size grows until the lanes fill a register.
            (Scalar::Integer(odd), _) if odd < 8 || !odd.is_power_of_two() => [8, 16, 32, 64]
                .into_iter()
                .filter(|&bits| bits > odd)
                .find_map(|bits| legal((Scalar::Integer(bits), lanes))),
            _ if !lanes.is_power_of_two() => legal((lane, lanes.next_power_of_two())),
            _ => (0..5).find_map(|doublings| legal((lane, lanes << doublings))),
        };
        // What is too wide is halved until it fits, and otherwise goes lane by lane.
        let halved =
            || (0..=lanes.trailing_zeros().min(32)).find_map(|halvings| legal((lane, lanes >> halvings)));
        whole.or_else(halved).unwrap_or_else(|| self.scalar(lane))
    }

    /// With AVX-512 a mask still travels in the vector register that AVX2 would use.
    fn mask(self, lanes: u64) -> Register {
        let bit: Scalar = Scalar::Integer(1);
        let as_mask: Register = if self.soft_float { self.scalar(bit) } else { Register(bit, Some(lanes)) };
        match lanes {
            8 | 16 if matches!(self.convention, INTEL_OCL | REGCALL) => as_mask,
            32 | 64 if self.convention == REGCALL && self.long_masks => as_mask,
            2 | 4 | 8 | 16 => Register(Scalar::Integer(128 / lanes), Some(lanes)),
            32 => Register(Scalar::Integer(8), Some(32)),
            64 if self.long_masks => Register(Scalar::Integer(8), Some(self.width / 8)),
            _ => Register(Scalar::Integer(8), None),
        }
    }
}

fn has_zmm(attributes: &FunctionAttributes) -> bool {
    attributes.has_feature("avx512f")
        && (!(18..=21).contains(&attributes.machine.llvm) || attributes.has_feature("evex512"))
}

/// LLVM's `useAVX512Regs`.
pub(crate) fn uses_zmm(attributes: &FunctionAttributes) -> bool {
    if !has_zmm(attributes) {
        return false;
    }
    let number = |name: &str| attributes.text(name).and_then(|text| text.parse::<u32>().ok());
    let prefers_512: bool = match number("prefer-vector-width").filter(|&width| width != 0) {
        Some(width) => width >= 512,
        None => !attributes.has_feature("prefer-128-bit") && !attributes.has_feature("prefer-256-bit"),
    };
    !attributes.has_feature("avx512vl")
        || prefers_512
        || number("min-legal-vector-width").is_none_or(|width| width > 256)
}

/// The distinct types that are left once structs and arrays are taken apart.
pub(crate) fn leaves(module: &Module, types: impl Iterator<Item = TypeId>) -> Vec<TypeId> {
    let mut work: Vec<TypeId> = types.collect();
    let mut seen: FxHashSet<TypeId> = FxHashSet::default();
    let mut leaves: Vec<TypeId> = Vec::new();
    while let Some(ty) = work.pop() {
        match module.types.get(ty) {
            _ if !seen.insert(ty) => {}
            Type::Struct { fields, .. } => work.extend(fields),
            Type::Array { length: 0, .. } | Type::Void => {}
            Type::Array { element, .. } => work.push(*element),
            _ => leaves.push(ty),
        }
    }
    leaves
}
