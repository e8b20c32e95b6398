//! The subcommands. Each is one file with its `Args` and its `run`.

mod cargo;
mod check;
mod compiled;
mod diff;
mod edges;
mod explain;
mod manuals;
mod merge;
mod rules;
mod scan;
mod triage;

use anyhow::Result;

use crate::emit::Status;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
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

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Command::Check(args) => check::run(args),
            Command::Cargo(args) => cargo::run(*args),
            Command::Explain(args) => explain::run(args),
            Command::Triage(args) => triage::run(args),
            Command::Edges(args) => edges::run(args),
            Command::Scan(args) => scan::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Rules(args) => rules::run(args),
            Command::Completions(args) => manuals::completions(args),
            Command::Man(args) => manuals::man(args),
        }
    }
}
