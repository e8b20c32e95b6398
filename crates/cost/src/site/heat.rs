//! Whether a call is hot or cold, by a profile or by LLVM's estimate.

use super::{Resolved, Site};
use crate::attributes::Has;
use crate::flow::Frequencies;
use crate::profile::Profile;
use crate::settings::{Flag, OptLevel, Settings};
use crate::types::{Frequency, NoFigure, StepKind, WhatIf};
use crate::view::View;
use crate::walk::Tally;

/// So much of a hot callee's cost is not held against it.
const SIZE_ALLOWANCE: i64 = 100;
const SAVINGS_MULTIPLIER: u128 = 8;

impl Site<'_> {
    /// How often the call runs. It need not be direct.
    pub fn frequency(&self) -> Result<Frequency, NoFigure> {
        let view: View<'_> = self.analyzer.view(self.caller)?;
        let call = view.code.calls().get(self.call).ok_or(NoFigure::NotDirect)?.instruction;
        let frequencies: &Frequencies = self.analyzer.frequencies(view)?;
        Ok(Frequency {
            relative: frequencies.relative(view.code.instruction(call).block),
            count: self.analyzer.profile().and_then(|profile| profile.count(view.code, frequencies, call)),
        })
    }
}

impl Resolved<'_> {
    /// The first that applies of: a hot call, a cold call, a hot callee and a cold callee.
    pub(super) fn heat(&self, what_if: &WhatIf) -> Result<Option<StepKind>, NoFigure> {
        let settings: &Settings = self.site.analyzer.settings();
        let profile: Option<Profile> = self.site.analyzer.profile();
        let frequencies: &Frequencies = self.site.analyzer.frequencies(self.view)?;
        let Frequency { relative: frequency, count } = self.site.frequency()?;
        if !self.caller_has().contains(Has::OPT_SIZE) {
            if let Some(count) = count.filter(|&count| profile.is_some_and(|profile| count >= profile.hot)) {
                return Ok(Some(StepKind::HotByProfile { count }));
            }
            let is_heeded: bool = settings.level == OptLevel::O3
                || settings.flags.given(Flag::LocallyHotCallSiteThreshold).is_some();
            if is_heeded
                && frequencies.is_at_least(self.block(), settings.flags.get(Flag::HotCallSiteFrequency))
            {
                return Ok(Some(StepKind::HotCallSite { frequency }));
            }
        }
        let cold: Option<StepKind> = match profile {
            // A sampled profile has no count for a call that it never saw.
            Some(profile) => count
                .or((profile.is_sampled && self.view.code.entry_count.is_some()).then_some(0))
                .filter(|&count| count <= profile.cold)
                .map(|count| StepKind::ColdByProfile { count }),
            None => (!what_if.is_likely
                && frequencies.is_below_percent(self.block(), settings.flags.get(Flag::ColdCallSitePercent)))
            .then_some(StepKind::ColdCallSite { frequency, is_on_unwind_path: false }),
        };
        Ok(cold.or_else(|| self.heat_of_callee(what_if)))
    }

    fn heat_of_callee(&self, what_if: &WhatIf) -> Option<StepKind> {
        let entries = |profile: Profile| Some((profile, entry_count(self.home.view(self.callee).ok()?)?));
        match self.home.profile().and_then(entries) {
            Some((profile, count)) if count >= profile.hot => Some(StepKind::HotCallee),
            _ if self.callee_has().contains(Has::COLD) && !what_if.is_callee_not_cold => {
                Some(StepKind::ColdCallee { is_by_profile: false })
            }
            Some((profile, count)) if count <= profile.cold => {
                Some(StepKind::ColdCallee { is_by_profile: true })
            }
            _ => None,
        }
    }

    /// How often the call ran, if LLVM weighs its savings against its size.
    pub(super) fn hot_count(&self, callee: View<'_>) -> Option<u64> {
        let is_trusted =
            |profile: &Profile| profile.is_instrumented || profile.is_sampled && self.view.llvm == 18;
        let profile: Profile = self.site.analyzer.profile().filter(is_trusted)?;
        entry_count(callee).filter(|&count| count > 0)?;
        self.site.frequency().ok()?.count.filter(|&count| count >= profile.hot)
    }

    pub(super) fn is_worth_its_size(&self, tally: &Tally, cost: i32, saving: i64) -> Option<bool> {
        let callee: View<'_> = self.home.view(self.callee).ok()?;
        let (count, entries): (u128, u128) = (self.hot_count(callee)?.into(), entry_count(callee)?.into());
        let each_time: u128 =
            (tally.savings.saturating_add(entries / 2) / entries).saturating_add(saving.max(0) as u128);
        let size: u128 = (i64::from(cost) - tally.cold_cost - SIZE_ALLOWANCE).max(1) as u128;
        let hot: u128 = self.site.analyzer.profile()?.hot.into();
        Some(each_time.saturating_mul(count).saturating_mul(SAVINGS_MULTIPLIER) >= hot * size)
    }
}

fn entry_count(function: View<'_>) -> Option<u64> {
    function.code.entry_count.filter(|it| !it.synthetic).map(|it| it.count)
}
