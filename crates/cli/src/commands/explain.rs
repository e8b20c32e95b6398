//! `inlinewhy explain`: everything about the matching calls.

use std::path::PathBuf;

use anyhow::{Context, Result};
use inlinewhy_core::{Build, Question};

use crate::args::{
    FixArgs, HotnessArgs, JudgeArgs, Loader, OutputArgs, QuestionArgs, ReportArgs, SourceArgs,
};
use crate::fixing;
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::Pipeline;
use crate::pipeline::cache::{Cache, CacheArgs};
use crate::pipeline::explain::Inquiry;
use crate::pipeline::run::{Judged, Task};
use crate::util::stderr;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    question: QuestionArgs,
    /// Also write a minimal .ll file that shows the first matching refusal under opt
    #[arg(long, value_name = "FILE", conflicts_with = "fixing", help_heading = "Output")]
    reproducer: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    fix: FixArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    hotness: HotnessArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    cache: CacheArgs,
}

pub fn run(mut args: Args, loader: Loader) -> Result<Status> {
    args.report.all = true;
    let reporter: Reporter<'_> = Reporter::new(&args.report)?.covering(args.source.extent());
    let pipeline: Pipeline =
        super::pipeline_for(&reporter, loader, &args.judge, None, &args.hotness.hotness)?;
    let inquiry: Inquiry = Inquiry::new(args.question.question());
    let cache: Option<Cache> = args.cache.open_for(&args.source, &pipeline);
    if args.fix.is_on() {
        let question: Option<&Question> = Some(&inquiry.question);
        return fixing::run_on_source(
            &args.fix,
            &reporter,
            question,
            &pipeline,
            &args.source,
            cache.as_ref(),
        );
    }
    let Question { caller, callee, .. } = &inquiry.question;
    let (caller, callee): (Option<&str>, Option<&str>) = (caller.as_deref(), callee.as_deref());
    let explain = |build: &Build<'_>| {
        let mut reproducers =
            build.programs().iter().filter_map(|program| program.reproducer(caller, callee));
        let reproducer: Option<String> = args.reproducer.as_ref().and_then(|_| reproducers.next());
        let texts: Vec<Vec<u8>> = Vec::from_iter(reproducer.map(String::into_bytes));
        let mut judged: Judged = inquiry.ask(build);
        judged.texts = texts;
        judged
    };

    let mut reproducer: Option<Vec<u8>> = None;
    let task: Task<'_> =
        Task { work: Some(&explain), cache: cache.as_ref(), is_question: true, ..Task::default() };
    let (report, roots) = pipeline.run(&args.source, &task, &mut |text| {
        reproducer.get_or_insert(text);
        true
    })?;
    cache.inspect(Cache::finish);
    if report.errors.is_empty() {
        inquiry.ensure_answered()?;
    }
    let status: Status = reporter.emit_each(report, &roots)?;
    if let Some(path) = &args.reproducer {
        let text: Vec<u8> = reproducer.context("no matching call is refused, so there is no reproducer")?;
        let destination: OutputArgs =
            OutputArgs { output: Some(path.clone()), color: clap::ColorChoice::Never };
        destination.write(|out| out.write_all(&text))?;
        stderr::print_status(&format!("Wrote the reproducer to {}.", path.display()));
    }
    Ok(status)
}
