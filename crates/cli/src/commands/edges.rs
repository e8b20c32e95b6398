//! `inlinewhy edges`: the bare verdict for every call.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use inlinewhy_core::Program;
use inlinewhy_report::edges::{self, Edge};
use inlinewhy_report::{InputError, Location};

use crate::args::{JudgeArgs, OutputArgs};
use crate::emit::Status;
use crate::{output, programs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Bitcode or .ll files, or folders to search; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// One line a call, one JSON object a line, or a Graphviz graph
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    judge: JudgeArgs,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Dot,
}

pub fn run(args: Args) -> Result<Status> {
    let mut errors: Vec<InputError> = Vec::new();
    let written: Result<()> = args.output.write(|out| write(&args, &mut errors, out));
    output::print_input_errors(&errors);
    written.map(|()| if errors.is_empty() { Status::Clean } else { Status::Failed })
}

fn write(args: &Args, errors: &mut Vec<InputError>, out: &mut dyn Write) -> io::Result<()> {
    let (start, end): (&str, &str) =
        if args.format == Format::Dot { (edges::DOT_START, edges::DOT_END) } else { ("", "") };
    let mut result: io::Result<()> = out.write_all(start.as_bytes());
    *errors = programs::for_each(
        &args.paths,
        &args.judge,
        &args.judge.options(),
        |program| (render(program, args.format), program.summary().notices),
        |(text, notices)| {
            notices.iter().for_each(|notice| output::print_status(&format!("note: {notice}")));
            result = text.and_then(|text| out.write_all(&text));
            result.is_ok()
        },
    );
    result?;
    out.write_all(end.as_bytes())
}

fn render(program: &Program<'_>, format: Format) -> io::Result<Vec<u8>> {
    let calls: Vec<inlinewhy_core::Edge<'_>> = program.edges();
    let edges = calls.iter().map(|call| {
        let mut edge: Edge<'_> = Edge::from(call);
        if format != Format::Dot {
            edge.location = program.location(call).map(Location::from);
        }
        edge
    });
    let mut text: Vec<u8> = Vec::new();
    match format {
        Format::Human => edges::write_human(edges, &mut text)?,
        Format::Json => edges::write_json(edges, &mut text)?,
        Format::Dot => edges::write_dot(edges, &mut text)?,
    }
    Ok(text)
}
