//! What a profile says of calls of which a log has only the names.

use rustc_hash::FxHashMap;

use super::Reading;
use super::estimate::is_library_name;
use super::join::is_system;
use crate::hotness::table::{Bar, SiteHeat};
use crate::hotness::{Hotness, RanId};
use crate::log::{Log, Miss, Word};
use crate::options::Options;
use crate::types::{HeatSource, Matched};

/// The instructions that a call takes without its callee's frame, and the most that a frame adds.
const OVERHEAD: f64 = 4.0;
const FRAME: f64 = 8.0;
/// What a callee is taken to run each time, and its caller for each time, when only samples tell.
const USUAL_WORK: f64 = 30.0;
const CALLER_WORK: f64 = 10.0;
/// A callee of this cost has too many instructions to be a candidate.
const MAX_COST: i64 = 10_000;

pub(crate) struct LogHeat<'a> {
    hotness: &'a Hotness,
    log: &'a Log,
    ran: FxHashMap<Word, Vec<RanId>>,
}

impl<'a> LogHeat<'a> {
    pub(crate) fn new(hotness: &'a Hotness, log: &'a Log) -> Self {
        let missed = log.misses.values().flat_map(|miss| [miss.caller, miss.callee]);
        let mut words: Vec<Word> = missed.chain(log.inlinings.keys().flat_map(|it| [it.0, it.1])).collect();
        words.sort_unstable();
        words.dedup();
        let mut ran: FxHashMap<Word, Vec<RanId>> = FxHashMap::default();
        for (at, id) in hotness.join(words.iter().map(|&word| log.text(word)), |_, _| true) {
            ran.entry(words[at]).or_default().push(id);
        }
        Self { hotness, log, ran }
    }

    fn ran(&self, word: Word) -> &[RanId] {
        self.ran.get(&word).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn matched(&self) -> Matched {
        let all = || self.ran.values().flatten().copied();
        let callers = self.log.misses.values().flat_map(|miss| self.ran(miss.caller)).copied();
        let ties = || all().filter(|&id| self.hotness.is_own(id));
        Matched { defined: ties().chain(callers).collect(), ties: ties().collect(), has_main: false }
    }

    pub(crate) fn reading(&self, miss: &Miss, options: &Options) -> Option<Reading> {
        let hotness: &Hotness = self.hotness;
        let (callers, callees): (&[RanId], &[RanId]) = (self.ran(miss.caller), self.ran(miss.callee));
        let is_library: bool = is_library_name(self.log.text(miss.callee))
            || callees.iter().any(|&it| is_system(hotness.function(it)));
        if is_library && callees.is_empty() {
            return None;
        }
        let weight = |ids: &[RanId]| ids.iter().map(|&it| hotness.function(it).weight as f64).sum::<f64>();
        let into = || callees.iter().flat_map(|&it| hotness.calls_to(it));
        let seen: f64 = into().filter(|it| callers.contains(&it.caller.0)).map(|it| hotness.amount(it)).sum();
        let whole: f64 = callees.iter().map(|&it| hotness.whole_amount(it)).sum();
        let (calls, work): (f64, f64) = match hotness.is_counted() {
            true => (seen, weight(callees) / whole.max(1.0)),
            false => {
                let amount: f64 = if into().next().is_some() { seen } else { whole };
                ((amount / USUAL_WORK).min(weight(callers) / CALLER_WORK), USUAL_WORK)
            }
        };
        let bar: Option<Bar> = match miss.cost {
            Some((MAX_COST.., _)) => Some(Bar::Size),
            _ if is_library => Some(Bar::Library),
            _ => into().any(|it| callees.contains(&it.caller.0)).then_some(Bar::Recursion),
        };
        let spared: f64 = if bar == Some(Bar::Size) { 0.0 } else { OVERHEAD + (work / 5.0).min(FRAME) };
        let share: f64 = calls * spared / (hotness.profile.total as f64).max(1.0);
        let callee_share: f64 = if seen > 0.0 { share * whole / seen } else { share };
        let site: SiteHeat =
            SiteHeat { calls, share, callee_share, is_seen: seen > 0.0, bar, ..SiteHeat::default() };
        let source: HeatSource = if hotness.is_counted() { HeatSource::Counts } else { HeatSource::Samples };
        Some(Reading::of(&Vec::from_iter((calls > 0.0).then_some(&site)), source, options))
    }
}
