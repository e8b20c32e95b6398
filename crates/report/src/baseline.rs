//! Tells the new findings from those that an earlier report had.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::coverage::Modules;
use crate::finding::file_of;
use crate::rule_set::RuleSet;
use crate::{Finding, Gap, Report, Severity, Unchecked};

/// What an earlier report found. Store the report: serialised alone, this loses its rules and its modules.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Baseline {
    /// Sorted, and one for each fingerprint and place.
    entries: Vec<Earlier>,
    #[serde(skip, default = "RuleSet::of_first_release")]
    rules: RuleSet,
    #[serde(skip)]
    modules: Modules,
}

/// The keys that a baseline takes in a shard. `baseline` is released as a list, so the rest goes beside it.
#[derive(Serialize, Deserialize)]
pub(crate) struct ShardKeys {
    baseline: Option<Vec<Earlier>>,
    #[serde(default = "RuleSet::of_first_release")]
    baseline_rules: RuleSet,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    baseline_modules: Modules,
}

impl ShardKeys {
    pub fn write<S: Serializer>(baseline: &Option<Baseline>, out: S) -> Result<S::Ok, S::Error> {
        baseline
            .clone()
            .map(|it| ShardKeys {
                baseline: Some(it.entries),
                baseline_rules: it.rules,
                baseline_modules: it.modules,
            })
            .serialize(out)
    }

    pub fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Baseline>, D::Error> {
        let keys: ShardKeys = Deserialize::deserialize(input)?;
        Ok(keys.baseline.map(|entries| Baseline {
            entries,
            rules: keys.baseline_rules,
            modules: keys.baseline_modules,
        }))
    }
}

/// A finding of an earlier report, in brief.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Earlier {
    /// See [`Finding::fingerprint`].
    pub fingerprint: String,
    /// Tells apart the findings of one report that share a fingerprint, such as two closures of one function.
    pub place: String,
    /// Its severity then.
    pub severity: Severity,
    /// The id of the rule.
    pub rule: String,
    /// One line that says what happened.
    pub title: String,
    /// The input that held the call.
    pub module: String,
    /// The name of the function that was called; empty in a report from an older release.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub callee: String,
    /// See [`Finding::group`]; likewise.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub group: String,
}

impl Baseline {
    /// All that `report` found, including what its own baseline hid.
    #[must_use]
    pub fn of(report: &Report) -> Baseline {
        let mut entries: Vec<Earlier> = (report.findings.iter().chain(&report.known))
            .filter(|finding| !finding.is_inlining_change())
            .map(|finding| Earlier {
                fingerprint: finding.fingerprint.clone(),
                place: place(finding),
                severity: finding.severity,
                rule: finding.rule.clone(),
                title: finding.headline().to_owned(),
                module: finding.module.clone(),
                callee: finding.callee.name.clone(),
                group: finding.group.clone(),
            })
            .collect();
        entries.sort_by(|a, b| (a.key(), Reverse(a.severity), a).cmp(&(b.key(), Reverse(b.severity), b)));
        entries.dedup_by(|a, b| a.key() == b.key());
        Baseline { entries, rules: report.rules.clone(), modules: report.coverage.checked.clone() }
    }

    fn with_fingerprint(&self, fingerprint: &str) -> &[Earlier] {
        let rest: &[Earlier] =
            &self.entries[self.entries.partition_point(|entry| *entry.fingerprint < *fingerprint)..];
        &rest[..rest.partition_point(|entry| entry.fingerprint == fingerprint)]
    }
}

impl Earlier {
    fn key(&self) -> (&str, &str) {
        (&self.fingerprint, &self.place)
    }
}

