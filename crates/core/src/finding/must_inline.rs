//! Calls that the settings require to be inlined.

use super::diagnosis::Diagnosis;
use crate::rules::Rule;
use crate::types::{Outcome, Severity};

pub(crate) static RULE: Rule = Rule::without_check(
    "must-inline",
    "A call that the settings require to be inlined survives",
    "The settings list the call under `must-inline`, and it is still there after optimisation, or \
     is predicted to be.",
    "Follow the explanation of the rule that blocks it, or force it.",
);

/// The severity of a required call, where the requirement decides it.
pub(crate) fn severity(outcome: Outcome) -> Option<Severity> {
    match outcome {
        Outcome::Stays => Some(Severity::Error),
        Outcome::Unknown => Some(Severity::Warning),
        Outcome::Resolves | Outcome::Forced => None,
    }
}

/// Holds a call to the requirement. One that goes away meets it.
pub(crate) fn require(diagnosis: &mut Diagnosis) {
    diagnosis.details.is_required = diagnosis.outcome != Outcome::Resolves;
    diagnosis.severity = severity(diagnosis.outcome).unwrap_or(diagnosis.severity);
}
