//! Takes a call up the graph with the functions that hold it, and finds where it ends.

use std::collections::VecDeque;
use std::sync::Arc;

use inlinewhy_ir::{Linkage, Operand};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bottom_up::Forecast;
use crate::cost::estimate::Decision;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Function};
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::rules::verdict::Judgement;
use crate::types::Outcome;

/// The edges that all walks together may look at, besides [`LEAST_BUDGET`] for each.
const SHARED_BUDGET: usize = 4_000_000;
const LEAST_BUDGET: usize = 64;
/// The most wrappers that a call is followed through.
const MAX_DEPTH: usize = 48;

/// One place where a copy of a call ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct CallCopy {
    pub holder: FunctionId,
    pub end: End,
    /// The calls whose inlining brought it there, from the innermost.
    pub path: Vec<CallId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    /// The rule still holds there.
    Blocked,
    /// No rule holds there, but the callee is too big.
    TooCostly,
    Inlined,
    /// It depends on whether this function is inlined.
    DependsOn(FunctionId),
    /// The code that holds it is deleted.
    Deleted,
}

impl End {
    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Blocked | Self::TooCostly => Outcome::Stays,
            Self::Inlined | Self::Deleted => Outcome::Resolves,
            Self::DependsOn(_) => Outcome::Unknown,
        }
    }
}

impl CallCopy {
    pub(crate) fn here(holder: FunctionId, end: End) -> Self {
        Self { holder, end, path: Vec::new() }
    }
}

pub(crate) struct CallFollower<'a> {
    forecast: &'a Forecast<'a>,
    program: &'a Program<'a>,
    budget: usize,
    /// The copies of refused calls, by caller and callee.
    known: FxHashMap<(FunctionId, FunctionId), Arc<[CallCopy]>>,
    /// For each coroutine's `await_suspend` wrapper, the intrinsic calls that become calls to it.
    awaits: FxHashMap<FunctionId, Vec<CallId>>,
}

/// Where the code of one function goes.
#[derive(Default)]
struct Destinations {
    /// Whether its own copy remains.
    survives: bool,
    /// The functions that it is sure to be inlined into, each with the call that takes it there.
    sure: Vec<(FunctionId, CallId)>,
    possible: Vec<FunctionId>,
}

impl<'a> CallFollower<'a> {
    pub(crate) fn new(forecast: &'a Forecast<'a>, walks: usize) -> Self {
        let program: &Program<'_> = forecast.model.program;
        let budget: usize = LEAST_BUDGET + SHARED_BUDGET / walks.max(1);
        Self { forecast, program, budget, known: FxHashMap::default(), awaits: awaits(program) }
    }

    /// The copies of a refused call. Callers must come first, since a function that is refused in one
    /// place and inlined further up takes its own waiting calls there.
    pub(crate) fn refused(&mut self, edge: EdgeId) -> Arc<[CallCopy]> {
        let forecast: &Forecast<'_> = self.forecast;
        let copies: Arc<[CallCopy]> = self
            .walk(edge, |call, sole| match forecast.decide(call, &Judgement::of(call), sole) {
                Decision::Refused => End::Blocked,
                Decision::Kept => End::TooCostly,
                Decision::Open => End::DependsOn(call.callee.id),
                Decision::Inlined | Decision::Deleted => End::Inlined,
            })
            .into();
        self.known.insert((self.program.caller(edge), self.program.callee(edge)), copies.clone());
        copies
    }

