//! Follows the inliner from the leaves up, to learn what each function looks like when it is judged.

use inlinewhy_targets::Arch;

use super::cost::{self, Fate, Size};
use crate::flow::Frequency;
use crate::judge::{Judgement, Verdict};
use crate::model::{Model, Pair};
use crate::program::facts::InnerCall;
use crate::program::stage::Stage;
use crate::program::{EdgeId, FunctionId, Program, Site};

/// Bounds what a function hands to its callers, which keeps the whole pass linear.
const MAX_CARRIED: usize = 64;

/// The predicted course of inlining.
pub(crate) struct Forecast<'a> {
    pub model: &'a Model<'a>,
    /// Empty when there is no inlining left to predict, or none that matters.
    settled: Vec<Option<Settled>>,
    fates: Vec<Fate>,
    /// For each function, its place in the order of inlining.
    turns: Vec<u32>,
}

/// A function once its callees are inlined.
#[derive(Debug, Default)]
struct Settled {
    size: Size,
    inner: Vec<InnerCall>,
    /// Calls that another caller might accept: one for each callee, with how many it stands for.
    waiting: Vec<(EdgeId, u32)>,
}

impl<'a> Forecast<'a> {
    /// Takes every function as it stands.
    pub(crate) fn none(model: &'a Model<'a>) -> Self {
        Self { model, settled: Vec::new(), fates: Vec::new(), turns: Vec::new() }
    }

    pub(crate) fn new(model: &'a Model<'a>) -> Self {
        let program: &Program<'_> = model.program;
        let mut forecast: Self = Self {
            model,
            settled: program.graph.node_indices().map(|_| None).collect(),
            fates: vec![Fate::Kept; program.graph.edge_count()],
            turns: vec![0; program.graph.node_count()],
        };
        for (turn, function) in (0..).zip(petgraph::algo::kosaraju_scc(&program.graph).into_iter().flatten())
        {
            forecast.turns[function.index()] = turn;
            if program.graph[function].body.is_some() {
                forecast.settled[function.index()] = Some(forecast.settle(function));
            }
        }
        forecast
    }

    pub(crate) fn is_prediction(&self) -> bool {
        !self.settled.is_empty()
    }

    pub(crate) fn fate(&self, edge: EdgeId) -> Fate {
        self.fates.get(edge.index()).copied().unwrap_or(Fate::Kept)
    }

    /// Callees have earlier turns than their callers, cycles aside.
    pub(crate) fn turn(&self, function: FunctionId) -> u32 {
        self.turns.get(function.index()).copied().unwrap_or(0)
    }

    fn get(&self, function: FunctionId) -> Option<&Settled> {
        self.settled.get(function.index())?.as_ref()
    }

    pub(crate) fn size(&self, function: FunctionId) -> Size {
        self.get(function).map_or_else(|| self.model.program.size(function), |settled| settled.size)
    }

