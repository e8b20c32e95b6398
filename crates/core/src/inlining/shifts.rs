//! Compares one function with its earlier self: which of its calls were inlined then and stay now, or the reverse.
//!
//! A call that only came or went is neither. Debug information tells them apart exactly: a call was lost when one
//! more stays and one fewer is inlined. Without it there is only the caller's size to go by.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::inventory::{Index, Located};
use super::key::{Key, Tag};
use super::record::{Calls, Function, Record, Traits};

/// How many levels of callees are followed when one change brings another.
const MAX_ROUNDS: usize = 8;
/// A body that is inlined keeps at least this part of its instructions, unless constants fold it away.
const LEAST_PART_KEPT: i64 = 3;

/// What shows that a call was inlined. The weakest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(super) enum Basis {
    /// The call is new, and so is the compiler or a flag.
    Settings,
    /// The caller's size changed to match.
    Size,
    DebugInfo,
}

/// Some calls in one function that went from inlined to staying, or back.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shift<'r> {
    pub is_gain: bool,
    /// From the build in which the calls stay.
    pub callee: &'r Function,
    pub calls: Calls,
    /// The new function that has the calls, or had them.
    pub holder: &'r Function,
    pub basis: Basis,
    /// The function that it was compared with.
    pub earlier: Located<'r>,
    /// How much larger the compared function is now.
    pub growth: i64,
}

/// The two builds, as one module of the newer sees them.
pub(super) struct Sides<'r> {
    pub old: &'r Index,
    /// The old modules that it corresponds to, sorted.
    pub counterparts: Vec<u32>,
    pub new: &'r Record,
}

/// The code of a function, with that of the callees that the other build has inlined there.
#[derive(Default)]
struct Contents<'r> {
    calls: BTreeMap<Key, (&'r Function, Calls)>,
    inlined: FxHashMap<Tag, u32>,
    size: i64,
    /// How many calls to each callee have had its code added.
    opened: FxHashMap<Key, u32>,
}

impl<'r> Contents<'r> {
    fn of(record: &'r Record, function: &'r Function) -> Self {
        let mut contents: Self = Self::default();
        contents.add(record, function, 1);
        contents
    }

    fn add(&mut self, record: &'r Record, function: &'r Function, times: u32) {
        for (callee, calls) in record.callees(function) {
            let (_, own) = self.calls.entry(callee.key).or_insert((callee, Calls::default()));
            *own = own.combine(calls, |own, more| own.saturating_add(more.saturating_mul(times)));
        }
        for &(tag, count) in &function.inlined {
            let own: &mut u32 = self.inlined.entry(tag).or_default();
            *own = own.saturating_add(count.saturating_mul(times));
        }
        self.size = self.size.saturating_add(i64::from(function.size).saturating_mul(times.into()));
    }

    fn calls_to(&self, key: Key) -> Calls {
        self.calls.get(&key).map(|it| it.1).unwrap_or_default()
    }

    /// The calls that `other` lacks, unless they are all opened.
    fn surplus(&self, other: &Self) -> Vec<(&'r Function, Calls)> {
        let more =
            self.calls.values().map(|&(callee, calls)| (callee, calls.beyond(other.calls_to(callee.key))));
        more.filter(|(callee, calls)| calls.all > self.opened.get(&callee.key).copied().unwrap_or(0))
            .collect()
    }

    /// Returns how many of them are newly opened.
    fn open(&mut self, callee: Key, calls: Calls) -> u32 {
        calls.all - self.opened.insert(callee, calls.all).unwrap_or(0)
    }

    fn inlined(&self, tags: [Option<Tag>; 2]) -> u32 {
        tags.iter()
            .flatten()
            .filter_map(|tag| self.inlined.get(tag))
            .fold(0, |sum, &it| sum.saturating_add(it))
    }
}

