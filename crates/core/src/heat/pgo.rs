//! The counts that profile-guided optimisation left in the IR.

use inlinewhy_ir::code::{ProfileKind, ProfileSummary};
use rustc_hash::FxHashMap;

use super::estimate::{Estimator, Flow, Scale};
use crate::hotness::table::Heats;
use crate::program::{CallId, FunctionId, Program};
use crate::types::HeatSource;

/// The IR has no total of instructions, only one of counts. A count stands for about this many: a counter is in every
/// other block or so, and a sampled profile has one for each line.
const PER_COUNTER: f64 = 9.0;
const PER_LINE: f64 = 3.0;

/// `None` when no module has a profile, which costs next to nothing to find.
pub(super) fn heats(program: &Program<'_>) -> Option<Heats> {
    let summary: &ProfileSummary = program.units.iter().find_map(|unit| unit.module.profile_summary())?;
    let is_sampled: bool = summary.kind == ProfileKind::Sampled;
    let estimator: Estimator<'_> = Estimator::new(program);
    let mut heats: Heats =
        Heats { source: if is_sampled { HeatSource::Samples } else { HeatSource::Pgo }, ..Heats::default() };
    let (mut flows, mut entries): (Vec<Flow>, FxHashMap<FunctionId, f64>) = Default::default();
    let mut seen_here: f64 = 0.0;
    for function in program.definitions() {
        let code = estimator.costs.analyzer(function).code(program.graph[function].id);
        let Some(entered) = code.ok().and_then(|it| it.entry_count).filter(|it| !it.synthetic) else {
            heats.unknown_callers.insert(function.index());
            continue;
        };
        if entered.count == 0 {
            continue;
        }
        entries.insert(function, entered.count as f64);
        seen_here += estimator.effort(function).map_or(0.0, |it| it.per_call * entered.count as f64);
        let flow = |site: CallId| {
            let calls: u64 = estimator.costs.site(site).frequency().ok()?.count.filter(|&it| it > 0)?;
            let callee: Option<FunctionId> = program.named_callee(site);
            Some(Flow {
                site,
                callee,
                target: None,
                calls: calls as f64,
                work: None,
                part: 1.0,
                is_seen: false,
                bar: None,
            })
        };
        let direct = program.calls_from(function).map(|edge| program.site(edge));
        flows.extend(direct.chain(program.indirect_sites(function)).filter_map(flow));
    }
    let total: f64 =
        seen_here.max(summary.total_count as f64 * if is_sampled { PER_LINE } else { PER_COUNTER });
    let entered = |function: FunctionId| entries.get(&function).copied().unwrap_or(0.0);
    let work =
        |function: FunctionId| estimator.effort(function).map_or(0.0, |it| it.per_call * entered(function));
    let scale: Scale<'_> = Scale { total, entries: Box::new(entered), work: Box::new(work) };
    heats.sites = estimator.sites(&flows, &scale);
    Some(heats)
}
