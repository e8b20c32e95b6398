//! The subcommands. Each is one file with its `Args` and its `run`.

mod cargo;
mod check;
mod diff;
mod edges;
mod explain;
mod manuals;
mod merge;
mod rules;
mod scan;
mod triage;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgMatches, FromArgMatches};

use crate::args::{JudgeArgs, Loader};
use crate::context::Context;
use crate::output::report::Reporter;
use crate::output::{Status, guard};
use crate::pipeline::hotness::Profiles;
use crate::pipeline::{Criteria, Pipeline};

/// Tells you why LLVM did not inline a call, and how to fix it.
#[derive(Debug, clap::Parser)]
#[command(name = "inlinewhy", version, max_term_width = 100, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The reader of IR; llvm-ir needs a build with that cargo feature, and stops at LLVM 19
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Judging")]
    loader: Loader,
}

const AFTER_HELP: &str =
    "Exit status: 0 clean, 1 findings at or above --fail-on, 2 something could not be checked.";

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Report the calls that stay or are wrongly forced, with their causes and fixes
    Check(check::Args),
    /// Build a cargo project and check it; the same as `cargo inlinewhy`
    Cargo(Box<cargo::Args>),
    /// Say everything about the matching calls, eligible ones too
    Explain(explain::Args),
    /// Explain the inlining remarks in compiler output or an optimisation record
    Triage(triage::Args),
    /// List the bare verdict for every call
    Edges(edges::Args),
    /// Check whole build trees, and rank what is found by root cause
    Scan(scan::Args),
    /// Join the JSON reports of shards
    Merge(merge::Args),
    /// Show what changed between two builds, or across the passes of one
    Diff(diff::Args),
    /// List the rules, or show the manual of one
    Rules(rules::Args),
    /// Print the completion script for a shell
    Completions(manuals::CompletionsArgs),
    /// Print or write the man pages
    Man(manuals::ManArgs),
}

impl Cli {
    pub fn run(matches: &ArgMatches) -> Result<Status> {
        let Cli { command, loader } = Cli::from_arg_matches(matches)?;
        matches.subcommand().map(|(name, matches)| guard::protect_inputs(name, matches)).transpose()?;
        ensure!(
            loader == Loader::Builtin || cfg!(feature = "llvm-ir"),
            "this build has no llvm-ir loader; install LLVM 19 (Debian: llvm-19-dev), and build inlinewhy with \
             `cargo install --path . --features llvm-ir`"
        );
        match command {
            Command::Check(args) => check::run(args, loader),
            Command::Cargo(args) => cargo::run(*args, loader),
            Command::Explain(args) => explain::run(args, loader),
            Command::Triage(args) => triage::run(args, loader),
            Command::Edges(args) => edges::run(args, loader),
            Command::Scan(args) => scan::run(args, loader),
            Command::Merge(args) => merge::run(args, loader),
            Command::Diff(args) => diff::run(args, loader),
            Command::Rules(args) => rules::run(args),
            Command::Completions(args) => manuals::completions(args),
            Command::Man(args) => manuals::man(args),
        }
    }
}

/// The pipeline that finds what the report and its settings need.
fn pipeline_for(
    reporter: &Reporter<'_>,
    loader: Loader,
    judge: &JudgeArgs,
    upgrade_to: Option<u32>,
    hotness: &[PathBuf],
) -> Result<Pipeline> {
    let context: Context = Context { loader, jobs: judge.llvm.jobs, is_quiet: reporter.args.quiet };
    let notes: bool = reporter.args.all || reporter.settings.needs_notes();
    let must_inline = reporter.settings.must_inline.clone();
    if !hotness.is_empty() {
        // A profile is read before the size of the other inputs is known.
        context.start_threads(u64::MAX);
    }
    let (profiles, hot_threshold) = (Profiles::read(hotness)?, reporter.settings.hot_threshold);
    let criteria: Criteria =
        Criteria { upgrade_to, notes, must_inline, profiles, hot_threshold, ..Criteria::from(judge) };
    let mut pipeline: Pipeline = Pipeline::new(context, criteria);
    pipeline.earlier = reporter.earlier_inlining();
    Ok(pipeline)
}
