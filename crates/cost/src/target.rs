//! What a back end tells the inliner: which instructions are free, and how it scales the threshold.

pub(crate) mod addressing;
pub(crate) mod amdgpu;
pub(crate) mod casts;
mod registers;
pub(crate) mod switches;
pub(crate) mod vectors;

use inlinewhy_ir::{AttributeListId, Module};
use inlinewhy_targets::{Arch, Request, Subtarget, Target};

use crate::attributes::Attributes;
use crate::settings::Settings;

/// The back ends that are modelled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    X86,
    AArch64,
    Amdgpu,
    Nvptx,
    /// A plain load-and-store machine stands in.
    Other,
}

impl Family {
    pub(crate) fn of(module: &Module) -> Self {
        let name: &str = module.triple.split('-').next().unwrap_or_default();
        match Arch::of_triple(&module.triple) {
            Arch::X86 => Self::X86,
            Arch::AArch64 => Self::AArch64,
            Arch::Amdgpu if name != "r600" => Self::Amdgpu,
            Arch::Nvptx => Self::Nvptx,
            _ => Self::Other,
        }
    }
}

/// The processor that one function is compiled for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Machine {
    pub family: Family,
    pub llvm: u32,
    /// The width of a general register.
    pub word_bits: u32,
    /// The width of the widest vector register; 0 without any.
    pub vector_bits: u32,
    pub has_soft_float: bool,
    pub has_jump_tables: bool,
    pub is_position_independent: bool,
    /// On AMDGPU: 16-bit registers, and stack accesses that take no index.
    pub has_16_bit_registers: bool,
    pub has_flat_scratch: bool,
    /// On x86, whether vectors of `i1` have registers of their own.
    pub has_masks: bool,
}

impl Machine {
    pub(crate) fn new(
        module: &Module,
        attributes: &Attributes<'_>,
        list: AttributeListId,
        settings: &Settings,
    ) -> Self {
        let (family, llvm): (Family, u32) = (Family::of(module), settings.llvm);
        let text = |name: &str| attributes.text(list, name);
        let target: Option<Target> = Target::new(&module.triple, llvm).ok();
        let request: Request<'_> = Request::new(text, settings.cpu.as_deref());
        let subtarget: Option<Subtarget> = target.as_ref().and_then(|target| target.resolve(&request).ok());
        let has = |name: &str| {
            let known = target.as_ref().and_then(|target| target.feature(name)).zip(subtarget.as_ref());
            known.is_some_and(|(feature, subtarget)| subtarget.features.contains(feature))
        };
        let width = |name: &str| text(name).and_then(|width| width.parse::<u32>().ok());
        let prefers_narrow: bool = width("prefer-vector-width").map_or(has("prefer-256-bit"), |it| it < 512);
        let avoids_512_bits: bool =
            has("avx512vl") && prefers_narrow && width("min-legal-vector-width").is_some_and(|it| it <= 256);
        let is_soft: bool = request.soft_float || has("soft-float");
        let is_wide: bool = module.layout().legal_integers().contains(&64)
            || module.data_layout.is_empty() && (family == Family::Amdgpu || module.triple.contains("64"));
        Self {
            family,
            llvm,
            word_bits: if is_wide { 64 } else { 32 },
            vector_bits: match family {
                _ if is_soft => 0,
                Family::X86 if has("avx512f") && !avoids_512_bits => 512,
                Family::X86 if has("avx") => 256,
                Family::X86 if !has("sse2") => 0,
                Family::Amdgpu => 1024,
                Family::Nvptx => 32,
                _ => 128,
            },
            has_soft_float: is_soft,
            has_jump_tables: text("no-jump-tables") != Some("true")
                && match family {
                    Family::X86 => !has("retpoline-indirect-branches") && !has("lvi-cfi"),
                    Family::Amdgpu => false,
                    // In LLVM 22 the default processor is too old for them.
                    Family::Nvptx => llvm >= 20 && (llvm != 22 || settings.cpu.is_some()),
                    _ => true,
                },
            is_position_independent: settings.is_position_independent
                || ["apple", "windows"].iter().any(|system| module.triple.contains(system)),
            has_16_bit_registers: has("16-bit-insts"),
            has_flat_scratch: has("architected-flat-scratch") || has("enable-flat-scratch"),
            has_masks: has("avx512f"),
        }
    }

    pub(crate) fn threshold_multiplier(self) -> u32 {
        match self.family {
            Family::Nvptx if self.llvm <= 16 => 5,
            Family::Amdgpu | Family::Nvptx => 11,
            _ => 1,
        }
    }

    pub(crate) fn vector_bonus_percent(self) -> i64 {
        if self.family == Family::Amdgpu { 0 } else { 150 }
    }

    pub(crate) fn last_call_bonus(self) -> i64 {
        const BONUS: i64 = 15_000;
        if self.family == Family::Amdgpu && self.llvm >= 20 { BONUS * 11 } else { BONUS }
    }

    /// Whether an intrinsic that no target-independent rule covers needs no instruction.
    pub(crate) fn is_free_intrinsic(self, name: &str) -> bool {
        self.family == Family::Amdgpu && amdgpu::is_free_intrinsic(self.llvm, name)
    }
}
