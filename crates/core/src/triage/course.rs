//! What the log alone shows of the course of inlining: where each refused call went, and what grew.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::{Call, History, Inlining, Log, Miss, MissId, Word};
use super::reasons::NO_DEFINITION;
use crate::explanation::list;
use crate::names;

/// The most functions that one call is followed into.
const MAX_HOSTS: usize = 256;
/// The most refusals that one call is followed through.
const MAX_MOVES: usize = 64;
/// So many inlined calls of a few blocks each come near the block limit of AMDGPU.
const HUGE: u64 = 200;

/// What became of a refused call. Of several calls, the last in this order speaks for all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// It was inlined after all, into this function.
    Inlined(Word),
    /// It was judged again, and this is the later refusal.
    Moved(MissId),
    /// The log says no more.
    Open,
}

pub(super) struct Course<'a> {
    pub log: &'a Log,
    /// Whether LLVM stopped counting each cost at the threshold.
    pub has_partial_costs: bool,
    fates: Vec<Fate>,
    /// For each function, those that it was inlined into.
    hosts: FxHashMap<Word, Vec<Word>>,
    /// For each function, those that were inlined into it.
    guests: FxHashMap<Word, Vec<(Word, Inlining)>>,
    /// The functions that are still called in the end.
    kept: FxHashSet<Word>,
    /// For each function, the numbers of remarks on calls that it took in and that it was left with.
    bulks: FxHashMap<Word, (u64, u64)>,
    growths: RefCell<FxHashMap<Word, Option<String>>>,
}

impl<'a> Course<'a> {
    pub(super) fn new(log: &'a Log) -> Self {
        let (hosts, guests, kept, bulks, growths) = Default::default();
        let mut course: Self = Self {
            log,
            has_partial_costs: super::cost::are_partial(log),
            fates: Vec::new(),
            hosts,
            guests,
            kept,
            bulks,
            growths,
        };
        for (&(caller, callee), &inlining) in &log.inlinings {
            course.hosts.entry(callee).or_default().push(caller);
            course.guests.entry(caller).or_default().push((callee, inlining));
            course.bulks.entry(caller).or_default().0 += inlining.count;
        }
        for miss in log.misses.values() {
            course.bulks.entry(miss.caller).or_default().1 += miss.remarks;
        }
        // A function that is still called keeps its own calls, whatever became of their copies.
        course.fates = course.follow_all();
        let open = log.misses.values().zip(&course.fates).filter(|&(_, &fate)| fate == Fate::Open);
        course.kept = open.map(|(miss, _)| miss.callee).collect();
        course.fates = course.follow_all();
        course
    }

    fn follow_all(&self) -> Vec<Fate> {
        let fate = |(id, miss): (MissId, &Miss)| {
            let calls =
                miss.places.iter().map(|&place| Call { caller: miss.caller, callee: miss.callee, place });
            calls.map(|call| self.follow(id, call)).max().unwrap_or(Fate::Open)
        };
        self.log.misses.values().enumerate().map(fate).collect()
    }

    fn follow(&self, id: MissId, call: Call) -> Fate {
        let ending = |holder: Word, history: &History| match history.miss {
            Some(miss) if history.open > 0 => Fate::Moved(miss as MissId),
            _ => Fate::Inlined(holder),
        };
        let lacks_body: bool = self.log.text(self.log.misses[id].reason) == NO_DEFINITION;
        match self.log.calls.get(&call).map(|history| ending(call.caller, history)) {
            Some(fate @ Fate::Inlined(_)) => return fate,
            Some(Fate::Moved(later)) if later != id && lacks_body => return Fate::Moved(later),
            _ if self.kept.contains(&call.caller) || !self.hosts.contains_key(&call.caller) => {
                return Fate::Open;
            }
            _ => {}
        }
        let mut fate: Option<Fate> = None;
        self.climb(call.caller, |host| {
            let history: Option<&History> = self.log.calls.get(&Call { caller: host, ..call });
            fate = fate.max(history.map(|history| ending(host, history)));
            history.is_none()
        });
        fate.unwrap_or(Fate::Open)
    }

    /// Visits the functions that took in `function`, and goes on from those where `visit` says so.
    pub(super) fn climb(&self, function: Word, mut visit: impl FnMut(Word) -> bool) {
        let mut seen: FxHashSet<Word> = [function].into_iter().collect();
        let mut work: Vec<Word> = vec![function];
        while let Some(guest) = work.pop() {
            for &host in self.hosts.get(&guest).into_iter().flatten().take(MAX_HOSTS) {
                if seen.len() < MAX_HOSTS && seen.insert(host) && visit(host) {
                    work.push(host);
                }
            }
        }
    }

    /// The fate of a miss. A move always leads, in the end, to one that is not moved.
    pub(super) fn fate(&self, id: MissId) -> Fate {
        let next = |&id: &MissId| if let Fate::Moved(later) = self.fates[id] { Some(later) } else { None };
        let is_endless: bool = std::iter::successors(Some(id), next).nth(MAX_MOVES).is_some();
        if is_endless { Fate::Open } else { self.fates[id] }
    }

    /// Whether the log shows that the caller's own copy remains, and so the call.
    pub(super) fn keeps(&self, function: Word) -> bool {
        self.kept.contains(&function) || self.log.inlined > 0 && !self.hosts.contains_key(&function)
    }

    /// Whether the log shows that some call to the function remains.
    pub(super) fn is_still_called(&self, function: Word) -> bool {
        self.kept.contains(&function)
    }

    pub(super) fn guests(&self, function: Word) -> &[(Word, Inlining)] {
        self.guests.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Orders functions by size as far as the log tells: by the calls taken in, and then by those left.
    pub(super) fn bulk(&self, function: Word) -> (u64, u64) {
        self.bulks.get(&function).copied().unwrap_or_default()
    }

    /// Whether a function took in so many calls that its size alone may be what stops the inliner.
    pub(super) fn is_huge(&self, function: Word) -> bool {
        self.bulk(function).0 >= HUGE
    }

    /// A sentence on the calls that were inlined into a function.
    pub(super) fn growth(&self, function: Word) -> Option<String> {
        self.growths.borrow_mut().entry(function).or_insert_with(|| self.describe_growth(function)).clone()
    }

    fn describe_growth(&self, function: Word) -> Option<String> {
        let mut counts: FxHashMap<String, u64> = FxHashMap::default();
        for &(guest, inlining) in self.guests(function) {
            // Compilers number the copies of a helper that they generate.
            let name: String = names::short(self.log.text(guest));
            let name: &str = name.split_once('.').map_or(&name, |(name, _)| name);
            *counts.entry(name.to_owned()).or_default() += inlining.count;
        }
        let total: u64 = Some(counts.values().sum()).filter(|&total| total > 1)?;
        let mut counts: Vec<(String, u64)> = counts.into_iter().collect();
        counts.sort_unstable_by(|one, other| (other.1, &one.0).cmp(&(one.1, &other.0)));
        let most: Vec<String> =
            counts.iter().take(2).map(|(name, count)| format!("{count} to `{name}`")).collect();
        Some(format!("It grew by taking in {total} calls, among them {}.", list(&most)))
    }
}
