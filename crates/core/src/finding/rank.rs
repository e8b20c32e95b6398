//! Which findings come first.

use std::cmp::Reverse;

use super::diagnosis::{Details, Diagnosis};
use super::heat;
use crate::types::Severity;

/// How many calls outside a loop weigh as much as one inside.
const LOOP_WEIGHT: u32 = 10;
/// A finding that leads its group comes before this many calls.
const LEAD_WEIGHT: u32 = 1000;

/// Where a finding stands among those of its severity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Precedence {
    /// It shows its group best.
    First,
    #[default]
    ByCalls,
    /// The number of its calls says nothing.
    Last,
}

/// Higher is worse.
pub(crate) fn harm(diagnosis: &Diagnosis) -> u32 {
    if let Some(reading) = &diagnosis.details.reading {
        return reading.heat.share.billionths();
    }
    let Details { in_loops, hotness, precedence, .. } = diagnosis.details;
    let sites: u32 = diagnosis.sites.max(u32::from(diagnosis.severity == Severity::Error));
    let calls: u32 = in_loops.unwrap_or(0).saturating_mul(LOOP_WEIGHT - 1).saturating_add(sites);
    let weight: u32 = match precedence {
        Precedence::First => calls.saturating_add(LEAD_WEIGHT),
        Precedence::ByCalls => calls,
        Precedence::Last => 0,
    };
    weight.saturating_add(hotness.unwrap_or(0).try_into().unwrap_or(u32::MAX))
}

/// The worst first and what a run never reached last, in the same order for any number of threads.
pub(crate) fn sort(diagnoses: &mut [Diagnosis]) {
    fn key(it: &Diagnosis) -> impl Ord {
        (
            Reverse((heat::is_reached(&it.details), it.severity, harm(it))),
            &it.module,
            &it.caller,
            &it.callee,
            it.rule_id(),
        )
    }
    diagnoses.sort_by(|one, other| key(one).cmp(&key(other)));
}
