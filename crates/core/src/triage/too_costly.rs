//! A call that LLVM found too costly: by how much, and what would tip it.

use rustc_hash::FxHashMap;

use super::from_remark::MissedCall;
use crate::cost::thresholds::{HINTED, INSTRUCTION, ORDINARY, Threshold};
use crate::finding::diagnosis::Diagnosis;
use crate::log::{Inlining, Log, Word};
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Model, TrialEdit};
use crate::program::control_flow::Frequency;
use crate::rules::explanation::Remedy;
use crate::rules::too_costly::RULE;
use crate::rules::verdict::Judgement;
use crate::symbol;

pub(super) const PARTIAL: &str = "The costs are lower bounds: LLVM stops counting at the threshold unless it also \
    prints the remarks. Add -Rpass-missed=inline to the build to learn how near each call is.";

/// Whether LLVM stopped counting at the threshold. Nothing says so, but then hardly any cost is far above it.
pub(super) fn are_partial(log: &Log) -> bool {
    const ENOUGH: usize = 20;
    // Bonuses that are taken back later let the count run on to three times the threshold.
    let mut is_far: FxHashMap<Word, bool> = FxHashMap::default();
    for miss in log.misses.values() {
        if let Some((cost, threshold)) = miss.cost.filter(|&(_, threshold)| threshold >= ORDINARY[0].into()) {
            *is_far.entry(miss.callee).or_default() |= cost / 4 > threshold;
        }
    }
    (is_far.values().filter(|&&is_far| is_far).count() + 1) * ENOUGH <= is_far.len()
}

pub(super) fn diagnosis(missed: &MissedCall<'_>) -> Diagnosis {
    let callee: &str = &missed.callee;
    let mut diagnosis: Diagnosis = missed.diagnosis(&RULE, missed.miss.callee);
    let model: Option<Model<'_>> = missed.found.map(|found| Model::new(found.program));
    let call: Option<CallSite<'_>> =
        model.as_ref().zip(missed.found.and_then(|found| found.edge)).map(|(model, edge)| model.edge(edge));
    if call.is_some_and(|call| call.program.frequency(call.id) == Frequency::Repeatedly) {
        diagnosis.details.in_loops = Some(1);
    }
    let is_own: bool = !missed.is_system_callee();
    diagnosis.details.has_system_callee = !is_own;
    let mut fixes: Vec<String> = Vec::new();
    match missed.miss.cost {
        Some((cost, threshold)) if missed.ir.history.has_partial_costs => {
            diagnosis
                .words
                .note(format!("{callee} costs at least {cost}, against a threshold of {threshold}."));
        }
        Some((cost, threshold)) => {
            weigh(missed, cost, threshold, &mut diagnosis);
            let known: Option<Threshold> = Threshold::recognize(threshold);
            let is_hinted: bool = call.is_some_and(|call| call.callee.has(Flags::INLINE_HINT));
            let ordinary: Option<Threshold> =
                known.filter(|known| ORDINARY.contains(&known.base) && !is_hinted);
            let hinted: Option<u32> = ordinary.map(|known| Threshold { base: HINTED, ..known }.value());
            if let Some(hinted) = hinted.filter(|&hinted| is_own && cost < hinted.into()) {
                // In C, a bare `inline` would take away the function's external definition.
                let is_c: bool = diagnosis.locations.iter().any(|at| at.file.ends_with(".c"));
                let how: &str =
                    missed.say("#[inline]", if is_c { "static inline or extern inline" } else { "inline" });
                fixes.push(format!("mark {callee} {how}, which raises the threshold to {hinted}"));
                diagnosis.details.hint_suffices = true;
            }
            if let Some(known) = known.filter(|known| !known.is_cold() && cost < threshold * 2) {
                let enough = (known.base..).find(|&base| cost < Threshold { base, ..known }.value().into());
                let flag: &str = missed.say("-C llvm-args=", "-mllvm ");
                let build = |base: u32| {
                    format!("build with {flag}-inline-threshold={base}, which holds for every call")
                };
                fixes.extend(enough.map(build));
            }
        }
        None if missed.words() == RULE.says[1] => diagnosis.words.note(format!(
            "Inlining it would make {} too costly for its own callers, which LLVM prefers to serve.",
            missed.caller
        )),
        None if missed.words() == RULE.says[2] => {
            diagnosis.words.note("By the profile, LLVM finds that it saves too little for its size.");
        }
        None if missed.words() == RULE.says[3] => diagnosis.words.note(format!(
            "LLVM says \"{}\": the call is over the threshold before any instruction of {callee} is counted, \
             as a call to a `coldcc` function is.",
            missed.words()
        )),
        None => diagnosis.words.note(format!("LLVM says \"{}\", and gives no cost.", missed.words())),
    }
    diagnosis.remedies = fixes.into_iter().map(Remedy::advice).collect();
    let force: String =
        format!("mark {callee} {}", missed.say("#[inline(always)]", "__attribute__((always_inline))"));
    let edits: Option<Vec<TrialEdit>> = call.map_or(Some(Vec::new()), |call| {
        let edits: Vec<TrialEdit> = Remedy::force(&call)?.edits;
        call.edited(&edits, |forced| Judgement::of(forced).is_clear()).then_some(edits)
    });
    diagnosis.remedies.extend(edits.filter(|_| is_own).map(|edits| Remedy::new(force, edits)));
    diagnosis
}

fn weigh(missed: &MissedCall<'_>, cost: i64, threshold: i64, diagnosis: &mut Diagnosis) {
    let callee: &str = &missed.callee;
    // The cost has to be below the threshold, not at it.
    let excess: i64 = cost.saturating_sub(threshold).saturating_add(1).max(1);
    let distance: String = match (excess - 1) / i64::from(INSTRUCTION) + 1 {
        _ if threshold > 0 && cost / threshold >= 3 => format!("{} times as much", cost / threshold),
        1 => "about one instruction too many".to_owned(),
        count => format!("about {count} instructions too many"),
    };
    diagnosis.words.note(format!("{callee} costs {cost} against a threshold of {threshold}: {distance}."));
    diagnosis.words.labels[0].text = format!("costs {cost}, and the threshold is {threshold}");
    if Threshold::recognize(threshold).is_some_and(Threshold::is_cold) {
        diagnosis.words.note("The threshold is low because LLVM takes the call to be cold.");
        diagnosis.details.has_low_threshold = true;
    } else if threshold < ORDINARY[0].into() {
        diagnosis.words.note(
            "The threshold is low, as it is when optimising for size and on the way to a panic or an exit.",
        );
        diagnosis.details.has_low_threshold = true;
    }
    let inlined_callees: &[(Word, Inlining)] = missed.ir.history.inlined_callees(missed.miss.callee);
    if let Some((inner, Inlining { cost, .. })) =
        inlined_callees.iter().max_by_key(|(_, inlining)| inlining.cost)
        && cost.saturating_mul(4) >= excess
    {
        let inner: String = symbol::short(missed.ir.log.text(*inner));
        let tip: &str = if *cost >= excess { ", so keeping that a call may tip it" } else { "" };
        diagnosis.words.note(format!("About {cost} of the cost came from inlining `{inner}` into it{tip}."));
    }
    diagnosis.details.cost = Some((cost, threshold));
}
