//! `inlinewhy edges`: the bare verdict for every call.

use std::io;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use inlinewhy_core::{Build, Program};
use inlinewhy_report::edges::{self, Edge, Figures};
use inlinewhy_report::{Finding, Location, Report};
use rayon::prelude::*;

use crate::args::{JudgeArgs, Loader, OutputArgs, SourceArgs};
use crate::context::Context;
use crate::output::{Status, gaps, stream};
use crate::pipeline::run::{Judged, Task};
use crate::pipeline::{Criteria, Pipeline, programs};
use crate::util::stderr;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Also list the calls through pointers, which have no callee
    #[arg(long)]
    indirect: bool,
    /// One line a call, one JSON object a line, or a Graphviz graph
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    /// Add LLVM's cost and threshold to each call that they decide
    #[arg(long, help_heading = "Output")]
    cost: bool,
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

pub fn run(args: Args, loader: Loader) -> Result<Status> {
    let context: Context = Context { loader, jobs: args.judge.llvm.jobs, is_quiet: false };
    let pipeline: Pipeline = Pipeline::new(context, Criteria::from(&args.judge));
    let has_cost: bool = args.cost && args.format != Format::Dot;
    let list = |build: &Build<'_>| {
        // Before the totals, which can then use the costs.
        let texts: Vec<Vec<u8>> =
            build.programs().iter().flat_map(|program| render(program, &args, has_cost)).collect();
        let mut report: Report = programs::report_of(build.summary(), None::<Finding>);
        if has_cost && let Some(level) = build.programs().iter().find_map(Program::assumed_opt_level) {
            report.notices.push(format!("thresholds are those of -O{level}; --opt-level sets another"));
        }
        Judged::of(report, texts)
    };
    let task: Task<'_> = Task { work: Some(&list), ..Task::default() };
    let (start, end): (&str, &str) =
        if args.format == Format::Dot { (edges::DOT_START, edges::DOT_END) } else { ("", "") };

    let mut outcome: Result<Report> = Ok(Report::default());
    let written: Result<()> = args.output.write(|out| {
        let mut result: io::Result<()> = out.write_all(start.as_bytes());
        let mut deliver = |text: Vec<u8>| {
            result = out.write_all(&text);
            result.is_ok()
        };
        outcome = pipeline.run(&args.source, &task, &mut deliver).map(|(report, _)| report);
        // A run that could not start leaves the earlier output as it was.
        outcome.as_ref().map_err(|_| io::ErrorKind::Interrupted)?;
        result.and_then(|()| out.write_all(end.as_bytes()))
    });
    let report: Report = outcome?;
    report.notices.iter().for_each(|notice| stderr::print_status(&format!("note: {notice}")));
    stream::print_input_errors(&report.errors);
    written?;
    if report.summary.functions == 0 && report.errors.is_empty() {
        // Of a file of IR, an empty list is the whole answer.
        ensure!(args.source.ir_paths().is_some(), gaps::NO_FUNCTIONS);
        stderr::print_status("note: no input defines a function, so there is no call to list");
    }
    Ok(if report.errors.is_empty() { Status::Clean } else { Status::Failed })
}

/// The text in parts, which are written in parallel where each line stands alone.
fn render(program: &Program<'_>, args: &Args, has_cost: bool) -> Vec<Vec<u8>> {
    const LINES_PER_PART: usize = 512;
    let mut calls: Vec<inlinewhy_core::Edge<'_>> =
        if has_cost { program.edges_with_cost() } else { program.edges() };
    if args.indirect {
        program.add_indirect(&mut calls);
    }
    let length: usize = if args.format == Format::Json { LINES_PER_PART } else { calls.len().max(1) };
    // Writing to memory does not fail.
    calls.par_chunks(length).filter_map(|calls| write(program, calls, args.format, has_cost).ok()).collect()
}

fn write<'m>(
    program: &Program<'m>,
    calls: &[inlinewhy_core::Edge<'m>],
    format: Format,
    has_cost: bool,
) -> io::Result<Vec<u8>> {
    let edges = calls.iter().map(|call| {
        let mut edge: Edge<'_> = Edge::from(call);
        edge.figures = has_cost.then(|| Figures::from(call));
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
    text.shrink_to_fit();
    Ok(text)
}
