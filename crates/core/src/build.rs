//! A build: modules, how they are linked, and their IR before and after inlining.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::before_after;
use crate::finding::diagnosis::Diagnosis;
use crate::heat::Reading;
use crate::options::Options;
use crate::program::Program;
use crate::program::input::Unit;
use crate::program::stage::Stage;
use crate::rules::indirect_call;
use crate::types::{Heat, Outcome, Severity, Summary};

/// How LLVM can inline from one module of a [`Build`] into another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Linking {
    /// Not at all: each module stands alone.
    Separate,
    /// The modules are a whole program, which LTO links: one for each target and GPU.
    Program,
    /// The modules are all the codegen units of a Rust crate, between which ThinLTO inlines.
    Crate,
}

pub(crate) type Finder<'a> = &'a dyn Fn(&Program<'_>) -> Vec<Diagnosis>;

/// The modules of one compilation or link.
///
/// What stays a call is read off the optimised IR. The IR before inlining adds only what has left no
/// trace there: inlines forced against a rule. When there is no optimised IR, it is all we have.
#[derive(Debug)]
pub struct Build<'m> {
    pub(crate) options: Options,
    pub(crate) linking: Linking,
    /// The units whose calls are reported, and their programs.
    pub(crate) latest: Vec<Unit<'m>>,
    programs: Vec<Program<'m>>,
    /// The same code before inlining.
    earlier: Vec<Unit<'m>>,
    earlier_programs: OnceLock<Vec<Program<'m>>>,
    /// Whether `latest` has only IR before inlining.
    is_unfinished: bool,
}

impl<'m> Build<'m> {
    /// Units marked [`Stage::BeforeInlining`] are the earlier IR of those marked [`Stage::Optimized`]. Under
    /// [`Linking::Program`], so is an unmarked unit before inlining if an optimised one has the same source.
    #[must_use]
    pub fn new(units: &[Unit<'m>], linking: Linking, options: &Options) -> Self {
        let mut units: Vec<Unit<'m>> = units.to_vec();
        if linking == Linking::Program {
            mark_stages(&mut units);
        }
        let (mut earlier, mut latest): (Vec<Unit<'m>>, Vec<Unit<'m>>) =
            units.iter().partition(|unit| unit.stage == Some(Stage::BeforeInlining));
        // Another LLVM would start from the IR before inlining.
        let is_unfinished: bool = !earlier.is_empty() && (latest.is_empty() || options.upgrade_to.is_some());
        if is_unfinished {
            latest.retain(|unit| unit.stage.is_none());
            latest.append(&mut earlier);
        }
        latest.iter_mut().for_each(|unit| unit.is_linked = linking == Linking::Crate);
        let programs: Vec<Program<'m>> = programs(&latest, linking, options);
        Self {
            options: options.clone(),
            linking,
            latest,
            programs,
            earlier,
            earlier_programs: OnceLock::new(),
            is_unfinished,
        }
    }

    /// Says that a link optimises this code again, and is checked too. The calls that stay are then the
    /// link's to report, and only forced inlines are left for this build.
    #[must_use]
    pub fn superseded(self) -> Self {
        if self.options.upgrade_to.is_some() {
            return self;
        }
        let earlier: Vec<Unit<'m>> = if self.is_unfinished { self.latest } else { self.earlier };
        Self { latest: Vec::new(), programs: Vec::new(), earlier, ..self }
    }

    /// The programs of the latest IR.
    #[must_use]
    pub fn programs(&self) -> &[Program<'m>] {
        &self.programs
    }

    /// The programs of the same code before inlining.
    pub(crate) fn earlier_programs(&self) -> &[Program<'m>] {
        // A run knows nothing of the calls that were inlined.
        let options = || Options { hotness: None, ..self.options.clone() };
        self.earlier_programs.get_or_init(|| programs(&self.earlier, self.linking, &options()))
    }

    /// The totals of the latest IR.
    #[must_use]
    pub fn summary(&self) -> Summary {
        let mut summary: Summary = Summary::default();
        for part in self.programs.iter().map(Program::summary) {
            summary.modules += part.modules;
            summary.functions += part.functions;
            summary.calls += part.calls;
            summary.unoptimized_modules += part.unoptimized_modules;
            summary.matched.add(&part.matched);
            summary.notices.extend(part.notices);
            part.stays.into_iter().for_each(|(rule, calls)| *summary.stays.entry(rule).or_default() += calls);
        }
        summary
    }

    /// What the profile says of all the calls to the function with this symbol: [`Options::hotness`], or else the
    /// counts that PGO left in the IR. `None` without a profile, or without such a call.
    #[must_use]
    pub fn heat_of_calls_to(&self, callee: &str) -> Option<Heat> {
        let reading = |program: &Program<'_>| {
            program.heats()?;
            let named = program.graph.node_indices().filter(|&it| program.symbol(it) == callee);
            program.reading(named.flat_map(|it| program.calls_to(it)).map(|edge| program.site(edge)))
        };
        self.programs.iter().filter_map(reading).reduce(Reading::and).map(|it| it.heat)
    }

