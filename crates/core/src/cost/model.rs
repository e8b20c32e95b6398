//! The cost model's answers for the calls of a program.

use std::sync::OnceLock;

use inlinewhy_cost::{Analysis, Analyzer, NoFigure, OptLevel, Settings, Site, WhatIf};
use rayon::prelude::*;

use crate::program::front_end::is_from_rustc;
use crate::program::{CallId, FunctionId, Node, Program, ProgramModule};

const CALLS_PER_ROUND: usize = 512;
const CALLS_PER_TASK: usize = 32;

/// Keeps the functions that it has decoded and the calls that it has costed, so share one between threads.
/// Making one decodes nothing.
pub(crate) struct CostModel<'a> {
    program: &'a Program<'a>,
    /// For each module.
    analyzers: Vec<OnceLock<Analyzer<'a>>>,
}

impl<'a> CostModel<'a> {
    pub(crate) fn new(program: &'a Program<'a>) -> Self {
        Self { program, analyzers: program.units.iter().map(|_| OnceLock::new()).collect() }
    }

    /// That of the module which holds a function.
    pub(crate) fn analyzer(&self, function: FunctionId) -> &Analyzer<'a> {
        let unit: &ProgramModule<'a> = self.program.unit(function);
        self.analyzers[self.program.unit_index(function)]
            .get_or_init(|| Analyzer::new(unit.module, self.program.cost_settings(unit)))
    }

    /// A call, with the definition that the link gives its callee.
    pub(crate) fn site(&self, call: CallId) -> Site<'_> {
        let site: Site<'_> =
            self.analyzer(call.function).site(self.program.graph[call.function].id, call.call as usize);
        let Some(callee) = self.program.named_callee(call) else { return site };
        let node: &Node<'_> = &self.program.graph[callee];
        site.calling(self.analyzer(callee), node.id)
            .with_sole_use(node.callers == 1 && node.referrer.is_none())
    }

    /// The figures of a call as it stands.
    pub(crate) fn analyze(&self, call: CallId) -> Result<Analysis, NoFigure> {
        self.site(call).analyze(&WhatIf::default())
    }

    /// The figures of many calls, in their order. They are worked out in rounds, and a function is freed
    /// after the last round that needs it, since a whole module takes much memory once it is decoded.
    pub(crate) fn analyze_all(&mut self, calls: &[CallId]) -> Vec<Result<Analysis, NoFigure>> {
        let program: &Program<'_> = self.program;
        let functions =
            |call: &CallId| [Some(call.function), program.named_callee(*call)].into_iter().flatten();
        let rounds = || calls.chunks(CALLS_PER_ROUND).enumerate();
        let mut last_round: Vec<usize> = vec![0; program.graph.node_count()];
        for (round, calls) in rounds() {
            calls.iter().flat_map(functions).for_each(|function| last_round[function.index()] = round);
        }
        let mut all: Vec<Result<Analysis, NoFigure>> = Vec::with_capacity(calls.len());
        for (round, calls) in rounds() {
            all.par_extend(calls.par_iter().with_min_len(CALLS_PER_TASK).map(|&call| self.analyze(call)));
            for function in calls.iter().flat_map(functions).filter(|it| last_round[it.index()] == round) {
                if let Some(analyzer) = self.analyzers[program.unit_index(function)].get_mut() {
                    analyzer.forget(program.graph[function].id);
                }
            }
        }
        all
    }
}

impl Program<'_> {
    fn cost_settings(&self, unit: &ProgramModule<'_>) -> Settings {
        let level: OptLevel = self.stated_level(unit).unwrap_or_else(|| usual_level(unit));
        let mut settings: Settings = Settings::new(self.version.llvm, level);
        settings.cpu.clone_from(&self.options.cpu);
        if let Some(flags) = unit.given.flags {
            flags.llvm_options.iter().for_each(|option| _ = settings.flags.read(option));
            settings.is_position_independent = unit.module.flag("PIC Level").is_some_and(|level| level != 0);
        }
        settings
    }

    fn stated_level(&self, unit: &ProgramModule<'_>) -> Option<OptLevel> {
        self.options.opt_level.or_else(|| match unit.given.flags?.opt_level.as_deref()? {
            "" | "g" => Some(OptLevel::O1),
            "4" | "fast" => Some(OptLevel::O3),
            level => level.parse().ok(),
        })
    }

    /// The level that costs are worked out for, if nothing says which it is.
    #[must_use]
    pub fn assumed_opt_level(&self) -> Option<OptLevel> {
        self.units.iter().find(|unit| self.stated_level(unit).is_none()).map(usual_level)
    }
}

/// That of a release build.
fn usual_level(unit: &ProgramModule<'_>) -> OptLevel {
    if is_from_rustc(unit.module) { OptLevel::O3 } else { OptLevel::O2 }
}
