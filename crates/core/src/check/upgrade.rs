//! Forecasts which verdicts change under another LLVM.

use super::candidates::{Candidate, Scope};
use crate::finding::diagnosis::{Diagnosis, Status};
use crate::program::Program;
use crate::program::call_site::Model;
use crate::rules::verdict::{Judgement, Verdict};
use crate::types::{Outcome, Severity};

/// What a check says under `llvm`, of just the calls whose verdict is different there.
pub(super) fn diagnoses(now: &Program<'_>, llvm: u32) -> Vec<Diagnosis> {
    let later: Program<'_> = now.under(llvm);
    let (before, after): (Model<'_>, Model<'_>) = (Model::new(now), Model::new(&later));
    let verdict = |model: &Model<'_>, edge| Judgement::of(&model.edge(edge)).verdict;
    // Both graphs are built from the same modules, so their edges correspond.
    let changes: Vec<Option<(Verdict, Verdict)>> = now.map_edges(|edge| {
        Some(Some((verdict(&before, edge), verdict(&after, edge))).filter(|(old, new)| old != new))
    });
    if changes.iter().all(Option::is_none) {
        return Vec::new();
    }
    let change = |candidate: &Candidate| candidate.calls.iter().find_map(|(edge, _)| changes[edge.index()]);
    later.diagnose_with(
        Scope::Everything,
        None,
        &|candidate| change(candidate).is_some(),
        &|candidate, diagnosis| {
            let Some((old, new)) = change(candidate) else { return };
            let was: u32 = now.version.llvm;
            diagnosis.details.upgrade_to = Some(llvm);
            diagnosis.words.insert_note(
                0,
                format!("The call is {} by LLVM {was} and {} by LLVM {llvm}.", word(old), word(new)),
            );
            diagnosis
                .words
                .facts([("verdict_before", old.as_str().into()), ("llvm_before", u64::from(was).into())]);
            // A call that is lost in the upgrade is news, even where the refusal alone would be a note.
            // One that is refused only until the callee's own calls are inlined is not lost.
            let is_lost: bool = new == Verdict::Refused && diagnosis.outcome != Outcome::Resolves;
            if (is_lost || new == Verdict::Unknown) && candidate.status != Status::RefusedAtFirst {
                diagnosis.severity = diagnosis.severity.max(Severity::Warning);
            }
        },
    )
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Eligible => "allowed",
        Verdict::Unknown => "beyond what we know of the rules used",
        other => other.as_str(),
    }
}
