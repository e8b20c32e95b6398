//! A call that LLVM found too costly: by how much, and what would tip it.

use rustc_hash::FxHashMap;

use super::log::{Inlining, Log, Word};
use super::pages;
use super::told::Told;
use crate::explanation::Remedy;
use crate::flow::Frequency;
use crate::judge::Judgement;
use crate::model::{Model, Pair};
use crate::profile::Flags;
use crate::{Evidence, Finding, Fix, names};

const INSTRUCTION: i64 = 5;
/// The thresholds of `-O2`, of `-O3`, and of rustc's `opt-level=3` in older versions.
const ORDINARY: [i64; 3] = [225, 250, 275];
const HINTED: i64 = 325;
const COLD: i64 = 45;
/// Targets multiply the threshold by one of these.
const SCALES: [i64; 3] = [1, 3, 11];

/// The threshold that LLVM starts from, and what it made of it for this call.
#[derive(Clone, Copy)]
struct Threshold {
    base: i64,
    scale: i64,
    /// A callee without branches gets half as much again.
    has_bonus: bool,
}

impl Threshold {
    /// `None` for one that flags or a profile have changed.
    fn recognize(value: i64) -> Option<Self> {
        let bases = ORDINARY.into_iter().chain([HINTED, COLD]);
        let plain = bases.flat_map(|base| SCALES.map(|scale| Self { base, scale, has_bonus: false }));
        plain
            .flat_map(|plain| [plain, Self { has_bonus: true, ..plain }])
            .find(|known| known.value() == value)
    }

    fn value(self) -> i64 {
        self.base * self.scale * if self.has_bonus { 3 } else { 2 } / 2
    }
}

pub(super) const PARTIAL: &str = "The costs are lower bounds: LLVM stops counting at the threshold unless it also \
    prints the remarks. Add -Rpass-missed=inline to the build to learn how near each call is.";

/// Whether LLVM stopped counting at the threshold. Nothing says so, but then hardly any cost is far above it.
pub(super) fn are_partial(log: &Log) -> bool {
    const ENOUGH: usize = 20;
    // Bonuses that are taken back later let the count run on to three times the threshold.
    let mut is_far: FxHashMap<Word, bool> = FxHashMap::default();
    for miss in log.misses.values() {
        if let Some((cost, threshold)) = miss.cost.filter(|&(_, threshold)| threshold >= ORDINARY[0]) {
            *is_far.entry(miss.callee).or_default() |= cost / 4 > threshold;
        }
    }
    (is_far.values().filter(|&&is_far| is_far).count() + 1) * ENOUGH <= is_far.len()
}

