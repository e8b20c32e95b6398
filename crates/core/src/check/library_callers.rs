//! Makes one finding of a function that a library's generic code calls from many of its own.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::finding::diagnosis::Diagnosis;
use crate::heat::Reading;
use crate::source::location;
use crate::types::Severity;

/// Keeps one warning for each such callee and rule, since the user has one thing to change.
pub(crate) fn merge(diagnoses: Vec<Diagnosis>) -> Vec<Diagnosis> {
    let (shared, mut merged): (Vec<Diagnosis>, Vec<Diagnosis>) = diagnoses
        .into_iter()
        .partition(|it| it.details.has_library_caller && it.severity == Severity::Warning);
    let mut by_callee: IndexMap<(&str, String), Vec<Diagnosis>> = IndexMap::new();
    for diagnosis in shared {
        by_callee.entry((diagnosis.rule_id(), diagnosis.callee.symbol.clone())).or_default().push(diagnosis);
    }
    for mut alike in by_callee.into_values() {
        alike.sort_by_cached_key(|it| {
            let distance: u8 = it.locations.first().map_or(u8::MAX, location::distance);
            (distance, Reverse(it.sites), it.caller.clone())
        });
        let mut alike = alike.into_iter();
        let Some(mut lead) = alike.next() else { continue };
        for other in alike {
            lead.details.reading =
                lead.details.reading.into_iter().chain(other.details.reading).reduce(Reading::and);
            lead.sites = lead.sites.saturating_add(other.sites);
            lead.details.in_loops = lead.details.in_loops.zip(other.details.in_loops).map(|(a, b)| a + b);
            lead.details.other_callers =
                lead.details.other_callers.saturating_add(1 + other.details.other_callers);
        }
        merged.push(lead);
    }
    merged
}
