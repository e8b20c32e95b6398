//! Joins the reports of shards into the report that one run would have written.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::baseline::ShardKeys;
use crate::{Baseline, InputError, Report, Summary};

const MAX_LISTED_SHARDS: usize = 20;

/// Which part of a corpus a report covers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shard {
    /// From 1.
    pub index: u32,
    /// The number of shards.
    pub count: u32,
    /// Equal for shards that had the same list of files, options and version.
    pub run: String,
    /// What each module added, so that a copy of one in another shard can be taken out again.
    #[serde(default)]
    pub modules: Vec<ShardModule>,
    /// The baseline that it was compared with. Only all shards together show what is fixed.
    #[serde(flatten, serialize_with = "ShardKeys::write", deserialize_with = "ShardKeys::read")]
    pub baseline: Option<Baseline>,
}

/// What one module added to a shard's report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShardModule {
    name: String,
    digest: String,
    /// The first of several copies is kept.
    position: (u64, u64),
    summary: Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<InputError>,
}

impl Shard {
    /// A shard without modules so far.
    #[must_use]
    pub fn new(index: u32, count: u32, run: String) -> Shard {
        Shard { index, count, run, modules: Vec::new(), baseline: None }
    }

    /// Records how many findings of each module the settings allowed.
    pub fn count_allowed(&mut self, allowed: &HashMap<String, u64>) {
        for module in &mut self.modules {
            module.summary.allowed += allowed.get(&module.name).unwrap_or(&0);
        }
    }
}

impl ShardModule {
    /// The module `name`, whose own report is `report`. Copies of it have the same `digest`.
    #[must_use]
    pub fn new(name: &str, digest: String, position: (u64, u64), report: &Report) -> ShardModule {
        let (summary, notices, errors) =
            (report.summary.clone(), report.notices.clone(), report.errors.clone());
        ShardModule { name: name.to_owned(), digest, position, summary, notices, errors }
    }
}

impl Report {
    /// Joins reports, each with the name of its file. A shard that is missing, repeated or from another
    /// run is an entry in [`Report::errors`]. Reports that are no shards are added up.
    #[must_use]
    pub fn merge(parts: Vec<(String, Report)>) -> Report {
        let mut merged: Report = Report::default();
        let first: Option<(String, Shard)> =
            parts.iter().find_map(|(name, part)| Some((name.clone(), part.shard.clone()?)));
        let mut accepted: Vec<(String, Report)> = Vec::new();
        for (name, part) in parts {
            match objection(&part, first.as_ref(), &accepted) {
                Some(message) => merged.errors.push(InputError::new(name, message)),
                None => accepted.push((name, part)),
            }
        }
        // The rules are those of the parts' writers, and not of the version that merges them.
        merged.rules = accepted.first().map(|(_, part)| part.rules.clone()).unwrap_or_default();
        let missing: Option<InputError> =
            first.as_ref().and_then(|(_, shard)| missing(shard.count, &accepted));
        let is_incomplete: bool = missing.is_some();
        merged.errors.extend(missing);

        let mut kept: HashMap<String, (u64, u64)> = HashMap::new();
        for module in accepted.iter().flat_map(|(_, part)| &part.shard).flat_map(|shard| &shard.modules) {
            let position: &mut (u64, u64) = kept.entry(module.digest.clone()).or_insert(module.position);
            *position = module.position.min(*position);
        }
        for (_, mut part) in accepted {
            part.drop_copies(&kept);
            merged.fixed.append(&mut part.fixed);
            merged.unchecked.append(&mut part.unchecked);
            merged.incomplete |= part.incomplete;
            if part.summary.known.is_some() {
                merged.summary.known = Some((merged.known.len() + part.known.len()) as u64);
                merged.summary.fixed = Some(merged.fixed.len() as u64);
            }
            merged.append(part);
        }
        if is_incomplete {
            merged.mark_incomplete();
        }
        if let Some((name, shard)) = first {
            if merged.summary.modules == 0 && merged.errors.is_empty() {
                merged.errors.push(InputError::new(name, "no shard found LLVM bitcode or a .ll file"));
            }
            if let Some(baseline) = &shard.baseline {
                merged.compare(baseline);
            }
        }
        merged.sort();
        merged
    }

    /// Says that a part of the corpus was not checked, so that nothing is called fixed.
    pub fn mark_incomplete(&mut self) {
        self.incomplete = true;
        self.fixed.clear();
        self.unchecked.clear();
        self.summary.fixed = None;
    }

    /// Takes out the modules that are not at the position that is `kept` for their digest.
    fn drop_copies(&mut self, kept: &HashMap<String, (u64, u64)>) {
        let Some(shard) = self.shard.take() else { return };
        let (copies, own): (Vec<&ShardModule>, Vec<&ShardModule>) =
            shard.modules.iter().partition(|module| kept[&module.digest] != module.position);
        if copies.is_empty() {
            return;
        }
        let names: HashSet<&str> = copies.iter().map(|module| &*module.name).collect();
        self.findings.retain(|finding| !names.contains(&*finding.module));
        self.inlining.changes.retain(|it| !names.contains(it.change.module()));
        self.known.retain(|finding| !names.contains(&*finding.module));
        self.notices = own.iter().flat_map(|module| module.notices.clone()).collect();
        self.errors.retain(|error| !copies.iter().any(|module| module.errors.contains(error)));
        for module in copies {
            self.summary.combine(&module.summary, u64::saturating_sub);
            self.summary.duplicate_modules = self.summary.duplicate_modules.saturating_add(1);
        }
    }
}

/// Why `part` cannot join those that are `accepted`, given the `first` shard among all.
fn objection(
    part: &Report,
    first: Option<&(String, Shard)>,
    accepted: &[(String, Report)],
) -> Option<String> {
    let Some((first_name, first)) = first else {
        let (name, _) = accepted.iter().find(|(_, other)| other == part && !part.findings.is_empty())?;
        return Some(format!("repeats {name}"));
    };
    let Some(shard) = &part.shard else {
        return Some(format!("is not a shard, but {first_name} is; merge the shards on their own first"));
    };
    let is_twin = |other: &Report| other.shard.as_ref().is_some_and(|other| other.index == shard.index);
    let this: String = format!("shard {}/{}", shard.index, shard.count);
    if !(1..=shard.count).contains(&shard.index) {
        Some(format!("there is no {this}"))
    } else if shard.count != first.count {
        Some(format!("is {this}, but {first_name} is one of {}", first.count))
    } else if shard.run != first.run {
        Some(format!("{this} had other files or options than {first_name}, or another version of inlinewhy"))
    } else if shard.baseline != first.baseline {
        Some(format!("{this} had another baseline than {first_name}"))
    } else {
        accepted
            .iter()
            .find(|(_, other)| is_twin(other))
            .map(|(name, _)| format!("{this} is repeated: {name} has it too"))
    }
}

fn missing(count: u32, accepted: &[(String, Report)]) -> Option<InputError> {
    let present: HashSet<u32> =
        accepted.iter().filter_map(|(_, part)| Some(part.shard.as_ref()?.index)).collect();
    let absent: Vec<String> = (1..=count)
        .filter(|index| !present.contains(index))
        .take(MAX_LISTED_SHARDS)
        .map(|index| format!("{index}/{count}"))
        .collect();
    let more: usize = count as usize - present.len() - absent.len();
    let list: String =
        absent.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() };
    let noun: &str = if absent.len() == 1 { "shard" } else { "shards" };
    (!absent.is_empty())
        .then(|| InputError::new(format!("{noun} {list}"), "missing from the reports to merge"))
}
