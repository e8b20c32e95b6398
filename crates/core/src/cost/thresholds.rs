//! The constants of LLVM's cost analysis, and its thresholds.

use inlinewhy_ir::{BlockId, Body, CallKind, Terminator};
use inlinewhy_targets::Arch;

use crate::program::attributes::Flags;
use crate::program::call_site::CallSite;

pub(crate) const INSTRUCTION: u32 = 5;
pub(crate) const CALL_PENALTY: u32 = 25;

/// The thresholds of `-O2`, of `-O3`, and of rustc's `opt-level=3` in older versions.
pub(crate) const ORDINARY: [u32; 3] = [225, 250, 275];
pub(crate) const HINTED: u32 = 325;
const COLD: u32 = 45;
pub(crate) const FOR_SIZE: u32 = 50;
const FOR_MINIMAL_SIZE: u32 = 5;
/// Targets multiply the threshold by one of these.
const SCALES: [u32; 3] = [1, 3, GPU_SCALE];
const GPU_SCALE: u32 = 11;

/// Up to this cost, calling a function is about as much work as its body.
pub(crate) const TINY: u32 = 80;
/// Up to this cost, LLVM would inline a function if it were allowed to.
pub(crate) const SMALL: u32 = ORDINARY[1];

/// The threshold that LLVM starts from, and what it makes of it for one call.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub base: u32,
    pub scale: u32,
    /// A callee without branches gets half as much again.
    pub has_bonus: bool,
    /// One that works on vectors gets one or two halves of a bonus of 150%.
    pub vector_halves: u32,
}

impl Threshold {
    /// Under `-O2`, before any bonus.
    pub(crate) fn of(call: &CallSite<'_>, is_cold: bool) -> Self {
        let base: u32 = match () {
            () if ends_in_unreachable(call) => 0,
            () if call.caller.has(Flags::MIN_SIZE) => FOR_MINIMAL_SIZE,
            () if is_cold => COLD,
            () if call.callee.has(Flags::INLINE_HINT) => HINTED,
            () if call.caller.has(Flags::OPT_SIZE) => FOR_SIZE,
            () => ORDINARY[0],
        };
        let scale: u32 = if matches!(call.arch(), Arch::Amdgpu | Arch::Nvptx) { GPU_SCALE } else { 1 };
        Self { base, scale, has_bonus: false, vector_halves: 0 }
    }

    /// From the figure in a remark. `None` for one that flags or a profile have changed.
    pub(crate) fn recognize(value: i64) -> Option<Self> {
        let bonuses = [0, 1, 2].into_iter().flat_map(|halves| [(false, halves), (true, halves)]);
        let bases = || ORDINARY.into_iter().chain([HINTED, COLD, FOR_SIZE]);
        let all = bonuses.flat_map(|(has_bonus, vector_halves)| {
            bases().flat_map(move |base| SCALES.map(|scale| Self { base, scale, has_bonus, vector_halves }))
        });
        let mut possible = all.filter(|it| !it.is_cold() || !it.has_bonus && it.vector_halves == 0);
        possible.find(|known| i64::from(known.value()) == value)
    }

    pub(crate) fn value(self) -> u32 {
        let scaled: u32 = self.base * self.scale;
        let vector: u32 = scaled * 3 / 2;
        scaled
            + u32::from(self.has_bonus) * (scaled / 2)
            + [0, vector - vector / 2, vector][self.vector_halves as usize]
    }

    pub(crate) fn is_cold(self) -> bool {
        self.base == COLD
    }
}

/// LLVM lets no code grow on the way to `exit` or a panic.
pub(crate) fn ends_in_unreachable(call: &CallSite<'_>) -> bool {
    let (body, block): (&Body, BlockId) = (call.program.body_of(call.id), call.instruction.block);
    let is_dead_end = |block: &BlockId| body.blocks[block.index()].terminator == Terminator::Unreachable;
    match call.instruction.kind {
        CallKind::Invoke => body.successors(block).first().is_some_and(is_dead_end),
        _ => is_dead_end(&block),
    }
}
