//! What a report keeps of its modules' inlining, and the findings on what has changed since a baseline.

use std::collections::{BTreeMap, BTreeSet};

use inlinewhy_core::{self as core, InliningChange, InliningRecord, Inventory};
use serde::{Deserialize, Serialize};

use crate::finding::file_of;
use crate::text::count;
use crate::{Finding, Report, Severity};

const LOST: &str = "lost-inline";
const GAINED: &str = "gained-inline";
const MAX_LOCATIONS: usize = 100;
const OLD_BASELINE: &str = "The earlier report is from an inlinewhy that did not record what was inlined, so lost inlines \
                            were not looked for. Renew it with this version.";
const EMPTY_BASELINE: &str =
    "The earlier run has no record of optimised IR, so lost inlines were not looked for.";
const OLD_REPORT: &str = "The later report is from an inlinewhy that did not record what was inlined, so lost inlines \
                          were not looked for.";

/// What the optimised modules of a run have inlined. It is empty in a report whose writer did not record it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inlining {
    /// By the name of the module, which code for several targets can share.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    modules: BTreeMap<String, Vec<InliningRecord>>,
    /// Until they are findings. A shard keeps them, since a finding is about all modules.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<ModuleChange>,
    /// Present while there is a comparison whose findings are still to be made.
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Comparison {
    with_notes: bool,
    /// On what could not be compared.
    notices: Vec<String>,
}

/// What became of one callee in one module.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModuleChange {
    /// The facts.
    pub change: InliningChange,
    /// The finding on its worst call, if the IR was at hand.
    pub call: Option<Finding>,
}

impl ModuleChange {
    /// The file that holds the module.
    #[must_use]
    pub fn file(&self) -> &str {
        file_of(self.change.module())
    }
}

/// What an earlier report had inlined.
#[derive(Debug, Default)]
pub struct EarlierInlining {
    inventory: Inventory,
    lacks_rule: bool,
}

impl From<(InliningChange, Option<core::Finding>)> for ModuleChange {
    fn from((change, call): (InliningChange, Option<core::Finding>)) -> ModuleChange {
        ModuleChange { change, call: call.map(Finding::from) }
    }
}

impl EarlierInlining {
    /// That of `report`.
    #[must_use]
    pub fn of(report: &Report) -> EarlierInlining {
        EarlierInlining { inventory: report.inlining.inventory(), lacks_rule: report.lacks_inlining() }
    }

    /// Its records.
    #[must_use]
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }
}

impl Inlining {
    /// Adds the record of a module.
    pub fn add(&mut self, module: &str, record: InliningRecord) {
        let records: &mut Vec<InliningRecord> = self.modules.entry(module.to_owned()).or_default();
        if let Err(position) = records.binary_search(&record) {
            records.insert(position, record);
        }
    }

    /// Adds a module that is identical to `original`.
    pub fn add_copy(&mut self, module: &str, original: &str) {
        self.modules.get(original).cloned().into_iter().flatten().for_each(|record| self.add(module, record));
    }

    /// Whether a module has this record.
    #[must_use]
    pub fn has(&self, module: &str, record: &InliningRecord) -> bool {
        self.modules.get(module).is_some_and(|records| records.contains(record))
    }

    /// Each record, with the name of its module.
    pub fn records(&self) -> impl Iterator<Item = (&str, &InliningRecord)> {
        self.modules.iter().flat_map(|(name, records)| records.iter().map(move |record| (&**name, record)))
    }

    fn inventory(&self) -> Inventory {
        Inventory::new(self.records().map(|(name, record)| (name.to_owned(), record.clone())))
    }

    pub(crate) fn append(&mut self, other: Inlining) {
        for (name, records) in other.modules {
            records.into_iter().for_each(|record| self.add(&name, record));
        }
        self.changes.extend(other.changes);
        if let Some(other) = other.comparison {
            let own: &mut Comparison = self.comparison.get_or_insert_default();
            own.with_notes |= other.with_notes;
            own.notices.extend(other.notices);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Inlining::default()
    }
}

impl Finding {
    /// Whether it tells of a change between two builds, and so is never known or fixed in a third.
    #[must_use]
    pub fn is_inlining_change(&self) -> bool {
        self.rule == LOST || self.rule == GAINED
    }

