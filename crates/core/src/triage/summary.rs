//! Counts the remarks by cause, and picks the calls of each that are most worth a look.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::pages;
use super::reasons::Reason;
use crate::finding::diagnosis::{Details, Diagnosis};
use crate::source::location;
use crate::symbol;
use crate::types::{Location, Outcome, Severity, Share};

/// The examples of a cause that is explained, and of one that the user has yet to look into.
const SHOWN: usize = 3;
const SHOWN_UNEXPLAINED: usize = 8;

/// The missed remarks that have one cause.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The id of a rule; `resolved-later` for every call that went away, whatever refused it at first.
    pub rule: &'static str,
    /// The number of remarks.
    pub remarks: u64,
    /// The calls most worth a look, in the user's own code. None where a warning tells more.
    pub examples: Vec<Example>,
}

/// The calls of one root cause, in a line.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// Names are between backticks.
    pub text: String,
    /// The place of the first call.
    pub location: Option<Location>,
    /// The number of remarks.
    pub remarks: u64,
}

/// With `all`, every root cause that lacks IR is listed.
pub(super) fn causes(answers: &[Diagnosis], all: bool) -> Vec<Cause> {
    let mut by_rule: BTreeMap<&'static str, Vec<&Diagnosis>> = BTreeMap::new();
    for answer in answers.iter().filter(|answer| remarks_of(answer) > 0) {
        let resolves: bool = answer.outcome == Outcome::Resolves;
        by_rule
            .entry(if resolves { pages::RESOLVED_LATER.id } else { answer.rule_id() })
            .or_default()
            .push(answer);
    }
    let cause = |(rule, answers): (&'static str, Vec<&Diagnosis>)| {
        let worst: Option<Severity> = answers.iter().map(|answer| answer.severity).max();
        let limit: usize = match rule {
            _ if rule == pages::RESOLVED_LATER.id => 0,
            _ if rule == pages::NEEDS_IR.id => {
                if all {
                    usize::MAX
                } else {
                    SHOWN_UNEXPLAINED
                }
            }
            _ if worst > Some(Severity::Note) && !answers.iter().any(|it| it.is_hot()) => 0,
            _ => SHOWN,
        };
        let remarks: u64 = answers.iter().map(|answer| remarks_of(answer)).sum();
        (
            Reverse((worst, share_of(&answers), rule != pages::RESOLVED_LATER.id, remarks)),
            Cause { rule, remarks, examples: examples(&answers, limit) },
        )
    };
    let mut causes: Vec<_> = by_rule.into_iter().map(cause).collect();
    causes.sort_by_key(|&(rank, _)| rank);
    causes.into_iter().map(|(_, cause)| cause).collect()
}

fn examples(answers: &[&Diagnosis], limit: usize) -> Vec<Example> {
    let is_worth_a_line = |diagnosis: &Diagnosis| {
        pages::needs_ir(diagnosis.rule)
            || distance(diagnosis) == 0
                && !diagnosis.details.has_system_callee
                && !symbol::is_standard(&diagnosis.callee.symbol)
    };
    let mut groups: IndexMap<String, Vec<&Diagnosis>> = IndexMap::new();
    for &answer in answers.iter().filter(|answer| limit > 0 && is_worth_a_line(answer)) {
        let Diagnosis { rule, group, callee, .. } = answer;
        let key: String =
            if pages::needs_ir(rule) { group.to_string() } else { symbol::family(&callee.symbol) };
        groups.entry(key).or_default().push(answer);
    }
    let mut groups: Vec<Vec<&Diagnosis>> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by_cached_key(|answer| (rank(answer, remarks_of(answer)), answer.locations.first()));
    }
    let remarks = |group: &[&Diagnosis]| group.iter().map(|answer| remarks_of(answer)).sum::<u64>();
    groups.sort_by_cached_key(|group| {
        (Reverse((group[0].severity, share_of(group))), rank(group[0], remarks(group)), &group[0].callee)
    });
    let example = |group: &Vec<&Diagnosis>| Example {
        text: line(group),
        location: group[0].locations.first().cloned(),
        remarks: remarks(group),
    };
    groups.iter().take(limit).map(example).collect()
}

