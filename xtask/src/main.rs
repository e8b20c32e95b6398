//! Project chores that need real compilers: `cargo xtask --help`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod generate;
mod measure;
mod oracle;
mod samples;
mod sandbox;
mod toolchain;
mod verdicts;
mod verify;

use anyhow::Result;
use clap::Parser;

use self::generate::{corpus, docs, record, tables};
use self::measure::{bench, costs, hotness, precision};
use self::verify::{
    answers, conformance, diff, drivers, fixes, lost, manual, nightly, openmp, page, reader, real_modules,
    reproducers, scan, triage, twins,
};

/// Project chores that need real compilers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure time and memory beside the peers
    Bench(bench::Args),
    /// Rebuild the IR and the expected reports in corpus/
    Corpus(corpus::Args),
    /// Show with the real compilers that the printed fixes work
    Twins(corpus::Args),
    /// Apply every safe fix, and check that the program still builds, links and runs on an old processor
    Fixes(fixes::Args),
    /// Check the OpenMP case against the real device runtime
    Openmp,
    /// Check `triage` on what the real compilers print
    Triage(triage::Args),
    /// Compare predicted outcomes with what the compilers really do
    Precision(precision::Args),
    /// Compare costs and thresholds with the real inliner's on real projects
    Costs(costs::Args),
    /// Measure what `--hotness` with `--fix` gains on real programs
    Hotness(hotness::Args),
    /// Check the ways from source to an answer, and the commit hooks
    #[command(mut_arg("checks", |arg| arg.value_parser(drivers::CHECKS.map(|check| check.0))))]
    Drivers(verify::Selection),
    /// Install from git, from the packages, and as a pre-commit hook
    #[command(mut_arg("checks", |arg| arg.value_parser(drivers::INSTALLATIONS.map(|check| check.0))))]
    Install(verify::Selection),
    /// Check `explain` on real projects: every call, the figures and the first fix
    Answers(answers::Args),
    /// Check `diff` on real pass dumps, saved stages, round trips and SQLite
    Diff,
    /// Check lost inlines on real projects, and between two compilers
    #[command(mut_arg("checks", |arg| arg.value_parser(lost::CHECKS.map(|check| check.0))))]
    Lost(verify::Selection),
    /// Run the commands that the README and the docs show
    Manual,
    /// Check the output of `explain --reproducer` against the real inliner
    Reproducers,
    /// Generate docs/rules.md
    Docs(generate::Mode),
    /// Make the large real modules under target/samples
    Samples,
    /// List the reference compilers, and fail if one is missing
    Toolchains,
    /// Run a pipeline of any LLVM release on a module, and print the inliner's remarks
    Opt(oracle::Args),
    #[command(hide = true)]
    OracleWorker(oracle::worker::Args),
    /// Check the IR reader against llvm-dis, and on every container format
    Reader(reader::Args),
    /// Check scan on real builds, and its formats against their schemas
    #[command(mut_arg("checks", |arg| arg.value_parser(scan::CHECKS.map(|check| check.0))))]
    Scan(verify::Selection),
    /// Use the HTML page in Chromium, with the mouse and the keyboard
    #[command(mut_arg("checks", |arg| arg.value_parser(page::CHECKS.map(|check| check.0))))]
    Page(verify::Selection),
    /// Scan corpus/ and the pinned crates against the committed baseline
    Nightly(nightly::Args),
    /// Measure the processor and feature tables
    Tables(generate::Mode),
    /// Compare our verdicts with the real inliner's on random pairs of functions
    Conformance(conformance::Args),
    /// Record the real inliner's verdicts for `cargo test`, and try the rule manuals' examples
    Record(record::Args),
    /// Compare our verdicts with the real inliner's on large real modules
    RealModules(real_modules::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Corpus(args) => corpus::run(&args),
        Task::Twins(args) => twins::run(&args),
        Task::Fixes(args) => fixes::run(&args),
        Task::Openmp => openmp::run(),
        Task::Triage(args) => triage::run(&args),
        Task::Precision(args) => precision::run(&args),
        Task::Costs(args) => costs::run(&args),
        Task::Hotness(args) => hotness::run(&args),
        Task::Drivers(args) => drivers::run(&args),
        Task::Install(args) => drivers::install(&args),
        Task::Answers(args) => answers::run(&args),
        Task::Diff => diff::run(),
        Task::Lost(args) => lost::run(&args),
        Task::Manual => manual::run(),
        Task::Reproducers => reproducers::run(),
        Task::Docs(args) => docs::run(&args),
        Task::Samples => samples::run(),
        Task::Toolchains => toolchain::list(),
        Task::Opt(args) => oracle::opt(args),
        Task::OracleWorker(args) => oracle::worker::serve(args),
        Task::Reader(args) => reader::run(&args),
        Task::Scan(args) => scan::run(&args),
        Task::Page(args) => page::run(&args),
        Task::Nightly(args) => nightly::run(&args),
        Task::Tables(args) => tables::run(&args),
        Task::Conformance(args) => conformance::run(args),
        Task::Record(args) => record::run(args),
        Task::RealModules(args) => real_modules::run(args),
    }
}
