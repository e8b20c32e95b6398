//! Picks the calls that are worth a look, and finds where each of them ends.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::explanation::Hazard;
use crate::flow::Frequency;
use crate::judge::{Blocker, Judgement, Verdict};
use crate::model::{Model, Pair};
use crate::outcome::cost::Fate;
use crate::outcome::lift::{End, Landing, Lifter};
use crate::outcome::settle::Forecast;
use crate::program::stage::Stage;
use crate::program::{EdgeId, FunctionId, Program};
use crate::rules::{self, Kind, Rule, x86_call_abi_erased};
use crate::{Name, Outcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// What could be a warning or an error.
    Alarms,
    /// Every refusal of a function that has a body.
    Notes,
    Everything,
}

/// The calls to one callee that end in one function, for one reason.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    /// Each call, with the calls that brought it to its landing. The first stands for all.
    pub calls: Vec<(EdgeId, Landing)>,
    pub landing: Landing,
    pub story: Story,
    pub rule: &'static Rule,
    /// Whether the settings require the call to be inlined.
    pub required: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Story {
    Refused,
    /// Refused as it stands, but not once the callee's own calls are inlined.
    RefusedAtFirst,
    ForcedPastRule,
    Allowed,
}

impl Case {
    pub(crate) fn edge(&self) -> EdgeId {
        self.calls[0].0
    }

    /// The call in the function where its rule applies.
    pub(crate) fn pair<'a>(&self, forecast: &'a Forecast<'a>) -> Pair<'a> {
        pair_of(forecast, self.edge(), &self.landing, self.story)
    }

    pub(crate) fn outcome(&self) -> Outcome {
        match (self.story, self.landing.end) {
            (Story::ForcedPastRule, End::Blocked) => Outcome::Forced,
            (_, end) => end.outcome(),
        }
    }
}

fn pair_of<'a>(forecast: &'a Forecast<'a>, edge: EdgeId, landing: &Landing, story: Story) -> Pair<'a> {
    let program: &Program<'_> = forecast.model.program;
    let still_blocked: bool = landing.end == End::Blocked || landing.end == End::HangsOn(landing.holder);
    match story {
        Story::RefusedAtFirst => forecast.model.edge(edge),
        _ => forecast.pair(if still_blocked { landing.holder } else { program.caller(edge) }, edge),
    }
}

/// The worst damage that forcing a call does, and the rule that it breaks.
pub(crate) fn worst_hazard(pair: &Pair<'_>, judgement: &Judgement) -> Option<(Blocker, Hazard)> {
    let hazards =
        judgement.overridden.iter().filter_map(|&blocker| Some((blocker, (blocker.rule.hazard)(pair)?)));
    hazards
        .min_by_key(|(_, hazard)| std::cmp::Reverse(hazard.severity))
        .filter(|_| judgement.verdict == Verdict::Forced)
}

/// The forecast, the cases, and the edges that we have no data to judge.
pub(crate) fn gather<'a>(model: &'a Model<'a>, scope: Scope) -> (Forecast<'a>, Vec<Case>, Vec<EdgeId>) {
    let program: &Program<'_> = model.program;
    let names: Vec<OnceLock<Name>> = program
        .options
        .must_inline
        .iter()
        .flat_map(|_| program.graph.node_indices().map(|_| OnceLock::new()))
        .collect();
    let name =
        |function: FunctionId| names[function.index()].get_or_init(|| Name::new(program.symbol(function)));
    let seeds: Vec<Seed> = program.map_edges(|edge| {
        let filter = program.options.must_inline.as_ref();
        let required: bool = filter.is_some_and(|filter| {
            is_required(
                program,
                edge,
                &|caller| filter(caller, name(program.callee(edge))),
                name(program.caller(edge)),
            )
        });
        Seed::of(&model.edge(edge), edge, scope, required)
    });
    let inlining_to_come: bool =
        program.units.len() > 1 || program.units.iter().any(|unit| unit.stage == Stage::BeforeInlining);
    let forecast: Forecast<'a> = match inlining_to_come && seeds.iter().any(|seed| seed.needs_forecast) {
        true => Forecast::new(model),
        false => Forecast::none(model),
    };
    let (undecided, seeds): (Vec<Seed>, Vec<Seed>) =
        seeds.into_iter().partition(|seed| seed.no_data && scope != Scope::Everything);
    let cases: Vec<Case> = land(&forecast, seeds, scope);
    (forecast, cases, undecided.into_iter().map(|seed| seed.edge).collect())
}

