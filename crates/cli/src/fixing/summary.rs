//! Says what was fixed, what it cost in code, and why the rest was not.

use std::collections::BTreeSet;

use inlinewhy_report::text::count;
use inlinewhy_report::{Checked, Finding, Fix, Fixing, Report, Share, Unfixed};

use super::budget::{Budget, Worth};
use super::choose::Target;
use super::observe::Observation;
use super::prove::{Fate, Proof};
use super::verdict::code_bytes;
use crate::util::fs::shown;
use crate::util::stderr::print_status;

pub fn of(proof: &Proof, before: &Observation, budget: Option<Budget>, builds: u32) -> Fixing {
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
    fixing.max_growth_bytes = budget.map(|it| it.bytes);
    let shares = fixing.applied.iter().filter_map(|it| Some(it.heat?.share.fraction()));
    fixing.share = shares.reduce(|sum, share| sum + share).map(Share::new);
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
pub fn print(fixing: &Fixing, proof: &Proof, notices: &[String], is_written: bool, is_quiet: bool) {
    let verb: &str = if is_written { "Fixed" } else { "Would fix" };
    let mut told: BTreeSet<String> = BTreeSet::new();
    for finding in &fixing.applied {
        for fix in finding.fixes.iter().filter(|fix| told.insert(format!("{:?}", fix.edits))) {
            let file: &str = fix.edits.first().map_or("", |edit| &edit.file);
            print_status(&format!("{verb} in {file}: {}", fix.message));
        }
    }
    print_left(proof);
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
            let budget: String =
                fixing.max_growth_bytes.map(|it| format!(", of a budget of {it}")).unwrap_or_default();
            format!(
                "; the code goes from {} to {} ({change:+}{budget})",
                count(before, "byte"),
                count(after, "byte")
            )
        }
        None => String::new(),
    };
    print_status(&format!(
        "{verb} {} in {}. Rebuilt: {} gone{size}.",
        count(fixing.applied.len() as u64, "finding"),
        count(fixing.files.len() as u64, "file"),
        count(fixing.calls_removed, "call"),
    ));
    if let Some(share) = fixing.share.filter(|_| fixing.applied.iter().any(Finding::is_only_hot)) {
        print_status(&format!("By the profile, that saves about {share} of the run. Measure it to be sure."));
    }
}

/// A profile makes many warnings, so the hot calls to one callee are told once, and those without an edit together.
fn print_left(proof: &Proof) {
    let left = proof.fates.iter().filter(|fate| !fate.is_gone).map(|fate| &fate.target);
    let (by_hand, others): (Vec<&Target>, Vec<&Target>) = left.partition(|it| {
        it.finding.is_only_hot() && it.finding.fixes.iter().all(|fix| fix.changes.is_empty())
    });
    let mut told: BTreeSet<(&str, &[String])> = BTreeSet::new();
    for Target { finding, reasons, .. } in others {
        if told.insert((if finding.is_only_hot() { &finding.group } else { finding.headline() }, reasons)) {
            print_status(&format!("Not fixed: {}", finding.headline()));
            reasons.iter().for_each(|reason| print_status(&format!("  {reason}")));
        }
    }
    if !by_hand.is_empty() {
        let causes: BTreeSet<&str> = by_hand.iter().map(|it| &*it.finding.group).collect();
        print_status(&format!(
            "Not fixed: {} for which we have no edit (inlining would save about {} of the run)",
            count(causes.len() as u64, "hot warning"),
            Share::new(Worth::of(by_hand.iter().map(|it| &it.finding)).saving),
        ));
    }
}
