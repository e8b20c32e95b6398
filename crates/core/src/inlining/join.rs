//! Makes one finding of what all modules say about a callee.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::change::{Cause, InliningChange, Seen};
use super::inventory::{Inventory, Located};
use super::key::Key;
use super::record::Calls;
use super::shifts::Basis;
use super::{gained, lost};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::labels;
use crate::finding::render::{self, Title, Words};
use crate::heat::Reading;
use crate::rules::Rule;
use crate::symbol;
use crate::types::{Finding, Heat, Name};

/// The changes to one callee.
pub(super) struct Joined<'a> {
    /// The worst first.
    pub changes: Vec<&'a InliningChange>,
    /// The body that the calls now lead to, if it is in another module.
    pub body: Option<(&'a str, Located<'a>)>,
    pub calls: Calls,
}

impl Inventory {
    /// One finding for each callee among the `changes` of this build, with the positions of the changes that it is
    /// made of. The first is the one that it points at.
    #[must_use]
    pub fn findings(&self, changes: &[&InliningChange]) -> Vec<(Finding, Vec<usize>)> {
        let mut by_callee: BTreeMap<(bool, Key, &str), Vec<usize>> = BTreeMap::new();
        let mut is_new_module: BTreeMap<(&str, &str), bool> = BTreeMap::new();
        for (position, it) in changes.iter().enumerate() {
            // A second build of one source is new code, and only the first has an earlier self.
            let is_new = |earlier: &'_ String| self.index().has_better_heir(earlier, &it.module, &it.source);
            let earlier: Option<&String> = it.earlier_module.as_ref().filter(|&name| *name != it.module);
            if !earlier
                .is_some_and(|name| *is_new_module.entry((name, &it.module)).or_insert_with(|| is_new(name)))
            {
                by_callee.entry((it.is_gain, it.key, &it.home)).or_default().push(position);
            }
        }
        let finding = |mut positions: Vec<usize>| {
            positions.sort_by_key(|&position| {
                let it: &InliningChange = changes[position];
                let urgency =
                    it.seen.as_ref().map(|seen| (seen.is_required, seen.heat.map(|heat| heat.share)));
                (Reverse((it.basis, urgency, it.calls.in_loops > 0, it.calls.warm())), &it.module, &it.caller)
            });
            let changes: Vec<&InliningChange> = positions.iter().map(|&position| changes[position]).collect();
            let lead: &InliningChange = changes[0];
            let body: Option<Located<'_>> =
                lead.is_declared.then(|| self.index().definition(lead.key)).flatten();
            // Without debug information, a new call into a library looks like a function that has moved.
            if lead.is_declared && body.is_none() && lead.basis != Basis::DebugInfo {
                return None;
            }
            let joined: Joined<'_> = Joined {
                calls: changes.iter().map(|it| it.calls).fold(Calls::default(), Calls::plus),
                body: body.map(|it| (&*self.index().modules[it.module as usize].name, it)),
                changes,
            };
            let diagnosis: Diagnosis =
                if lead.is_gain { gained::diagnosis(&joined) } else { lost::diagnosis(&joined) };
            Some((render::ranked(vec![diagnosis]).pop()?, positions))
        };
        by_callee.into_values().filter_map(finding).collect()
    }
}

impl Joined<'_> {
    pub(super) fn lead(&self) -> &InliningChange {
        self.changes[0]
    }

    fn callee(&self) -> Name {
        let elsewhere: Option<&str> = self.body.map(|(_, it)| &*it.function.name);
        InliningChange::name(
            elsewhere.filter(|_| self.lead().callee.is_empty()).unwrap_or(&self.lead().callee),
        )
    }

    /// The callee, ready for a sentence.
    pub(super) fn quoted(&self) -> String {
        format!("`{}`", symbol::short(&self.callee().symbol))
    }

    pub(super) fn sum(&self, part: impl Fn(&InliningChange) -> u32) -> u32 {
        self.changes.iter().fold(0, |sum, it| sum.saturating_add(part(it)))
    }

    pub(super) fn growth(&self) -> i64 {
        self.changes.iter().fold(0, |sum, it| sum.saturating_add(it.growth))
    }

    pub(super) fn has_seen(&self, test: impl Fn(&Seen) -> bool) -> bool {
        self.changes.iter().filter_map(|it| it.seen.as_ref()).any(test)
    }

    /// What a profile says of the calls in all modules.
    pub(super) fn reading(&self) -> Option<Reading> {
        let heats = self.changes.iter().filter_map(|it| it.seen.as_ref()?.heat);
        let one = |heat: Heat| Reading {
            heat,
            callee_share: heat.share,
            is_seen: false,
            bar: None,
            targets: Vec::new(),
        };
        let mut reading: Reading = heats.map(one).reduce(Reading::and)?;
        reading.heat.is_hot = self.has_seen(Seen::is_hot);
        Some(reading)
    }

    /// What a loss and a gain have in common.
    pub(super) fn diagnosis(&self, rule: &'static Rule, title: String, label: &str) -> Diagnosis {
        let (lead, callee): (&InliningChange, Name) = (self.lead(), self.callee());
        let file: &str = lead.home.split(':').next().unwrap_or_default();
        let id: Digest = Digest::of(&[rule.id, &lead.key.0.to_string(), file]);
        let mut words: Words =
            Words::new(Title::Text(title), vec![labels::of_remark(&callee.symbol, None, label.to_owned())]);
        let mut modules: Vec<String> = self.changes.iter().map(|it| it.module.clone()).collect();
        modules.sort();
        modules.dedup();
        let basis: &str = if lead.basis == Basis::DebugInfo { "debug-info" } else { "sizes" };
        words.facts([
            ("change", "inlining".into()),
            ("basis", basis.into()),
            ("calls", u64::from(self.calls.all).into()),
            ("calls_before", u64::from(lead.calls_before).into()),
            ("modules", modules.into()),
            ("causes", Vec::from_iter(lead.causes.iter().map(|it| it.id().to_owned())).into()),
        ]);
        let mut diagnosis: Diagnosis = Diagnosis::new(rule, &callee.symbol, &lead.module, id, words);
        diagnosis.caller = (!lead.caller.is_empty()).then(|| Name::new(&lead.caller));
        diagnosis.sites = self.calls.all;
        diagnosis.details.in_loops = Some(self.calls.in_loops);
        diagnosis
    }
}

impl Cause {
    /// Its name in JSON.
    fn id(&self) -> &'static str {
        match self {
            Self::Moved => "moved",
            Self::SecondUse => "second-use",
            Self::WasForced | Self::GainedAttribute(_) | Self::LostAttribute(_) => "attribute",
            Self::Grew(..) | Self::AddedLines(_) => "growth",
            Self::CallerForSize | Self::Flags(..) => "flags",
            Self::Compiler(..) => "compiler",
        }
    }

    /// The sentence for a cause that is in how the code is built.
    pub(super) fn of_build(&self) -> Option<String> {
        let quoted = |flags: &str| if flags.is_empty() { "none".to_owned() } else { format!("`{flags}`") };
        match self {
            Self::Flags(old, new) => Some(format!("The flags went from {} to {}.", quoted(old), quoted(new))),
            Self::Compiler(old, new) => Some(format!("The compiler went from {old} to {new}.")),
            _ => None,
        }
    }
}