impl<'r> Sides<'r> {
    /// The definitions and declarations of a function in the counterparts.
    pub(super) fn near(&self, key: Key) -> impl Iterator<Item = Located<'r>> + Clone {
        self.old.all(key).filter(|it| self.counterparts.binary_search(&it.module).is_ok())
    }

    pub(super) fn earlier_body(&self, key: Key) -> Option<Located<'r>> {
        self.near(key).find(|it| it.function.has(Traits::DEFINED)).or_else(|| self.old.definition(key))
    }

    /// The tags under which debug information may list a function.
    pub(super) fn tags(&self, callee: &Function, earlier: &Record) -> [Option<Tag>; 2] {
        let is_plain: bool =
            callee.has(Traits::CPP) && (earlier.header.has_plain_names || self.new.header.has_plain_names);
        let named = || (!callee.name.is_empty()).then(|| Tag::of_plain(&callee.name));
        [Some(callee.key.tag()), is_plain.then(|| callee.plain_tag.or_else(named)).flatten()]
    }

    pub(super) fn shifts(&self, earlier: Located<'r>, function: &'r Function) -> Vec<Shift<'r>> {
        let (mut before, mut after) =
            (Contents::of(earlier.record, earlier.function), Contents::of(self.new, function));
        let has_lines: bool = earlier.function.has(Traits::HAS_LINES) && function.has(Traits::HAS_LINES);
        let growth: i64 = after.size - before.size;
        let mut holders: Vec<&'r Function> = vec![function];
        let mut found: BTreeMap<(Key, bool), (&'r Function, Calls, Basis)> = BTreeMap::new();
        for _ in 0..MAX_ROUNDS {
            let mut has_more: bool = false;
            // What a newly inlined callee brought along was there before, in that callee.
            for (callee, calls) in before.surplus(&after) {
                let body: Option<Located<'r>> = match callee.has(Traits::DEFINED) {
                    true => Some(Located { function: callee, ..self.home_of(callee, earlier) }),
                    false => self.earlier_body(callee.key),
                };
                let tags: [Option<Tag>; 2] = self.tags(callee, earlier.record);
                let is_gain: bool = match has_lines {
                    true => after.inlined(tags) > before.inlined(tags),
                    false => {
                        callee.has(Traits::DEFINED) && growth * LEAST_PART_KEPT >= i64::from(callee.size)
                    }
                };
                if is_gain {
                    let times: u32 = before.open(callee.key, calls);
                    body.inspect(|body| before.add(body.record, body.function, times));
                    found.insert(
                        (callee.key, true),
                        (callee, calls, if has_lines { Basis::DebugInfo } else { Basis::Size }),
                    );
                    has_more = true;
                }
            }
            if has_more {
                continue;
            }
            for (callee, calls) in after.surplus(&before) {
                let tags: [Option<Tag>; 2] = self.tags(callee, earlier.record);
                let basis: Option<Basis> = match has_lines {
                    true => (before.inlined(tags) > after.inlined(tags)).then_some(Basis::DebugInfo),
                    false => self.loss_by_size(callee, calls, [&before, &after], earlier, function),
                };
                let Some(basis) = basis else { continue };
                let times: u32 = after.open(callee.key, calls);
                // A callee that had no body of its own has no earlier self but the code in this caller.
                if callee.has(Traits::KEPT)
                    && self.near(callee.key).all(|it| !it.function.has(Traits::KEPT))
                    && has_lines
                {
                    after.add(self.new, callee, times);
                    holders.push(callee);
                    has_more = true;
                }
                found.insert((callee.key, false), (callee, calls, basis));
            }
            if !has_more {
                break;
            }
        }
        let mut shifts: Vec<Shift<'r>> = Vec::new();
        for ((key, is_gain), (callee, mut calls, basis)) in found {
            let shift = |holder, calls| Shift { is_gain, callee, calls, holder, basis, earlier, growth };
            shifts.extend(is_gain.then(|| shift(function, calls)));
            // The calls are shared out, the innermost holder first.
            for &holder in holders.iter().rev().filter(|_| !is_gain) {
                let own = self.new.callees(holder).filter(|(it, _)| it.key == key).map(|(_, calls)| calls);
                let own: Calls = own.fold(Calls::default(), Calls::plus).combine(calls, u32::min);
                shifts.extend((own.all > 0).then(|| shift(holder, own)));
                calls = calls.beyond(own);
            }
        }
        shifts
    }

    /// The record that an old function is from.
    fn home_of(&self, function: &'r Function, usual: Located<'r>) -> Located<'r> {
        self.old.all(function.key).find(|it| std::ptr::eq(it.function, function)).unwrap_or(usual)
    }

    fn loss_by_size(
        &self,
        callee: &Function,
        calls: Calls,
        [before, after]: [&Contents<'_>; 2],
        earlier: Located<'r>,
        function: &Function,
    ) -> Option<Basis> {
        let had_body: bool = self.near(callee.key).any(|it| it.function.has(Traits::DEFINED));
        // What was in another module could not be inlined, unless it has a copy in each.
        let is_foreign = |it: Located<'_>| !it.function.traits.intersects(Traits::LOCAL | Traits::SHARED);
        let was_elsewhere: bool =
            !had_body && !callee.has(Traits::LOCAL) && self.old.all(callee.key).any(is_foreign);
        // As many calls are gone to something that the callee does not call: it was renamed or replaced.
        let is_replaced = |(gone, dropped): &(&Function, Calls)| {
            dropped.all == calls.all
                && callee.has(Traits::KEPT)
                && self.new.callees(callee).all(|it| it.0.key != gone.key)
        };
        let (old, new) = (&earlier.record.header, &self.new.header);
        // Another compiler merges and rewrites other calls too.
        if was_elsewhere || old.compiler == new.compiler && before.surplus(after).iter().any(is_replaced) {
            return None;
        }
        let has_new_settings: bool = old.compiler != new.compiler
            || (earlier.function.traits ^ function.traits).intersects(Traits::OPT_SIZE | Traits::MIN_SIZE);
        match after.size.cmp(&before.size) {
            std::cmp::Ordering::Less => Some(Basis::Size),
            std::cmp::Ordering::Equal if had_body => Some(Basis::Size),
            _ => (has_new_settings && callee.has(Traits::DEFINED)).then_some(Basis::Settings),
        }
    }
}
