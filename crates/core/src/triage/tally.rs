//! Counts the remarks by cause, and picks the calls of each that are most worth a look.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::answer::{Answer, Answers};
use super::pages;
use super::reasons::Reason;
use crate::{Evidence, Finding, Location, Outcome, Severity, names, place};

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
pub(super) fn causes(answers: &Answers, all: bool) -> Vec<Cause> {
    let mut by_rule: BTreeMap<&'static str, Vec<&Answer>> = BTreeMap::new();
    for answer in answers.iter().filter(|answer| answer.remarks > 0) {
        let resolves: bool = answer.finding.outcome == Outcome::Resolves;
        by_rule
            .entry(if resolves { pages::RESOLVED_LATER.id } else { answer.finding.rule })
            .or_default()
            .push(answer);
    }
    let cause = |(rule, answers): (&'static str, Vec<&Answer>)| {
        let worst: Option<Severity> = answers.iter().map(|answer| answer.finding.severity).max();
        let limit: usize = match rule {
            _ if rule == pages::RESOLVED_LATER.id => 0,
            _ if rule == pages::NEEDS_IR.id => {
                if all {
                    usize::MAX
                } else {
                    SHOWN_UNEXPLAINED
                }
            }
            _ if worst > Some(Severity::Note) => 0,
            _ => SHOWN,
        };
        let remarks: u64 = answers.iter().map(|answer| answer.remarks).sum();
        (
            Reverse((worst, rule != pages::RESOLVED_LATER.id, remarks)),
            Cause { rule, remarks, examples: examples(&answers, limit) },
        )
    };
    let mut causes: Vec<_> = by_rule.into_iter().map(cause).collect();
    causes.sort_by_key(|&(rank, _)| rank);
    causes.into_iter().map(|(_, cause)| cause).collect()
}

fn examples(answers: &[&Answer], limit: usize) -> Vec<Example> {
    let is_worth_a_line = |finding: &Finding| {
        pages::needs_ir(finding.rule)
            || distance(finding) == 0
                && !finding.evidence.contains_key("system")
                && !names::is_standard(&finding.callee.symbol)
    };
    let mut groups: IndexMap<String, Vec<&Answer>> = IndexMap::new();
    for &answer in answers.iter().filter(|answer| limit > 0 && is_worth_a_line(&answer.finding)) {
        let Finding { rule, group, callee, .. } = &answer.finding;
        let key: String = if pages::needs_ir(rule) { group.clone() } else { names::family(&callee.symbol) };
        groups.entry(key).or_default().push(answer);
    }
    let mut groups: Vec<Vec<&Answer>> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by_cached_key(|answer| (rank(answer, answer.remarks), answer.finding.locations.first()));
    }
    let remarks = |group: &[&Answer]| group.iter().map(|answer| answer.remarks).sum::<u64>();
    groups.sort_by_cached_key(|group| (rank(group[0], remarks(group)), &group[0].finding.callee));
    let example = |group: &Vec<&Answer>| Example {
        text: line(group),
        location: group[0].finding.locations.first().cloned(),
        remarks: remarks(group),
    };
    groups.iter().take(limit).map(example).collect()
}

/// The smaller, the more worth a look: hot calls, then those that are easiest to win, then the many.
fn rank(answer: &Answer, remarks: u64) -> impl Ord + use<> {
    let finding: &Finding = &answer.finding;
    let has = |key: &str| finding.evidence.get(key).is_some_and(|fact| *fact != Evidence::Flag(false));
    let times_over: u64 = (number(finding, "cost").zip(number(finding, "threshold")))
        .map_or(0, |(cost, threshold)| cost / threshold.max(1));
    let promise = (!has("cold"), has("in_loop") && times_over < 3, has("hint_suffices") || has("defined_in"));
    let place = (distance(finding), finding.locations.is_empty());
    (Reverse((finding.severity, answer.hotness)), place, Reverse(promise), times_over, Reverse(remarks))
}

/// How far a call is from the user's own code.
fn distance(finding: &Finding) -> u8 {
    let is_system = |symbol: &str| {
        names::is_standard(symbol) || symbol.starts_with("__") && !symbol.starts_with("__omp_")
    };
    match (finding.locations.first(), &finding.caller) {
        (Some(location), _) => place::distance(location),
        (None, Some(caller)) if is_system(&caller.symbol) => place::SYSTEM_DISTANCE,
        (None, _) => 0,
    }
}

fn number(finding: &Finding, key: &str) -> Option<u64> {
    if let Evidence::Number(number) = finding.evidence.get(key)? { Some(*number) } else { None }
}

fn line(group: &[&Answer]) -> String {
    let lead: &Finding = &group[0].finding;
    let ends = |answer: &&Answer| {
        let Finding { caller, callee, .. } = &answer.finding;
        (
            caller.as_ref().map(|caller| names::short(&caller.symbol)).unwrap_or_default(),
            names::short(&callee.symbol),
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
    let mut details: Vec<String> = Vec::new();
    if let Some((cost, threshold)) = number(lead, "cost").zip(number(lead, "threshold")) {
        details.push(format!("cost {cost} against {threshold}"));
    }
    details.extend(lead.evidence.contains_key("hint_suffices").then(|| "an inline hint tips it".to_owned()));
    if let Some(Evidence::Text(home)) = lead.evidence.get("defined_in") {
        details.push(format!("defined in {home}"));
    }
    details.extend(
        (lead.evidence.get("in_loop") == Some(&Evidence::Flag(true))).then(|| "in a loop".to_owned()),
    );
    details.extend(
        number(lead, "inlined_calls")
            .map(|calls| format!("it took in {calls} calls, and on AMDGPU size alone is a conflict")),
    );
    details.extend(group[0].hotness.map(|hotness| format!("hotness {hotness}")));
    // The rule alone does not say which attribute is at fault.
    if lead.llvm_reason.and_then(Reason::find).is_some_and(Reason::is_conflict) && !pages::needs_ir(lead.rule)
    {
        details.extend(lead.notes.first().map(|why| why.trim_end_matches('.').to_owned()));
    }
    let colon: &str = if details.is_empty() { "" } else { ": " };
    format!("{subject}{colon}{}", details.join(", "))
}

fn named(names: &BTreeSet<&str>, noun: &str) -> String {
    match names.first() {
        Some(name) if names.len() == 1 => format!("`{name}`"),
        _ => format!("{} {noun}", names.len()),
    }
}
