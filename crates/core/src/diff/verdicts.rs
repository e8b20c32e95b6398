//! The calls whose verdict changed, and what changed it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Comparison;
use super::changed_attribute::Change;
use crate::check::candidates::{Candidate, Scope};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::render::Title;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Function, Model, TrialEdit};
use crate::program::{EdgeId, FunctionId};
use crate::rules::verdict::{Judgement, Verdict};
use crate::types::{Outcome, Severity};
use crate::words::list;

/// A function's calls, by callee and verdict.
type CallsByVerdict = BTreeMap<FunctionId, BTreeMap<Verdict, Vec<EdgeId>>>;

pub(super) fn diagnoses(comparison: &Comparison<'_>) -> Vec<Diagnosis> {
    let predecessors: FxHashMap<EdgeId, EdgeId> = (comparison.definitions.par_iter().with_min_len(64))
        .flat_map_iter(|&functions| changed(comparison, functions))
        .collect();
    if predecessors.is_empty() {
        return Vec::new();
    }
    let change = |candidate: &Candidate| {
        candidate.calls.iter().find_map(|(edge, _)| Some((*predecessors.get(edge)?, *edge)))
    };
    comparison.new.program.diagnose_with(
        Scope::Everything,
        None,
        &|candidate| change(candidate).is_some(),
        &|candidate, diagnosis| {
            if let Some((before, after)) = change(candidate) {
                amend(diagnosis, &comparison.old.edge(before), &comparison.new.edge(after));
            }
        },
    )
}

/// Each new call with an old one that had another verdict. A call that only came or went is no change,
/// so one verdict must have become rarer for a callee, and another more common.
fn changed(comparison: &Comparison<'_>, (before, after): (FunctionId, FunctionId)) -> Vec<(EdgeId, EdgeId)> {
    let (old, new): (CallsByVerdict, CallsByVerdict) =
        (by_verdict(&comparison.old, before), by_verdict(&comparison.new, after));
    let mut changes: Vec<(EdgeId, EdgeId)> = Vec::new();
    for (callee, was) in &old {
        let Some(is) = comparison.successors[callee.index()].and_then(|callee| new.get(&callee)) else {
            continue;
        };
        let count = |calls: &BTreeMap<Verdict, Vec<EdgeId>>, verdict: &Verdict| {
            calls.get(verdict).map_or(0, Vec::len)
        };
        let Some((_, gone)) = was.iter().find(|(verdict, edges)| edges.len() > count(is, verdict)) else {
            continue;
        };
        for (_, edges) in is.iter().filter(|(verdict, edges)| edges.len() > count(was, verdict)) {
            changes.extend(edges.iter().map(|&edge| (edge, gone[0])));
        }
    }
    changes
}

fn by_verdict(model: &Model<'_>, function: FunctionId) -> CallsByVerdict {
    let mut by_verdict: CallsByVerdict = CallsByVerdict::new();
    for edge in model.program.calls_from(function) {
        let verdict: Verdict = Judgement::of(&model.edge(edge)).verdict;
        by_verdict.entry(model.program.callee(edge)).or_default().entry(verdict).or_default().push(edge);
    }
    by_verdict
}

