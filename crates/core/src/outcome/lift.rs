//! Takes a call up the graph with the functions that hold it, and finds where it ends.

use std::collections::VecDeque;
use std::sync::Arc;

use inlinewhy_ir::{Linkage, Operand};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::Fate;
use super::settle::Forecast;
use crate::Outcome;
use crate::judge::Judgement;
use crate::model::{Pair, Side};
use crate::profile::Flags;
use crate::program::{EdgeId, FunctionId, Program, Site};

/// The edges that all walks together may look at, besides [`LEAST_BUDGET`] for each.
const SHARED_BUDGET: usize = 4_000_000;
const LEAST_BUDGET: usize = 64;
/// The most wrappers that a call is followed through.
const MAX_DEPTH: usize = 48;

/// One place where a copy of a call ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Landing {
    pub holder: FunctionId,
    pub end: End,
    /// The calls whose inlining brought it there, from the innermost.
    pub path: Vec<Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    /// The rule still holds there.
    Blocked,
    /// No rule holds there, but the callee is too big.
    TooCostly,
    Inlined,
    /// It depends on whether this function is inlined.
    HangsOn(FunctionId),
    /// The code that holds it is deleted.
    Deleted,
}

impl End {
    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Blocked | Self::TooCostly => Outcome::Stays,
            Self::Inlined | Self::Deleted => Outcome::Resolves,
            Self::HangsOn(_) => Outcome::Unknown,
        }
    }
}

impl Landing {
    pub(crate) fn here(holder: FunctionId, end: End) -> Self {
        Self { holder, end, path: Vec::new() }
    }
}

pub(crate) struct Lifter<'a> {
    forecast: &'a Forecast<'a>,
    program: &'a Program<'a>,
    budget: usize,
    /// The landings of refused calls, by caller and callee.
    known: FxHashMap<(FunctionId, FunctionId), Arc<[Landing]>>,
    /// For each coroutine's `await_suspend` wrapper, the intrinsic calls that become calls to it.
    awaits: FxHashMap<FunctionId, Vec<Site>>,
}

/// Where the code of one function goes.
#[derive(Default)]
struct Destinations {
    /// Whether its own copy remains.
    survives: bool,
    /// The functions that it is sure to be inlined into, each with the call that takes it there.
    sure: Vec<(FunctionId, Site)>,
    possible: Vec<FunctionId>,
}

impl<'a> Lifter<'a> {
    pub(crate) fn new(forecast: &'a Forecast<'a>, walks: usize) -> Self {
        let program: &Program<'_> = forecast.model.program;
        let budget: usize = LEAST_BUDGET + SHARED_BUDGET / walks.max(1);
        Self { forecast, program, budget, known: FxHashMap::default(), awaits: awaits(program) }
    }

    /// The landings of a refused call. Callers must come first, since a function that is refused in one
    /// place and inlined further up takes its own waiting calls there.
    pub(crate) fn refused(&mut self, edge: EdgeId) -> Arc<[Landing]> {
        let forecast: &Forecast<'_> = self.forecast;
        let landings: Arc<[Landing]> = self
            .walk(edge, |pair, sole| match forecast.decide(pair, &Judgement::of(pair), sole) {
                Fate::Refused => End::Blocked,
                Fate::Kept => End::TooCostly,
                Fate::Open => End::HangsOn(pair.callee.id),
                Fate::Inlined | Fate::Deleted => End::Inlined,
            })
            .into();
        self.known.insert((self.program.caller(edge), self.program.callee(edge)), landings.clone());
        landings
    }

