//! Project chores that need real compilers: `cargo xtask --help`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod toolchain;

use anyhow::Result;
use clap::Parser;

/// Project chores that need real compilers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// List the reference compilers, and fail if one is missing
    Toolchains,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Toolchains => toolchain::list(),
    }
}
