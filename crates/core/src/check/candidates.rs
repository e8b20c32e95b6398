//! Picks the calls that are worth a look, and finds where each of them ends.

use std::cell::OnceCell;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::stays;
use crate::cost::estimate::Decision;
use crate::finding::diagnosis::Status;
use crate::forecast::bottom_up::Forecast;
use crate::forecast::call_copy::{CallCopy, End};
use crate::forecast::follow_call::{CallFollower, Question};
use crate::program::call_site::{CallSite, Model};
use crate::program::control_flow::Frequency;
use crate::program::stage::Stage;
use crate::program::{EdgeId, FunctionId, Program, Standing};
use crate::question::Selection;
use crate::rules::verdict::{Blocker, Judgement, Verdict};
use crate::rules::{Kind, Rule, call_through_alias, no_definition, x86_call_abi_erased};
use crate::source::location;
use crate::types::{Name, Outcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// What could be a warning or an error.
    Alarms,
    /// Every call that is refused, or has stayed, although the callee has a body here or a small one elsewhere.
    Notes,
    Everything,
}

/// The calls to one callee that end in one function, for one reason.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    /// Each call, with the calls that brought it to where it ends. The first stands for all.
    pub calls: Vec<(EdgeId, CallCopy)>,
    pub copy: CallCopy,
    pub status: Status,
    pub rule: &'static Rule,
    /// Whether the settings require the call to be inlined.
    pub required: bool,
}

impl Candidate {
    pub(crate) fn edge(&self) -> EdgeId {
        self.calls[0].0
    }

    /// The call in the function where its rule applies.
    pub(crate) fn call_site<'a>(&self, forecast: &'a Forecast<'a>) -> CallSite<'a> {
        call_site_of(forecast, self.edge(), &self.copy, self.status)
    }

    pub(crate) fn outcome(&self) -> Outcome {
        match (self.status, self.copy.end) {
            (Status::ForcedPastRule, End::Blocked) => Outcome::Forced,
            (_, end) => end.outcome(),
        }
    }
}

fn call_site_of<'a>(
    forecast: &'a Forecast<'a>,
    edge: EdgeId,
    copy: &CallCopy,
    status: Status,
) -> CallSite<'a> {
    let program: &Program<'_> = forecast.model.program;
    let still_blocked: bool = copy.end == End::Blocked || copy.end == End::DependsOn(copy.holder);
    match status {
        Status::RefusedAtFirst => forecast.model.edge(edge),
        _ => forecast.call_site(if still_blocked { copy.holder } else { program.caller(edge) }, edge),
    }
}

pub(crate) struct Gathered<'a> {
    pub forecast: Forecast<'a>,
    pub candidates: Vec<Candidate>,
    /// The edges that we have no data to judge.
    pub undecided: Vec<EdgeId>,
    /// Those that were not followed to their end.
    pub not_followed: Vec<EdgeId>,
}

pub(crate) fn gather<'a>(model: &'a Model<'a>, scope: Scope, asked: Option<&Selection<'_>>) -> Gathered<'a> {
    let program: &Program<'_> = model.program;
    let names: Vec<OnceLock<Name>> = program
        .options
        .must_inline
        .iter()
        .flat_map(|_| program.graph.node_indices().map(|_| OnceLock::new()))
        .collect();
    let name =
        |function: FunctionId| names[function.index()].get_or_init(|| Name::new(program.symbol(function)));
    let standings: &[Standing] = program.standings();
    let has_heat: bool = program.heats().is_some();
    let mut picked: Vec<PickedEdge> = program.map_edges(|edge| {
        let filter = program.options.must_inline.as_ref();
        let required: bool = filter.is_some_and(|filter| {
            is_required(
                program,
                edge,
                &|caller| filter(caller, name(program.callee(edge))),
                name(program.caller(edge)),
            )
        });
        let is_warm: bool = has_heat && program.is_warm(program.site(edge));
        let is_unopposed: bool = matches!(standings[edge.index()], Standing::Unopposed);
        PickedEdge::of(&model.edge(edge), edge, is_unopposed, scope, required, is_warm)
    });
    if scope == Scope::Alarms {
        // Calls to one callee can share a finding, so they stay or go together.
        let alarming: FxHashSet<FunctionId> =
            picked.iter().filter(|pick| pick.may_alarm).map(|pick| program.callee(pick.edge)).collect();
        picked.retain(|pick| alarming.contains(&program.callee(pick.edge)));
    }
    let inlining_to_come: bool =
        program.units.len() > 1 || program.units.iter().any(|unit| unit.stage == Stage::BeforeInlining);
    let forecast: Forecast<'a> = match inlining_to_come && picked.iter().any(|pick| pick.needs_forecast) {
        true => Forecast::new(model),
        false => Forecast::none(model),
    };
    let (undecided, picked): (Vec<PickedEdge>, Vec<PickedEdge>) =
        picked.into_iter().partition(|pick| pick.no_data && scope != Scope::Everything);
    let (mut candidates, not_followed): (Vec<Candidate>, Vec<EdgeId>) =
        follow_all(&forecast, picked, scope, asked);
    for candidate in candidates.iter_mut().filter(|_| has_heat) {
        candidate.calls.sort_by_cached_key(|(edge, _)| program.prominence(program.site(*edge)));
        candidate.copy = candidate.calls[0].1.clone();
    }
    Gathered {
        forecast,
        candidates,
        undecided: undecided.into_iter().map(|pick| pick.edge).collect(),
        not_followed,
    }
}

