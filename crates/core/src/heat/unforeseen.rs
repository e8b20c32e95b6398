//! How often a call would run that the profiled build did not have.

use inlinewhy_ir::Frame;

use super::estimate::Estimator;
use super::join::Joined;
use crate::hotness::{Hotness, RanId};
use crate::program::stage::Stage;
use crate::program::{CallId, FunctionId, Program};
use crate::source::location;

/// A call by name, in optimised code that ran.
pub(crate) struct Reachable {
    pub site: CallId,
    pub callee: FunctionId,
    /// The symbols of the function that it is written in, and of each that this was inlined into.
    pub holders: Vec<String>,
}

pub(crate) struct Forecaster<'a> {
    joined: Joined<'a>,
    estimator: Estimator<'a>,
}

impl<'a> Forecaster<'a> {
    pub(crate) fn new(program: &'a Program<'a>, hotness: &'a Hotness) -> Self {
        Self { joined: Joined::new(program, hotness), estimator: Estimator::new(program) }
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = Reachable> {
        let program: &Program<'_> = self.joined.program;
        let has_run =
            |&it: &FunctionId| program.unit(it).stage == Stage::Optimized && !self.joined.ran(it).is_empty();
        program.definitions().filter(has_run).flat_map(|it| program.calls_from(it)).map(|edge| {
            let site: CallId = program.site(edge);
            let frames: Vec<Frame> = location::frames(program, site);
            let inlined = frames.split_last().into_iter().flat_map(|it| it.1).map(location::symbol_of);
            let holders = inlined.chain([program.symbol(site.function)]).map(str::to_owned);
            Reachable { site, callee: program.callee(edge), holders: holders.collect() }
        })
    }

    /// The part of the run that the call itself would take; 0 if the run made it already, as through a pointer.
    pub(crate) fn overhead(&self, call: &Reachable) -> f64 {
        let (joined, estimator, hotness) = (&self.joined, &self.estimator, self.joined.hotness);
        let holders = hotness.join(call.holders.iter().map(String::as_str), |_, _| true);
        let holders: Vec<RanId> = holders.into_iter().map(|it| it.1).collect();
        let mut made = joined.ran(call.callee).iter().flat_map(|&it| hotness.calls_to(it));
        if made.any(|it| holders.contains(&it.caller.0)) {
            return 0.0;
        }
        // Its function now also does the work of those that were inlined into it.
        let work: f64 = holders.iter().map(|&it| hotness.function(it).weight as f64).sum();
        let by_work: f64 = estimator.effort(call.site.function).map_or(0.0, |it| work / it.per_call);
        let entries: f64 =
            if by_work > 0.0 { by_work } else { joined.entries(call.site.function, estimator) };
        let each: f64 = estimator.saving(call.site, Some(call.callee)).overhead;
        entries * estimator.frequency(call.site) * each / hotness.profile.total.max(1) as f64
    }
}