impl Report {
    /// Moves the findings that `baseline` has to [`Report::known`], and lists those that are gone in
    /// [`Report::fixed`], or in [`Report::unchecked`] if their module was not checked again. A finding that
    /// became more severe is new. A note is never called fixed,
    /// since it may only be hidden. A finding under a rule that the baseline's writer lacked stays, marked
    /// as [`Finding::new_rule`].
    pub fn compare(&mut self, baseline: &Baseline) {
        self.findings.append(&mut self.known);
        self.sort();
        let now: Baseline = Baseline::of(self);
        let mut earlier_severity: BTreeMap<(&str, &str), Severity> = BTreeMap::new();
        let mut matched: HashSet<(&str, &str)> = HashSet::new();
        for entries in now.entries.chunk_by(|a, b| a.fingerprint == b.fingerprint) {
            for (entry, earlier) in pair_up(entries, baseline.with_fingerprint(&entries[0].fingerprint)) {
                earlier_severity.insert(entry.key(), earlier.severity);
                matched.insert(earlier.key());
            }
        }
        (self.known, self.findings) = std::mem::take(&mut self.findings).into_iter().partition(|finding| {
            earlier_severity.get(&(&finding.fingerprint, &place(finding))) >= Some(&finding.severity)
        });
        // They stay in the report, or the next run would find them new.
        let repeats: Vec<Finding> = self.take_repeats_of_losses();
        self.known.extend(repeats);
        for finding in &mut self.known {
            finding.new_rule = false;
            // Only what is new gets edits, but a shard that had no baseline could not tell.
            finding.fixes.iter_mut().for_each(|fix| (fix.edits, fix.no_edit) = (Vec::new(), None));
        }
        for finding in &mut self.findings {
            finding.new_rule = baseline.rules.lacks(&finding.rule, &self.rules);
        }
        // What could not be read or was not looked for this time is not known to be fixed.
        let unread: HashSet<&str> = self.errors.iter().map(|error| file_name(&error.path)).collect();
        self.fixed = (baseline.entries.iter())
            .filter(|entry| entry.severity > Severity::Note && !matched.contains(&entry.key()))
            .filter(|entry| !unread.contains(file_name(file_of(&entry.module))))
            .filter(|entry| !self.rules.lacks(&entry.rule, &baseline.rules))
            .cloned()
            .collect();
        let modules: BTreeSet<&str> = baseline.entries.iter().map(|entry| &*entry.module).collect();
        let missing: BTreeMap<&str, Gap> = self.coverage.missing(&modules, &baseline.modules);
        let unchecked = self.fixed.extract_if(.., |entry| missing.contains_key(&*entry.module));
        self.unchecked =
            unchecked.map(|earlier| Unchecked { reason: missing[&*earlier.module], earlier }).collect();
        self.summary.known = Some(self.known.len() as u64);
        self.summary.fixed = Some(self.fixed.len() as u64);
        if let Some(shard) = &mut self.shard {
            shard.baseline = Some(baseline.clone());
        }
        if self.shard.is_some() || self.incomplete {
            (self.fixed, self.unchecked, self.summary.fixed) = (Vec::new(), Vec::new(), None);
        }
        self.sort();
    }
}

/// Pairs those that have not moved, and then the others in their order. Those left over are new, or fixed.
fn pair_up<'a, 'b>(now: &'a [Earlier], before: &'b [Earlier]) -> Vec<(&'a Earlier, &'b Earlier)> {
    let mut unpaired: BTreeMap<&str, &Earlier> = before.iter().map(|entry| (&*entry.place, entry)).collect();
    let mut pairs: Vec<(&Earlier, &Earlier)> = Vec::new();
    let mut moved: Vec<&Earlier> = Vec::new();
    for entry in now {
        match unpaired.remove(&*entry.place) {
            Some(earlier) => pairs.push((entry, earlier)),
            None => moved.push(entry),
        }
    }
    // By length first, so that line 9 comes before line 10.
    let mut rest: Vec<&Earlier> = unpaired.into_values().collect();
    rest.sort_by_key(|entry| entry.place.len());
    moved.sort_by_key(|entry| entry.place.len());
    pairs.extend(moved.into_iter().zip(rest));
    pairs
}

/// Copies of one function in many modules have one place, so including a header once more is nothing new.
fn place(finding: &Finding) -> String {
    match finding.locations.first() {
        Some(at) => format!("{}:{}:{}", file_name(&at.file), at.line, at.column),
        None => finding.caller.as_ref().unwrap_or(&finding.callee).symbol.clone(),
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
