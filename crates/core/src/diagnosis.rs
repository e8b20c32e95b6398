//! Turns verdicts into findings: what becomes of each call, whether it matters, and what to do.

pub(crate) mod cases;
pub(crate) mod describe;
pub(crate) mod fixes;
pub(crate) mod labels;
pub(crate) mod modules;
mod severity;
mod upgrade;

use rayon::prelude::*;

use self::cases::{Case, Scope};
use crate::model::Model;
use crate::program::{FunctionId, Program};
use crate::{Finding, Severity};

/// Below this many findings, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 32;

impl Program<'_> {
    /// The calls that someone should act on; with [`Options::notes`](crate::Options::notes), the
    /// harmless ones too. The worst come first, in the same order for any number of threads.
    #[must_use]
    pub fn check(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = match self.options.upgrade_to {
            Some(llvm) => upgrade::findings(self, llvm),
            None => self.findings(if self.options.notes { Scope::Notes } else { Scope::Alarms }, &|_| true),
        };
        findings.extend(modules::unoptimized(self));
        findings.extend(crate::device::findings(self));
        sort(&mut findings);
        findings
    }

    /// Everything about the calls that match, eligible ones too. A name is a symbol, or part of a
    /// demangled name. `caller` also matches a function that the call only passes through.
    #[must_use]
    pub fn explain(&self, caller: Option<&str>, callee: Option<&str>) -> Vec<Finding> {
        let callees: Vec<bool> = self.matching(callee);
        let callers: Vec<bool> = self.matching(caller);
        let mut findings: Vec<Finding> = self.findings(Scope::Everything, &|case| {
            let inlined = || {
                describe::via(self, case).iter().any(|name| {
                    caller.is_some_and(|caller| name.name.contains(caller) || name.symbol == caller)
                })
            };
            callees[self.callee(case.edge()).index()] && (callers[case.landing.holder.index()] || inlined())
        });
        sort(&mut findings);
        findings
    }

    /// For each function, whether a name picks it. An exact symbol picks only itself.
    pub(crate) fn matching(&self, name: Option<&str>) -> Vec<bool> {
        let functions = self.graph.node_indices();
        let Some(name) = name else { return functions.map(|_| true).collect() };
        let exact: bool = functions.clone().any(|function| self.symbol(function) == name);
        let picks = |function: FunctionId| match self.symbol(function) {
            symbol if exact => symbol == name,
            symbol => crate::demangle(symbol).contains(name),
        };
        functions.map(picks).collect()
    }

    pub(crate) fn findings(&self, scope: Scope, wanted: &(dyn Fn(&Case) -> bool + Sync)) -> Vec<Finding> {
        self.findings_with(scope, wanted, &|_, _| {})
    }

    /// The findings for the `wanted` cases, each passed through `amend`.
    pub(crate) fn findings_with(
        &self,
        scope: Scope,
        wanted: &(dyn Fn(&Case) -> bool + Sync),
        amend: &(dyn Fn(&Case, &mut Finding) + Sync),
    ) -> Vec<Finding> {
        let model: Model<'_> = Model::new(self);
        let (forecast, cases, undecided) = cases::gather(&model, scope);
        let describe = |case: &Case| {
            let grade: severity::Grade = wanted(case).then(|| severity::grade(&forecast, case))?;
            (scope != Scope::Alarms || grade.severity > Severity::Note).then(|| {
                let mut finding: Finding = describe::finding(&forecast, case, &grade);
                amend(case, &mut finding);
                finding
            })
        };
        let mut findings: Vec<Finding> = match cases.len() {
            ..PARALLEL_FROM => cases.iter().filter_map(describe).collect(),
            _ => cases.par_iter().filter_map(describe).collect(),
        };
        findings.extend(modules::undecided(&model, &undecided));
        findings
    }
}

/// The finding for a case that is known from elsewhere, such as a log.
pub(crate) fn finding(forecast: &crate::outcome::settle::Forecast<'_>, case: &Case) -> Finding {
    describe::finding(forecast, case, &severity::grade(forecast, case))
}

pub(crate) fn sort(findings: &mut [Finding]) {
    findings.sort_by(|one, other| {
        (other.severity, other.harm).cmp(&(one.severity, one.harm)).then_with(|| {
            (&one.module, &one.caller, &one.callee, one.rule).cmp(&(
                &other.module,
                &other.caller,
                &other.callee,
                other.rule,
            ))
        })
    });
}
