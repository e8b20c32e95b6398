//! Asks the cost model about the few calls that the summary of the IR leaves in doubt.

use inlinewhy_cost::Analysis;
use rustc_hash::FxHashMap;

use super::body;
use crate::cost::model::CostModel;
use crate::program::body_facts::Obstacle;
use crate::program::call_site::{CallSite, Model};
use crate::program::{CallId, Program};
use crate::rules::x86_call_abi_erased;

/// LLVM's walk of the callee for a call as it stands. `None` for a call that is not in doubt, and where the
/// model cannot tell.
pub(crate) fn analysis(call: &CallSite<'_>) -> Option<Analysis> {
    let program: &Program<'_> = call.program;
    let stands: bool = call.id.function == call.caller.id && call.llvm == program.version.llvm;
    stands.then(|| program.doubts.get_or_init(|| analyze_all(program)).get(&call.id).copied())?
}

/// Together, since the model of a module is too costly to make for each.
fn analyze_all(program: &Program<'_>) -> FxHashMap<CallId, Analysis> {
    let costs: CostModel<'_> = CostModel::new(program);
    settle(program, |call| costs.analyze(call).ok())
}

/// Spares the work for a caller that has the answers already.
pub(crate) fn provide(program: &Program<'_>, analyze: impl Fn(CallId) -> Option<Analysis>) {
    program.doubts.get_or_init(|| settle(program, analyze));
}

fn settle(
    program: &Program<'_>,
    analyze: impl Fn(CallId) -> Option<Analysis>,
) -> FxHashMap<CallId, Analysis> {
    let model: Model<'_> = Model::new(program);
    let calls = program
        .graph
        .edge_indices()
        .map(|edge| model.edge(edge))
        .filter(|call| call.callee.node.body.is_some());
    let in_doubt = |call: &CallSite<'_>| {
        // No constant changes a call that is sure to be reached, such as the usual `va_start`.
        let may_change = |&obstacle: &Obstacle| obstacle.call.is_none() || body::may_be_dead(call, obstacle);
        call.callee.facts().obstacles.iter().any(may_change) && body::may_fold(call)
            || x86_call_abi_erased::applies(call)
    };
    calls.filter(in_doubt).filter_map(|call| Some((call.id, analyze(call.id)?))).collect()
}
