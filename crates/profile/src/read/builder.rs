//! Adds up the functions and calls that a reader finds, keeping each name once.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::error::Error;
use super::limits::{MAX_CALLS, MAX_FUNCTIONS, MAX_NAMES};
use crate::{Call, Function, FunctionId, Gap, GapCause, Measure, Place, Profile};

/// A name or a path, as an index into the builder's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

/// What tells one function from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FunctionKey {
    pub name: Name,
    pub file: Option<Name>,
    pub object: Option<Name>,
}

/// What tells one call from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallKey {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub place: Option<(Name, u32)>,
}

/// A caller, with the file and line of its call.
pub(super) type Site = (FunctionId, Option<(Name, u32)>);

#[derive(Default)]
pub(super) struct Builder {
    names: IndexSet<Box<[u8]>, FxBuildHasher>,
    functions: IndexMap<FunctionKey, u64, FxBuildHasher>,
    /// The count and the weight of each.
    calls: IndexMap<CallKey, (u64, u64), FxBuildHasher>,
    gaps: IndexMap<(Name, GapCause), u64, FxBuildHasher>,
    /// What the names take in the finished profile, where each function has a copy.
    bytes: usize,
    pub total: u64,
    pub samples: u64,
    pub may_skip_callers: bool,
}

impl Builder {
    pub fn name(&mut self, text: &[u8]) -> Result<Name, Error> {
        if let Some(index) = self.names.get_index_of(text) {
            return Ok(Name(index as u32));
        }
        within(self.names.len(), MAX_FUNCTIONS, "names")?;
        self.spend(text.len())?;
        Ok(Name(self.names.insert_full(text.into()).0 as u32))
    }

    pub fn function(&mut self, key: FunctionKey) -> Result<FunctionId, Error> {
        if let Some(index) = self.functions.get_index_of(&key) {
            return Ok(FunctionId(index as u32));
        }
        within(self.functions.len(), MAX_FUNCTIONS, "functions")?;
        self.spend(self.length(Some(key.name)) + self.length(key.file) + self.length(key.object))?;
        Ok(FunctionId(self.functions.insert_full(key, 0).0 as u32))
    }

    /// Adds to a function's own weight, but not to the total.
    #[inline]
    pub fn weigh(&mut self, function: FunctionId, weight: u64) {
        add(&mut self.functions[function.0 as usize], weight);
    }

    pub fn call(&mut self, key: CallKey, count: u64, weight: u64) -> Result<(), Error> {
        let known: usize = self.calls.len();
        let sums: &mut (u64, u64) = self.calls.entry(key).or_default();
        add(&mut sums.0, count);
        add(&mut sums.1, weight);
        if self.calls.len() > known { within(known, MAX_CALLS, "calls") } else { Ok(()) }
    }

    /// Notes weight that has no function, but does not add it to the total.
    pub fn gap(&mut self, object: Name, cause: GapCause, weight: u64) {
        add(self.gaps.entry((object, cause)).or_default(), weight);
    }

    /// Adds a sample's weight to the function that ran, and to the call that led there.
    pub fn sample(&mut self, leaf: FunctionId, from: Option<Site>, weight: u64) -> Result<(), Error> {
        self.weigh(leaf, weight);
        from.map_or(Ok(()), |(caller, place)| self.call(CallKey { caller, callee: leaf, place }, 0, weight))
    }

    /// Gives each call a part of its callee's weight, in proportion to its count.
    pub fn share_out_by_count(&mut self) {
        let mut entered: Vec<u64> = vec![0; self.functions.len()];
        for (key, (count, _)) in &self.calls {
            add(&mut entered[key.callee.0 as usize], *count);
        }
        for (key, (count, weight)) in &mut self.calls {
            let callee: usize = key.callee.0 as usize;
            let share: u128 = u128::from(self.functions[callee]) * u128::from(*count);
            *weight = (share / u128::from(entered[callee].max(1))) as u64;
        }
    }

    pub fn finish(self, measure: Measure, event: Option<String>) -> Profile {
        let Self { names, functions, calls, gaps, total, samples, may_skip_callers, .. } = self;
        // The tables go before the copies are made.
        let names: Vec<Box<[u8]>> = names.into_iter().collect();
        let text = |name: Name| -> String {
            encoding_rs::UTF_8.decode_without_bom_handling(&names[name.0 as usize]).0.into_owned()
        };
        let mut files: FxHashMap<Name, Arc<str>> = FxHashMap::default();
        let mut shared = |file: Name| files.entry(file).or_insert_with(|| text(file).into()).clone();
        let calls = calls.into_iter().map(|(key, (count, weight))| Call {
            caller: key.caller,
            callee: key.callee,
            place: key.place.map(|(file, line)| Place { file: shared(file), line }),
            count: (measure == Measure::Instructions).then_some(count),
            weight,
        });
        let functions = functions.into_iter().map(|(key, weight)| Function {
            name: text(key.name),
            file: key.file.map(text),
            object: key.object.map(text),
            weight,
        });
        let gap = |((object, cause), weight)| Gap { object: text(object), cause, weight };
        let mut gaps: Vec<Gap> = gaps.into_iter().map(gap).filter(|gap| gap.weight > 0).collect();
        gaps.sort_by_key(|gap| Reverse(gap.weight));
        Profile {
            measure,
            total,
            samples,
            calls: calls.collect(),
            functions: functions.collect(),
            may_skip_callers,
            event,
            gaps,
        }
    }

    fn length(&self, name: Option<Name>) -> usize {
        name.map_or(0, |name| self.names[name.0 as usize].len())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes += bytes;
        within(self.bytes, MAX_NAMES, "bytes of names")
    }
}

/// Fails if next to nothing of a run has a name.
pub(super) fn named(profile: Profile) -> Result<Profile, Error> {
    let named: u128 = profile.functions.iter().map(|function| u128::from(function.weight)).sum();
    // Start-up code in the system's libraries has names even when the program has none.
    Err(Error::Unusable(match profile.gaps.first().filter(|gap| u128::from(gap.weight) > 20 * named) {
        Some(gap) if gap.cause == GapCause::NoSymbols => {
            format!("{gap}; profile a build that is not stripped")
        }
        Some(gap) => format!("{gap}, so its functions have no names; record the run again"),
        None if named == 0 => {
            "it names no function that ran; profile a longer run of a build with symbols".to_owned()
        }
        None => return Ok(profile),
    }))
}

/// Fails if there is no room for one more than `count`.
pub(super) fn within(count: usize, limit: usize, what: &str) -> Result<(), Error> {
    if count < limit {
        Ok(())
    } else {
        Err(Error::TooLarge(format!("it passes the limit of {limit} {what}")))
    }
}

/// No real run comes near the end of the range, so a sum that does need only not wrap.
#[inline]
pub(super) fn add(sum: &mut u64, amount: u64) {
    *sum = sum.saturating_add(amount);
}