fn amend(diagnosis: &mut Diagnosis, old: &CallSite<'_>, new: &CallSite<'_>) {
    let (was, is): (Judgement, Judgement) = (Judgement::of(old), Judgement::of(new));
    let mut causes: Vec<String> = causes(old, new);
    // The optimiser rewrites bodies all the time, as when it folds two functions into one that recurses.
    let only_code: bool = causes.is_empty();
    causes.extend(only_code.then(|| format!("the code of {} or around the call changed", new.callee)));
    let rule: String = was.blockers.first().map(|first| format!(" ({})", first.rule.id)).unwrap_or_default();
    let (before, after): (&str, &str) = (was.verdict.as_str(), is.verdict.as_str());
    diagnosis.words.insert_note(
        0,
        format!("The call was {before}{rule} and is now {after}, because {}.", list(&causes)),
    );
    // Bodies come and go as a build is split into modules, and doubt as arguments become constants.
    let has_bodies: bool = old.callee.node.body.is_some() && new.callee.node.body.is_some();
    let has_doubt: bool = was.verdict == Verdict::Unknown || is.verdict == Verdict::Unknown;
    let is_regression: bool = match (was.verdict, is.verdict) {
        // To stop forcing a call past a rule is a fix.
        (Verdict::Forced, _) if was.worst_hazard(old).is_some() => false,
        (Verdict::Eligible | Verdict::Forced, Verdict::Refused) => {
            has_bodies && diagnosis.outcome != Outcome::Resolves
        }
        (Verdict::Forced, Verdict::Eligible) => true,
        _ => false,
    };
    diagnosis.severity = match (is_regression, only_code) {
        (false, _) => Severity::Note,
        (true, true) => diagnosis.severity,
        (true, false) => diagnosis.severity.max(Severity::Warning),
    };
    if (was.verdict, is.verdict) == (Verdict::Forced, Verdict::Eligible) {
        diagnosis.words.title =
            Title::Text(format!("{} is no longer forced into {}", new.callee, new.caller));
    }
    let is_minor: bool =
        !has_bodies || has_doubt || only_code && old.caller.unit.stage != new.caller.unit.stage;
    diagnosis.group = diagnosis.group.and(&[diagnosis.severity.as_str(), before]);
    diagnosis.details.is_minor = is_minor;
    diagnosis.words.facts([
        ("change", "verdict".into()),
        ("verdict_before", before.into()),
        ("llvm_before", u64::from(old.llvm).into()),
        ("causes", causes.into()),
        ("minor", is_minor.into()),
    ]);
}

/// What differs between the two, code aside, as clauses.
fn causes(old: &CallSite<'_>, new: &CallSite<'_>) -> Vec<String> {
    match (old.callee.node.body, new.callee.node.body) {
        (Some(_), None) => return vec![format!("the body of {} is gone from the module", new.callee)],
        (None, Some(_)) => return vec![format!("the module now has the body of {}", new.callee)],
        _ => {}
    }
    let of_function = |before: &Function<'_>, after: &Function<'_>| {
        let decisive: Vec<String> = Change::between(before, after).decisive;
        (!decisive.is_empty()).then(|| format!("{after} {}", list(&decisive)))
    };
    let mut causes: Vec<String> = of_function(&old.callee, &new.callee)
        .into_iter()
        .chain(of_function(&old.caller, &new.caller))
        .collect();
    for (flag, name) in [(Flags::ALWAYS_INLINE, "alwaysinline"), (Flags::NO_INLINE, "noinline")] {
        match (old.flags.contains(flag), new.flags.contains(flag)) {
            (true, false) => causes.push(format!("the call lost `{name}`")),
            (false, true) => causes.push(format!("the call gained `{name}`")),
            _ => {}
        }
    }
    if old.callee.node.symbol.linkage != new.callee.node.symbol.linkage {
        causes.push(format!(
            "the linkage of {} became `{}`",
            new.callee,
            new.callee.node.symbol.linkage.keyword()
        ));
    }
    let verdict = |call: &CallSite<'_>| Judgement::of(call).verdict;
    if old.llvm != new.llvm && new.edited(&[TrialEdit::Llvm(old.llvm)], verdict) != verdict(new) {
        causes.push(format!("LLVM {} judges it, not LLVM {}", new.llvm, old.llvm));
    }
    // Some rules compare the text, so even another spelling can decide.
    let text = |call: &CallSite<'_>| call.caller.attributes.target_text == call.callee.attributes.target_text;
    if causes.is_empty() && text(old) != text(new) {
        causes.push("a processor or a feature list is spelled differently".to_owned());
    }
    causes
}
