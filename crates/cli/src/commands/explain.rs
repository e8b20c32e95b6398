//! `inlinewhy explain`: everything about the matching calls.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use inlinewhy_core::Build;

use crate::args::{JudgeArgs, Loader, OutputArgs, ReportArgs, SourceArgs};
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::run::{Judged, Task};
use crate::pipeline::{Pipeline, programs};
use crate::util::stderr;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only calls in this function: a symbol, or part of a demangled name
    #[arg(long, value_name = "NAME")]
    caller: Option<String>,
    /// Only calls to this function: a symbol, or part of a demangled name
    #[arg(long, value_name = "NAME")]
    callee: Option<String>,
    /// Also write a minimal .ll file that shows the first matching refusal under opt
    #[arg(long, value_name = "FILE")]
    reproducer: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(mut args: Args, loader: Loader) -> Result<Status> {
    args.report.all = true;
    let reporter: Reporter<'_> = Reporter::new(&args.report)?.covering(args.source.extent());
    let pipeline: Pipeline = super::pipeline_for(&reporter, loader, &args.judge, None);
    let (caller, callee): (Option<&str>, Option<&str>) = (args.caller.as_deref(), args.callee.as_deref());
    let explain = |build: &Build<'_>| {
        let findings = build.programs().iter().flat_map(|program| program.explain(caller, callee));
        let mut reproducers =
            build.programs().iter().filter_map(|program| program.reproducer(caller, callee));
        let reproducer: Option<String> = args.reproducer.as_ref().and_then(|_| reproducers.next());
        let texts: Vec<Vec<u8>> = Vec::from_iter(reproducer.map(String::into_bytes));
        Judged::of(programs::report_of(build.summary(), findings), texts)
    };

    let mut reproducer: Option<Vec<u8>> = None;
    let task: Task<'_> = Task { work: Some(&explain), ..Task::default() };
    let (report, roots) = pipeline.run(&args.source, &task, &mut |text| {
        reproducer.get_or_insert(text);
        true
    })?;
    let is_unmatched: bool =
        report.findings.is_empty() && report.summary.modules > 0 && caller.or(callee).is_some();
    let status: Status = reporter.emit_each(report, &roots)?;
    ensure!(
        !is_unmatched,
        "no call matches. In optimised IR, a call that was inlined is gone; `inlinewhy edges` lists those that are left"
    );
    if let Some(path) = &args.reproducer {
        let text: Vec<u8> = reproducer.context("no matching call is refused, so there is no reproducer")?;
        let destination: OutputArgs =
            OutputArgs { output: Some(path.clone()), color: clap::ColorChoice::Never };
        destination.write(|out| out.write_all(&text))?;
        stderr::print_status(&format!("Wrote the reproducer to {}.", path.display()));
    }
    Ok(status)
}
