//! Turns verdicts into findings: what becomes of each call, whether it matters, and what to do.

pub(crate) mod before_after;
pub(crate) mod candidates;
mod costly;
pub(crate) mod device;
pub(crate) mod diagnose;
mod indirect;
pub(crate) mod library_callers;
mod lost_features;
mod modules;
mod near_edge;
pub(crate) mod not_followed;
mod reproducer;
mod severity;
mod stays;
mod summary;
mod upgrade;

use rayon::prelude::*;

use self::candidates::{Candidate, Gathered, Scope};
use crate::cost::model::CostModel;
use crate::finding::diagnosis::Diagnosis;
use crate::finding::{heat, render};
use crate::program::Program;
use crate::program::call_site::Model;
use crate::question::{Question, Selection};
use crate::types::{Finding, Severity};

/// Below this many findings, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 32;

impl Program<'_> {
    /// The calls that someone should act on; with [`Options::notes`](crate::Options::notes), the
    /// harmless ones too. The worst come first, in the same order for any number of threads.
    #[must_use]
    pub fn check(&self) -> Vec<Finding> {
        let mut diagnoses: Vec<Diagnosis> = self.diagnoses();
        heat::conclude(&mut diagnoses, self.options.notes);
        render::ranked(library_callers::merge(diagnoses))
    }

    pub(crate) fn diagnoses(&self) -> Vec<Diagnosis> {
        let mut diagnoses: Vec<Diagnosis> = match self.options.upgrade_to {
            Some(llvm) => upgrade::diagnoses(self, llvm),
            None => {
                let scope: Scope = if self.options.notes { Scope::Notes } else { Scope::Alarms };
                let calls = self.diagnose(scope, &|_| true).into_iter();
                calls
                    .chain(indirect::diagnoses(self, None))
                    .chain(lost_features::diagnoses(self, None))
                    .collect()
            }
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
        let [caller, callee] = [caller, callee].map(|name| name.map(str::to_owned));
        let mut diagnoses: Vec<Diagnosis> = self.answers(&Question { caller, callee, at: None });
        heat::conclude(&mut diagnoses, true);
        render::ranked(diagnoses)
    }

    pub(crate) fn answers(&self, question: &Question) -> Vec<Diagnosis> {
        let asked: Selection<'_> = Selection::new(self, question);
        let mut diagnoses: Vec<Diagnosis> =
            self.diagnose_with(Scope::Everything, Some(&asked), &|_| true, &|_, _| {});
        diagnoses.extend(indirect::diagnoses(self, Some(&asked)));
        diagnoses.extend(lost_features::diagnoses(self, Some(&asked)));
        diagnoses
    }

    pub(crate) fn diagnose(
        &self,
        scope: Scope,
        wanted: &(dyn Fn(&Candidate) -> bool + Sync),
    ) -> Vec<Diagnosis> {
        self.diagnose_with(scope, None, wanted, &|_, _| {})
    }

    /// The diagnoses of the `wanted` candidates among those `asked` about, each passed through `amend`.
    pub(crate) fn diagnose_with(
        &self,
        scope: Scope,
        asked: Option<&Selection<'_>>,
        wanted: &(dyn Fn(&Candidate) -> bool + Sync),
        amend: &(dyn Fn(&Candidate, &mut Diagnosis) + Sync),
    ) -> Vec<Diagnosis> {
        let model: Model<'_> = Model::new(self);
        let Gathered { forecast, candidates, undecided, not_followed } =
            candidates::gather(&model, scope, asked);
        let costs: CostModel<'_> = CostModel::new(self);
        let least: Severity = if scope == Scope::Alarms { Severity::Warning } else { Severity::Note };
        let diagnose = |candidate: &Candidate| {
            let mut diagnosis: Diagnosis =
                wanted(candidate).then(|| diagnose::at_least(least, &forecast, candidate))??;
            costly::weigh(&model, &costs, candidate, &mut diagnosis);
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
