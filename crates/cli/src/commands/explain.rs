//! `inlinewhy explain`: everything about the matching calls.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use inlinewhy_core::{Options, Program};
use inlinewhy_report::{InputError, Report};

use crate::args::{JudgeArgs, OutputArgs, ReportArgs};
use crate::emit::{Emitter, Status};
use crate::{output, programs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Bitcode or .ll files, or folders to search; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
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
    judge: JudgeArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let emitter: Emitter<'_> = Emitter::new(&args.report)?;
    let mut options: Options = emitter.configure(args.judge.options());
    options.notes = true;
    let (caller, callee): (Option<&str>, Option<&str>) = (args.caller.as_deref(), args.callee.as_deref());
    let explain = |program: &Program<'_>| {
        let reproducer: Option<String> =
            args.reproducer.as_ref().and_then(|_| program.reproducer(caller, callee));
        (programs::report_of(program, program.explain(caller, callee)), reproducer)
    };

    let mut report: Report = Report::default();
    let mut reproducer: Option<String> = None;
    let errors: Vec<InputError> =
        programs::for_each(&args.paths, &args.judge, &options, explain, |(part, text)| {
            report.append(part);
            reproducer = reproducer.take().or(text);
            true
        });
    report.errors.extend(errors);

    let is_unmatched: bool =
        report.findings.is_empty() && report.summary.modules > 0 && caller.or(callee).is_some();
    let status: Status = emitter.emit_each(report, &args.paths)?;
    if is_unmatched {
        return Err(anyhow!(
            "no call matches. In optimised IR, a call that was inlined is gone; `inlinewhy edges` lists those that are left"
        ));
    }
    if let Some(path) = &args.reproducer {
        write_reproducer(
            path,
            &reproducer.context("no matching call is refused, so there is no reproducer")?,
        )?;
    }
    Ok(status)
}

fn write_reproducer(path: &Path, text: &str) -> Result<()> {
    let destination: OutputArgs =
        OutputArgs { output: Some(path.to_path_buf()), color: clap::ColorChoice::Never };
    destination.write(|out| out.write_all(text.as_bytes()))?;
    output::print_status(&format!("Wrote the reproducer to {}.", path.display()));
    Ok(())
}
