//! The threshold of a call, step by step.

use crate::attributes::Has;
use crate::settings::{Flag, Flags, OptLevel};
use crate::target::Machine;
use crate::types::{Step, StepKind};
use crate::walk::Tally;

const AGGRESSIVE: i64 = 250;
const OPT_SIZE: i64 = 50;
const MIN_SIZE: i64 = 5;
/// Where the trial of an indirect call that becomes direct starts.
const BECOMING_DIRECT: i64 = 100;
const SINGLE_BLOCK_PERCENT: i64 = 50;

/// What a call's surroundings say about it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Circumstances {
    pub level: OptLevel,
    pub flags: Flags,
    pub machine: Machine,
    pub caller: Has,
    pub has_hint: bool,
    pub is_becoming_direct: bool,
    pub ends_in_unreachable: bool,
    /// The step for a call or a callee that is hot or cold.
    pub heat: Option<StepKind>,
    pub target_adjustment: i64,
}

/// A threshold as it is worked out.
#[derive(Debug)]
pub(crate) struct Threshold {
    pub value: i64,
    pub allows_last_call_bonus: bool,
    single_block_bonus: i64,
    vector_bonus: i64,
    /// `None` unless they are asked for.
    pub steps: Option<Vec<Step>>,
    flags: Flags,
}

impl Threshold {
    /// All that is settled before the callee's body is seen.
    pub(crate) fn start(at: &Circumstances, keeps_steps: bool) -> Self {
        let mut it: Self = Self {
            value: 0,
            allows_last_call_bonus: false,
            single_block_bonus: 0,
            vector_bonus: 0,
            steps: keeps_steps.then(Vec::new),
            flags: at.flags,
        };
        let is_overridden: bool = at.flags.given(Flag::Threshold).is_some();
        let (base, flag): (i64, Option<Flag>) = match at.level {
            _ if at.is_becoming_direct => (BECOMING_DIRECT, None),
            _ if is_overridden => (at.flags.get(Flag::Threshold), Some(Flag::Threshold)),
            OptLevel::O3 => (AGGRESSIVE, None),
            OptLevel::Os => (OPT_SIZE, None),
            OptLevel::Oz => (MIN_SIZE, None),
            OptLevel::O1 | OptLevel::O2 => {
                (at.flags.get(Flag::DefaultThreshold), Some(Flag::DefaultThreshold))
            }
        };
        it.step(StepKind::Base(at.level), base, flag);
        if at.ends_in_unreachable {
            it.step(StepKind::EndsInUnreachable, 0, None);
            return it;
        }
        // `-inline-threshold` lifts the caps for size.
        let cap = |cap: i64| if is_overridden { base } else { base.min(cap) };
        let is_min_size: bool = at.caller.contains(Has::MIN_SIZE);
        if is_min_size {
            it.step(StepKind::CallerMinSize, cap(MIN_SIZE), None);
        } else if at.caller.contains(Has::OPT_SIZE) {
            it.step(StepKind::CallerOptSize, cap(OPT_SIZE), None);
        }
        if at.has_hint && !is_min_size {
            it.raise_to_hint(StepKind::Hint, at);
        }
        let is_cold: bool = !is_min_size && at.heat.is_some_and(|heat| it.heed(heat, at));
        if at.target_adjustment != 0 {
            it.step(StepKind::TargetAdjustment, it.value + at.target_adjustment, None);
        }
        let multiplier: u32 = at.machine.threshold_multiplier();
        if multiplier != 1 {
            it.step(StepKind::TargetMultiplier(multiplier), it.value * i64::from(multiplier), None);
        }
        it.allows_last_call_bonus = !is_cold;
        if !is_cold && !is_min_size {
            it.single_block_bonus = it.value * SINGLE_BLOCK_PERCENT / 100;
            it.vector_bonus = it.value * at.machine.vector_bonus_percent() / 100;
        }
        it
    }

    fn raise_to_hint(&mut self, kind: StepKind, at: &Circumstances) {
        self.step(kind, self.value.max(at.flags.get(Flag::HintThreshold)), Some(Flag::HintThreshold));
    }

    /// Returns whether the step is one for cold code.
    fn heed(&mut self, heat: StepKind, at: &Circumstances) -> bool {
        let (flag, is_cold): (Flag, bool) = match heat {
            StepKind::HotByProfile { .. } => (Flag::HotCallSiteThreshold, false),
            StepKind::HotCallSite { .. } => (Flag::LocallyHotCallSiteThreshold, false),
            StepKind::HotCallee => {
                self.raise_to_hint(heat, at);
                return false;
            }
            StepKind::ColdCallee { .. } => (Flag::ColdThreshold, true),
            _ => (Flag::ColdCallSiteThreshold, true),
        };
        // `-inline-threshold` lifts the cap for a cold callee too, unless that is given with it.
        let is_lifted: bool = flag == Flag::ColdThreshold
            && at.flags.given(Flag::Threshold).is_some()
            && at.flags.given(flag).is_none();
        let value: i64 = if is_lifted { self.value } else { at.flags.get(flag) };
        self.step(heat, if is_cold { self.value.min(value) } else { value }, Some(flag));
        is_cold
    }

    /// With every bonus, as for a callee of which nothing is known.
    pub(crate) fn at_most(&self) -> i64 {
        self.value + self.single_block_bonus + self.vector_bonus
    }

    /// Adds the bonuses that the callee's body earns.
    pub(crate) fn finish(&mut self, tally: &Tally) {
        if !tally.has_branch && self.single_block_bonus != 0 {
            self.step(StepKind::SingleBlockBonus, self.value + self.single_block_bonus, None);
        }
        if tally.vector_instructions > tally.instructions / 10 && self.vector_bonus != 0 {
            let is_most: bool = tally.vector_instructions > tally.instructions / 2;
            let bonus: i64 =
                if is_most { self.vector_bonus } else { self.vector_bonus - self.vector_bonus / 2 };
            self.step(StepKind::VectorBonus, self.value + bonus, None);
        }
        if tally.threshold_bonus != 0 {
            self.step(StepKind::Attribute, self.value + tally.threshold_bonus, None);
        }
    }

    pub(crate) fn step(&mut self, kind: StepKind, value: i64, flag: Option<Flag>) {
        let threshold: i32 = crate::clamp(value);
        self.value = threshold.into();
        if let Some(steps) = &mut self.steps {
            steps.push(Step { kind, threshold, flag: flag.filter(|&flag| self.flags.given(flag).is_some()) });
        }
    }
}
