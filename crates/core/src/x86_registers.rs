//! Which registers an x86 function passes a value in.

use inlinewhy_ir::{Module, Type, TypeId};
use rustc_hash::FxHashSet;

use crate::profile::Profile;

/// What decides how a function passes vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Registers {
    /// The bits of the widest vector register in use; 0 without SSE2.
    width: u64,
    /// Whether 64 byte-sized lanes fit one register.
    wide_bytes: bool,
}

impl Registers {
    pub(crate) fn of(profile: &Profile) -> Self {
        Self::new(profile, uses_zmm(profile))
    }

    /// As it is once the function holds a 512-bit value, which raises its `"min-legal-vector-width"`.
    pub(crate) fn widest(profile: &Profile) -> Self {
        Self::new(profile, has_zmm(profile))
    }

    fn new(profile: &Profile, zmm: bool) -> Self {
        let width: u64 = match () {
            () if zmm => 512,
            () if profile.has_feature("avx") => 256,
            () if profile.has_feature("sse2") => 128,
            () => 0,
        };
        Self { width, wide_bytes: zmm && profile.has_feature("avx512bw") }
    }

    /// The bits of each register that holds a part of a value; 0 when that is no vector register.
    pub(crate) fn holding(self, module: &Module, ty: TypeId) -> u64 {
        match *module.types.get(ty) {
            Type::Vector { length, element, .. }
                if *module.types.get(element) == (Type::Integer { bits: 1 }) =>
            {
                // A mask is passed as one byte for each lane.
                (u64::from(length) * 8).max(128).min(if self.wide_bytes { 512 } else { self.width.min(256) })
            }
            Type::Vector { .. } => {
                module.types.size(ty).unwrap_or(0).saturating_mul(8).max(128).min(self.width)
            }
            Type::Float(_) => self.width.min(128),
            _ => 0,
        }
    }
}

fn has_zmm(profile: &Profile) -> bool {
    profile.has_feature("avx512f")
        && (!(18..=21).contains(&profile.machine.llvm) || profile.has_feature("evex512"))
}

/// LLVM's `useAVX512Regs`.
pub(crate) fn uses_zmm(profile: &Profile) -> bool {
    if !has_zmm(profile) {
        return false;
    }
    let number = |name: &str| profile.text(name).and_then(|text| text.parse::<u32>().ok());
    let prefers_512: bool = match number("prefer-vector-width").filter(|&width| width != 0) {
        Some(width) => width >= 512,
        None => !profile.has_feature("prefer-128-bit") && !profile.has_feature("prefer-256-bit"),
    };
    !profile.has_feature("avx512vl")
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
            Type::Array { element, .. } => work.push(*element),
            _ => leaves.push(ty),
        }
    }
    leaves
}
