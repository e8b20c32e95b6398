//! The subcommands. Each is one file with its `Args` and its `run`.

mod check;
mod edges;
mod explain;
mod rules;

use anyhow::Result;

use crate::emit::Status;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Report the calls that stay or are wrongly forced, with their causes and fixes
    Check(check::Args),
    /// Say everything about the matching calls, eligible ones too
    Explain(explain::Args),
    /// List the bare verdict for every call
    Edges(edges::Args),
    /// List the rules, or show the manual of one
    Rules(rules::Args),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Command::Check(args) => check::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Edges(args) => edges::run(args),
            Command::Rules(args) => rules::run(args),
        }
    }
}