/// The smaller, the more worth a look: hot calls, then those that are easiest to win, then the many.
fn rank(diagnosis: &Diagnosis, remarks: u64) -> impl Ord + use<> {
    let details: &Details = &diagnosis.details;
    let times_over: i64 = details.cost.as_ref().map_or(0, |it| it.cost.max(0) / it.threshold.max(1));
    let is_near: bool = details.hint_suffices || details.defined_in.is_some();
    let promise = (!details.has_low_threshold, details.in_loops > Some(0) && times_over < 3, is_near);
    let place = (distance(diagnosis), diagnosis.locations.is_empty());
    let heat = details.reading.as_ref().map(|it| (it.heat.is_reached, it.heat.share));
    (
        Reverse((diagnosis.severity, heat, details.hotness)),
        place,
        Reverse(promise),
        times_over,
        Reverse(remarks),
    )
}

/// What inlining all of them would save, by the profile.
fn share_of(answers: &[&Diagnosis]) -> Share {
    let readings = answers.iter().filter_map(|it| it.details.reading.as_ref());
    Share::new(readings.map(|it| it.heat.share.fraction()).sum())
}

fn remarks_of(diagnosis: &Diagnosis) -> u64 {
    diagnosis.details.remarks.unwrap_or(0)
}

/// How far a call is from the user's own code.
fn distance(diagnosis: &Diagnosis) -> u8 {
    match (diagnosis.locations.first(), &diagnosis.caller) {
        (Some(location), _) => location::distance(location),
        (None, Some(caller)) if symbol::is_reserved(&caller.symbol) => location::SYSTEM_DISTANCE,
        (None, _) => 0,
    }
}

fn line(group: &[&Diagnosis]) -> String {
    let lead: &Diagnosis = group[0];
    let ends = |answer: &&Diagnosis| {
        let Diagnosis { caller, callee, .. } = answer;
        (
            caller.as_ref().map(|caller| symbol::short(&caller.symbol)).unwrap_or_default(),
            symbol::short(&callee.symbol),
        )
    };
    let calls: Vec<(String, String)> = group.iter().map(ends).collect();
    let (callers, callees): (BTreeSet<&str>, BTreeSet<&str>) =
        calls.iter().map(|(caller, callee)| (&**caller, &**callee)).unzip();
    let is_in_all = |name: &&String| calls.iter().all(|(caller, callee)| caller == *name || callee == *name);
    let subject: String = match [&calls[0].0, &calls[0].1].into_iter().find(is_in_all) {
        Some(name) if callers.len() > 1 && callees.len() > 1 => format!("calls to and from `{name}`"),
        _ => format!("{} in {}", named(&callees, "callees"), named(&callers, "callers")),
    };
    let details: &Details = &lead.details;
    // The rule alone does not say which attribute is at fault.
    let is_conflict: bool = lead.llvm_reason.and_then(Reason::find).is_some_and(Reason::is_conflict);
    let clauses: [Option<String>; 8] = [
        Some(share_of(group))
            .filter(|it| !it.is_negligible())
            .map(|it| format!("would save about {it} of the run")),
        details.cost.as_ref().map(|it| format!("cost {} against {}", it.cost, it.threshold)),
        details.hint_suffices.then(|| "an inline hint tips it".to_owned()),
        details.defined_in.as_ref().map(|home| format!("defined in {home}")),
        (details.in_loops > Some(0)).then(|| "in a loop".to_owned()),
        details
            .inlined_calls
            .map(|calls| format!("it took in {calls} calls, and on AMDGPU size alone is a conflict")),
        details.hotness.map(|hotness| format!("hotness {hotness}")),
        lead.words.gist().filter(|_| is_conflict && !pages::needs_ir(lead.rule)),
    ];
    let clauses: Vec<String> = clauses.into_iter().flatten().collect();
    format!("{subject}{}{}", if clauses.is_empty() { "" } else { ": " }, clauses.join(", "))
}

fn named(names: &BTreeSet<&str>, noun: &str) -> String {
    match names.first() {
        Some(name) if names.len() == 1 => format!("`{name}`"),
        _ => format!("{} {noun}", names.len()),
    }
}