/// A requirement on a function holds also after that function was inlined somewhere else.
fn is_required(program: &Program<'_>, edge: EdgeId, from: &dyn Fn(&Name) -> bool, caller: &Name) -> bool {
    let merged = || crate::place::frames(program, program.site(edge)).into_iter().rev().skip(1);
    from(caller)
        || merged().any(|frame| {
            from(&Name::new(frame.function.linkage_name.as_ref().unwrap_or(&frame.function.name)))
        })
}

/// An edge that may lead to a finding.
struct Seed {
    edge: EdgeId,
    required: bool,
    needs_forecast: bool,
    no_data: bool,
}

impl Seed {
    fn of(pair: &Pair<'_>, edge: EdgeId, scope: Scope, required: bool) -> Option<Self> {
        let asked: bool = required || scope == Scope::Everything;
        if !asked
            && (pair.callee.node.symbol.function().is_some() && pair.callee.node.body.is_none()
                || pair.caller.unit.stage == Stage::Unoptimized)
        {
            return None;
        }
        let judgement: Judgement = Judgement::of(pair);
        let no_data: bool = judgement.verdict == Verdict::Unknown
            && judgement.blockers.iter().any(|blocker| blocker.rule.kind == Kind::NoData);
        // With other features on x86, the calls that the callee takes in can still get it refused.
        let may_change: bool = pair.callee.node.body.is_some()
            && !std::ptr::eq(pair.caller.profile, pair.callee.profile)
            && pair.caller.profile.features() != pair.callee.profile.features();
        let needs_forecast: bool =
            asked || may_change || judgement.depends_on_caller() || !judgement.overridden.is_empty();
        let may_alarm: bool =
            pair.forced() || judgement.blockers.iter().any(|blocker| blocker.rule.kind == Kind::Limit);
        (needs_forecast || no_data || !judgement.is_clear() && (may_alarm || scope == Scope::Notes))
            .then_some(Self { edge, required, needs_forecast, no_data })
    }
}

fn land(forecast: &Forecast<'_>, mut seeds: Vec<Seed>, scope: Scope) -> Vec<Case> {
    let program: &Program<'_> = forecast.model.program;
    // Calls that are alike take the same way up, so one walk serves them all.
    let likeness = |seed: &Seed| {
        let (caller, site) = (program.caller(seed.edge), program.site(seed.edge));
        let live: bool = forecast.fate(seed.edge) != Fate::Deleted;
        (
            std::cmp::Reverse(forecast.turn(caller)),
            caller,
            program.callee(seed.edge),
            program.call_flags(site).bits(),
            program.call(site).ty,
            live,
            seed.required,
        )
    };
    seeds.sort_by_cached_key(likeness);
    let batches: Vec<&[Seed]> = seeds.chunk_by(|one, other| likeness(one) == likeness(other)).collect();
    let mut lifter: Option<Lifter<'_>> =
        forecast.is_prediction().then(|| Lifter::new(forecast, batches.len()));
    let mut cases: Vec<Case> = Vec::new();
    let mut index: FxHashMap<(FunctionId, FunctionId, &str), usize> = FxHashMap::default();
    for batch in batches {
        let Seed { edge, required, .. } = batch[0];
        let Some((story, landings)) =
            follow(forecast, lifter.as_mut(), edge, required || scope == Scope::Everything)
        else {
            continue;
        };
        for landing in worth_telling(landings) {
            let pair: Pair<'_> = pair_of(forecast, edge, &landing, story);
            let rule: &'static Rule = head_rule(&pair, story);
            let slot: usize = *index.entry((pair.caller.id, pair.callee.id, rule.id)).or_insert(cases.len());
            let case = || Case { calls: Vec::new(), landing: landing.clone(), story, rule, required };
            if slot == cases.len() {
                cases.push(case());
            } else if landing.end.outcome() > cases[slot].landing.end.outcome() {
                cases[slot] = case();
            } else if landing.end.outcome() < cases[slot].landing.end.outcome() {
                continue;
            }
            cases[slot].required |= required;
            cases[slot].calls.extend(batch.iter().map(|seed| (seed.edge, landing.clone())));
        }
    }
    cases
}

