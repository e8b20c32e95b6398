//! What the log alone shows of the history of inlining: where each refused call went, and what grew.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reasons::NO_DEFINITION;
use super::too_costly;
use crate::log::{Call, CallRecord, Inlining, Log, Miss, MissId, Word};
use crate::symbol;
use crate::words::list;

/// The most functions that one call is followed into.
const MAX_OUTER_CALLERS: usize = 256;
/// The most refusals that one call is followed through.
const MAX_MOVES: usize = 64;
/// So many inlined calls of a few blocks each come near the block limit of AMDGPU.
const HUGE: u64 = 200;

/// What became of a refused call. Of several calls, the last in this order speaks for all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LogOutcome {
    /// It was inlined after all, into this function.
    Inlined(Word),
    /// It was judged again, and this is the later refusal.
    Moved(MissId),
    /// The log says no more.
    Open,
}

pub(super) struct History<'a> {
    pub log: &'a Log,
    /// Whether LLVM stopped counting each cost at the threshold.
    pub has_partial_costs: bool,
    outcomes: Vec<LogOutcome>,
    /// For each function, those that it was inlined into.
    inlined_into: FxHashMap<Word, Vec<Word>>,
    /// For each function, those that were inlined into it.
    inlined_callees: FxHashMap<Word, Vec<(Word, Inlining)>>,
    /// The functions that are still called in the end.
    kept: FxHashSet<Word>,
    /// For each function, the numbers of remarks on calls that it took in and that it was left with.
    call_counts: FxHashMap<Word, (u64, u64)>,
    growths: RefCell<FxHashMap<Word, Option<String>>>,
}

impl<'a> History<'a> {
    pub(super) fn new(log: &'a Log) -> Self {
        let (inlined_into, inlined_callees, kept, call_counts, growths) = Default::default();
        let mut history: Self = Self {
            log,
            has_partial_costs: too_costly::are_partial(log),
            outcomes: Vec::new(),
            inlined_into,
            inlined_callees,
            kept,
            call_counts,
            growths,
        };
        for (&(caller, callee), &inlining) in &log.inlinings {
            history.inlined_into.entry(callee).or_default().push(caller);
            history.inlined_callees.entry(caller).or_default().push((callee, inlining));
            history.call_counts.entry(caller).or_default().0 += inlining.count;
        }
        for miss in log.misses.values() {
            history.call_counts.entry(miss.caller).or_default().1 += miss.remarks;
        }
        // A function that is still called keeps its own calls, whatever became of their copies.
        history.outcomes = history.follow_all();
        let open =
            log.misses.values().zip(&history.outcomes).filter(|&(_, &outcome)| outcome == LogOutcome::Open);
        history.kept = open.map(|(miss, _)| miss.callee).collect();
        history.outcomes = history.follow_all();
        history
    }

    fn follow_all(&self) -> Vec<LogOutcome> {
        let outcome = |(id, miss): (MissId, &Miss)| {
            let calls =
                miss.places.iter().map(|&place| Call { caller: miss.caller, callee: miss.callee, place });
            calls.map(|call| self.follow(id, call)).max().unwrap_or(LogOutcome::Open)
        };
        self.log.misses.values().enumerate().map(outcome).collect()
    }

    fn follow(&self, id: MissId, call: Call) -> LogOutcome {
        let ending = |holder: Word, record: &CallRecord| match record.miss {
            Some(miss) if record.open > 0 => LogOutcome::Moved(miss as MissId),
            _ => LogOutcome::Inlined(holder),
        };
        let lacks_body: bool = self.log.text(self.log.misses[id].reason) == NO_DEFINITION;
        match self.log.calls.get(&call).map(|record| ending(call.caller, record)) {
            Some(outcome @ LogOutcome::Inlined(_)) => return outcome,
            Some(LogOutcome::Moved(later)) if later != id && lacks_body => return LogOutcome::Moved(later),
            _ if self.kept.contains(&call.caller) || !self.inlined_into.contains_key(&call.caller) => {
                return LogOutcome::Open;
            }
            _ => {}
        }
        let mut outcome: Option<LogOutcome> = None;
        self.visit_outer_callers(call.caller, |outer| {
            let record: Option<&CallRecord> = self.log.calls.get(&Call { caller: outer, ..call });
            outcome = outcome.max(record.map(|record| ending(outer, record)));
            record.is_none()
        });
        outcome.unwrap_or(LogOutcome::Open)
    }

    /// Visits the functions that took in `function`, and goes on from those where `visit` says so.
    pub(super) fn visit_outer_callers(&self, function: Word, mut visit: impl FnMut(Word) -> bool) {
        let mut seen: FxHashSet<Word> = [function].into_iter().collect();
        let mut work: Vec<Word> = vec![function];
        while let Some(inner) = work.pop() {
            for &outer in self.inlined_into.get(&inner).into_iter().flatten().take(MAX_OUTER_CALLERS) {
                if seen.len() < MAX_OUTER_CALLERS && seen.insert(outer) && visit(outer) {
                    work.push(outer);
                }
            }
        }
    }

    /// The fate of a miss. A move always leads, in the end, to one that is not moved.
    pub(super) fn outcome(&self, id: MissId) -> LogOutcome {
        let next =
            |&id: &MissId| if let LogOutcome::Moved(later) = self.outcomes[id] { Some(later) } else { None };
        let is_endless: bool = std::iter::successors(Some(id), next).nth(MAX_MOVES).is_some();
        if is_endless { LogOutcome::Open } else { self.outcomes[id] }
    }

    /// Whether the log shows that the caller's own copy remains, and so the call.
    pub(super) fn keeps(&self, function: Word) -> bool {
        self.kept.contains(&function) || self.log.inlined > 0 && !self.inlined_into.contains_key(&function)
    }

    /// Whether the log shows that some call to the function remains.
    pub(super) fn is_still_called(&self, function: Word) -> bool {
        self.kept.contains(&function)
    }

    pub(super) fn inlined_callees(&self, function: Word) -> &[(Word, Inlining)] {
        self.inlined_callees.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Orders functions by size as far as the log tells: by the calls taken in, and then by those left.
    pub(super) fn call_count(&self, function: Word) -> (u64, u64) {
        self.call_counts.get(&function).copied().unwrap_or_default()
    }

    /// Whether a function took in so many calls that its size alone may be what stops the inliner.
    pub(super) fn is_huge(&self, function: Word) -> bool {
        self.call_count(function).0 >= HUGE
    }

    /// A sentence on the calls that were inlined into a function, without its subject.
    pub(super) fn growth(&self, function: Word) -> Option<String> {
        self.growths.borrow_mut().entry(function).or_insert_with(|| self.describe_growth(function)).clone()
    }

    fn describe_growth(&self, function: Word) -> Option<String> {
        let mut counts: FxHashMap<String, u64> = FxHashMap::default();
        for &(inner, inlining) in self.inlined_callees(function) {
            // Compilers number the copies of a helper that they generate.
            let name: String = symbol::short(self.log.text(inner));
            let name: &str = name.split_once('.').map_or(&name, |(name, _)| name);
            *counts.entry(name.to_owned()).or_default() += inlining.count;
        }
        let total: u64 = Some(counts.values().sum()).filter(|&total| total > 1)?;
        let mut counts: Vec<(String, u64)> = counts.into_iter().collect();
        counts.sort_unstable_by(|one, other| (other.1, &one.0).cmp(&(one.1, &other.0)));
        let most: Vec<String> =
            counts.iter().take(2).map(|(name, count)| format!("{count} to `{name}`")).collect();
        Some(format!("grew by taking in {total} calls, among them {}.", list(&most)))
    }
}