    /// A call as the inliner meets it in `holder`.
    pub(crate) fn pair(&self, holder: FunctionId, edge: EdgeId) -> Pair<'_> {
        let program: &Program<'_> = self.model.program;
        let callee: FunctionId = program.callee(edge);
        Pair {
            settled_calls: self.get(callee).map(|settled| &*settled.inner),
            ..self.model.pair(holder, callee, program.site(edge))
        }
    }

    /// What the inliner does with a call. `sole` says that it is the only one to a local function.
    pub(crate) fn decide(&self, pair: &Pair<'_>, judgement: &Judgement, sole: bool) -> Fate {
        let done: bool = pair.caller.unit.stage != Stage::BeforeInlining && !pair.crosses_modules();
        match (judgement.verdict, self.get(pair.callee.id)) {
            (Verdict::Refused, _) => Fate::Refused,
            _ if done => Fate::Kept,
            (Verdict::Forced, _) => Fate::Inlined,
            (Verdict::Eligible, Some(callee)) => cost::decide(pair, callee.size, sole),
            // The verdict is in doubt, or the callee is in a cycle with its caller.
            _ => Fate::Open,
        }
    }

    fn settle(&mut self, function: FunctionId) -> Settled {
        let program: &Program<'_> = self.model.program;
        let mut settled: Settled =
            Settled { size: Size::of_own_code(program, function), ..Settled::default() };
        if program.profile(function).machine.arch == Arch::X86 {
            let unnamed = |inner: &&InnerCall| {
                program.named_callee(inner.site).is_none() && program.frequency(inner.site) != Frequency::Dead
            };
            settled.inner.extend(program.inner_calls(function).iter().filter(unnamed).take(MAX_CARRIED));
        }
        for edge in program.calls_from(function) {
            let site: Site = program.site(edge);
            self.fates[edge.index()] = match program.frequency(site) {
                Frequency::Dead => Fate::Deleted,
                _ => self.take_in(&mut settled, function, edge),
            };
        }
        // A waiting call is an inner call only for as long as it waits, so these are added last.
        for index in 0..settled.waiting.len() {
            settled.add_inner(program, program.site(settled.waiting[index].0), true);
        }
        settled
    }

    /// Adds one of a function's own calls to it, with the waiting calls that come along.
    fn take_in(&self, settled: &mut Settled, function: FunctionId, edge: EdgeId) -> Fate {
        let program: &Program<'_> = self.model.program;
        let pair: Pair<'_> = self.pair(function, edge);
        let judgement: Judgement = Judgement::of(&pair);
        let fate: Fate = self.decide(&pair, &judgement, pair.callee.has_sole_call());
        let callee: Option<&Settled> =
            self.get(pair.callee.id).filter(|_| matches!(fate, Fate::Inlined | Fate::Open));
        if fate == Fate::Refused && judgement.depends_on_caller() {
            settled.add_waiting(program, edge, 1);
        } else if fate != Fate::Inlined {
            settled.add_inner(program, pair.site, fate != Fate::Open);
        }
        let Some(callee) = callee else {
            settled.size.add_call(program, pair.site);
            return fate;
        };
        let mut size: Size = callee.size;
        let mut arrived: Vec<(EdgeId, u32)> = callee.waiting.clone();
        let mut brought: Vec<&Settled> = vec![callee];
        let mut next: usize = 0;
        while let Some(&(waiting, count)) = arrived.get(next).filter(|_| next < MAX_CARRIED * 2) {
            next += 1;
            let lifted: Pair<'_> = self.pair(function, waiting);
            let lifted_fate: Fate = self.decide(&lifted, &Judgement::of(&lifted), false);
            match self.get(lifted.callee.id) {
                Some(body) if lifted_fate == Fate::Inlined => {
                    size.replace_calls(program, lifted.site, count, body.size);
                    arrived.extend(&body.waiting);
                    brought.push(body);
                }
                _ if fate == Fate::Inlined && lifted_fate == Fate::Refused => {
                    settled.add_waiting(program, waiting, count)
                }
                _ => settled.add_inner(
                    program,
                    lifted.site,
                    fate == Fate::Inlined && lifted_fate != Fate::Open,
                ),
            }
        }
        for body in brought {
            let waits = |site: Site| body.waiting.iter().any(|&(edge, _)| program.site(edge) == site);
            for inner in body.inner.iter().filter(|inner| !waits(inner.site)) {
                settled.add_inner(program, inner.site, inner.certain && fate == Fate::Inlined);
            }
        }
        settled.size.add_callee(program, pair.site, size, fate);
        fate
    }
}

impl Settled {
    fn add_inner(&mut self, program: &Program<'_>, site: Site, certain: bool) {
        if program.profile(site.function).machine.arch != Arch::X86 || !program.passes_wide_values(site) {
            return;
        }
        let callee: Option<FunctionId> = program.named_callee(site);
        let alike = |inner: &InnerCall| {
            inner.site == site || callee.is_some() && program.named_callee(inner.site) == callee
        };
        match self.inner.iter().position(alike) {
            Some(index) => self.inner[index].certain |= certain,
            None if self.inner.len() < MAX_CARRIED => self.inner.push(InnerCall { site, certain }),
            None => {}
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
