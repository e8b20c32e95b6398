//! Joins a profile to the calls of a program, and estimates what inlining each would save.

mod estimate;
mod join;
pub(crate) mod names_only;
mod pgo;
mod place;
pub(crate) mod unforeseen;

use std::cmp::Reverse;

use self::estimate::Estimator;
use self::join::Joined;
use crate::hotness::table::{Bar, Heats, SiteHeat};
use crate::options::Options;
use crate::program::{CallId, FunctionId, Program};
use crate::source::location;
use crate::types::{Heat, HeatSource, Share};

/// The calls from one function are hot for their callee's sake if they have this part of the threshold.
const LEAST_PART: f64 = 0.1;
/// A target that got less of an indirect call is not worth naming.
const RARE_TARGET: f64 = 0.01;

/// What a profile says of the calls of one finding.
#[derive(Debug, Clone)]
pub(crate) struct Reading {
    pub heat: Heat,
    pub callee_share: Share,
    pub is_seen: bool,
    pub bar: Option<Bar>,
    /// The short names of what an indirect call reached, each with its part of the calls, the commonest first.
    pub targets: Vec<(String, f64)>,
}

impl Reading {
    pub(crate) fn of(sites: &[&SiteHeat], source: HeatSource, options: &Options) -> Self {
        let sum = |part: fn(&SiteHeat) -> f64| sites.iter().map(|site| part(site)).sum::<f64>();
        let (calls, share): (f64, f64) = (sum(|it| it.calls), sum(|it| it.share));
        let callee_share: f64 = sites.iter().map(|it| it.callee_share).fold(0.0, f64::max);
        let bar: Option<Bar> = sites.iter().max_by(|a, b| a.calls.total_cmp(&b.calls)).and_then(|it| it.bar);
        let mut targets: Vec<(String, f64)> = Vec::new();
        for (name, own) in sites.iter().flat_map(|it| &it.targets) {
            match targets.iter_mut().find(|it| it.0 == *name) {
                Some(known) => known.1 += own / calls,
                None => targets.push((name.clone(), own / calls)),
            }
        }
        targets.sort_by(|one, other| other.1.total_cmp(&one.1));
        let commonest: f64 = targets.first().map_or(0.0, |it| it.1);
        targets.retain(|it| it.1 >= RARE_TARGET.min(commonest));
        // The calls through one pointer stand for no callee but their own.
        let callee_share: f64 = if targets.is_empty() { callee_share } else { share };
        let threshold: f64 = options.hot_share().fraction();
        let heat: Heat = Heat {
            share: Share::new(share),
            source,
            calls: (source != HeatSource::Samples).then_some(calls.round() as u64),
            is_reached: !sites.is_empty(),
            is_hot: bar.is_none()
                && share > 0.0
                && callee_share >= threshold
                && share >= threshold * LEAST_PART,
            is_raised: false,
            growth: sites.iter().map(|it| it.growth).max().unwrap_or(0),
        };
        let is_seen: bool = sites.iter().any(|it| it.is_seen);
        Self { heat, callee_share: Share::new(callee_share), is_seen, bar, targets }
    }

    /// With the calls from another function to the same callee.
    pub(crate) fn and(self, other: Self) -> Self {
        let share: Share = Share::new(self.heat.share.fraction() + other.heat.share.fraction());
        let calls: Option<u64> = self.heat.calls.zip(other.heat.calls).map(|(a, b)| a.saturating_add(b));
        let lead: Self = std::cmp::max_by_key(self, other, |it| (it.heat.is_reached, it.heat.share));
        Self { heat: Heat { share, calls, ..lead.heat }, ..lead }
    }
}

impl Program<'_> {
    /// By [`Options::hotness`], or else by the counts that PGO left in the IR. `None` without either.
    pub(crate) fn heats(&self) -> Option<&Heats> {
        let work_out = || {
            let mut heats: Heats = match &self.options.hotness {
                Some(hotness) => {
                    let (joined, estimator) = (Joined::new(self, hotness), Estimator::new(self));
                    let flows: Vec<estimate::Flow> = place::flows(&joined, &estimator);
                    Heats {
                        source: if hotness.is_counted() { HeatSource::Counts } else { HeatSource::Samples },
                        sites: estimator.sites(&flows, &joined.scale(&estimator)),
                        unknown_callees: joined.unknown_callees(),
                        matched: joined.matched(),
                        ..Heats::default()
                    }
                }
                None => pgo::heats(self)?,
            };
            // Too low a bar only makes notes that are dropped, and the callee's body may yet be found elsewhere.
            let least: f64 = self.options.hot_share().fraction() * LEAST_PART;
            let warm = heats.sites.iter().filter(|(_, it)| it.callee_share.max(it.share) >= least);
            let ends = |&(caller, call): &(usize, u32)| {
                let site: CallId = CallId { function: FunctionId::new(caller), call };
                (caller, self.named_callee(site).map(FunctionId::index))
            };
            heats.warm = warm.map(|(site, _)| ends(site)).collect();
            Some(Box::new(heats))
        };
        self.heats.get_or_init(work_out).as_deref()
    }

    /// Whether a call may be hot, and so is worth a diagnosis.
    pub(crate) fn is_warm(&self, site: CallId) -> bool {
        let callee = || self.named_callee(site).map(FunctionId::index);
        self.heats().is_some_and(|heats| heats.warm.contains(&(site.function.index(), callee())))
    }

    /// Lower for the call that a finding should point at: one that ran and has a line, and then the one that ran most.
    pub(crate) fn prominence(&self, site: CallId) -> Reverse<Option<(bool, u64)>> {
        let heat = self.heats().and_then(|heats| heats.sites.get(&(site.function.index(), site.call)));
        Reverse(heat.map(|it| (location::of_call(self, site).is_some(), it.calls.ceil() as u64)))
    }

    /// Of some calls to one callee. `None` when no profile can tell.
    pub(crate) fn reading(&self, sites: impl IntoIterator<Item = CallId>) -> Option<Reading> {
        let heats: &Heats = self.heats()?;
        let mut sites: Vec<CallId> = sites.into_iter().collect();
        sites.sort_unstable();
        sites.dedup();
        let ran: Vec<&SiteHeat> =
            sites.iter().filter_map(|site| heats.sites.get(&(site.function.index(), site.call))).collect();
        let is_unknown = |&site: &CallId| {
            heats.unknown_callers.contains(&site.function.index())
                || self.named_callee(site).is_some_and(|it| heats.unknown_callees.contains(&it.index()))
        };
        (!ran.is_empty() || !sites.iter().all(is_unknown))
            .then(|| Reading::of(&ran, heats.source, &self.options))
    }
}
