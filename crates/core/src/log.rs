//! The remarks of a build, with repeats folded together.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use inlinewhy_remarks::{Decision, Remark};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::types::Location;
use crate::words::count;

/// LLVM's words for the two reasons that most remarks give.
pub(crate) const NO_DEFINITION: &str = "its definition is unavailable";
pub(crate) const TOO_COSTLY: &str = "too costly to inline";
/// What LLVM takes off the cost of the only call to a local function.
pub(crate) const SOLE_CALL_BONUS: u32 = 15_000;
/// The most figures that are kept for the copies of one call.
const MAX_FIGURES: usize = 64;

/// A name, a path or a reason in a [`Log`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Word(pub u32);

/// The index of a [`Miss`].
pub(crate) type MissId = usize;

/// The remarks of a build. Its size follows the number of different calls, not of remarks.
#[derive(Debug, Default)]
pub struct Log {
    pub(crate) words: IndexSet<Box<str>, FxBuildHasher>,
    /// By caller, callee and reason, in the order of their first remarks.
    pub(crate) misses: IndexMap<(Word, Word, Word), Miss, FxBuildHasher>,
    pub(crate) calls: FxHashMap<Call, CallRecord>,
    /// By caller and callee.
    garbled: u64,
    /// Whether some cost is from an optimisation record, for which LLVM may stop counting at the threshold.
    pub(crate) has_recorded_costs: bool,
    /// How many remarks name each file.
    files: FxHashMap<Word, u64>,
    pub(crate) inlinings: IndexMap<(Word, Word), Inlining, FxBuildHasher>,
    pub(crate) inlined: u64,
    refusals: u64,
    /// The calls by a digest of their caller and callee, once someone has asked.
    by_names: OnceLock<FxHashMap<u64, Vec<Call>>>,
}

/// The last word of the compiler on a call that it left.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Said<'a> {
    pub reason: &'a str,
    /// Copies of one call have one place, so it may have several.
    pub figures: &'a [Figure],
}

/// The calls from one function to another that were left for one reason.
#[derive(Debug)]
pub(crate) struct Miss {
    pub caller: Word,
    pub callee: Word,
    pub reason: Word,
    /// The input with its first remark.
    pub source: Word,
    pub remarks: u64,
    pub places: Vec<Option<Place>>,
    /// The cost and the threshold of the call that came nearest.
    pub cost: Option<(i64, i64)>,
    pub hotness: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: Word,
    pub line: u32,
    pub column: u32,
}

/// All that a remark says about which call it means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub caller: Word,
    pub callee: Word,
    pub place: Option<Place>,
}

/// A cost, and the threshold that it had to stay under.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Figure {
    pub cost: i64,
    pub threshold: i64,
}

