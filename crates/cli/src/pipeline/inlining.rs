//! Compares what modules have inlined with an earlier build. Their records are enough for that, so only a module
//! that has lost an inline is read again, to say why.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use inlinewhy_core::{Build, InliningRecord};
use inlinewhy_report::{EarlierInlining, InputError, ModuleChange, Report};

use super::{Pipeline, programs};
use crate::input::load::{self, LoadedModule};
use crate::input::origin::group_by_build;
use crate::input::walk::{InputFile, Inputs};
use crate::util::parallel;

const DAMAGED: &str = "its record of what was inlined is damaged, or from a later inlinewhy";

/// The record of each module, by its place among them.
pub(super) fn records<'a>(
    build: &Build<'_>,
    modules: impl Iterator<Item = Option<&'a LoadedModule>>,
) -> Vec<Option<InliningRecord>> {
    let mut records: HashMap<*const inlinewhy_ir::Module, InliningRecord> = build
        .record_inlining()
        .into_iter()
        .map(|(module, record)| (std::ptr::from_ref(module), record))
        .collect();
    modules.map(|loaded| records.remove(&std::ptr::from_ref(&loaded?.module))).collect()
}

/// Adds the records of a build to a report on it.
pub(super) fn add_records(report: &mut Report, build: &Build<'_>, modules: &[LoadedModule]) {
    for (loaded, record) in modules.iter().zip(records(build, modules.iter().map(Some))) {
        record.into_iter().for_each(|record| report.inlining.add(&loaded.name, record));
    }
}

/// What the records of a report show. One that cannot be read is an error in it.
pub(super) fn changes(earlier: &EarlierInlining, report: &mut Report) -> Vec<ModuleChange> {
    let mut all: Vec<ModuleChange> = Vec::new();
    for (module, record) in report.inlining.records() {
        match earlier.inventory().changes(module, record) {
            Some(changes) => all.extend(changes.into_iter().map(|change| (change, None).into())),
            None => report.errors.push(InputError::new(module, DAMAGED)),
        }
    }
    all
}

pub(super) fn has_loss(changes: &[ModuleChange]) -> bool {
    changes.iter().any(|it| it.change.is_loss())
}

impl Pipeline {
    /// The changes in the modules of one build that still have the records in `report`, each loss explained.
    pub(super) fn explain_changes(
        &self,
        earlier: &EarlierInlining,
        mut modules: Vec<LoadedModule>,
        report: &Report,
    ) -> Result<Vec<ModuleChange>, InputError> {
        let others: Vec<LoadedModule> = modules.extract_if(.., |loaded| loaded.is_beside()).collect();
        // What is wrong with a log was said when the module was first read.
        load::add_remarks(&mut modules, &mut Vec::new());
        parallel::guarded(modules.first().map_or("", |first| &first.name), || {
            let beside = programs::beside(&modules, &others);
            let build: Build<'_> = self.build_beside(&modules, &beside);
            let is_as_recorded = |module: &str, record: &InliningRecord| report.inlining.has(module, record);
            Ok(build
                .inlining_changes(earlier.inventory(), &is_as_recorded)
                .into_iter()
                .map(Into::into)
                .collect())
        })
    }

    /// Compares a finished report with an earlier one. `builds` has the files of each build in it, if they are known;
    /// otherwise they are looked for where the report says that they were.
    pub fn compare_inlining(
        &self,
        earlier: &EarlierInlining,
        report: &mut Report,
        builds: Option<Vec<Vec<InputFile>>>,
    ) {
        let mut changes: Vec<ModuleChange> = changes(earlier, report);
        let losing = changes.iter().filter(|it| it.change.is_loss());
        let files: BTreeSet<String> = losing.map(|it| it.file().to_owned()).collect();
        let mut builds: Vec<Vec<InputFile>> = builds.unwrap_or_else(|| builds_of(&files));
        builds.retain(|build| build.iter().any(|file| files.contains(&file.name)));
        self.context.start_threads(builds.iter().flatten().map(|file| file.bytes).sum());
        // A file that is gone or has changed only leaves a finding less to say.
        let explained = parallel::map(&builds, |files| {
            let modules: Vec<LoadedModule> =
                load::files(files, self.context.loader, self.criteria.link, &mut Vec::new());
            self.explain_changes(earlier, modules, report)
        });
        let explained =
            explained.into_iter().filter_map(|it| it.map_err(|error| report.errors.push(error)).ok());
        let explained: Vec<ModuleChange> = explained.flatten().collect();
        let modules: HashSet<&str> = explained.iter().map(|it| it.change.module()).collect();
        changes.retain(|it| !modules.contains(it.change.module()));
        changes.extend(explained);
        report.inlining.changes = changes;
        report.mark_compared(earlier);
    }
}

/// A file that `--keep` saved is judged with the rest of its build.
fn builds_of(files: &BTreeSet<String>) -> Vec<Vec<InputFile>> {
    let paths: Vec<PathBuf> = files.iter().map(PathBuf::from).filter(|path| path.is_file()).collect();
    let (kept, mut all): (Vec<InputFile>, Vec<InputFile>) =
        Inputs::find(&paths).files.into_iter().partition(|file| file.origin.is_some());
    let folders: BTreeSet<&Path> = kept.iter().filter_map(|file| file.path.parent()).collect();
    all.extend(Inputs::find(&Vec::from_iter(folders.into_iter().map(PathBuf::from))).files);
    group_by_build(all, |file| file.origin.as_ref())
}
