//! Combines what the IR before inlining shows with what the optimised IR does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{Candidate, Scope};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::program::Program;
use crate::types::Severity;

/// Adds those of `more` that tell of another call.
pub(crate) fn merge(
    mut diagnoses: Vec<Diagnosis>,
    more: impl IntoIterator<Item = Diagnosis>,
) -> Vec<Diagnosis> {
    // A note hides no warning, or asking for notes would change the warnings.
    let key = |diagnosis: &Diagnosis| (diagnosis.fingerprint, diagnosis.severity > Severity::Note);
    let known: FxHashSet<(Digest, bool)> =
        diagnoses.iter().flat_map(|it| [key(it), (it.fingerprint, false)]).collect();
    diagnoses.extend(more.into_iter().filter(|diagnosis| !known.contains(&key(diagnosis))));
    diagnoses
}

/// Optimised, many intrinsics are plain vector code, and their user seems not to need its features. A fix
/// that takes them off the callee therefore counts only if the IR before inlining bears it out.
pub(crate) fn drop_unfounded_remedies(diagnoses: &mut [Diagnosis], earlier: &[Program<'_>]) {
    let lowers = |diagnosis: &Diagnosis| diagnosis.remedies.iter().any(|remedy| remedy.lowers_callee);
    let mut is_unfounded: FxHashMap<String, Option<bool>> =
        diagnoses.iter().filter(|it| lowers(it)).map(|it| (it.callee.symbol.clone(), None)).collect();
    if is_unfounded.is_empty() {
        return;
    }
    for program in earlier {
        let wanted = |candidate: &Candidate| {
            is_unfounded.contains_key(program.symbol(program.callee(candidate.edge())))
        };
        for before in program.diagnose(Scope::Notes, &wanted).iter().filter(|it| !it.remedies.is_empty()) {
            if let Some(slot) = is_unfounded.get_mut(&before.callee.symbol) {
                *slot = Some(slot.unwrap_or(true) && !lowers(before));
            }
        }
    }
    for diagnosis in
        diagnoses.iter_mut().filter(|it| is_unfounded.get(&it.callee.symbol) == Some(&Some(true)))
    {
        diagnosis.remedies.retain(|remedy| !remedy.lowers_callee);
    }
}