    pub(crate) fn diagnoses(&self) -> Vec<Diagnosis> {
        self.diagnose_stages(&|program| program.diagnoses())
    }

    /// What `find` gives for the latest IR, and the forced inlines that it gives for the earlier.
    pub(crate) fn diagnose_stages(&self, find: Finder<'_>) -> Vec<Diagnosis> {
        let mut diagnoses: Vec<Diagnosis> = self.diagnose(&self.latest, &self.programs, find);
        before_after::drop_unfounded_remedies(&mut diagnoses, self.earlier_programs());
        let mut forced: Vec<Diagnosis> = self.diagnose(&self.earlier, self.earlier_programs(), find);
        forced.retain(|diagnosis| diagnosis.outcome == Outcome::Forced);
        before_after::merge(diagnoses, forced)
    }

    /// The programs of one stage: each alone, where its calls are certain, and then the calls between them.
    fn diagnose(&self, units: &[Unit<'m>], programs: &[Program<'m>], find: Finder<'_>) -> Vec<Diagnosis> {
        let is_split: bool = self.linking == Linking::Crate && units.len() > 1;
        let linked: Vec<Program<'m>> =
            if is_split { Program::link_units(units, &self.options) } else { Vec::new() };
        // These come first: they know the callee's body, or a pointer's targets, which its caller's module does not.
        let is_indirect = |it: &Diagnosis| is_split && it.rule.id == indirect_call::RULE.id;
        let is_across = |it: &Diagnosis| it.details.callee_module.is_some() || is_indirect(it);
        let across: Vec<Diagnosis> = linked.iter().flat_map(find).filter(is_across).collect();
        let pair = |it: &Diagnosis| (it.caller.clone(), it.callee.clone());
        let answered: FxHashSet<_> = across.iter().map(pair).collect();
        let is_open = |it: &Diagnosis| {
            !is_indirect(it) && (it.severity > Severity::Note || !answered.contains(&pair(it)))
        };
        let mut diagnoses: Vec<Diagnosis> =
            before_after::merge(across, programs.iter().flat_map(find).filter(is_open));
        demote_discarded(&mut diagnoses, || {
            programs.iter().chain(&linked).flat_map(Program::discarded).collect()
        });
        diagnoses
    }
}

/// Makes a note of each finding in a function that the linker discards.
pub(crate) fn demote_discarded<'m>(
    diagnoses: &mut [Diagnosis],
    discarded: impl FnOnce() -> FxHashSet<&'m str>,
) {
    if diagnoses.iter().any(|diagnosis| diagnosis.severity > Severity::Note) {
        let dead: FxHashSet<&str> = discarded();
        for diagnosis in diagnoses.iter_mut().filter(|diagnosis| diagnosis.severity > Severity::Note) {
            if diagnosis.caller.as_ref().is_some_and(|caller| dead.contains(&*caller.symbol)) {
                (diagnosis.severity, diagnosis.details.is_discarded) = (Severity::Note, true);
            }
        }
    }
}

fn programs<'m>(units: &[Unit<'m>], linking: Linking, options: &Options) -> Vec<Program<'m>> {
    match (linking, units) {
        (Linking::Program, _) => Program::link_units(units, options),
        // One module, or none, is not worth starting threads for.
        (_, [] | [_]) => units.iter().map(|&unit| Program::of_unit(unit, options)).collect(),
        _ => units.par_iter().map(|&unit| Program::of_unit(unit, options)).collect(),
    }
}

/// Marks the unmarked units that are one source file before inlining and after it.
fn mark_stages(units: &mut [Unit<'_>]) {
    let mut by_source: FxHashMap<(&str, &str, Option<&str>), Vec<usize>> = FxHashMap::default();
    for (index, Unit { input, cpu, .. }) in units.iter().enumerate().filter(|(_, unit)| unit.stage.is_none())
    {
        by_source.entry((&input.module.source_filename, &input.module.triple, *cpu)).or_default().push(index);
    }
    by_source.retain(|(source, ..), indexes| !source.is_empty() && indexes.len() > 1);
    for indexes in by_source.into_values() {
        let stages: Vec<Stage> = indexes.iter().map(|&index| Stage::of(units[index].input.module)).collect();
        if stages.contains(&Stage::BeforeInlining) && stages.contains(&Stage::Optimized) {
            indexes.into_iter().zip(stages).for_each(|(index, stage)| units[index].stage = Some(stage));
        }
    }
}
