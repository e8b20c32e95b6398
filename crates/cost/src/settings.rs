//! What the figures depend on that IR does not record.

use std::fmt;
use std::str::FromStr;

/// An optimisation level at which LLVM inlines by cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OptLevel {
    /// `-O1`.
    O1,
    /// `-O2`.
    O2,
    /// `-O3`.
    O3,
    /// `-Os`.
    Os,
    /// `-Oz`.
    Oz,
}

/// The text is none of `1`, `2`, `3`, `s` and `z`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the level must be 1, 2, 3, s or z")]
pub struct UnknownLevel;

impl FromStr for OptLevel {
    type Err = UnknownLevel;

    /// Reads what follows `-O`.
    fn from_str(text: &str) -> Result<Self, UnknownLevel> {
        let levels: [Self; 5] = [Self::O1, Self::O2, Self::O3, Self::Os, Self::Oz];
        levels.into_iter().find(|level| level.suffix() == text).ok_or(UnknownLevel)
    }
}

/// Writes what follows `-O`.
impl fmt::Display for OptLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.suffix())
    }
}

impl OptLevel {
    fn suffix(self) -> &'static str {
        match self {
            Self::O1 => "1",
            Self::O2 => "2",
            Self::O3 => "3",
            Self::Os => "s",
            Self::Oz => "z",
        }
    }
}

/// One of LLVM's options that change a cost or a threshold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Flag {
    Threshold,
    DefaultThreshold,
    HintThreshold,
    ColdThreshold,
    ColdCallSiteThreshold,
    HotCallSiteThreshold,
    LocallyHotCallSiteThreshold,
    ColdCallSitePercent,
    HotCallSiteFrequency,
    CallPenalty,
    InstructionCost,
    MemoryAccessCost,
    MaxStackSize,
    RecursiveMaxStackSize,
    AmdgpuStackArgumentBonus,
    AmdgpuStackArgumentCutoff,
}

/// Each flag with its name and its default, in the order of the variants.
const FLAGS: [(Flag, &str, i64); 16] = [
    (Flag::Threshold, "inline-threshold", 225),
    (Flag::DefaultThreshold, "inlinedefault-threshold", 225),
    (Flag::HintThreshold, "inlinehint-threshold", 325),
    (Flag::ColdThreshold, "inlinecold-threshold", 45),
    (Flag::ColdCallSiteThreshold, "inline-cold-callsite-threshold", 45),
    (Flag::HotCallSiteThreshold, "hot-callsite-threshold", 3000),
    (Flag::LocallyHotCallSiteThreshold, "locally-hot-callsite-threshold", 525),
    (Flag::ColdCallSitePercent, "cold-callsite-rel-freq", 2),
    (Flag::HotCallSiteFrequency, "hot-callsite-rel-freq", 60),
    (Flag::CallPenalty, "inline-call-penalty", 25),
    (Flag::InstructionCost, "inline-instr-cost", 5),
    (Flag::MemoryAccessCost, "inline-memaccess-cost", 0),
    (Flag::MaxStackSize, "inline-max-stacksize", i64::MAX),
    (Flag::RecursiveMaxStackSize, "recursive-inline-max-stacksize", 1024),
    (Flag::AmdgpuStackArgumentBonus, "amdgpu-inline-arg-alloca-cost", 4000),
    (Flag::AmdgpuStackArgumentCutoff, "amdgpu-inline-arg-alloca-cutoff", 256),
];

impl Flag {
    /// LLVM's name for it, without the hyphen.
    #[must_use]
    pub fn name(self) -> &'static str {
        FLAGS[self as usize].1
    }
}

/// The values that a command gives to [`Flag`]s.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags([Option<i32>; FLAGS.len()]);

impl Flags {
    /// Takes one of LLVM's options, as `-mllvm` or `-C llvm-args` passes it: `-inline-threshold=500`.
    /// Returns whether it is one that the figures depend on.
    pub fn read(&mut self, option: &str) -> bool {
        let Some((name, value)) = option.trim_start_matches('-').split_once('=') else { return false };
        match (FLAGS.iter().find(|known| known.1 == name), value.parse::<i64>()) {
            (Some(&(flag, ..)), Ok(value)) => {
                self.set(flag, value.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
                true
            }
            _ => false,
        }
    }

    /// Gives a flag a value.
    pub fn set(&mut self, flag: Flag, value: i32) {
        self.0[flag as usize] = Some(value);
    }

    /// The value, if the command gives one.
    #[must_use]
    pub fn given(&self, flag: Flag) -> Option<i32> {
        self.0[flag as usize]
    }

    /// The value in effect.
    pub(crate) fn get(&self, flag: Flag) -> i64 {
        self.given(flag).map_or(FLAGS[flag as usize].2, i64::from)
    }
}

/// How a module is compiled. Start from [`Settings::new`] and set what differs.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// LLVM's major version. One before 15 counts as 15, and one after 23 as 23.
    pub llvm: u32,
    /// The level. From LLVM 15 on, rustc's levels have the thresholds of clang's.
    pub level: OptLevel,
    /// The processor of functions that name none. The default is what plain `opt` assumes.
    pub cpu: Option<String>,
    /// Whether the code is position-independent, which on x86 makes an index into a global array cost
    /// an instruction. The default is what plain `opt` assumes: only where the system requires it.
    pub is_position_independent: bool,
    /// `-inline-threshold` and its relatives.
    pub flags: Flags,
}

impl Settings {
    /// What this LLVM does at this level, without any flag.
    #[must_use]
    pub fn new(llvm: u32, level: OptLevel) -> Self {
        Self { llvm, level, cpu: None, is_position_independent: false, flags: Flags::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_is_read_by_its_name() {
        for (flag, name, _) in FLAGS {
            let mut flags = Flags::default();
            assert!(flags.read(&format!("--{name}=-7")));
            assert_eq!((flag.name(), flags.given(flag)), (name, Some(-7)));
        }
        assert!(!Flags::default().read("-inline-threshold=many"));
        assert!(!Flags::default().read("-unroll-threshold=9"));
    }
}
