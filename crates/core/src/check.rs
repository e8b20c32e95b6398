//! Turns verdicts into findings: what becomes of each call, whether it matters, and what to do.

pub(crate) mod before_after;
pub(crate) mod candidates;
pub(crate) mod device;
pub(crate) mod diagnose;
mod modules;
pub(crate) mod not_followed;
mod reproducer;
mod severity;
mod summary;
mod upgrade;

use rayon::prelude::*;

use self::candidates::{Candidate, Gathered, Scope};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::render;
use crate::program::call_site::Model;
use crate::program::{FunctionId, Program};
use crate::symbol;
use crate::types::{Finding, Severity};

/// Below this many findings, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 32;

impl Program<'_> {
    /// The calls that someone should act on; with [`Options::notes`](crate::Options::notes), the
    /// harmless ones too. The worst come first, in the same order for any number of threads.
    #[must_use]
    pub fn check(&self) -> Vec<Finding> {
        render::ranked(self.diagnoses())
    }

    pub(crate) fn diagnoses(&self) -> Vec<Diagnosis> {
        let mut diagnoses: Vec<Diagnosis> = match self.options.upgrade_to {
            Some(llvm) => upgrade::diagnoses(self, llvm),
            None => self.diagnose(if self.options.notes { Scope::Notes } else { Scope::Alarms }, &|_| true),
        };
        diagnoses.extend(modules::unoptimized(self));
        diagnoses.extend(modules::stripped(self));
        diagnoses.extend(device::diagnoses(self));
        diagnoses
    }

    /// Everything about the calls that match, eligible ones too. A name is a symbol, or part of a
    /// demangled name. `caller` also matches a function that the call only passes through.
    #[must_use]
    pub fn explain(&self, caller: Option<&str>, callee: Option<&str>) -> Vec<Finding> {
        let callees: Vec<bool> = self.matching(callee);
        let callers: Vec<bool> = self.matching(caller);
        let wanted = |candidate: &Candidate| {
            let inlined = || {
                diagnose::via(self, candidate).iter().any(|name| {
                    caller.is_some_and(|caller| name.name.contains(caller) || name.symbol == caller)
                })
            };
            callees[self.callee(candidate.edge()).index()]
                && (callers[candidate.copy.holder.index()] || inlined())
        };
        render::ranked(self.diagnose_with(Scope::Everything, caller.map(|_| &*callers), &wanted, &|_, _| {}))
    }

    /// For each function, whether a name picks it. An exact symbol picks only itself.
    pub(crate) fn matching(&self, name: Option<&str>) -> Vec<bool> {
        let functions = self.graph.node_indices();
        let Some(name) = name else { return functions.map(|_| true).collect() };
        let exact: bool = functions.clone().any(|function| self.symbol(function) == name);
        let picks = |function: FunctionId| match self.symbol(function) {
            symbol if exact => symbol == name,
            symbol => symbol::demangle(symbol).contains(name),
        };
        functions.map(picks).collect()
    }

    pub(crate) fn diagnose(
        &self,
        scope: Scope,
        wanted: &(dyn Fn(&Candidate) -> bool + Sync),
    ) -> Vec<Diagnosis> {
        self.diagnose_with(scope, None, wanted, &|_, _| {})
    }

    /// The diagnoses of the `wanted` candidates, each passed through `amend`.
    pub(crate) fn diagnose_with(
        &self,
        scope: Scope,
        callers: Option<&[bool]>,
        wanted: &(dyn Fn(&Candidate) -> bool + Sync),
        amend: &(dyn Fn(&Candidate, &mut Diagnosis) + Sync),
    ) -> Vec<Diagnosis> {
        let model: Model<'_> = Model::new(self);
        let Gathered { forecast, candidates, undecided, not_followed } =
            candidates::gather(&model, scope, callers);
        let least: Severity = if scope == Scope::Alarms { Severity::Warning } else { Severity::Note };
        let diagnose = |candidate: &Candidate| {
            let mut diagnosis: Diagnosis =
                wanted(candidate).then(|| diagnose::at_least(least, &forecast, candidate))??;
            amend(candidate, &mut diagnosis);
            Some(diagnosis)
        };
        let mut diagnoses: Vec<Diagnosis> = match candidates.len() {
            ..PARALLEL_FROM => candidates.iter().filter_map(diagnose).collect(),
            _ => candidates.par_iter().filter_map(diagnose).collect(),
        };
        diagnoses.extend(modules::undecided(&model, &undecided));
        diagnoses.extend(not_followed::diagnosis(&model, &not_followed));
        diagnoses
    }
}
