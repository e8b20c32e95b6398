//! Refused calls that the forecast gave up on.

use crate::finding::diagnosis::Diagnosis;
use crate::finding::labels;
use crate::program::EdgeId;
use crate::program::call_site::{CallSite, Model};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::types::{Label, Severity};
use crate::words::count;

pub(crate) static RULE: Rule = Rule::without_check(
    "not-followed",
    "The program is too tangled to forecast",
    "In IR from before inlining, a refused call is followed into each function that its caller is inlined \
     into. For one program that takes at most 30 million steps. The calls that were left may stay or go.",
    "Check the optimised IR, where nothing has to be forecast.",
);

pub(super) fn diagnosis(model: &Model<'_>, edges: &[EdgeId]) -> Option<Diagnosis> {
    let call: CallSite<'_> = model.edge(*edges.first()?);
    let calls: u32 = edges.len() as u32;
    let title: String = format!(
        "{} in {} could not be followed to the end",
        count(calls, "refused call"),
        call.caller.unit.name
    );
    let label: Label = labels::of_function(&call.caller, &[], "holds the first of them");
    let mut diagnosis: Diagnosis = Diagnosis {
        severity: Severity::Warning,
        sites: calls,
        remedies: vec![Remedy::advice("check the optimised IR, where nothing has to be forecast")],
        ..Diagnosis::about(&call.caller, &RULE, title, label)
    };
    diagnosis.words.note("They are inlined along into so many functions that inlinewhy reached its limit.");
    Some(diagnosis)
}