    /// Adds where the calls are and why they stay, from the findings on them. The first is the one to show.
    fn explain_by<'a>(&mut self, mut calls: impl Iterator<Item = Option<&'a Finding>>) {
        let Some(first) = calls.next().flatten() else { return };
        for at in first.locations.iter().chain(calls.flatten().flat_map(|call| &call.locations)) {
            if self.locations.len() < MAX_LOCATIONS && !self.locations.contains(at) {
                self.locations.push(at.clone());
            }
        }
        self.notes.extend_from_slice(&first.notes);
        self.message = format!("{}. {}", self.title, self.notes.join(" "));
        (self.labels, self.fixes, self.via) = (first.labels.clone(), first.fixes.clone(), first.via.clone());
        self.llvm_reason.clone_from(&first.llvm_reason);
        for (key, fact) in &first.evidence {
            self.evidence.entry(key.clone()).or_insert_with(|| fact.clone());
        }
    }
}

impl Report {
    fn lacks_inlining(&self) -> bool {
        self.rules.lacks(LOST, &self.rules)
    }

    /// Takes out the warnings that a call is hot, where a lost inline says that and more.
    pub fn take_repeats_of_losses(&mut self) -> Vec<Finding> {
        let losses =
            self.findings.iter().filter(|it| it.rule == LOST && it.heat.is_some_and(|heat| heat.is_hot));
        let callees: BTreeSet<String> = losses.map(|it| it.callee.symbol.clone()).collect();
        let repeats = |it: &mut Finding| {
            it.rule != LOST
                && it.heat.is_some_and(|heat| heat.is_raised)
                && callees.contains(&it.callee.symbol)
        };
        self.findings.extract_if(.., repeats).collect()
    }

    /// Says that [`Inlining::changes`] are all that differs from `earlier`.
    pub fn mark_compared(&mut self, earlier: &EarlierInlining) {
        let gap: Option<&str> = match (earlier.inventory.is_empty(), self.inlining.modules.is_empty()) {
            (true, false) => Some(if earlier.lacks_rule { OLD_BASELINE } else { EMPTY_BASELINE }),
            (_, true) if self.lacks_inlining() => Some(OLD_REPORT),
            _ => None,
        };
        let unread = earlier.inventory.unreadable().iter().map(|module| {
            format!(
                "The earlier record of {module} is damaged or from a later inlinewhy, so it was not compared."
            )
        });
        self.inlining.comparison.get_or_insert_default().notices =
            gap.map(String::from).into_iter().chain(unread).collect();
    }

    /// After a comparison, takes out any findings on lost and gained inlines, and makes them anew: one for each
    /// callee. Notes are only counted unless they are wanted, here or by the shards that were merged.
    #[must_use]
    pub fn take_inlining_findings(&mut self, with_notes: bool) -> Vec<Finding> {
        let Some(comparison) = &mut self.inlining.comparison else { return Vec::new() };
        comparison.with_notes |= with_notes;
        let with_notes: bool = comparison.with_notes;
        self.findings.retain(|finding| !finding.is_inlining_change());
        let all: &[ModuleChange] = &self.inlining.changes;
        let inventory: Inventory =
            if all.is_empty() { Inventory::default() } else { self.inlining.inventory() };
        let explain = |(finding, parts): (core::Finding, Vec<usize>)| {
            let mut finding: Finding = finding.into();
            finding.explain_by(parts.into_iter().map(|part| all[part].call.as_ref()));
            finding
        };
        let joined =
            inventory.findings(&Vec::from_iter(all.iter().map(|it| &it.change))).into_iter().map(explain);
        let (shown, hidden): (Vec<Finding>, Vec<Finding>) =
            joined.partition(|it| with_notes || it.severity > Severity::Note);
        if self.shard.is_none() {
            self.inlining.changes = Vec::new();
            self.notices.extend(self.inlining.comparison.take().into_iter().flat_map(|it| it.notices));
            self.notices.extend(tell_hidden(&hidden));
        }
        shown
    }
}

fn tell_hidden(hidden: &[Finding]) -> Option<String> {
    let of_rule = |(rule, what): (&str, &str)| {
        let number: usize = hidden.iter().filter(|it| it.rule == rule).count();
        (number > 0).then(|| format!("{} {what}", count(number as u64, "function")))
    };
    let parts = [(LOST, "lost inlines that are not worth a warning"), (GAINED, "gained inlines")].into_iter();
    let parts: Vec<String> = parts.filter_map(of_rule).collect();
    (!parts.is_empty()).then(|| format!("{}; --all shows that.", parts.join(", and ")))
}
