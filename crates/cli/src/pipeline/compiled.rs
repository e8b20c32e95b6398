//! `-- COMPILER ARGS...` and `-p BUILD_DIR`: reruns compile commands, and does the task on their IR.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_report::{InputError, Report};

use super::cache::commands::Commands;
use super::run::{Judged, Task};
use super::{Pipeline, programs, trial};
use crate::args::SourceArgs;
use crate::compiler::artifacts::{self, Artifacts, Compiled};
use crate::compiler::command::Compilation;
use crate::compiler::database::Database;
use crate::compiler::product::Product;
use crate::compiler::reads::Reads;
use crate::compiler::{Runner, clang};
use crate::input::walk::InputFile;
use crate::util::process::Scratch;

/// What a command gave, and the folder of its files unless they are in the cache.
type Made = (Compiled, Option<Scratch>);

impl Pipeline {
    /// Also returns the paths around which the source code is.
    pub(super) fn run_commands(
        &self,
        source: &SourceArgs,
        task: &Task<'_>,
    ) -> Result<(Judged, Vec<PathBuf>)> {
        let mut runner: Runner = Runner::new(self.context, task.trial.map(|trial| trial.overlay))?;
        let keep: Option<&Path> = source.keep.as_deref();
        let has_checked = |report: &Report| report.summary.modules > 0 || !report.errors.is_empty();
        let Some(build_dir) = &source.build_dir else {
            ensure!(source.paths.is_empty(), "a PATH cannot be used with a command after `--`");
            let compilation: Compilation = Compilation::new(&source.command, &std::env::current_dir()?)?;
            keep.map(artifacts::prepare_to_keep).transpose()?;
            let compilations: [Compilation; 1] = [compilation];
            let results: Vec<Result<Made>> = runner.each(&compilations, "Checking", |_, it, scratch| {
                Ok((runner.compile(it, &scratch)?, Some(scratch)))
            });
            let judged: Judged = self.judge_all(&compilations, results, keep, task)?;
            ensure!(
                has_checked(&judged.report),
                "the command compiles no source to LLVM IR, so nothing was checked"
            );
            let sources = source.command[1..].iter().map(PathBuf::from).filter(|path| path.is_file());
            return Ok((judged, sources.collect()));
        };

        let mut database: Database = Database::read(build_dir, &source.extra_arg)?;
        keep.map(artifacts::prepare_to_keep).transpose()?;
        let commands: Commands<'_> = Commands::new(task.cache, &database.modules);
        let includes =
            |command: &Compilation, scratch: &Scratch| commands.includes(&runner, command, scratch);
        let unused: Vec<&Path> = if source.paths.is_empty() {
            Vec::new()
        } else {
            database.select(&source.paths, &runner, includes)
        };
        let results: Vec<Result<Made>> = compile_unless_cached(&database, &commands, &mut runner);
        let mut judged: Judged = self.judge_all(&database.compilations, results, keep, task)?;
        // When a command could not be read, it may be the one that uses the file.
        if database.errors.is_empty() && !source.skip_unused {
            judged.report.errors.extend(unused.iter().map(|path| {
                let cause: &str = match path.exists() {
                    true => "no command of the build compiles or includes it",
                    false => "no such file or directory",
                };
                InputError::new(path.display().to_string(), cause)
            }));
        }
        judged.report.errors.extend(database.errors);
        ensure!(
            has_checked(&judged.report) || source.skip_unused,
            "{}: no command compiles a source to LLVM IR, so nothing was checked",
            build_dir.display()
        );
        Ok((judged, database.sources))
    }

    /// A command that fails is an error in the report, and the rest are still checked.
    fn judge_all(
        &self,
        compilations: &[Compilation],
        results: Vec<Result<Made>>,
        keep: Option<&Path>,
        task: &Task<'_>,
    ) -> Result<Judged> {
        let link: bool = self.criteria.link;
        let mut judged: Judged = Judged::default();
        let (mut builds, mut scratches): (Vec<(String, Artifacts)>, Vec<Scratch>) = Default::default();
        for (index, (compilation, result)) in compilations.iter().zip(results).enumerate() {
            let failure: Option<anyhow::Error> = result.map_or_else(Some, |(compiled, scratch)| {
                let linked_later: Option<&str> =
                    (compiled.awaits_lto && !link).then_some(clang::LINKED_LATER);
                judged
                    .report
                    .notices
                    .extend(compiled.notices.into_iter().chain(linked_later.map(String::from)));
                builds.extend(named(compiled.builds, &index.to_string()));
                scratches.extend(scratch);
                if let Some(trial) = task.trial {
                    trial.add(Product {
                        name: compilation.name.clone(),
                        ..compiled.product.unwrap_or_default()
                    });
                }
                compiled.failure
            });
            judged
                .report
                .errors
                .extend(failure.map(|error| trial::failed(task.trial, &compilation.name, &error)));
        }
        if link {
            let (mut apart, linked): (Vec<Artifacts>, Vec<Artifacts>) =
                builds.into_iter().map(|(_, build)| build).partition(|build| build.is_superseded);
            apart.push(Artifacts::linked(linked));
            builds = named(apart, "link").collect();
        }
        self.run_artifacts(&builds, &[], keep, task)?.into_iter().for_each(|part| judged.append(part));
        programs::drop_repeats(&mut judged.report, task.is_question);
        Ok(judged)
    }

    /// Does the task on the builds of a project, each of which has a name for its files in `keep`.
    pub(super) fn run_artifacts(
        &self,
        builds: &[(String, Artifacts)],
        libraries: &[InputFile],
        keep: Option<&Path>,
        task: &Task<'_>,
    ) -> Result<Vec<Judged>> {
        if let Some(folder) = keep {
            builds.iter().try_for_each(|(name, build)| build.keep(folder, name))?;
        }
        let files: Vec<Vec<InputFile>> = builds.iter().map(|(name, build)| build.files(name)).collect();
        Ok(self.run_builds(&files, libraries, task))
    }
}

fn compile_unless_cached(
    database: &Database,
    commands: &Commands<'_>,
    runner: &mut Runner,
) -> Vec<Result<Made>> {
    let all: &[Compilation] = &database.compilations;
    let recalled =
        runner.each(all, "Reading the cache", |_, it, scratch| Ok(commands.recall(runner, it, &scratch)));
    let recalled: Vec<Option<Compiled>> = recalled.into_iter().map(Result::unwrap_or_default).collect();
    let lacking = all.iter().zip(&recalled).filter(|(_, compiled)| compiled.is_none());
    let lacking: Vec<Compilation> = lacking.map(|(command, _)| command.clone()).collect();
    database.modules.build_for(&lacking, runner);
    let fresh: Vec<Result<Made>> = runner.each(&lacking, "Checking", |_, command, scratch| {
        let mut compiled: Compiled = commands.compile(runner, command, &scratch)?;
        compiled.reads = Reads::default();
        let is_needed: bool = compiled.paths_mut().any(|path| path.starts_with(scratch.path()));
        Ok((compiled, is_needed.then_some(scratch)))
    });
    let mut fresh = fresh.into_iter();
    recalled.into_iter().filter_map(|known| known.map(|it| Ok((it, None))).or_else(|| fresh.next())).collect()
}

fn named(builds: Vec<Artifacts>, prefix: &str) -> impl Iterator<Item = (String, Artifacts)> {
    builds.into_iter().enumerate().map(move |(number, build)| (format!("{prefix}-{number}"), build))
}
