//! Forecasts which verdicts change under another LLVM.

use super::cases::Scope;
use crate::judge::{Judgement, Verdict};
use crate::model::Model;
use crate::program::Program;
use crate::{Evidence, Finding, Outcome, Severity};

/// What a check says under `llvm`, of just the calls whose verdict is different there.
pub(super) fn findings(now: &Program<'_>, llvm: u32) -> Vec<Finding> {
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
    let change = |case: &super::cases::Case| case.calls.iter().find_map(|(edge, _)| changes[edge.index()]);
    later.findings_with(Scope::Everything, &|case| change(case).is_some(), &|case, finding| {
        let Some((old, new)) = change(case) else { return };
        finding.title = format!("under LLVM {llvm}, {}", finding.title);
        finding.notes.insert(
            0,
            format!(
                "The call is {} by LLVM {} and {} by LLVM {llvm}.",
                word(old),
                now.version.llvm,
                word(new)
            ),
        );
        finding.evidence.insert("verdict_before", Evidence::from(old.as_str()));
        finding.evidence.insert("llvm_before", u64::from(now.version.llvm).into());
        // A call that is lost in the upgrade is news, even where the refusal alone would be a note.
        if new == Verdict::Unknown || new == Verdict::Refused && finding.outcome != Outcome::Resolves {
            finding.severity = finding.severity.max(Severity::Warning);
        }
    })
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Eligible => "allowed",
        Verdict::Unknown => "beyond what we know of the rules used",
        other => other.as_str(),
    }
}