pub(super) fn finding(told: &Told<'_>, with_fixes: bool) -> Finding {
    let callee: &str = &told.callee;
    let mut finding: Finding = told.finding(&pages::TOO_COSTLY, told.miss.callee);
    let model: Option<Model<'_>> = told.meeting.map(|meeting| Model::new(meeting.program));
    let pair: Option<Pair<'_>> = model
        .as_ref()
        .zip(told.meeting.and_then(|meeting| meeting.edge))
        .map(|(model, edge)| model.edge(edge));
    if pair.is_some_and(|pair| pair.program.frequency(pair.site) == Frequency::Repeatedly) {
        finding.evidence.insert("in_loop", true.into());
    }
    let is_own: bool = !told.is_system_callee();
    if !is_own {
        finding.evidence.insert("system", true.into());
    }
    let mut fixes: Vec<String> = Vec::new();
    match told.miss.cost {
        Some((cost, threshold)) if told.join.course.has_partial_costs => {
            finding
                .notes
                .push(format!("{callee} costs at least {cost}, against a threshold of {threshold}."));
        }
        Some((cost, threshold)) => {
            weigh(told, cost, threshold, &mut finding);
            let known: Option<Threshold> = Threshold::recognize(threshold);
            let is_hinted: bool = pair.is_some_and(|pair| pair.callee.has(Flags::INLINE_HINT));
            let ordinary: Option<Threshold> =
                known.filter(|known| ORDINARY.contains(&known.base) && !is_hinted);
            let hinted: Option<i64> = ordinary.map(|known| Threshold { base: HINTED, ..known }.value());
            if let Some(hinted) = hinted.filter(|&hinted| is_own && cost < hinted) {
                // In C, a bare `inline` would take away the function's external definition.
                let is_c: bool = finding.locations.iter().any(|at| at.file.ends_with(".c"));
                let how: &str =
                    told.say("#[inline]", if is_c { "static inline or extern inline" } else { "inline" });
                fixes.push(format!("mark {callee} {how}, which raises the threshold to {hinted}"));
                finding.evidence.insert("hint_suffices", true.into());
            }
            if let Some(known) = known.filter(|known| known.base != COLD && cost < threshold * 2) {
                let enough = (known.base..).find(|&base| Threshold { base, ..known }.value() > cost);
                let flag: &str = told.say("-C llvm-args=", "-mllvm ");
                let build = |base: i64| {
                    format!("build with {flag}-inline-threshold={base}, which holds for every call")
                };
                fixes.extend(enough.map(build));
            }
        }
        None if told.words() == "deferred" => finding.notes.push(format!(
            "Inlining it would make {} too costly for its own callers, which LLVM prefers to serve.",
            told.caller
        )),
        None => {
            finding.notes.push("By the profile, LLVM finds that it saves too little for its size.".to_owned())
        }
    }
    let can_be_forced = |pair: Pair<'_>| {
        Remedy::force(&pair)
            .is_some_and(|force| pair.edited(&force.edits, |forced| Judgement::of(forced).is_clear()))
    };
    if with_fixes && is_own && pair.is_none_or(can_be_forced) {
        fixes.push(format!(
            "mark {callee} {}",
            told.say("#[inline(always)]", "__attribute__((always_inline))")
        ));
    }
    finding.fixes = fixes.into_iter().map(|message| Fix { message, safe: true }).collect();
    finding
}

fn weigh(told: &Told<'_>, cost: i64, threshold: i64, finding: &mut Finding) {
    let callee: &str = &told.callee;
    // The cost has to be below the threshold, not at it.
    let excess: i64 = cost.saturating_sub(threshold).saturating_add(1).max(1);
    let distance: String = match (excess - 1) / INSTRUCTION + 1 {
        _ if threshold > 0 && cost / threshold >= 3 => format!("{} times as much", cost / threshold),
        1 => "about one instruction too many".to_owned(),
        count => format!("about {count} instructions too many"),
    };
    finding.notes.push(format!("{callee} costs {cost} against a threshold of {threshold}: {distance}."));
    finding.labels[0].text = format!("costs {cost}, and the threshold is {threshold}");
    if Threshold::recognize(threshold).is_some_and(|known| known.base == COLD) {
        finding.notes.push("The threshold is low because LLVM takes the call to be cold.".to_owned());
        finding.evidence.insert("cold", true.into());
    } else if threshold < ORDINARY[0] {
        finding.notes.push(
            "The threshold is low, as it is when optimising for size and on the way to a panic or an exit."
                .to_owned(),
        );
        finding.evidence.insert("cold", true.into());
    }
    let guests: &[(Word, Inlining)] = told.join.course.guests(told.miss.callee);
    if let Some((guest, Inlining { cost, .. })) = guests.iter().max_by_key(|(_, inlining)| inlining.cost)
        && cost.saturating_mul(4) >= excess
    {
        let guest: String = names::short(told.join.log.text(*guest));
        let tip: &str = if *cost >= excess { ", so keeping that a call may tip it" } else { "" };
        finding.notes.push(format!("About {cost} of the cost came from inlining `{guest}` into it{tip}."));
    }
    for (key, value) in [("cost", cost), ("threshold", threshold)] {
        let fact: Evidence =
            u64::try_from(value).map_or_else(|_| Evidence::Text(value.to_string()), Evidence::Number);
        finding.evidence.insert(key, fact);
    }
}
