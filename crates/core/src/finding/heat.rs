//! Makes a warning of a hot call that stays, and puts what the profile says into words.

use super::diagnosis::{Details, Diagnosis};
use super::identity::Digest;
use crate::heat::Reading;
use crate::hotness::table::Bar;
use crate::program::call_site::TrialEdit;
use crate::rules::explanation::Remedy;
use crate::source_change::Action;
use crate::types::{HeatSource, Outcome, Severity, Share};
use crate::words::{digits, list};

impl Diagnosis {
    /// A call that goes away, or that the run shows to be gone, has nothing to save.
    pub(crate) fn set_reading(&mut self, reading: Option<Reading>) {
        self.details.reading = reading.filter(|_| matches!(self.outcome, Outcome::Stays | Outcome::Unknown));
        let Some(reading) = &mut self.details.reading else { return };
        if reading.is_seen {
            self.outcome = Outcome::Stays;
        }
        // Counts in IR from before inlining do not say whether the call will stay. Samples in its callee do.
        reading.heat.is_hot &= self.outcome == Outcome::Stays || reading.heat.source != HeatSource::Pgo;
    }

    pub(crate) fn is_hot(&self) -> bool {
        self.details.reading.as_ref().is_some_and(|it| it.heat.is_hot) && !self.details.is_discarded
    }
}

/// It comes after the findings of a build are merged, since the one that knows the callee's body must win there.
/// Without `keeps_notes`, it drops those that were made only because they might have been hot.
pub(crate) fn conclude(diagnoses: &mut Vec<Diagnosis>, keeps_notes: bool) {
    for diagnosis in diagnoses.iter_mut().filter(|it| it.is_hot() && it.severity == Severity::Note) {
        diagnosis.severity = Severity::Warning;
        // One change to the callee cures the calls from all its callers.
        diagnosis.group = diagnosis.details.callee_group.unwrap_or(diagnosis.group).and(&["hot"]);
        diagnosis.details.has_library_caller = false;
        diagnosis.details.reading.iter_mut().for_each(|it| it.heat.is_raised = true);
        // Nobody asked about this call, and somebody did ask for it to stay.
        let remedies = std::mem::take(&mut diagnosis.remedies).into_iter();
        diagnosis.remedies = remedies.map(doubt_if_overruling).collect();
    }
    diagnoses.retain(|it| keeps_notes || it.severity > Severity::Note || it.details.reading.is_none());
}

fn doubt_if_overruling(remedy: Remedy) -> Remedy {
    let removal: Action = Action::Remove("noinline".to_owned());
    let unsets = |edit: &TrialEdit| matches!(edit, TrialEdit::Unset(_, name) if &**name == "noinline");
    let overrules: bool = remedy.changes.iter().any(|it| it.action == removal)
        || !remedy.is_setting && remedy.edits.iter().any(unsets);
    remedy.risky_if(overrules, "nothing needs it to stay a function of its own")
}

/// The group of a finding that the run never reached is apart, so that it can come last.
pub(super) fn group(diagnosis: &Diagnosis) -> Digest {
    if is_reached(&diagnosis.details) { diagnosis.group } else { diagnosis.group.and(&["unreached"]) }
}

/// True too when no profile tells.
pub(super) fn is_reached(details: &Details) -> bool {
    details.reading.as_ref().is_none_or(|it| it.heat.is_reached)
}

/// What follows the title of a hot call.
pub(super) fn title_end(diagnosis: &Diagnosis) -> Option<String> {
    let reading: &Reading = diagnosis.details.reading.as_ref().filter(|_| diagnosis.is_hot())?;
    let cold: &str = if diagnosis.details.is_taken_for_cold {
        ": LLVM took it for cold, but the run shows it hot"
    } else {
        ""
    };
    // The findings on one callee are ranked together, so the figure for all of them explains the order.
    let all: String =
        with_other_callers(reading).map(|it| format!(", and {it} in all its callers")).unwrap_or_default();
    Some(format!("{cold} (inlining would save about {} of the run{all})", reading.heat.share))
}

/// What inlining the callee everywhere would save, if that is much more.
fn with_other_callers(Reading { heat, callee_share, bar, .. }: &Reading) -> Option<Share> {
    let is_more: bool =
        callee_share.fraction() > heat.share.fraction() * 1.2 && !callee_share.is_negligible();
    (is_more && bar.is_none()).then_some(*callee_share)
}

pub(super) fn notes(diagnosis: &Diagnosis) -> Vec<String> {
    let Some(reading @ Reading { heat, bar, targets, .. }) = &diagnosis.details.reading else {
        return Vec::new();
    };
    let times = |calls: u64| if calls == 1 { "once".to_owned() } else { format!("{} times", digits(calls)) };
    let ran: String = match (heat.source, heat.calls) {
        (HeatSource::Samples, _) if !heat.is_reached => {
            return vec!["No sample points at this call.".to_owned()];
        }
        _ if !heat.is_reached => return vec!["The run never reached this call.".to_owned()],
        (HeatSource::Pgo, Some(calls)) => {
            format!("By the PGO counts in the IR, the call ran {}.", times(calls))
        }
        (_, Some(calls)) => format!("The call ran {}.", times(calls)),
        (_, None) => "The profile has samples without call counts, so the estimate is rough.".to_owned(),
    };
    let about = |share: Share| match share.is_negligible() {
        true => share.to_string(),
        false => format!("about {share}"),
    };
    let saving: String = format!(" Inlining it would save {} of the run", about(heat.share));
    let verdict: String = match (bar, with_other_callers(reading)) {
        // The title has the saving.
        _ if diagnosis.is_hot() && heat.growth == 0 => String::new(),
        _ if diagnosis.is_hot() => {
            format!(" Inlining would add about {} bytes of code to this module.", digits(round(heat.growth)))
        }
        (None, None) => format!("{saving}."),
        (None, Some(all)) => format!("{saving}, and {} in all its callers.", about(all)),
        (Some(Bar::Size), _) => " The callee is far too large to gain from inlining.".to_owned(),
        (Some(Bar::Library), _) => format!("{saving}, but the callee belongs to a library."),
        (Some(Bar::Recursion), _) => format!("{saving}, but the callee calls itself."),
        (Some(Bar::FewSamples), _) => format!("{saving}, but the callee has too few samples to be sure."),
    };
    let target = |(name, part): &(String, f64)| format!("`{name}` ({:.0}%)", part * 100.0);
    let reached: Option<String> = (!targets.is_empty())
        .then(|| format!("In the run it went to {}.", list(&Vec::from_iter(targets.iter().map(target)))));
    [format!("{ran}{verdict}")].into_iter().chain(reached).collect()
}

/// To two significant digits, since it is an estimate.
fn round(number: u64) -> u64 {
    let step: u64 = 10u64.pow(number.ilog10().saturating_sub(1));
    number / step * step
}