impl Figure {
    /// Whether LLVM inlines a call with it.
    pub(crate) fn fits(&self) -> bool {
        self.cost < self.threshold.max(1)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct CallRecord {
    /// Those of the copies that were too costly, each once, the latest last.
    pub figures: SmallVec<[Figure; 1]>,
    /// That of the last copy that was inlined, unless it was forced.
    pub inlined_at: Option<Figure>,
    /// The last reason that it was left for.
    pub miss: Option<u32>,
    /// Orders the calls by their last refusal.
    turn: u64,
    /// The refusals that no inlining has answered since.
    pub open: u32,
    pub was_inlined: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inlining {
    pub count: u64,
    /// Summed over the calls that were not forced.
    pub cost: i64,
}

impl Log {
    /// Adds the next remark of the input named `source`.
    pub fn add(&mut self, source: &str, remark: &Remark<'_>) {
        self.by_names.take();
        let place: Option<Place> =
            remark.location.map(|at| Place { file: self.word(at.file), line: at.line, column: at.column });
        let call: Call = Call { caller: self.word(remark.caller), callee: self.word(remark.callee), place };
        place.inspect(|place| *self.files.entry(place.file).or_default() += 1);
        self.garbled += u64::from(remark.is_garbled);
        match remark.decision {
            Decision::Inlined { cost } => {
                self.add_inlining(call, cost.unwrap_or(0)).inlined_at =
                    cost.zip(remark.threshold).map(|(cost, threshold)| Figure { cost, threshold });
            }
            Decision::TooCostly { cost, threshold } => {
                self.has_recorded_costs |= remark.is_from_record;
                let miss: &mut Miss = self.add_miss(source, call, TOO_COSTLY, remark.hotness);
                let both = miss.cost.into_iter().chain([(cost, threshold)]);
                miss.cost = both.min_by_key(|&(cost, threshold)| cost.saturating_sub(threshold));
                let figures: &mut SmallVec<[Figure; 1]> = &mut self.calls.entry(call).or_default().figures;
                figures.retain(|figure| *figure != Figure { cost, threshold });
                figures.drain(..figures.len().saturating_sub(MAX_FIGURES - 1));
                figures.push(Figure { cost, threshold });
            }
            Decision::Refused { reason } => _ = self.add_miss(source, call, reason, remark.hotness),
            _ => {}
        }
    }

    /// Whether it holds no remark.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub(crate) fn garbled_notice(&self) -> Option<String> {
        (self.garbled > 0).then(|| {
            format!(
                "Compilers that ran side by side garbled {} of the log. The names and the reasons were read, but \
                 locations are missing and may be wrong. To keep their output apart, use `make --output-sync` or ninja.",
                count(self.garbled, "remark")
            )
        })
    }

    /// In a garbled log, a path may be two that ran together, as `a.cb.c` is, or noise, which does not repeat.
    fn is_doubtful(&self, file: Word) -> bool {
        let is_file = |path: &str| {
            self.words.get_index_of(path).is_some_and(|index| self.files.get(&Word(index as u32)) > Some(&1))
        };
        let path: &str = self.text(file);
        self.garbled > 0 && (!is_file(path) || path.char_indices().any(|(at, _)| is_file(&path[..at])))
    }

    /// The records of the calls between two functions, each with its call.
    pub(crate) fn between(&self, caller: &str, callee: &str) -> impl Iterator<Item = (&Call, &CallRecord)> {
        // ThinLTO renames local functions between one run of the inliner and the next.
        let key = |names: [&str; 2]| FxBuildHasher.hash_one(names.map(|name| name.split(".llvm.").next()));
        let index: &FxHashMap<u64, Vec<Call>> = self.by_names.get_or_init(|| {
            let mut index: FxHashMap<u64, Vec<Call>> = FxHashMap::default();
            for call in self.calls.keys() {
                index.entry(key([self.text(call.caller), self.text(call.callee)])).or_default().push(*call);
            }
            index
        });
        index.get(&key([caller, callee])).into_iter().flatten().map(|call| (call, &self.calls[call]))
    }

    /// The last refusal of a call. `place` gives its line and column, which merged calls have lost.
    pub(crate) fn said(
        &self,
        caller: &str,
        callee: &str,
        place: impl FnOnce() -> Option<(u32, u32)>,
    ) -> Option<Said<'_>> {
        let refused = || self.between(caller, callee).filter(|(_, record)| record.miss.is_some());
        let place: Option<(u32, u32)> = refused().nth(1).and_then(|_| place());
        let (_, record) = refused().max_by_key(|(call, record)| {
            (call.place.map(|it| (it.line, it.column)) == place, record.open > 0, record.turn)
        })?;
        Some(Said { reason: self.text(self.misses[record.miss? as usize].reason), figures: &record.figures })
    }

    fn add_inlining(&mut self, call: Call, cost: i64) -> &mut CallRecord {
        self.inlined += 1;
        let inlining: &mut Inlining = self.inlinings.entry((call.caller, call.callee)).or_default();
        let bonus: i64 = SOLE_CALL_BONUS.into();
        let size: i64 = if cost < -bonus / 2 { cost + bonus } else { cost };
        (inlining.count, inlining.cost) = (inlining.count + 1, inlining.cost.saturating_add(size.max(0)));
        let record: &mut CallRecord = self.calls.entry(call).or_default();
        // Copies of one call can differ in cost, but a rule treats them all alike.
        let is_by_cost: bool = record.miss.is_some_and(|miss| self.misses[miss as usize].cost.is_some());
        record.open = if is_by_cost { record.open.saturating_sub(1) } else { 0 };
        record.was_inlined = true;
        record
    }

    fn add_miss(&mut self, source: &str, call: Call, reason: &str, hotness: Option<u64>) -> &mut Miss {
        let lacks_body: bool = reason == NO_DEFINITION;
        let (Call { caller, callee, place }, reason, source) = (call, self.word(reason), self.word(source));
        let entry = self.misses.entry((caller, callee, reason));
        let id: u32 = entry.index() as u32;
        let miss: &mut Miss = entry.or_insert_with(|| Miss {
            caller,
            callee,
            reason,
            source,
            remarks: 0,
            places: Vec::new(),
            cost: None,
            hotness: None,
        });
        miss.remarks += 1;
        miss.hotness = miss.hotness.max(hotness);
        let record: &mut CallRecord = self.calls.entry(call).or_default();
        if record.miss != Some(id) && miss.places.last() != Some(&place) {
            miss.places.push(place);
        }
        // What the linker decided stands, even if its record is read before the compiler's.
        if !lacks_body || record.miss.is_none() && !record.was_inlined {
            record.open = if record.miss == Some(id) { record.open.saturating_add(1) } else { 1 };
            self.refusals += 1;
            (record.miss, record.turn) = (Some(id), self.refusals);
        }
        miss
    }

    fn word(&mut self, text: &str) -> Word {
        Word(self.words.get_index_of(text).unwrap_or_else(|| self.words.insert_full(text.into()).0) as u32)
    }

    pub(crate) fn text(&self, word: Word) -> &str {
        &self.words[word.0 as usize]
    }

    /// The places of a miss, each once, in the order of the source.
    pub(crate) fn locations(&self, miss: &Miss) -> Vec<Location> {
        let location = |place: &Place| Location {
            file: self.text(place.file).to_owned(),
            directory: String::new(),
            line: place.line,
            column: place.column,
        };
        let places = miss.places.iter().flatten().filter(|place| !self.is_doubtful(place.file));
        let mut locations: Vec<Location> = places.map(location).collect();
        locations.sort_unstable();
        locations.dedup();
        locations
    }
}
