//! Where the code of a function goes once the inliner is done with its callers.

use std::rc::Rc;

use inlinewhy_ir::{Linkage, Operand};
use rustc_hash::FxHashMap;

use super::bottom_up::Forecast;
use super::call_copy::{End, Walk};
use crate::cost::estimate::Decision;
use crate::program::attributes::Flags;
use crate::program::call_site::Function;
use crate::program::{CallId, FunctionId, Program};

/// Where the code of one function goes.
#[derive(Default)]
pub(super) struct Destinations {
    /// Whether its own copy remains.
    pub survives: bool,
    /// The functions that it is sure to be inlined into, each with the call that takes it there.
    pub sure: Vec<(FunctionId, CallId)>,
    pub possible: Vec<FunctionId>,
}

/// Finds each function's destinations once, for all the calls that go along with it.
pub(super) struct DestinationMap<'a> {
    forecast: &'a Forecast<'a>,
    known: Vec<Option<Rc<Destinations>>>,
    /// Where refused calls end, by caller and callee.
    refused: FxHashMap<(FunctionId, FunctionId), Rc<Walk>>,
    /// For each coroutine's `await_suspend` wrapper, the intrinsic calls that become calls to it.
    awaits: FxHashMap<FunctionId, Vec<CallId>>,
}

impl<'a> DestinationMap<'a> {
    pub(super) fn new(forecast: &'a Forecast<'a>) -> Self {
        let program: &Program<'_> = forecast.model.program;
        let known: Vec<Option<Rc<Destinations>>> = vec![None; program.graph.node_count()];
        Self { forecast, known, refused: FxHashMap::default(), awaits: awaits(program) }
    }

    /// A function that is refused in one place and inlined further up takes its own calls there.
    pub(super) fn add_refused(&mut self, caller: FunctionId, callee: FunctionId, walk: &Rc<Walk>) {
        if self.forecast.carried(callee) > 0 {
            self.refused.insert((caller, callee), walk.clone());
            self.known[callee.index()] = None;
        }
    }

    pub(super) fn of(&mut self, function: FunctionId) -> Rc<Destinations> {
        let found: Rc<Destinations> =
            self.known[function.index()].clone().unwrap_or_else(|| Rc::new(self.find(function)));
        self.known[function.index()].insert(found).clone()
    }

    fn find(&self, id: FunctionId) -> Destinations {
        let function: Function<'_> = self.forecast.model.function(id);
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
        let mut calls: Vec<(CallId, Decision)> = (function.program.calls_to(id))
            .map(|edge| (function.program.site(edge), self.forecast.decision(edge)))
            .collect();
        calls.sort_unstable_by_key(|&(site, decision)| (site.function, decision as u8, site.call));
        calls.dedup_by_key(|&mut (site, decision)| (site.function, decision));
        for (site, decision) in calls {
            match (decision, self.refused.get(&(site.function, id))) {
                (Decision::Deleted, _) => {}
                (Decision::Inlined, _) => to.sure.push((site.function, site)),
                (Decision::Open, _) => to.possible.push(site.function),
                (Decision::Refused, Some(walk)) => {
                    for (holder, end) in walk.endings() {
                        match end {
                            End::Inlined => to.sure.push((holder, site)),
                            End::DependsOn(_) | End::NotFollowed => to.possible.push(holder),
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
        to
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