/// A requirement on a function holds also after that function was inlined somewhere else.
fn is_required(program: &Program<'_>, edge: EdgeId, from: &dyn Fn(&Name) -> bool, caller: &Name) -> bool {
    let merged = || location::frames(program, program.site(edge)).into_iter().rev().skip(1);
    from(caller) || merged().any(|frame| from(&location::name_of(&frame)))
}

/// An edge that may lead to a finding.
struct PickedEdge {
    edge: EdgeId,
    /// Whether it gets a finding even if no rule is against it.
    asked: bool,
    required: bool,
    needs_forecast: bool,
    no_data: bool,
    /// False when it can be no more than a note.
    may_alarm: bool,
}

impl PickedEdge {
    fn of(
        call: &CallSite<'_>,
        edge: EdgeId,
        is_unopposed: bool,
        scope: Scope,
        required: bool,
        is_warm: bool,
    ) -> Option<Self> {
        let asked: bool = required
            || is_warm
            || scope == Scope::Everything
            || scope == Scope::Notes
                && call.is_final()
                && (is_unopposed || call.callee.node.body.is_some() && Judgement::of(call).is_clear());
        let is_declared: bool =
            call.callee.node.symbol.function().is_some() && call.callee.node.body.is_none();
        let is_near_miss =
            || scope == Scope::Notes && call.is_final() && no_definition::is_small_elsewhere(call);
        if !asked && (is_declared && !is_near_miss() || call.caller.unit.stage == Stage::Unoptimized) {
            return None;
        }
        let judgement: Judgement = match scope {
            _ if is_unopposed => Judgement::unopposed(call),
            Scope::Alarms => Judgement::quick(call),
            _ => Judgement::of(call),
        };
        let no_data: bool = judgement.verdict == Verdict::Unknown && judgement.has(Kind::NoData);
        // With other features on x86, the calls that the callee takes in can still get it refused.
        let may_change: bool = call.callee.node.body.is_some()
            && !std::ptr::eq(call.caller.attributes, call.callee.attributes)
            && call.caller.attributes.features() != call.callee.attributes.features();
        let needs_forecast: bool =
            asked || may_change || judgement.depends_on_caller() || !judgement.overridden.is_empty();
        let is_ifunc: bool = matches!(call.callee.node.symbol.kind, inlinewhy_ir::SymbolKind::IFunc(_));
        let may_alarm: bool = needs_forecast
            || no_data
            || call.forced()
            || is_ifunc
            || judgement.has(Kind::Limit)
            || call_through_alias::exported_target(call).is_some();
        (needs_forecast || !judgement.is_clear()).then_some(Self {
            edge,
            asked,
            required,
            needs_forecast,
            no_data,
            may_alarm,
        })
    }
}

