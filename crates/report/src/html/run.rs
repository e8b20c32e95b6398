//! What the page says about the run as a whole. `Run` in `script/data.js` describes it.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use inlinewhy_core::rules;
use serde_json::{Value, json};

use super::Options;
use crate::human::{self, ranking, remarks};
use crate::{Cause, Example, Fixing, Group, Location, Remarks, Report, Sources, Summary};

pub(super) fn of(report: &Report, sources: &mut Sources, options: &Options) -> Value {
    let summary: &Summary = &report.summary;
    let groups: Vec<Group<'_>> = report.groups().collect();
    let stays: Option<String> = options.how_to_explain.as_ref().and_then(|how| human::stays(report, how));
    let was_checked: bool = summary.modules > summary.unoptimized_modules && summary.functions > 0
        || summary.remarks.as_ref().is_some_and(|remarks| remarks.missed > 0 || remarks.inlined > 0);
    let has_totals: bool = summary.modules > summary.unoptimized_modules || !groups.is_empty();
    let is_source_missing: bool = report.findings.iter().any(|finding| sources.lacks_call_of(finding));
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "inputs": options.inputs,
        "modules": report.coverage.checked.keys().collect::<Vec<&String>>(),
        "baseline": options.baseline,
        "hasBaseline": summary.known.is_some(),
        "isDiff": options.is_diff,
        "knowsFixed": summary.fixed.is_some(),
        "shard": report.shard.as_ref().map(|shard| [shard.index, shard.count]),
        "isIncomplete": report.incomplete,
        "wasChecked": was_checked,
        "checked": {"modules": summary.modules, "functions": summary.functions, "calls": summary.all_calls()},
        "allowed": summary.allowed,
        "passedOver": ranking::passed_over(report),
        "stays": summary.stays.iter().collect::<Vec<(&String, &u64)>>(),
        "closingLine": has_totals.then(|| human::totals(report, &groups) + &stays.unwrap_or_default()),
        "errors": report.errors.iter().map(ToString::to_string).collect::<Vec<String>>(),
        "failures": options.failures,
        "missingSource": is_source_missing.then_some(human::MISSING_SOURCE),
        "notices": report.notices,
        "triage": summary.remarks.as_ref().map(triage),
        "fixing": report.fixing.as_ref().map(fixing),
        "rules": manuals(report),
    })
}

fn triage(remarks: &Remarks) -> Value {
    let example = |example: &Example| {
        let place: Option<String> = example.location.as_ref().map(Location::to_string);
        json!({"text": example.text, "place": place, "remarks": example.remarks})
    };
    let cause = |cause: &Cause| {
        let examples: Vec<Value> = cause.examples.iter().map(example).collect();
        json!({"rule": cause.rule, "remarks": cause.remarks, "examples": examples})
    };
    json!({
        "heading": remarks::heading(remarks),
        "causes": remarks.causes.iter().map(cause).collect::<Vec<Value>>(),
        "unreadable": remarks::unreadable(remarks),
        "unreadableLines": remarks.unreadable_lines,
    })
}

/// One fix can cure many findings, and is listed once.
fn fixing(fixing: &Fixing) -> Value {
    let fixes = fixing.applied.iter().flat_map(|finding| &finding.fixes);
    let made: IndexSet<String> =
        fixes.filter_map(|fix| Some(format!("In {}: {}", fix.edits.first()?.file, fix.message))).collect();
    let left: IndexSet<String> =
        fixing.left.iter().map(|left| format!("{}: {}", left.title, left.reasons.join(" "))).collect();
    json!({
        "findings": fixing.applied.len(),
        "calls": fixing.calls_removed,
        "bytes": fixing.code_bytes_before.zip(fixing.code_bytes_after),
        "made": Vec::from_iter(made),
        "left": Vec::from_iter(left),
    })
}

/// From the manual of each rule that the report names.
fn manuals(report: &Report) -> Vec<Value> {
    let earlier = report.fixed.iter().chain(report.unchecked.iter().map(|unchecked| &unchecked.earlier));
    let causes = report.summary.remarks.iter().flat_map(|remarks| &remarks.causes);
    let ids: BTreeSet<&String> = (report.findings.iter().chain(&report.known).map(|finding| &finding.rule))
        .chain(earlier.map(|earlier| &earlier.rule))
        .chain(causes.map(|cause| &cause.rule))
        .chain(report.summary.stays.keys())
        .collect();
    (ids.into_iter().filter_map(|id| rules::find(id)))
        .map(|rule| json!({"id": rule.id, "summary": rule.manual.summary, "what": rule.manual.what}))
        .collect()
}