    /// The landings of a call, where `judge` says how it ends in each function that it reaches. It is
    /// also told whether that is still the only call to a local function.
    pub(crate) fn walk(&self, edge: EdgeId, judge: impl Fn(&Pair<'_>, bool) -> End) -> Vec<Landing> {
        let start: FunctionId = self.program.caller(edge);
        let judge_in = |holder: FunctionId, sole: bool| judge(&self.forecast.pair(holder, edge), sole);
        let mut budget: usize = self.budget;
        let mut landings: Vec<Landing> = Vec::new();
        let mut seen: FxHashSet<FunctionId> = FxHashSet::from_iter([start]);
        let sole: bool = self.forecast.model.side(self.program.callee(edge)).has_sole_call();
        let mut work: VecDeque<(FunctionId, Vec<Site>, bool)> = VecDeque::from([(start, Vec::new(), sole)]);
        while let Some((holder, path, sole)) = work.pop_front() {
            let Some(to) = self.destinations(holder, &mut budget).filter(|_| path.len() < MAX_DEPTH) else {
                landings.push(Landing { holder, end: End::HangsOn(holder), path });
                continue;
            };
            let sole: bool = sole && self.forecast.model.side(holder).has_sole_call();
            for &(above, site) in to.sure.iter().filter(|&&(above, _)| seen.insert(above)) {
                let path: Vec<Site> = path.iter().copied().chain([site]).collect();
                match judge_in(above, sole) {
                    End::Blocked => work.push_back((above, path, sole)),
                    end => landings.push(Landing { holder: above, end, path }),
                }
            }
            if to.survives || !to.possible.is_empty() {
                let escapes: bool =
                    !to.survives && self.may_escape(to.possible, |above| judge_in(above, sole), &mut budget);
                landings.push(Landing {
                    holder,
                    end: if escapes { End::HangsOn(holder) } else { End::Blocked },
                    path,
                });
            }
        }
        if landings.is_empty() {
            landings.push(Landing::here(start, End::Deleted));
        }
        landings
    }

    /// Whether any function that the call might reach from these would take it.
    fn may_escape(
        &self,
        mut work: Vec<FunctionId>,
        judge: impl Fn(FunctionId) -> End,
        budget: &mut usize,
    ) -> bool {
        let mut seen: FxHashSet<FunctionId> = FxHashSet::default();
        while let Some(holder) = work.pop() {
            if !seen.insert(holder) {
                continue;
            }
            match (judge(holder), self.destinations(holder, budget)) {
                (End::TooCostly, _) => {}
                (End::Blocked, Some(to)) => {
                    work.extend(to.sure.iter().map(|&(above, _)| above).chain(to.possible))
                }
                _ => return true,
            }
        }
        false
    }

    /// `None` once the budget is spent.
    fn destinations(&self, function: FunctionId, budget: &mut usize) -> Option<Destinations> {
        let side: Side<'_> = self.forecast.model.side(function);
        *budget = budget.checked_sub(1 + side.node.callers as usize)?;
        let awaited: &[Site] = self.awaits.get(&function).map_or(&[], Vec::as_slice);
        let mut to: Destinations = Destinations {
            survives: !side.is_discardable() || side.node.referrer.is_some() && awaited.is_empty(),
            ..Destinations::default()
        };
        for &site in awaited {
            if side.has(Flags::ALWAYS_INLINE) {
                to.sure.push((site.function, site))
            } else {
                to.possible.push(site.function)
            }
        }
        for edge in self.program.calls_to(function) {
            let site: Site = self.program.site(edge);
            match (self.forecast.fate(edge), self.known.get(&(site.function, function))) {
                (Fate::Deleted, _) => {}
                (Fate::Inlined, _) => to.sure.push((site.function, site)),
                (Fate::Open, _) => to.possible.push(site.function),
                (Fate::Refused, Some(landings)) => {
                    *budget = budget.checked_sub(landings.len())?;
                    for landing in landings.iter() {
                        match landing.end {
                            End::Inlined => to.sure.push((landing.holder, site)),
                            End::HangsOn(_) => to.possible.push(landing.holder),
                            End::Blocked | End::TooCostly => to.survives = true,
                            End::Deleted => {}
                        }
                    }
                }
                (Fate::Kept | Fate::Refused, _) => to.survives = true,
            }
        }
        // Another module emits such a function; the copy here is only for inlining.
        to.survives &= side.node.symbol.linkage != Linkage::AvailableExternally;
        to.sure.sort_unstable();
        Some(to)
    }
}

fn awaits(program: &Program<'_>) -> FxHashMap<FunctionId, Vec<Site>> {
    let is_await = |function: FunctionId| program.symbol(function).starts_with("llvm.coro.await.suspend.");
    let mut awaits: FxHashMap<FunctionId, Vec<Site>> = FxHashMap::default();
    for function in program.definitions().filter(|&function| program.profile(function).has(Flags::COROUTINE))
    {
        let calls: u32 = program.graph[function].body.map_or(0, |body| body.calls.len() as u32);
        for site in (0..calls)
            .map(|call| Site { function, call })
            .filter(|&site| program.named_callee(site).is_some_and(is_await))
        {
            if let Some(Operand::Symbol(wrapper)) =
                program.arguments(site).last().map(|argument| argument.value)
            {
                awaits.entry(program.resolve(function, wrapper)).or_default().push(site);
            }
        }
    }
    awaits
}
