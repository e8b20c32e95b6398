//! `inlinewhy check -- COMPILER ARGS...` and `check -p BUILD_DIR`: findings for source code.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_core::Options;
use inlinewhy_report::{InputError, Report};

use crate::args::JudgeArgs;
use crate::drivers::compile::{self, Compilation, Plan};
use crate::drivers::database::Database;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "From source")]
pub struct Args {
    /// Run the commands of this folder's compile_commands.json; each PATH then picks a source, a header
    /// or a folder
    #[arg(short = 'p', long, value_name = "BUILD_DIR", group = "build", overrides_with = "build_dir")]
    build_dir: Option<PathBuf>,
    /// With -p, add this argument to every command; may be repeated
    #[arg(long, value_name = "ARG", requires = "build_dir", allow_hyphen_values = true)]
    extra_arg: Vec<String>,
    /// With -p, pass over a PATH that the build does not use
    #[arg(long, requires = "build_dir")]
    skip_unused: bool,
    /// Copy the IR before and after inlining, and the remarks, into this empty folder
    #[arg(long, value_name = "DIR", requires = "build")]
    keep: Option<PathBuf>,
    /// A command of clang or rustc to rerun; its own outputs are not touched
    #[arg(last = true, value_name = "COMPILER ARGS", group = "build", conflicts_with = "paths")]
    command: Vec<String>,
}

impl Args {
    /// Whether the user asked for commands to be run.
    pub fn is_given(&self) -> bool {
        self.build_dir.is_some() || !self.command.is_empty()
    }

    /// The report, and the paths around which its sources are.
    pub fn report(
        &self,
        paths: &[PathBuf],
        judge: &JudgeArgs,
        options: &Options,
        quiet: bool,
    ) -> Result<(Report, Vec<PathBuf>)> {
        let plan: Plan<'_> =
            Plan { options, jobs: judge.jobs, link: judge.link, quiet, keep: self.keep.as_deref() };
        let Some(build_dir) = &self.build_dir else {
            let compilation: Compilation = Compilation::new(&self.command, &std::env::current_dir()?)?;
            let report: Report = compile::report(&[compilation], &plan)?;
            ensure!(
                report.summary.modules > 0 || !report.errors.is_empty(),
                "the command compiles no source to LLVM IR, so nothing was checked"
            );
            let sources = self.command[1..].iter().map(PathBuf::from).filter(|path| path.is_file());
            return Ok((report, sources.collect()));
        };

        let mut database: Database = Database::read(build_dir, &self.extra_arg)?;
        let unused: Vec<&Path> = if paths.is_empty() { Vec::new() } else { database.select(paths, &plan) };
        let mut report: Report = compile::report(&database.compilations, &plan)?;
        // When a command could not be read, it may be the one that uses the file.
        if database.errors.is_empty() && !self.skip_unused {
            report.errors.extend(unused.iter().map(|path| {
                let cause: &str = if path.exists() {
                    "no command of the build compiles or includes it"
                } else {
                    "no such file or directory"
                };
                InputError::new(path.display().to_string(), cause)
            }));
        }
        report.errors.extend(database.errors);
        ensure!(
            report.summary.modules > 0 || !report.errors.is_empty() || self.skip_unused,
            "{}: no command compiles a source to LLVM IR, so nothing was checked",
            build_dir.display()
        );
        Ok((report, database.sources))
    }
}
