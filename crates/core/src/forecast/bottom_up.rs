//! Follows the inliner from the leaves up, to learn what each function looks like when it is judged.

use std::sync::OnceLock;

use inlinewhy_targets::Arch;
use rustc_hash::FxHashSet;

use crate::cost::estimate;
use crate::cost::estimate::{Decision, Size};
use crate::program::body_facts::InnerCall;
use crate::program::call_site::{CallSite, Model};
use crate::program::control_flow::Frequency;
use crate::program::stage::Stage;
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::rules::shared::import_limit;
use crate::rules::verdict::{Judgement, Verdict};

/// Bounds the waiting calls that count towards a function's size, which keeps the whole pass linear.
/// Past so many inner calls, those that the ABI check cannot tell apart count as one.
const MAX_CARRIED: usize = 64;

/// What the inliner is predicted to do.
pub(crate) struct Forecast<'a> {
    pub model: &'a Model<'a>,
    /// Empty when there is no inlining left to predict, or none that matters.
    after: Vec<Option<AfterInlining>>,
    decisions: Vec<Decision>,
    /// For each function, its place in the order of inlining.
    turns: Vec<u32>,
    /// The size of each function as it stands, once someone has asked.
    sizes: OnceLock<Vec<OnceLock<Size>>>,
}

/// A function once its callees are inlined.
#[derive(Debug, Default)]
struct AfterInlining {
    size: Size,
    inner: Vec<InnerCall>,
    /// Calls that another caller might accept: one for each callee, with how many it stands for.
    waiting: Vec<(EdgeId, u32)>,
    /// About how many different calls that met a rule go along wherever it is inlined.
    carried: u32,
}

impl<'a> Forecast<'a> {
    /// Takes every function as it stands.
    pub(crate) fn none(model: &'a Model<'a>) -> Self {
        Self { model, after: Vec::new(), decisions: Vec::new(), turns: Vec::new(), sizes: OnceLock::new() }
    }

    pub(crate) fn new(model: &'a Model<'a>) -> Self {
        let program: &Program<'_> = model.program;
        let mut forecast: Self = Self {
            model,
            after: program.graph.node_indices().map(|_| None).collect(),
            decisions: vec![Decision::Kept; program.graph.edge_count()],
            turns: vec![0; program.graph.node_count()],
            sizes: OnceLock::new(),
        };
        for (turn, function) in (0..).zip(petgraph::algo::kosaraju_scc(&program.graph).into_iter().flatten())
        {
            forecast.turns[function.index()] = turn;
            if program.graph[function].body.is_some() {
                forecast.after[function.index()] = Some(forecast.inline_callees(function));
            }
        }
        forecast
    }

    pub(crate) fn is_prediction(&self) -> bool {
        !self.after.is_empty()
    }

    pub(crate) fn decision(&self, edge: EdgeId) -> Decision {
        self.decisions.get(edge.index()).copied().unwrap_or(Decision::Kept)
    }

    /// Callees have earlier turns than their callers, cycles aside.
    pub(crate) fn turn(&self, function: FunctionId) -> u32 {
        self.turns.get(function.index()).copied().unwrap_or(0)
    }

    pub(crate) fn carried(&self, function: FunctionId) -> u32 {
        self.get(function).map_or(0, |after| after.carried)
    }

    fn get(&self, function: FunctionId) -> Option<&AfterInlining> {
        self.after.get(function.index())?.as_ref()
    }

    pub(crate) fn size(&self, function: FunctionId) -> Size {
        let program: &Program<'_> = self.model.program;
        let as_it_stands = || {
            let sizes = self.sizes.get_or_init(|| vec![OnceLock::new(); program.graph.node_count()]);
            *sizes[function.index()].get_or_init(|| Size::as_it_stands(program, function))
        };
        self.get(function).map_or_else(as_it_stands, |after| after.size)
    }

