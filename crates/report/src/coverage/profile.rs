//! How much of a profile is of the code that was checked.

use std::collections::{BTreeMap, BTreeSet};

use inlinewhy_core::{Matched, Share};
use serde::{Deserialize, Serialize};

use crate::text::count;

/// A whole program must have this part of a profile's own functions, by number or by weight. Less is chance.
const LEAST_PART: f64 = 0.1;
/// When less of a run is matched, what the profile could not name is worth saying.
const MOST: f64 = 0.5;

/// A profile, and what the code that was checked has of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ProfileMatch {
    /// The files that it was read from.
    pub files: Vec<String>,
    /// Those of them that have nothing in common with the code.
    pub unmatched_files: BTreeSet<String>,
    /// The functions that were found.
    #[serde(flatten)]
    pub matched: Matched,
    /// The weight of each of those.
    pub weights: BTreeMap<u32, u64>,
    /// The weight of the whole run.
    pub total: u64,
    /// How many samples that is; 0 for counted instructions.
    pub samples: u64,
    /// How many of its functions are not the system's or a standard library's.
    pub own_functions: u64,
    /// Their weight.
    pub own_weight: u64,
    /// The largest part that has no names, and why, as a clause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
}

impl ProfileMatch {
    /// What one build has, for a later step to describe.
    #[must_use]
    pub fn of(matched: Matched) -> ProfileMatch {
        ProfileMatch { matched, ..ProfileMatch::default() }
    }

    pub(crate) fn append(&mut self, mut other: ProfileMatch) {
        if self.files.is_empty() {
            std::mem::swap(self, &mut other);
        } else if !other.files.is_empty() {
            self.unmatched_files.retain(|file| other.unmatched_files.contains(file));
        }
        self.matched.add(&other.matched);
        self.weights.extend(other.weights);
    }

    /// The part of the run that was spent in functions which the code defines.
    #[must_use]
    pub fn share(&self) -> Share {
        Share::new(self.weight(&self.matched.defined) / self.total.max(1) as f64)
    }

    fn weight(&self, functions: &BTreeSet<u32>) -> f64 {
        functions.iter().filter_map(|id| self.weights.get(id)).map(|&weight| weight as f64).sum()
    }

    /// Why the profile is of no use for this code, if it is not. `is_whole` says that nothing of a build was left out.
    #[must_use]
    pub fn objection(&self, is_whole: bool) -> Option<String> {
        let ties: &BTreeSet<u32> = &self.matched.ties;
        let is_chance: bool = is_whole
            && self.matched.has_main
            && (ties.len() as f64) < self.own_functions as f64 * LEAST_PART
            && self.weight(ties) < self.own_weight as f64 * LEAST_PART;
        let (file, what): (&String, String) = match self.unmatched_files.first() {
            Some(file) => (file, "none of its own functions is".to_owned()),
            None if is_chance => (
                self.files.first()?,
                format!("only {} of its {} are", ties.len(), count(self.own_functions, "own function")),
            ),
            None => return None,
        };
        let why: &str = match &self.gap {
            Some(gap) => gap,
            None if self.matched.has_main => "it is the profile of another program",
            None => "it is the profile of another program, or of a run that never came near this code",
        };
        Some(format!("--hotness {file}: {what} in the code that was checked; {why}"))
    }

    /// A sentence for the report.
    #[must_use]
    pub fn notice(&self) -> String {
        let part: String = match self.matched.defined.len() as u64 {
            0 => "none of the run".to_owned(),
            functions => format!("{} of the run, in {}", self.share(), count(functions, "function")),
        };
        let gap: Option<String> =
            self.gap.as_ref().filter(|_| self.share().fraction() < MOST).map(|gap| format!("; {gap}"));
        let basis: String = match self.samples {
            0 => String::new(),
            samples => format!(
                " It has {} without call counts, so its estimates are rough.",
                count(samples, "sample")
            ),
        };
        format!(
            "Of the profile in {}, this code matched {part}{}.{basis}",
            self.files.join(" and "),
            gap.unwrap_or_default()
        )
    }
}