    /// The copies of a call, where `judge` says how it ends in each function that it reaches. It is
    /// also told whether that is still the only call to a local function.
    pub(crate) fn walk(&self, edge: EdgeId, judge: impl Fn(&CallSite<'_>, bool) -> End) -> Vec<CallCopy> {
        let start: FunctionId = self.program.caller(edge);
        let judge_in = |holder: FunctionId, sole: bool| judge(&self.forecast.call_site(holder, edge), sole);
        let mut budget: usize = self.budget;
        let mut copies: Vec<CallCopy> = Vec::new();
        let mut seen: FxHashSet<FunctionId> = FxHashSet::from_iter([start]);
        let sole: bool = self.forecast.model.function(self.program.callee(edge)).has_sole_call();
        let mut work: VecDeque<(FunctionId, Vec<CallId>, bool)> = VecDeque::from([(start, Vec::new(), sole)]);
        while let Some((holder, path, sole)) = work.pop_front() {
            let Some(to) = self.destinations(holder, &mut budget).filter(|_| path.len() < MAX_DEPTH) else {
                copies.push(CallCopy { holder, end: End::DependsOn(holder), path });
                continue;
            };
            let sole: bool = sole && self.forecast.model.function(holder).has_sole_call();
            for &(above, site) in to.sure.iter().filter(|&&(above, _)| seen.insert(above)) {
                let path: Vec<CallId> = path.iter().copied().chain([site]).collect();
                match judge_in(above, sole) {
                    End::Blocked => work.push_back((above, path, sole)),
                    end => copies.push(CallCopy { holder: above, end, path }),
                }
            }
            if to.survives || !to.possible.is_empty() {
                let escapes: bool =
                    !to.survives && self.may_escape(to.possible, |above| judge_in(above, sole), &mut budget);
                copies.push(CallCopy {
                    holder,
                    end: if escapes { End::DependsOn(holder) } else { End::Blocked },
                    path,
                });
            }
        }
        if copies.is_empty() {
            copies.push(CallCopy::here(start, End::Deleted));
        }
        copies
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
    fn destinations(&self, id: FunctionId, budget: &mut usize) -> Option<Destinations> {
        let function: Function<'_> = self.forecast.model.function(id);
        *budget = budget.checked_sub(1 + function.node.callers as usize)?;
        let awaited: &[CallId] = self.awaits.get(&id).map_or(&[], Vec::as_slice);
        let mut to: Destinations = Destinations {
            survives: !function.is_discardable() || function.node.referrer.is_some() && awaited.is_empty(),
            ..Destinations::default()
        };
        for &site in awaited {
            if function.has(Flags::ALWAYS_INLINE) {
                to.sure.push((site.function, site))
            } else {
                to.possible.push(site.function)
            }
        }
        for edge in self.program.calls_to(id) {
            let site: CallId = self.program.site(edge);
            match (self.forecast.decision(edge), self.known.get(&(site.function, id))) {
                (Decision::Deleted, _) => {}
                (Decision::Inlined, _) => to.sure.push((site.function, site)),
                (Decision::Open, _) => to.possible.push(site.function),
                (Decision::Refused, Some(copies)) => {
                    *budget = budget.checked_sub(copies.len())?;
                    for copy in copies.iter() {
                        match copy.end {
                            End::Inlined => to.sure.push((copy.holder, site)),
                            End::DependsOn(_) => to.possible.push(copy.holder),
                            End::Blocked | End::TooCostly => to.survives = true,
                            End::Deleted => {}
                        }
                    }
                }
                (Decision::Kept | Decision::Refused, _) => to.survives = true,
            }
        }
        // Another module emits such a function; the copy here is only for inlining.
        to.survives &= function.node.symbol.linkage != Linkage::AvailableExternally;
        to.sure.sort_unstable();
        Some(to)
    }
}

fn awaits(program: &Program<'_>) -> FxHashMap<FunctionId, Vec<CallId>> {
    let is_await = |function: FunctionId| program.symbol(function).starts_with("llvm.coro.await.suspend.");
    let mut awaits: FxHashMap<FunctionId, Vec<CallId>> = FxHashMap::default();
    for function in
        program.definitions().filter(|&function| program.attributes(function).has(Flags::COROUTINE))
    {
        for site in
            program.sites_in(function).filter(|&site| program.named_callee(site).is_some_and(is_await))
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
