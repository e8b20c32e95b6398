//! From how often a call ran to the part of the run that inlining it would save.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use inlinewhy_cost::{Analyzer, Effort, Saving, Site};
use inlinewhy_ir::Module;
use rustc_hash::FxHashMap;

use crate::cost::model::CostModel;
use crate::hotness::table::{Bar, SiteHeat};
use crate::program::elsewhere::Definition;
use crate::program::{CallId, FunctionId, Program};
use crate::source::location;
use crate::symbol;

const BYTES_PER_INSTRUCTION: f64 = 4.5;
/// A larger body crowds the caller's registers and the processor's cache. At this many instructions, that is taken
/// to undo half of the saving. It is what LLVM allows a hot call under PGO.
const HALF_SIZE: f64 = 600.0;
/// A large body also changes which of the caller's own values get registers. From this many instructions on, it is
/// taken to add this part to all that the caller runs, so a small saving is not worth disturbing a busy function.
const DISTURBING_SIZE: f64 = 150.0;
const DISTURBANCE: f64 = 0.01;
/// Past this many instructions, the callee is no candidate at all.
const MAX_SIZE: u32 = 1500;
/// The frame of a callee whose body is not at hand: this part of what it runs, and no more than this.
const FRAME_PART: f64 = 0.2;
const USUAL_FRAME: f64 = 8.0;
/// No call spares more than its callee runs, and this much in the caller.
const CALLER_SIDE: f64 = 3.0;

/// The calls that one instruction made to one function.
#[derive(Debug)]
pub(super) struct Flow {
    pub site: CallId,
    /// `None` for a target of an indirect call that the program does not name.
    pub callee: Option<FunctionId>,
    /// The name of such a target, known or not.
    pub target: Option<String>,
    pub calls: f64,
    /// The instructions that the callee ran each time, if they were counted.
    pub work: Option<f64>,
    /// Its part of all the calls to the callee.
    pub part: f64,
    pub is_seen: bool,
    pub bar: Option<Bar>,
}

/// In the unit of [`Flow::calls`].
pub(super) struct Scale<'a> {
    /// The instructions of the whole run.
    pub total: f64,
    /// How often a function was entered.
    pub entries: Box<dyn Fn(FunctionId) -> f64 + 'a>,
    /// The instructions that it ran itself.
    pub work: Box<dyn Fn(FunctionId) -> f64 + 'a>,
}

pub(super) struct Estimator<'a> {
    program: &'a Program<'a>,
    pub costs: CostModel<'a>,
    /// For the modules beside the program.
    others: FxHashMap<*const Module, OnceLock<Analyzer<'a>>>,
}

impl<'a> Estimator<'a> {
    pub(super) fn new(program: &'a Program<'a>) -> Self {
        let others = program.other_inputs().map(|(_, it)| (std::ptr::from_ref(it.module), OnceLock::new()));
        Self { program, costs: CostModel::new(program), others: others.collect() }
    }

