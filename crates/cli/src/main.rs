//! The command line.

// A module imports only from those above it, which the library's `tests/layers.rs` enforces.
mod util;

mod args;

mod context;

mod settings;

mod input;

mod compiler;

mod pipeline;

mod output;

mod fixing;

mod commands;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory};

use crate::commands::Cli;
use crate::output::Status;
use crate::util::{parallel, stderr};

/// It keeps freed pages for the next file, where the system's allocator would fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if let Some(code) = compiler::cargo::wrapper::run_if_asked() {
        return code;
    }
    #[cfg(feature = "llvm-ir")]
    if let Some(code) = input::llvm_ir::run_trial() {
        return code;
    }
    let matches: ArgMatches = Cli::command().get_matches();
    parallel::silence_panics();
    let result: anyhow::Result<Status> =
        parallel::catch_panic(|| Cli::run(&matches)).unwrap_or_else(|message| Err(anyhow::anyhow!(message)));
    let status: Status = result.unwrap_or_else(|error| {
        stderr::print_error(&format!("{error:#}"));
        Status::Failed
    });
    ExitCode::from(status as u8)
}
