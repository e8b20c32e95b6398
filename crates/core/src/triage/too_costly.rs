//! A remark that a call is too costly, with what the rest of the log and the IR add to it.

use rustc_hash::FxHashMap;

use super::from_remark::MissedCall;
use crate::cost::model::CostModel;
use crate::cost::thresholds::ORDINARY;
use crate::cost::weighing::Weighed;
use crate::finding::diagnosis::Diagnosis;
use crate::log::{Figure, Inlining, Log, Word};
use crate::program::call_site::{CallSite, Model};
use crate::program::control_flow::Frequency;
use crate::program::front_end::Language;
use crate::rules::too_costly::{Case, RULE};
use crate::symbol;
use crate::types::Location;

pub(super) const PARTIAL: &str = "The costs of a record may be lower bounds: LLVM stops counting at the threshold unless it \
    also prints the remarks. Add -Rpass-missed=inline to the build to learn how near each call is.";

/// Whether LLVM may have stopped counting at the threshold. Nothing says so, but then hardly any cost is far
/// above it.
pub(super) fn are_partial(log: &Log) -> bool {
    const ONE_IN: usize = 20;
    // Bonuses that are taken back later let the count run on to three times the threshold.
    let mut is_far: FxHashMap<Word, bool> = FxHashMap::default();
    for miss in log.misses.values() {
        if let Some((cost, threshold)) = miss.cost {
            *is_far.entry(miss.callee).or_default() |= cost / 4 > threshold.max(ORDINARY[0].into());
        }
    }
    let far: usize = is_far.values().filter(|&&is_far| is_far).count();
    // Printed remarks have full costs, unless they were made from a record.
    (far + usize::from(!log.has_recorded_costs)) * ONE_IN < is_far.len()
}

/// `costs` is for the program that the call was found in.
pub(super) fn diagnosis(missed: &MissedCall<'_>, costs: Option<&CostModel<'_>>) -> Diagnosis {
    let mut diagnosis: Diagnosis = missed.diagnosis(&RULE, missed.miss.callee);
    let model: Option<Model<'_>> = missed.found.map(|found| Model::new(found.program));
    let mut sites: Vec<CallSite<'_>> = Vec::new();
    if let Some((model, found)) = model.as_ref().zip(missed.found) {
        let edges =
            found.program.calls_from(found.caller).filter(|&it| found.program.callee(it) == found.callee);
        sites.extend(edges.map(|edge| model.edge(edge)));
    }
    let is_looped = |call: &CallSite<'_>| call.program.frequency(call.id) == Frequency::Repeatedly;
    diagnosis.details.in_loops = sites.first().is_some_and(is_looped).then_some(1);
    diagnosis.details.has_system_callee = missed.is_system_callee();

    let costs: Option<&CostModel<'_>> = costs.filter(|_| sites.first().is_some_and(CallSite::is_final));
    let lines: Vec<Option<(u32, u32)>> = sites.iter().map(CallSite::line_and_column).collect();
    let [caller, callee]: [&str; 2] =
        [missed.miss.caller, missed.miss.callee].map(|it| missed.ir.log.text(it));
    let weigh = |at: Option<&Location>| {
        let place: Option<(u32, u32)> = at.map(|at| (at.line, at.column));
        let said: &[Figure] = missed.ir.log.said(caller, callee, || place).map_or(&[], |said| said.figures);
        let only: Option<usize> = (sites.len() == 1 && diagnosis.locations.len() <= 1).then_some(0);
        let site: Option<CallSite<'_>> =
            lines.iter().position(|line| *line == place).or(only).map(|index| sites[index]);
        let modelled = site.and_then(|site| Some((site.id, costs?.analyze(site.id).ok()?)));
        (Weighed::new(modelled.filter(|_| !said.is_empty()), said, missed.ir.history.has_partial_costs), site)
    };
    let unplaced = diagnosis.locations.is_empty().then_some(None);
    let (mut calls, found): (Vec<Weighed>, Vec<Option<CallSite<'_>>>) =
        diagnosis.locations.iter().map(Some).chain(unplaced).map(weigh).unzip();
    // A fix must also hold for the copies of a call, which share its place.
    let copies = missed.ir.log.between(caller, callee).flat_map(|(_, record)| &record.figures);
    if calls.iter().any(|it| it.modelled.is_none()) {
        calls.extend(copies.map(|&it| Weighed::new(None, &[it], missed.ir.history.has_partial_costs)));
    }
    let site: Option<CallSite<'_>> = found[0].or(sites.first().copied());
    let case: Case<'_, '_> = Case {
        callee,
        language: missed.say(Language::Rust, Language::Clang),
        is_own: !missed.is_system_callee(),
        is_c: site.map_or_else(|| symbol::demangle(callee) == callee, |call| call.callee.is_c()),
        calls: &calls,
        site,
        costs: costs.filter(|_| missed.miss.cost.is_some()),
    };
    diagnosis.add_account(case.account());
    let note: Option<String> = match &diagnosis.details.cost {
        Some(cost) if cost.breakdown.is_empty() => {
            inlined_part(missed, cost.cost.saturating_sub(cost.threshold).saturating_add(1))
        }
        _ => missed.miss.cost.is_none().then(|| without_cost(missed)),
    };
    diagnosis.words.notes(note);
    diagnosis
}

fn without_cost(missed: &MissedCall<'_>) -> String {
    let (words, MissedCall { caller, callee, .. }) = (missed.words(), missed);
    match RULE.says.iter().position(|&known| known == words) {
        Some(1) => format!(
            "Inlining it would make {caller} too costly for its own callers, which LLVM prefers to serve."
        ),
        Some(2) => "By the profile, LLVM finds that it saves too little for its size.".to_owned(),
        Some(3) => format!(
            "LLVM says \"{words}\": the call is over the threshold before any instruction of {callee} is counted, \
             as a call to a `coldcc` function is."
        ),
        _ => format!("LLVM says \"{words}\", and gives no cost."),
    }
}

/// Without the callee's IR, the log still shows what was inlined into it.
fn inlined_part(missed: &MissedCall<'_>, excess: i64) -> Option<String> {
    let inlined_callees: &[(Word, Inlining)] = missed.ir.history.inlined_callees(missed.miss.callee);
    let (inner, Inlining { cost, .. }) = inlined_callees.iter().max_by_key(|(_, inlining)| inlining.cost)?;
    let inner: String = symbol::short(missed.ir.log.text(*inner));
    let tip: &str = if *cost >= excess { ", so keeping that a call may tip it" } else { "" };
    (cost.saturating_mul(4) >= excess.max(1))
        .then(|| format!("About {cost} of the cost came from inlining `{inner}` into it{tip}."))
}
