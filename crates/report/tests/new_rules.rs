//! A rule that the writer of a baseline lacked fails nothing.

use inlinewhy_report::{Baseline, Report, Severity, Shard, Sources, github, html, human, sarif};
use serde_json::{Value, json};

/// A rule of the first release, and one of a release to come.
const OLD: &str = "missing-target-feature";
const LATER: &str = "later-rule";

/// A report by a writer with these `rules`, with an error for each rule in `found`.
fn report(rules: Option<&[&str]>, found: &[&str]) -> Report {
    let finding = |rule| {
        json!({"rule": rule, "severity": "error", "outcome": "stays", "callee": {"symbol": "g", "name": "g"},
               "message": "m", "group": rule, "fingerprint": rule})
    };
    let findings: Vec<Value> = found.iter().map(finding).collect();
    let mut document = json!({"schema": 1, "findings": findings, "summary": {"modules": 1}});
    if let Some(rules) = rules {
        document["rules"] = json!(rules);
    }
    Report::from_json(&document.to_string()).unwrap()
}

fn later(found: &[&str]) -> Report {
    report(Some(&[OLD, LATER]), found)
}

fn compared(mut report: Report, baseline: &Report) -> Report {
    report.compare(&Baseline::of(baseline));
    report
}

fn stored(report: &Report) -> Report {
    Report::from_json(&json!(report).to_string()).unwrap()
}

fn merged(parts: &[Report]) -> Report {
    Report::merge(parts.iter().map(|part| ("a.json".to_owned(), stored(part))).collect())
}

fn marks(report: &Report) -> Vec<(&str, bool)> {
    report.findings.iter().map(|finding| (&*finding.rule, finding.new_rule)).collect()
}

#[test]
fn a_report_names_its_rules_and_one_without_them_has_those_of_the_first_release() {
    let rules = |report: Report| json!(report)["rules"].as_array().unwrap().clone();
    let (own, first) = (rules(Report::default()), rules(report(None, &[])));
    assert_eq!((own.len(), first.len()), (inlinewhy_core::rules::all().len(), 56));
    assert!(first.iter().all(|rule| own.contains(rule)));
}

#[test]
fn a_new_rule_is_listed_last_and_fails_nothing_until_the_baseline_is_renewed() {
    let old = report(None, &[]);
    let both = compared(later(&[LATER, OLD]), &old);
    assert_eq!((marks(&both), both.worst()), (vec![(OLD, false), (LATER, true)], Some(Severity::Error)));

    let tonight = stored(&compared(later(&[LATER]), &old));
    assert_eq!((tonight.findings[0].severity, tonight.worst()), (Severity::Error, Some(Severity::Note)));
    let tomorrow = compared(tonight.clone(), &tonight);
    assert!(tomorrow.findings.is_empty() && !tomorrow.known[0].new_rule);
    assert_eq!(compared(tonight, &later(&[])).worst(), Some(Severity::Error));
}

#[test]
fn a_rule_of_no_release_is_compared_as_any_other() {
    assert_eq!(marks(&compared(report(None, &["ours"]), &report(None, &[]))), [("ours", false)]);
    assert_eq!(compared(report(None, &[]), &report(None, &["ours"])).fixed.len(), 1);
}

#[test]
fn what_an_older_writer_did_not_look_for_is_not_fixed() {
    let fixed = compared(report(None, &[]), &later(&[OLD, LATER])).fixed;
    assert_eq!(fixed.iter().map(|entry| &*entry.rule).collect::<Vec<_>>(), [OLD]);
}

#[test]
fn a_merged_report_has_the_rules_that_all_its_parts_had() {
    let is_new = |parts: &[Report]| compared(later(&[LATER]), &merged(parts)).findings[0].new_rule;
    assert!(!is_new(&[later(&[]), later(&[])]));
    assert!(is_new(&[later(&[]), report(None, &[])]) && is_new(&[report(None, &[])]));
}

#[test]
fn shards_carry_the_rules_of_their_baseline() {
    let shard = |index, found: &[&str], baseline: &Report| {
        let mut part = later(found);
        part.shard = Some(Shard::new(index, 2, "run".to_owned()));
        compared(part, baseline)
    };
    for (baseline, is_new) in [(report(None, &[]), true), (later(&[]), false)] {
        let parts = [shard(1, &[LATER], &baseline), shard(2, &[], &baseline)];
        assert_eq!(stored(&parts[0]), parts[0]);
        assert!(json!(parts[0])["shard"]["baseline"].is_array());
        assert_eq!(marks(&merged(&parts)), [(LATER, is_new)]);
    }
    let mixed = merged(&[shard(1, &[], &report(None, &[])), shard(2, &[], &later(&[]))]);
    assert!(mixed.errors.iter().any(|error| error.message.contains("another baseline")));
}

#[test]
fn every_format_says_that_the_rule_is_new() {
    for (baseline, is_new) in [(report(None, &[]), true), (later(&[]), false)] {
        let report = compared(later(&[LATER]), &baseline);
        let (sources, mut pages) = (&mut Sources::default(), [const { Vec::new() }; 4]);
        human::write(&report, sources, &human::Options::default(), &mut pages[0]).unwrap();
        github::write(&report, sources, &mut pages[1]).unwrap();
        sarif::write(&report, sources, &mut pages[2]).unwrap();
        html::write(&report, sources, &mut pages[3]).unwrap();
        let totals = "no new findings (1 under rules newer than the baseline)";
        for (page, mark) in pages.into_iter().zip([totals, "::notice ", r#""level":"note""#, totals]) {
            let page = String::from_utf8(page).unwrap();
            assert_eq!([page.contains("without this rule"), page.contains(mark)], [is_new; 2], "{page}");
        }
        assert_eq!(json!(report)["findings"][0].get("new_rule").is_some(), is_new);
    }
}