/// Copies that resolve are told only when all do, and then once.
fn worth_telling(mut landings: Vec<Landing>) -> Vec<Landing> {
    if landings.iter().all(|landing| landing.end.outcome() == Outcome::Resolves) {
        landings.truncate(1);
    } else {
        landings.retain(|landing| landing.end.outcome() != Outcome::Resolves);
    }
    landings
}

fn head_rule(pair: &Pair<'_>, story: Story) -> &'static Rule {
    let judgement: Judgement = Judgement::of(pair);
    let head: Option<Blocker> = match story {
        Story::ForcedPastRule => worst_hazard(pair, &judgement).map(|(blocker, _)| blocker),
        _ => judgement.blockers.first().copied(),
    };
    match head {
        Some(blocker) => blocker.rule,
        None if x86_call_abi_erased::applies(pair) => &x86_call_abi_erased::RULE,
        None => &rules::ELIGIBLE,
    }
}

/// What happens to one call, and where. `None` for one that is allowed, unless it is `asked` about.
fn follow(
    forecast: &Forecast<'_>,
    lifter: Option<&mut Lifter<'_>>,
    edge: EdgeId,
    asked: bool,
) -> Option<(Story, Vec<Landing>)> {
    let program: &Program<'_> = forecast.model.program;
    let pair: Pair<'_> = forecast.pair(program.caller(edge), edge);
    let judgement: Judgement = Judgement::of(&pair);
    let here = |end: End| vec![Landing::here(pair.caller.id, end)];
    let predicted: bool = pair.caller.unit.stage == Stage::BeforeInlining;
    let dead: bool = predicted && program.frequency(pair.site) == Frequency::Dead;
    let in_doubt: End = End::HangsOn(pair.callee.id);
    if !judgement.is_clear() {
        let may_lift = |blocker: &Blocker| {
            blocker.rule.kind == Kind::Provisional
                && !(pair.forced() && blocker.rule.id == rules::recursive_callee::RULE.id)
        };
        let landings: Vec<Landing> = match lifter {
            _ if dead => here(End::Deleted),
            _ if judgement.verdict == Verdict::Unknown && (predicted || pair.crosses_modules()) => {
                here(in_doubt)
            }
            Some(lifter) if judgement.depends_on_caller() => lifter.refused(edge).to_vec(),
            _ if predicted && judgement.blockers.iter().all(may_lift) => here(in_doubt),
            _ => here(End::Blocked),
        };
        return Some((Story::Refused, landings));
    }
    if !dead && worst_hazard(&pair, &judgement).is_some() {
        let harm = |pair: &Pair<'_>, _| {
            if worst_hazard(pair, &Judgement::of(pair)).is_some() { End::Blocked } else { End::Inlined }
        };
        return Some((
            Story::ForcedPastRule,
            lifter.map_or_else(|| here(End::Blocked), |lifter| lifter.walk(edge, harm)),
        ));
    }
    let end: End = match forecast.fate(edge) {
        Fate::Deleted => End::Deleted,
        Fate::Inlined => End::Inlined,
        Fate::Open => in_doubt,
        Fate::Kept | Fate::Refused => End::TooCostly,
    };
    // LLVM never makes such a refusal, so it is told only to someone who asks about the call.
    if asked && forecast.is_prediction() && !Judgement::of(&forecast.model.edge(edge)).is_clear() {
        return Some((Story::RefusedAtFirst, here(end)));
    }
    (asked || x86_call_abi_erased::applies(&pair)).then(|| (Story::Allowed, here(end)))
}
