//! Says what was fixed, what it cost in code, and why the rest was not.

use std::collections::BTreeSet;

use inlinewhy_report::text::count;
use inlinewhy_report::{Checked, Finding, Fix, Fixing, Report, Unfixed};

use super::observe::Observation;
use super::prove::{Fate, Proof};
use super::verdict::code_bytes;
use crate::util::fs::shown;
use crate::util::stderr::print_status;

pub fn of(proof: &Proof, before: &Observation, builds: u32) -> Fixing {
    let applied = |fate: &Fate| {
        let mut finding: Finding = fate.target.finding.clone();
        finding.fixes = fate.kept.iter().map(|candidate| candidate.fix.clone()).collect();
        finding.fixes.iter_mut().for_each(|fix| fix.checked = Some(Checked::Compiler));
        finding
    };
    let left = |fate: &Fate| Unfixed::new(&fate.target.finding, fate.target.reasons.clone());

    let mut fixing: Fixing = Fixing::default();
    fixing.applied = proof.fates.iter().filter(|fate| fate.is_gone).map(applied).collect();
    fixing.left = proof.fates.iter().filter(|fate| !fate.is_gone).map(left).collect();
    fixing.files = proof.edited.new.keys().map(|file| shown(file)).collect();
    let calls = fixing.applied.iter().filter(|finding| finding.caller.is_some());
    fixing.calls_removed = calls.map(|finding| u64::from(finding.sites.max(1))).sum();
    // A build that failed before has no size to compare.
    let after: Option<&Observation> = proof.after.as_ref().filter(|_| before.report.errors.is_empty());
    (fixing.code_bytes_before, fixing.code_bytes_after) =
        after.and_then(|after| code_bytes(&before.products).zip(code_bytes(&after.products))).unzip();
    fixing.builds = builds;
    fixing
}

/// What the proof could not cover.
pub fn notices(proof: &Proof, before: &Observation) -> Vec<String> {
    let products = proof.after.iter().flat_map(|after| &after.products);
    let unlinked = products.filter(|it| it.link_failure.is_some()).map(|it| &it.name);
    let earlier =
        unlinked.filter_map(|name| before.products.iter().find(|it| it.name == *name)?.link_failure.as_ref());
    earlier
        .map(|why| {
            format!("The fixes were not proved by a link, which we could not do without them either: {why}.")
        })
        .collect()
}

/// A fix that the compiler has shown to leave the call is not offered.
pub fn drop_disproved(report: &mut Report, proof: &Proof) {
    for fate in proof.fates.iter().filter(|fate| !fate.disproved.is_empty()) {
        let is_disproved = |fix: &Fix| fate.disproved.iter().any(|it| it.message == fix.message);
        for finding in
            report.findings.iter_mut().filter(|it| it.fingerprint == fate.target.finding.fingerprint)
        {
            finding.fixes.retain(|fix| !is_disproved(fix));
        }
    }
}

/// On standard error, so that any format and a patch can have it.
pub fn print(fixing: &Fixing, notices: &[String], is_written: bool, is_quiet: bool) {
    let verb: &str = if is_written { "Fixed" } else { "Would fix" };
    let mut told: BTreeSet<String> = BTreeSet::new();
    for finding in &fixing.applied {
        for fix in finding.fixes.iter().filter(|fix| told.insert(format!("{:?}", fix.edits))) {
            let file: &str = fix.edits.first().map_or("", |edit| &edit.file);
            print_status(&format!("{verb} in {file}: {}", fix.message));
        }
    }
    let mut told: BTreeSet<(&String, &Vec<String>)> = BTreeSet::new();
    for Unfixed { title, reasons, .. } in
        fixing.left.iter().filter(|it| told.insert((&it.title, &it.reasons)))
    {
        print_status(&format!("Not fixed: {title}"));
        reasons.iter().for_each(|reason| print_status(&format!("  {reason}")));
    }
    // With --fix, the report has them.
    notices.iter().filter(|_| !is_written).for_each(|notice| print_status(&format!("note: {notice}")));
    if fixing.applied.is_empty() {
        if !is_quiet {
            print_status(if fixing.left.is_empty() { "Nothing to fix." } else { "No file was changed." });
        }
        return;
    }
    let size: String = match fixing.code_bytes_before.zip(fixing.code_bytes_after) {
        Some((before, after)) => {
            let change: i128 = i128::from(after) - i128::from(before);
            format!("; the code goes from {} to {} ({change:+})", count(before, "byte"), count(after, "byte"))
        }
        None => String::new(),
    };
    print_status(&format!(
        "{verb} {} in {}. Rebuilt: {} gone{size}.",
        count(fixing.applied.len() as u64, "finding"),
        count(fixing.files.len() as u64, "file"),
        count(fixing.calls_removed, "call"),
    ));
}