    /// A function's body, wherever in the build it is.
    fn home(&self, function: FunctionId) -> Option<(&Analyzer<'a>, Definition<'a>)> {
        let (definition, own) = (self.program.definition(function)?, self.costs.analyzer(function));
        let module: &'a Module = definition.input.module;
        let analyzer: &Analyzer<'a> = match self.others.get(&std::ptr::from_ref(module)) {
            Some(other) => other.get_or_init(|| Analyzer::new(module, own.settings().clone())),
            None => Some(own).filter(|own| std::ptr::eq(own.module(), module))?,
        };
        Some((analyzer, definition))
    }

    pub(super) fn effort(&self, function: FunctionId) -> Option<&Effort> {
        self.home(function).and_then(|(analyzer, definition)| analyzer.effort(definition.id).ok())
    }

    /// How often LLVM expects a call to run for one call of its function; never 0.
    pub(super) fn frequency(&self, site: CallId) -> f64 {
        self.costs.site(site).frequency().map_or(1.0, |it| it.relative.max(1e-9))
    }

    pub(super) fn saving(&self, site: CallId, callee: Option<FunctionId>) -> Saving {
        let plain: Site<'_> = self.costs.site(site);
        let home = callee.and_then(|it| self.home(it));
        home.map_or(plain, |(analyzer, it)| plain.calling(analyzer, it.id)).saving().unwrap_or_default()
    }

    pub(super) fn sites(&self, flows: &[Flow], scale: &Scale<'_>) -> FxHashMap<(usize, u32), SiteHeat> {
        let mut sites: FxHashMap<(usize, u32), SiteHeat> = FxHashMap::default();
        let mut by_callee: BTreeMap<FunctionId, Vec<&Flow>> = BTreeMap::new();
        let key = |site: CallId| (site.function.index(), site.call);
        for flow in flows {
            let effort: Option<&Effort> = flow.callee.and_then(|it| self.effort(it));
            let bar: Option<Bar> = flow.callee.and_then(|it| self.bar(it, effort)).or(flow.bar);
            let gain: f64 = flow.calls * self.per_call(flow, effort) / scale.total.max(1.0);
            let site: &mut SiteHeat = sites.entry(key(flow.site)).or_default();
            // One target that is a candidate makes an indirect call one.
            site.bar = if site.calls == 0.0 { bar } else { site.bar.and(bar) };
            site.calls += flow.calls;
            site.is_seen |= flow.is_seen;
            let is_void: bool = bar == Some(Bar::Size) || flow.target.is_some() && bar.is_some();
            site.share += if is_void { 0.0 } else { gain };
            match (&flow.target, flow.callee) {
                (None, Some(callee)) => by_callee.entry(callee).or_default().push(flow),
                (name, _) => site.targets.extend(name.clone().map(|name| (name, flow.calls))),
            }
        }
        for (callee, flows) in by_callee {
            let mut own: Vec<CallId> = flows.iter().map(|flow| flow.site).collect();
            own.sort_unstable();
            own.dedup();
            let (losses, growth): (BTreeMap<FunctionId, f64>, u64) = self.price(callee, scale);
            let gain = |calls: &[CallId], sites: &FxHashMap<_, SiteHeat>| {
                calls.iter().map(|&it| sites[&key(it)].share).sum::<f64>()
            };
            // The callers in other modules are taken to be like those here.
            let part: f64 = flows.iter().map(|flow| flow.part).sum::<f64>().clamp(1e-9, 1.0);
            let callee_share: f64 = (gain(&own, &sites) - losses.values().sum::<f64>()).max(0.0) / part;
            for calls in own.chunk_by(|one, other| one.function == other.function) {
                let loss: f64 = losses.get(&calls[0].function).copied().unwrap_or(0.0);
                let left: f64 = (1.0 - loss / gain(calls, &sites).max(f64::MIN_POSITIVE)).max(0.0);
                for &call in calls {
                    let site: &mut SiteHeat = sites.entry(key(call)).or_default();
                    (site.share, site.callee_share, site.growth) = (site.share * left, callee_share, growth);
                }
            }
        }
        sites
    }

    /// The instructions that inlining spares each time.
    fn per_call(&self, flow: &Flow, effort: Option<&Effort>) -> f64 {
        let saving: Saving = self.saving(flow.site, flow.callee);
        let spared: f64 = match effort {
            Some(_) => {
                (saving.overhead + saving.folded) / (1.0 + (f64::from(saving.growth) / HALF_SIZE).powi(2))
            }
            None => saving.overhead + flow.work.map_or(0.0, |it| (it * FRAME_PART).min(USUAL_FRAME)),
        };
        flow.work.or(effort.map(|it| it.per_call)).map_or(spared, |work| spared.min(work + CALLER_SIDE))
    }

    /// What inlining a callee everywhere costs: the part of the run that each caller spends on a larger frame and
    /// on worse registers, and the bytes of code.
    fn price(&self, callee: FunctionId, scale: &Scale<'_>) -> (BTreeMap<FunctionId, f64>, u64) {
        let (program, mut losses): (&Program<'_>, BTreeMap<FunctionId, f64>) =
            (self.program, BTreeMap::new());
        let Some(effort) = self.effort(callee) else { return (losses, 0) };
        let mut growth: f64 = 0.0;
        for site in program.calls_to(callee).map(|edge| program.site(edge)) {
            let saving: Saving = self.saving(site, Some(callee));
            let loss: &mut f64 = losses.entry(site.function).or_default();
            let frame: f64 = saving.caller_frame * (scale.entries)(site.function);
            let size: f64 = (f64::from(saving.growth) / DISTURBING_SIZE).min(1.0);
            let disturbance: f64 = DISTURBANCE * size * size * (scale.work)(site.function);
            *loss = loss.max((frame + disturbance) / scale.total.max(1.0));
            growth += f64::from(saving.growth);
        }
        let node = &program.graph[callee];
        if node.symbol.linkage.is_local() && node.referrer.is_none() {
            growth -= f64::from(effort.size);
        }
        (losses, (growth * BYTES_PER_INSTRUCTION) as u64)
    }

    fn bar(&self, callee: FunctionId, effort: Option<&Effort>) -> Option<Bar> {
        let definition: Option<Definition<'_>> = self.program.definition(callee);
        let calls_itself = |it: Definition<'_>| {
            it.body.calls.iter().any(|call| call.callee == inlinewhy_ir::Callee::Symbol(it.id))
        };
        match effort {
            Some(it) if it.size > MAX_SIZE => Some(Bar::Size),
            _ if is_library(self.program, callee) => Some(Bar::Library),
            _ => definition.is_some_and(calls_itself).then_some(Bar::Recursion),
        }
    }
}

/// Whether it belongs to the system or to a standard library, so that the user can change nothing about it.
pub(super) fn is_library(program: &Program<'_>, function: FunctionId) -> bool {
    let name: &str = program.symbol(function);
    match program.definition(function).map(|it| it.input.module.subprogram(it.id)) {
        Some(Some(source)) => location::is_system(&source.file),
        Some(None) => symbol::is_standard(name),
        None => is_library_name(name),
    }
}

pub(super) fn is_library_name(name: &str) -> bool {
    symbol::is_reserved(name)
        || symbol::is_in_c_library(name)
        || symbol::rust_crate(name).is_some_and(|it| symbol::is_standard_crate(&it))
}
