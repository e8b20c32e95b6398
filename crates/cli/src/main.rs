//! The command line: arguments, settings, finding the inputs, and printing.

mod args;
mod commands;
mod corpus;
mod drivers;
mod emit;
mod inputs;
mod loader;
mod output;
mod parallel;
mod programs;
mod settings;
mod source_roots;
mod stored;
mod survey;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::emit::Status;

/// Tells you why LLVM did not inline a call, and how to fix it.
#[derive(Debug, Parser)]
#[command(name = "inlinewhy", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The reader of IR; llvm-ir needs a build with that cargo feature, and stops at LLVM 19
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Judging")]
    loader: loader::Loader,
}

/// It keeps freed pages for the next file, where the system's allocator would fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const AFTER_HELP: &str =
    "Exit status: 0 clean, 1 findings at or above --fail-on, 2 something could not be checked.";

fn main() -> ExitCode {
    if let Some(code) = drivers::cargo::wrapper::run_if_asked() {
        return code;
    }
    #[cfg(feature = "llvm-ir")]
    if let Some(code) = loader::llvm_ir::run_trial() {
        return code;
    }
    let cli: Cli = Cli::parse();
    parallel::silence_panics();
    let result: anyhow::Result<Status> =
        parallel::catch_panic(|| cli.loader.choose().and_then(|()| cli.command.run()))
            .unwrap_or_else(|message| Err(anyhow::anyhow!(message)));
    let status: Status = result.unwrap_or_else(|error| {
        output::print_error(&format!("{error:#}"));
        Status::Failed
    });
    ExitCode::from(status as u8)
}
