//! Project chores that need real compilers: `cargo xtask --help`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod oracle;
mod samples;
mod tables;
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
    /// Run a pipeline of any LLVM release on a module, and print the inliner's remarks
    Opt(oracle::Args),
    #[command(hide = true)]
    OracleWorker(oracle::worker::Args),
    /// Measure the processor and feature tables
    Tables(tables::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Samples => samples::run(),
        Task::Toolchains => toolchain::list(),
        Task::Opt(args) => oracle::opt(args),
        Task::OracleWorker(args) => oracle::worker::serve(args),
        Task::Tables(args) => tables::run(args),
    }
}
