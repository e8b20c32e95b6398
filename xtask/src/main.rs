//! Project chores that need real compilers: `cargo xtask --help`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod samples;
mod toolchain;

use anyhow::Result;
use clap::Parser;

/// Project chores that need real compilers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Make the large real modules under target/samples
    Samples,
    /// List the reference compilers, and fail if one is missing
    Toolchains,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Samples => samples::run(),
        Task::Toolchains => toolchain::list(),
    }
}
