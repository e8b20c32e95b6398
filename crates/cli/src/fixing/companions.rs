//! Completes a fix that would bring back other calls, by forcing their callees too.

use std::collections::BTreeMap;
use std::path::PathBuf;

use inlinewhy_core::Displaced;
use inlinewhy_report::{Finding, Fix, Location};

use super::choose::Candidate;
use super::observe::function_name;
use super::texts::{Edited, Originals};
use crate::util::fs::resolved;

/// The calls to one function that are estimated to add less of the run than this are left alone.
const LEAST_SHARE: f64 = 0.0005;

/// Gives a finding's fixes their edits, and returns the files that those count in.
pub type Editor<'a> = &'a dyn Fn(&mut Finding) -> Originals;

/// The calls that came back to one function, as one.
pub fn worth_a_look(calls: &[Displaced]) -> Vec<Displaced> {
    let mut by_callee: BTreeMap<String, Displaced> = BTreeMap::new();
    for call in calls {
        let add = |sum: &mut Displaced| {
            sum.share = (sum.share.fraction() + call.share.fraction()).into();
            sum.holders.extend_from_slice(&call.holders);
        };
        by_callee.entry(function_name(&call.callee.symbol)).and_modify(add).or_insert_with(|| call.clone());
    }
    by_callee.into_values().filter(|it| it.share.fraction() >= LEAST_SHARE).collect()
}

/// Whether inlining the finding's callee may be the cause: it took the call along, or it made the callee of that grow.
pub fn is_caused_by(call: &Displaced, finding: &Finding, fix: &Candidate) -> bool {
    let is = |one: &str, other: &str| function_name(one) == function_name(other);
    let mut grown = finding.caller.iter().chain(&finding.via);
    let mut inlined = fix.companions.iter().chain([&finding.callee.symbol]);
    grown.any(|it| is(&it.symbol, &call.callee.symbol))
        || inlined.any(|symbol| call.holders.iter().any(|it| is(&it.symbol, symbol)))
}

/// The fix that inlines a call of the `edited` build again, as edits to the original files.
pub fn fix_for(
    call: &Displaced,
    cause: &Finding,
    edited: &Edited,
    editor: Editor<'_>,
    originals: &mut Originals,
) -> Option<Candidate> {
    let mut fix: Fix = call.fix.clone()?.into();
    for function in fix.changes.iter_mut().map(|it| &mut it.function) {
        let mut at: Location = Location::default();
        (at.file, at.directory) = (function.file.clone(), function.directory.clone());
        let file: PathBuf = resolved(&at.path());
        function.line = edited.line_before(&file, function.line)?;
    }
    let mut finding: Finding = cause.clone();
    finding.fixes = vec![fix];
    let is_unchanged: bool = originals.extend(editor(&mut finding));
    let fix: &Fix = finding.fixes.first().filter(|fix| is_unchanged && !fix.edits.is_empty())?;
    let mut candidate: Candidate = Candidate::new(fix, originals).ok()?;
    candidate.companions.push(call.callee.symbol.clone());
    Some(candidate)
}
