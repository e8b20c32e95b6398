//! What the page says about the run as a whole. `Run` in `script/data.js` describes it.

use std::collections::BTreeSet;

use inlinewhy_core::rules;
use serde_json::{Value, json};

use super::Options;
use crate::human::{self, ranking, remarks};
use crate::{Cause, Example, Group, Location, Remarks, Report, Sources, Summary};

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
        "knowsFixed": summary.fixed.is_some(),
        "shard": report.shard.as_ref().map(|shard| [shard.index, shard.count]),
        "isIncomplete": report.incomplete,
        "wasChecked": was_checked,
        "checked": {"modules": summary.modules, "functions": summary.functions, "calls": summary.calls},
        "allowed": summary.allowed,
        "passedOver": ranking::passed_over(report),
        "stays": summary.stays.iter().collect::<Vec<(&String, &u64)>>(),
        "closingLine": has_totals.then(|| human::totals(report, &groups) + &stays.unwrap_or_default()),
        "errors": report.errors.iter().map(ToString::to_string).collect::<Vec<String>>(),
        "failures": options.failures,
        "missingSource": is_source_missing.then_some(human::MISSING_SOURCE),
        "notices": report.notices,
        "triage": summary.remarks.as_ref().map(triage),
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
