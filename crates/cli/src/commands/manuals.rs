//! `inlinewhy completions` and `inlinewhy man`, made from the same definitions as `--help`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;
use crate::args::OutputArgs;
use crate::output::Status;

const STANDARD_OUTPUT: OutputArgs = OutputArgs { output: None, color: clap::ColorChoice::Never };

#[derive(Debug, clap::Args)]
pub struct CompletionsArgs {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

#[derive(Debug, clap::Args)]
pub struct ManArgs {
    /// Write a page for every command into this folder [default: print the main page]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn completions(args: CompletionsArgs) -> Result<Status> {
    // The generator panics on a closed pipe.
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "inlinewhy", &mut script);
    STANDARD_OUTPUT.write(|out| out.write_all(&script)).map(|()| Status::Clean)
}

pub fn man(args: ManArgs) -> Result<Status> {
    let command: clap::Command = Cli::command().disable_help_subcommand(true);
    match args.folder {
        Some(folder) => (std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder)))
        .with_context(|| format!("cannot write to {}", folder.display()))?,
        None => STANDARD_OUTPUT.write(|out| clap_mangen::Man::new(command).render(out))?,
    }
    Ok(Status::Clean)
}
