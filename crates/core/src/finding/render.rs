//! Writes a diagnosis out as a finding. Nothing is decided after this.

use std::collections::BTreeMap;

use super::diagnosis::{Details, Diagnosis, Status};
use super::identity::Digest;
use super::{fix, heat, rank};
use crate::rules::Rule;
use crate::symbol;
use crate::types::{Evidence, Finding, Label, Name, Outcome};
use crate::words::count;

/// The most call sites of one finding that are located.
pub(crate) const MAX_LOCATIONS: usize = 100;

#[derive(Debug, Clone)]
pub(crate) enum Title {
    /// Made from the names of a call and its outcome.
    Call(Status),
    Text(String),
}

/// What a rule has to say. Words can be added, and never read back to decide something.
#[derive(Debug, Clone)]
pub(crate) struct Words {
    pub title: Title,
    pub labels: Vec<Label>,
    notes: Vec<String>,
    evidence: BTreeMap<&'static str, Evidence>,
}

impl Words {
    pub(crate) fn new(title: Title, labels: Vec<Label>) -> Self {
        Self { title, labels, notes: Vec::new(), evidence: BTreeMap::new() }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(crate) fn notes(&mut self, notes: impl IntoIterator<Item = String>) {
        self.notes.extend(notes);
    }

    /// Puts a note after the first `position` of them.
    pub(crate) fn insert_note(&mut self, position: usize, note: String) {
        self.notes.insert(position.min(self.notes.len()), note);
    }

    pub(crate) fn fact(&mut self, key: &'static str, value: impl Into<Evidence>) {
        self.evidence.insert(key, value.into());
    }

    pub(crate) fn facts(&mut self, facts: impl IntoIterator<Item = (&'static str, Evidence)>) {
        self.evidence.extend(facts);
    }

    /// The first note as a clause, for a summary to quote.
    pub(crate) fn gist(&self) -> Option<String> {
        self.notes.first().map(|why| why.trim_end_matches('.').to_owned())
    }
}

/// The findings, the worst first.
pub(crate) fn ranked(mut diagnoses: Vec<Diagnosis>) -> Vec<Finding> {
    rank::sort(&mut diagnoses);
    diagnoses.into_iter().map(finding).collect()
}

fn finding(diagnosis: Diagnosis) -> Finding {
    let (rule, title, harm): (&str, String, u32) =
        (diagnosis.rule_id(), title(&diagnosis), rank::harm(&diagnosis));
    let (group, run_notes): (Digest, Vec<String>) = (heat::group(&diagnosis), heat::notes(&diagnosis));
    let Diagnosis { details, mut words, module, .. } = diagnosis;
    (1..).zip(run_notes).for_each(|(position, note)| words.insert_note(position, note));
    if details.other_callers > 0 {
        let others: String = count(details.other_callers, "more function");
        words.note(format!("The same happens in {others}; `explain --caller` shows any one of them."));
    }
    if details.is_required {
        words.note("The settings require this call to be inlined.");
    }
    if let Some(other) = &details.callee_module {
        words.note(format!("The caller is in {module} and the callee in {other}."));
    }
    if details.is_discarded {
        words.note("Nothing calls this copy of the caller any more, so the linker discards it.");
    }
    words.facts(evidence(&details));
    Finding {
        rule,
        severity: diagnosis.severity,
        outcome: diagnosis.outcome,
        llvm_reason: diagnosis.llvm_reason,
        caller: diagnosis.caller,
        callee: diagnosis.callee,
        via: diagnosis.via,
        title,
        notes: words.notes,
        evidence: words.evidence,
        locations: diagnosis.locations,
        sites: diagnosis.sites,
        labels: words.labels,
        fixes: fix::all(&diagnosis.remedies),
        group: format!("{group}{}", if details.is_discarded { "-discarded" } else { "" }),
        fingerprint: diagnosis.fingerprint.to_string(),
        harm,
        module,
        is_minor: details.is_minor,
        unknown_reason: details.unknown_reason,
        cost: details.cost,
        heat: details.reading.map(|it| it.heat),
    }
}

fn title(diagnosis: &Diagnosis) -> String {
    let title: String = match &diagnosis.words.title {
        Title::Text(text) => text.clone(),
        Title::Call(status) => title_of_call(diagnosis, *status),
    };
    let title: String = title + &heat::title_end(diagnosis).unwrap_or_default();
    diagnosis.details.upgrade_to.map(|llvm| format!("under LLVM {llvm}, ")).unwrap_or_default() + &title
}

fn title_of_call(diagnosis: &Diagnosis, status: Status) -> String {
    let quoted = |name: &Name| format!("`{}`", symbol::short(&name.symbol));
    let (caller, callee): (String, String) =
        (diagnosis.caller.as_ref().map(quoted).unwrap_or_default(), quoted(&diagnosis.callee));
    let (forced, forcer): (&str, &str) =
        if diagnosis.details.is_forced { (" is alwaysinline, but", "alwaysinline") } else { ("", "flatten") };
    match (status, diagnosis.outcome) {
        (Status::ForcedPastRule, Outcome::Resolves) => {
            format!("{forcer} forces {callee} into {caller}, which does no harm in the end")
        }
        (Status::ForcedPastRule, _) => format!("{forcer} forces {callee} into {caller} against a rule"),
        (Status::Allowed, Outcome::Resolves) => format!("{callee} will be inlined into {caller}"),
        (Status::Allowed, Outcome::Unknown) => format!("{callee} can be inlined into {caller}"),
        (_, Outcome::Resolves) => format!("{callee} is refused in {caller}, but the call goes away later"),
        (_, Outcome::Unknown) => format!("{callee}{forced} may stay a call in {caller}"),
        _ => format!("{callee}{forced} stays a call in {caller}"),
    }
}

fn evidence(details: &Details) -> impl Iterator<Item = (&'static str, Evidence)> {
    let flag = |is_set: bool| is_set.then_some(Evidence::Flag(true));
    let signed =
        |value: i64| u64::try_from(value).map_or(Evidence::Text(value.to_string()), Evidence::Number);
    let ids = |rules: &Vec<&Rule>| Evidence::List(rules.iter().map(|rule| rule.id.to_owned()).collect());
    [
        ("rules", details.blockers.as_ref().map(ids)),
        ("in_loop", details.in_loops.map(|calls| Evidence::Flag(calls > 0))),
        ("other_callers", (details.other_callers > 0).then(|| u64::from(details.other_callers).into())),
        ("callee_module", details.callee_module.as_deref().map(Evidence::from)),
        ("defined_in", details.defined_in.as_deref().map(Evidence::from)),
        ("system", flag(details.has_system_callee)),
        ("cost", details.cost.as_ref().map(|it| signed(it.cost))),
        ("threshold", details.cost.as_ref().map(|it| signed(it.threshold))),
        ("cold", flag(details.has_low_threshold)),
        ("hint_suffices", flag(details.hint_suffices)),
        ("inferred", flag(details.is_inferred)),
        ("inlined_calls", details.inlined_calls.map(Evidence::from)),
        ("reason", details.unknown_reason.as_deref().map(Evidence::from)),
        ("remarks", details.remarks.map(Evidence::from)),
        ("hotness", details.hotness.map(Evidence::from)),
    ]
    .into_iter()
    .filter_map(|(key, value)| Some((key, value?)))
}