fn follow_all(
    forecast: &Forecast<'_>,
    mut picked: Vec<PickedEdge>,
    scope: Scope,
    selection: Option<&Selection<'_>>,
) -> (Vec<Candidate>, Vec<EdgeId>) {
    let program: &Program<'_> = forecast.model.program;
    // Calls that are alike take the same way up, so one walk serves them all.
    let likeness = |pick: &PickedEdge| {
        let (caller, site) = (program.caller(pick.edge), program.site(pick.edge));
        let live: bool = forecast.decision(pick.edge) != Decision::Deleted;
        (
            std::cmp::Reverse(forecast.turn(caller)),
            caller,
            program.callee(pick.edge),
            program.call_flags(site).bits(),
            program.call(site).ty,
            live,
            pick.required,
        )
    };
    picked.sort_by_cached_key(likeness);
    let batches: Vec<&[PickedEdge]> =
        picked.chunk_by(|one, other| likeness(one) == likeness(other)).collect();
    let mut follower: Option<CallFollower<'_>> =
        forecast.is_prediction().then(|| CallFollower::new(forecast));
    let callers: Option<&[bool]> =
        selection.filter(|it| it.question.caller.is_some()).map(|it| &*it.callers.functions);
    let is_selected = |edge: EdgeId, copy: &CallCopy| {
        let sites = copy.path.iter().copied().chain([program.site(edge)]);
        selection.is_none_or(|it| it.callees.has(program.callee(edge)) && it.has_place(copy.holder, sites))
    };
    let mut not_followed: Vec<EdgeId> = Vec::new();
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut index: FxHashMap<(FunctionId, FunctionId, &str), usize> = FxHashMap::default();
    for batch in batches {
        let PickedEdge { edge, asked, required, .. } = batch[0];
        let upwards =
            |question: Question| Some(follower.as_mut()?.follow(edge, question, batch.len(), callers));
        let Some((status, mut copies)) = follow(forecast, upwards, edge, asked) else {
            continue;
        };
        if copies.iter().any(|copy| copy.end == End::NotFollowed) {
            not_followed.extend(batch.iter().map(|pick| pick.edge));
            copies.retain(|copy| copy.end.outcome() == Outcome::Stays);
        }
        for copy in worth_reporting(copies) {
            let first_rule: OnceCell<&'static Rule> = OnceCell::new();
            for edge in batch.iter().map(|pick| pick.edge).filter(|&edge| is_selected(edge, &copy)) {
                let call: CallSite<'_> = call_site_of(forecast, edge, &copy, status);
                let rule_of =
                    || stays::rule_of(&call, &Judgement::of(&call), scope != Scope::Alarms || asked);
                // The compiler may have said something else of each site.
                let rule: &'static Rule = if call.caller.unit.given.remarks.is_some() {
                    rule_of()
                } else {
                    first_rule.get_or_init(rule_of)
                };
                let slot: usize =
                    *index.entry((call.caller.id, call.callee.id, rule.id)).or_insert(candidates.len());
                let candidate =
                    || Candidate { calls: Vec::new(), copy: copy.clone(), status, rule, required };
                if slot == candidates.len() {
                    candidates.push(candidate());
                } else if copy.end.outcome() > candidates[slot].copy.end.outcome() {
                    candidates[slot] = candidate();
                } else if copy.end.outcome() < candidates[slot].copy.end.outcome() {
                    continue;
                }
                candidates[slot].required |= required;
                candidates[slot].calls.push((edge, copy.clone()));
            }
        }
    }
    (candidates, not_followed)
}

/// Copies that resolve are told only when all do, and then once.
fn worth_reporting(mut copies: Vec<CallCopy>) -> Vec<CallCopy> {
    if copies.iter().all(|copy| copy.end.outcome() == Outcome::Resolves) {
        copies.truncate(1);
    } else {
        copies.retain(|copy| copy.end.outcome() != Outcome::Resolves);
    }
    copies
}

/// What happens to one call, and where. `None` for one that is allowed, unless it is `asked` about.
fn follow(
    forecast: &Forecast<'_>,
    mut upwards: impl FnMut(Question) -> Option<Vec<CallCopy>>,
    edge: EdgeId,
    asked: bool,
) -> Option<(Status, Vec<CallCopy>)> {
    let program: &Program<'_> = forecast.model.program;
    let call: CallSite<'_> = forecast.call_site(program.caller(edge), edge);
    let judgement: Judgement = Judgement::of(&call);
    let here = |end: End| vec![CallCopy::here(call.caller.id, end)];
    let predicted: bool = call.caller.unit.stage == Stage::BeforeInlining;
    let dead: bool = predicted && program.frequency(call.id) == Frequency::Dead;
    let in_doubt: End = End::DependsOn(call.callee.id);
    if !judgement.is_clear() {
        let may_lift = |blocker: &Blocker| blocker.rule.kind.is_provisional(&call);
        let in_place = || {
            here(if predicted && judgement.blockers.iter().all(may_lift) { in_doubt } else { End::Blocked })
        };
        let copies: Vec<CallCopy> = match judgement.verdict {
            _ if dead => here(End::Deleted),
            Verdict::Refused if no_definition::awaits_link(&call) => here(in_doubt),
            Verdict::Unknown if predicted || call.crosses_modules() => here(in_doubt),
            _ if judgement.depends_on_caller() => upwards(Question::IsRefused).unwrap_or_else(in_place),
            _ => in_place(),
        };
        return Some((Status::Refused, copies));
    }
    if !dead && judgement.worst_hazard(&call).is_some() {
        return Some((
            Status::ForcedPastRule,
            upwards(Question::DoesHarm).unwrap_or_else(|| here(End::Blocked)),
        ));
    }
    let end: End = match forecast.decision(edge) {
        Decision::Deleted => End::Deleted,
        Decision::Inlined => End::Inlined,
        Decision::Open => in_doubt,
        Decision::Kept | Decision::Refused => End::TooCostly,
    };
    // LLVM never makes such a refusal, so it is told only to someone who asks about the call.
    if asked && forecast.is_prediction() && !Judgement::of(&forecast.model.edge(edge)).is_clear() {
        return Some((Status::RefusedAtFirst, here(end)));
    }
    (asked || x86_call_abi_erased::applies(&call)).then(|| (Status::Allowed, here(end)))
}
