//! Says what a run did not check, and whether that fails it.

use std::collections::BTreeMap;

use inlinewhy_report::text::count;
use inlinewhy_report::{Finding, Gap, NameSearch, Report, Severity};

use crate::args::Extent;

pub const NO_FUNCTIONS: &str = "no input defines a function in LLVM IR, so nothing was checked. A Rust \
    library's generic and #[inline] functions get IR only where they are used; `cargo inlinewhy` checks the latter";
const ALL_UNOPTIMIZED: &str = "no input holds code built for optimisation, so nothing was checked";
const UNMATCHED_REQUIREMENT: &str = "unmatched-must-inline";
const MAX_NAMED_MODULES: usize = 3;

/// Why the run is no pass, whatever it found. Of a shard it cannot be told.
pub fn failures(report: &Report, extent: Extent) -> Vec<String> {
    let Report { summary, errors, shard: None, .. } = report else { return Vec::new() };
    let nothing: Option<&str> = match &summary.remarks {
        Some(remarks) if errors.is_empty() && remarks.missed + remarks.inlined == 0 => {
            Some("no inlining remark was read, so nothing was checked")
        }
        _ if summary.is_all_unoptimized() => Some(ALL_UNOPTIMIZED),
        None if summary.modules > 0 && summary.functions == 0 && extent != Extent::Part => Some(NO_FUNCTIONS),
        _ => None,
    };
    let reasons = [Gap::Unoptimized].into_iter().chain((extent == Extent::Whole).then_some(Gap::Absent));
    nothing
        .map(String::from)
        .into_iter()
        .chain(reasons.filter_map(|reason| unchecked(report, reason)))
        .collect()
}

/// What is to be said, and fails nothing.
pub fn notice(report: &Report, extent: Extent) -> Option<String> {
    unchecked(report, Gap::Absent)
        .filter(|_| extent == Extent::Files)
        .map(|it| format!("Of the earlier run, {it}."))
}

fn unchecked(report: &Report, reason: Gap) -> Option<String> {
    let mut modules: BTreeMap<&str, u64> = BTreeMap::new();
    for finding in report.unchecked.iter().filter(|finding| finding.reason == reason) {
        *modules.entry(&finding.earlier.module).or_default() += 1;
    }
    let mut names: String = Vec::from_iter(modules.keys().copied().take(MAX_NAMED_MODULES)).join(", ");
    if modules.len() > MAX_NAMED_MODULES {
        names += &format!(" and {} more", modules.len() - MAX_NAMED_MODULES);
    }
    let why: &str = match reason {
        Gap::Unoptimized => "the code is now built without optimisation",
        _ => "the code is not among the inputs; if it was removed on purpose, renew the baseline",
    };
    let findings: String = count(modules.values().sum(), "finding");
    (!modules.is_empty()).then(|| format!("{findings} in {names} could not be checked again: {why}"))
}

/// Names each `[[must-inline]]` entry that matches no function: in a warning if it surely guards nothing.
pub fn add_unmatched_requirements(report: &mut Report, extent: Extent) {
    if report.shard.is_some() {
        return;
    }
    // A stored report has them already.
    report.findings.retain(|finding| finding.rule != UNMATCHED_REQUIREMENT);
    let is_whole: bool = extent == Extent::Whole && report.errors.is_empty();
    for (name, search) in report.coverage.required.iter().filter(|(_, search)| !search.is_found()) {
        let title: String = format!("`{name}` under [[must-inline]] matches no function");
        let nearest: Option<String> =
            search.nearest.as_ref().map(|(_, it)| format!("The nearest name is `{it}`."));
        if is_whole && !search.is_incomplete {
            report.findings.push(warning(name, title, nearest));
        } else {
            let sentences =
                [format!("{title} in what was checked.")].into_iter().chain(nearest).chain(doubt(search));
            report.notices.push(Vec::from_iter(sentences).join(" "));
        }
    }
}

fn doubt(search: &NameSearch) -> Option<String> {
    let doubt: &str =
        "Optimised IR without debug information keeps no trace of a function that was inlined everywhere.";
    search.is_incomplete.then(|| doubt.to_owned())
}

fn warning(name: &str, title: String, nearest: Option<String>) -> Finding {
    let mut finding: Finding = Finding::default();
    (finding.rule, finding.severity) = (UNMATCHED_REQUIREMENT.to_owned(), Severity::Warning);
    (finding.callee.symbol, finding.callee.name) = (name.to_owned(), name.to_owned());
    finding.module = "inlinewhy.toml".to_owned();
    finding.fingerprint = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes()));
    finding.group.clone_from(&finding.fingerprint);
    finding.notes = ["So the entry guards nothing.".to_owned()].into_iter().chain(nearest).collect();
    finding.message = format!("{title}. {}", finding.notes.join(" "));
    finding.title = title;
    finding
}
