//! The profile of a run, indexed so that the symbols of any module can be looked up in it.

mod names;
pub(crate) mod table;

use std::sync::OnceLock;

use inlinewhy_profile::{Call, Function, Measure, Profile};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use self::names::short_name;
use self::names::{Closeness, Keys};

/// A position among the functions of the profile.
pub(crate) type RanId = u32;

/// A profile for [`Options::hotness`](crate::Options::hotness).
#[derive(Debug)]
pub struct Hotness {
    pub(crate) profile: Profile,
    keys: Vec<Keys>,
    by_family: FxHashMap<u64, Vec<RanId>>,
    /// Positions among the calls, in the order of their callers and callees, and of their callees alone.
    by_caller: Vec<u32>,
    by_callee: Vec<u32>,
    /// For each function, whether it tells this program from others, once someone has asked.
    pub(crate) is_own: Vec<OnceLock<bool>>,
}

impl Hotness {
    /// Takes time in proportion to the size of the profile, on rayon's threads.
    #[must_use]
    pub fn new(mut profile: Profile) -> Self {
        let functions: usize = profile.functions.len();
        profile.calls.retain(|call| (call.caller.0.max(call.callee.0) as usize) < functions);
        let keys: Vec<Keys> = profile.functions.par_iter().map(|function| Keys::of(&function.name)).collect();
        let mut by_family: FxHashMap<u64, Vec<RanId>> = FxHashMap::default();
        (0..).zip(&keys).for_each(|(id, keys)| by_family.entry(keys.family).or_default().push(id));
        let order = |key: fn(&Call) -> (RanId, RanId)| {
            let mut keyed: Vec<((RanId, RanId), u32)> = profile.calls.iter().map(key).zip(0..).collect();
            keyed.par_sort_unstable();
            Vec::from_iter(keyed.into_iter().map(|(_, position)| position))
        };
        let by_caller: Vec<u32> = order(|call| (call.caller.0, call.callee.0));
        let by_callee: Vec<u32> = order(|call| (call.callee.0, 0));
        Self { profile, keys, by_family, by_caller, by_callee, is_own: vec![OnceLock::new(); functions] }
    }

    /// What it was made from.
    #[must_use]
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Whether a function that this symbol may stand for ran.
    #[must_use]
    pub fn has(&self, symbol: &str) -> bool {
        !self.join([symbol], |_, _| true).is_empty()
    }

    /// Pairs positions among the `symbols` with the functions that they stand for, of those that `admits` lets
    /// through. A pair is kept if neither has a closer match.
    pub(crate) fn join<'s>(
        &self,
        symbols: impl IntoIterator<Item = &'s str>,
        mut admits: impl FnMut(usize, RanId) -> bool,
    ) -> Vec<(usize, RanId)> {
        let mut pairs: Vec<(usize, RanId, Closeness)> = Vec::new();
        let mut closest: FxHashMap<RanId, Closeness> = FxHashMap::default();
        for (position, own) in symbols.into_iter().map(Keys::of).enumerate() {
            let rate = |&id: &RanId| Some((position, id, own.closeness(&self.keys[id as usize])?));
            let namesakes = self.by_family.get(&own.family).into_iter().flatten();
            let rated: Vec<_> = namesakes.filter_map(rate).filter(|it| admits(position, it.1)).collect();
            let best: Option<Closeness> = rated.iter().map(|it| it.2).min();
            for pair @ (_, id, closeness) in rated.into_iter().filter(|it| Some(it.2) == best) {
                closest.entry(id).and_modify(|it| *it = closeness.min(*it)).or_insert(closeness);
                pairs.push(pair);
            }
        }
        pairs.into_iter().filter(|it| closest[&it.1] == it.2).map(|it| (it.0, it.1)).collect()
    }

    pub(crate) fn function(&self, id: RanId) -> &Function {
        &self.profile.functions[id as usize]
    }

    /// Whether it counts calls and instructions, and does not sample them.
    pub(crate) fn is_counted(&self) -> bool {
        self.profile.measure == Measure::Instructions
    }

    /// Those to one callee follow each other.
    pub(crate) fn calls_from(&self, id: RanId) -> impl Iterator<Item = &Call> + Clone {
        self.calls_with(&self.by_caller, id, |call| call.caller.0)
    }

    pub(crate) fn calls_to(&self, id: RanId) -> impl Iterator<Item = &Call> + Clone {
        self.calls_with(&self.by_callee, id, |call| call.callee.0)
    }

    fn calls_with<'a>(
        &'a self,
        order: &'a [u32],
        id: RanId,
        key: fn(&Call) -> RanId,
    ) -> impl Iterator<Item = &'a Call> + Clone {
        let call = |&at: &u32| &self.profile.calls[at as usize];
        let first: usize = order.partition_point(|at| key(call(at)) < id);
        order[first..].iter().map(call).take_while(move |call| key(call) == id)
    }

    /// What a call brings to its callee: a count, or else a part of its samples.
    pub(crate) fn amount(&self, call: &Call) -> f64 {
        (if self.is_counted() { call.count.unwrap_or(0) } else { call.weight }) as f64
    }

    /// The same for all the calls to a function.
    pub(crate) fn whole_amount(&self, id: RanId) -> f64 {
        match self.is_counted() {
            true => self.calls_to(id).map(|call| self.amount(call)).sum(),
            false => self.function(id).weight as f64,
        }
    }
}
