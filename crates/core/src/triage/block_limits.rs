//! Adds to a check the refusals that only the remarks show.

use inlinewhy_targets::Arch;
use rustc_hash::FxHashSet;

use super::choose;
use super::history::History;
use super::match_ir::IrIndex;
use crate::build::Build;
use crate::finding::diagnosis::Diagnosis;
use crate::finding::{heat, render};
use crate::log::Log;
use crate::program::Program;
use crate::program::stage::Stage;
use crate::rules::Kind;
use crate::types::{Finding, Severity};

/// What [`Build::check`] finds, and the calls that AMDGPU's block limit kept, according to the remarks of the same
/// build. Later passes merge blocks, so the optimised IR may be under a limit that the inliner met.
#[must_use]
pub fn check_with_remarks(log: &Log, build: &Build<'_>) -> Vec<Finding> {
    let mut diagnoses: Vec<Diagnosis> = build.diagnoses();
    add_limited(log, build, &mut diagnoses);
    heat::conclude(&mut diagnoses, build.options.notes);
    render::ranked(diagnoses)
}

/// The same, by the remarks that came with the build's own units.
pub(crate) fn add_block_limits(build: &Build<'_>, diagnoses: &mut Vec<Diagnosis>) {
    let units = build.latest.iter().filter(|it| Arch::of_triple(&it.input.module.triple) == Arch::Amdgpu);
    let mut logs: Vec<&Log> = units.filter_map(|unit| unit.remarks).collect();
    logs.dedup_by(|one, other| std::ptr::eq(*one, *other));
    logs.into_iter().for_each(|log| add_limited(log, build, diagnoses));
}

fn add_limited(log: &Log, build: &Build<'_>, diagnoses: &mut Vec<Diagnosis>) {
    let programs: Vec<&Program<'_>> = build.programs().iter().collect();
    let mut staying: FxHashSet<(&str, &str)> = FxHashSet::default();
    for program in &programs {
        let is_final = |&edge: &_| program.unit(program.caller(edge)).stage == Stage::Optimized;
        let symbols = |edge| (program.symbol(program.caller(edge)), program.symbol(program.callee(edge)));
        staying.extend(program.graph.edge_indices().filter(is_final).map(symbols));
    }
    let explained: FxHashSet<(&str, &str)> = diagnoses
        .iter()
        .filter(|it| it.severity > Severity::Note || it.rule.kind == Kind::Limit)
        .map(call)
        .collect();

    let history: History<'_> = History::new(log);
    let mut limited: Vec<Diagnosis> =
        choose::all(&IrIndex::new(&history, &programs, programs.len()), &build.options, None);
    limited.retain(|it| {
        it.rule.kind == Kind::Limit
            && (build.options.notes || it.severity > Severity::Note)
            && staying.contains(&call(it))
            && !explained.contains(&call(it))
    });
    let answered: FxHashSet<(&str, &str)> = limited.iter().map(call).collect();
    diagnoses.retain(|it| it.rule.kind != Kind::Eligible || !answered.contains(&call(it)));
    diagnoses.append(&mut limited);
}

fn call(diagnosis: &Diagnosis) -> (&str, &str) {
    (diagnosis.caller.as_ref().map_or("", |caller| &caller.symbol), &diagnosis.callee.symbol)
}