    /// A call as the inliner meets it in `holder`.
    pub(crate) fn call_site(&self, holder: FunctionId, edge: EdgeId) -> CallSite<'_> {
        let program: &Program<'_> = self.model.program;
        let callee: FunctionId = program.callee(edge);
        CallSite {
            later_calls: self.get(callee).map(|after| &*after.inner),
            ..self.model.call_site(holder, callee, program.site(edge))
        }
    }

    /// What the inliner does with a call. `sole` says that it is the only one to a local function.
    pub(crate) fn decide(&self, call: &CallSite<'_>, judgement: &Judgement, sole: bool) -> Decision {
        let done: bool =
            call.is_final() || call.caller.unit.stage == Stage::Unoptimized && !call.crosses_modules();
        match (judgement.verdict, self.get(call.callee.id)) {
            (Verdict::Refused, _) => Decision::Refused,
            _ if done || import_limit::will_keep_out(call) => Decision::Kept,
            (Verdict::Forced, _) => Decision::Inlined,
            (Verdict::Eligible, Some(callee)) => estimate::decide(call, callee.size, sole),
            // The verdict is in doubt, or the callee is in a cycle with its caller.
            _ => Decision::Open,
        }
    }

    fn inline_callees(&mut self, function: FunctionId) -> AfterInlining {
        let program: &Program<'_> = self.model.program;
        let mut after: AfterInlining =
            AfterInlining { size: Size::of_own_code(program, function), ..AfterInlining::default() };
        if program.attributes(function).machine.arch == Arch::X86 {
            let unnamed = |inner: &&InnerCall| {
                program.named_callee(inner.site).is_none() && program.frequency(inner.site) != Frequency::Dead
            };
            after.inner.extend(program.inner_calls(function).iter().filter(unnamed));
        }
        let mut callees: FxHashSet<FunctionId> = FxHashSet::default();
        for edge in program.calls_from(function) {
            let site: CallId = program.site(edge);
            self.decisions[edge.index()] = match program.frequency(site) {
                Frequency::Dead => Decision::Deleted,
                _ => self.take_in(&mut after, edge, callees.insert(program.callee(edge))),
            };
        }
        // A waiting call is an inner call only for as long as it waits, so these are added last.
        for index in 0..after.waiting.len() {
            after.add_inner(program, program.site(after.waiting[index].0), true);
        }
        after
    }

    /// Adds one of a function's own calls to it, with the waiting calls that come along.
    fn take_in(&self, after: &mut AfterInlining, edge: EdgeId, is_new_callee: bool) -> Decision {
        let program: &Program<'_> = self.model.program;
        let function: FunctionId = program.caller(edge);
        let call: CallSite<'_> = self.call_site(function, edge);
        let judgement: Judgement = Judgement::of(&call);
        let decision: Decision = self.decide(&call, &judgement, call.callee.has_sole_call());
        let callee: Option<&AfterInlining> =
            self.get(call.callee.id).filter(|_| matches!(decision, Decision::Inlined | Decision::Open));
        let met_rule: bool = judgement.depends_on_caller() || !judgement.overridden.is_empty();
        if is_new_callee && (met_rule || decision == Decision::Inlined) {
            after.carried =
                after.carried.saturating_add(self.carried(call.callee.id)).saturating_add(met_rule.into());
        }
        if decision == Decision::Refused && judgement.depends_on_caller() {
            after.add_waiting(program, edge, 1);
        } else if decision != Decision::Inlined {
            after.add_inner(program, call.id, decision != Decision::Open);
        }
        let Some(callee) = callee else {
            after.size.add_call(program, call.id);
            return decision;
        };
        let mut size: Size = callee.size;
        let mut arrived: Vec<(EdgeId, u32)> = callee.waiting.clone();
        let mut brought: Vec<&AfterInlining> = vec![callee];
        let mut next: usize = 0;
        while let Some(&(waiting, count)) = arrived.get(next).filter(|_| next < MAX_CARRIED * 2) {
            next += 1;
            let lifted: CallSite<'_> = self.call_site(function, waiting);
            let lifted_decision: Decision = self.decide(&lifted, &Judgement::of(&lifted), false);
            match self.get(lifted.callee.id) {
                Some(body) if lifted_decision == Decision::Inlined => {
                    size.replace_calls(program, lifted.id, count, body.size);
                    arrived.extend(&body.waiting);
                    brought.push(body);
                }
                _ if decision == Decision::Inlined && lifted_decision == Decision::Refused => {
                    after.add_waiting(program, waiting, count)
                }
                _ => after.add_inner(
                    program,
                    lifted.id,
                    decision == Decision::Inlined && lifted_decision != Decision::Open,
                ),
            }
        }
        for body in brought {
            let waits = |site: CallId| body.waiting.iter().any(|&(edge, _)| program.site(edge) == site);
            for inner in body.inner.iter().filter(|inner| !waits(inner.site)) {
                after.add_inner(program, inner.site, inner.certain && decision == Decision::Inlined);
            }
        }
        after.size.add_callee(program, call.id, size, decision);
        decision
    }
}

impl AfterInlining {
    fn add_inner(&mut self, program: &Program<'_>, site: CallId, certain: bool) {
        if program.attributes(site.function).machine.arch != Arch::X86 || !program.passes_wide_values(site) {
            return;
        }
        let callee: Option<FunctionId> = program.named_callee(site);
        let is_full: bool = self.inner.len() >= MAX_CARRIED;
        let abi = |site: CallId| {
            let attributes =
                program.named_callee(site).map(|callee| std::ptr::from_ref(program.attributes(callee)));
            (program.unit_index(site.function), program.call(site).ty, attributes)
        };
        let alike = |inner: &InnerCall| {
            inner.site == site
                || callee.is_some() && program.named_callee(inner.site) == callee
                || is_full && inner.certain >= certain && abi(inner.site) == abi(site)
        };
        match self.inner.iter().position(alike) {
            Some(index) => self.inner[index].certain |= certain,
            None => self.inner.push(InnerCall { site, certain }),
        }
    }

    fn add_waiting(&mut self, program: &Program<'_>, edge: EdgeId, count: u32) {
        match self.waiting.iter().position(|&(other, _)| program.callee(other) == program.callee(edge)) {
            Some(index) => self.waiting[index].1 = self.waiting[index].1.saturating_add(count),
            None if self.waiting.len() < MAX_CARRIED => self.waiting.push((edge, count)),
            None => {}
        }
    }
}
