//! `inlinewhy diff`: what changed between two builds, or across the passes of one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::args::{HotnessArgs, JudgeArgs, Loader, ReportArgs};
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::Pipeline;
use crate::pipeline::compare::{self, Comparison};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A module, a build folder or a JSON report; alone, a pass dump or a -save-temps folder
    old: PathBuf,
    /// The same from a later build; or a pass dump or a -save-temps folder that starts from OLD
    new: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    hotness: HotnessArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args, loader: Loader) -> Result<Status> {
    ensure!(args.report.baseline.is_none(), "diff takes no --baseline: give the earlier report as OLD");
    let reporter: Reporter<'_> = Reporter::new(&args.report)?;
    let mut pipeline: Pipeline =
        super::pipeline_for(&reporter, loader, &args.judge, None, &args.hotness.hotness)?;
    pipeline.earlier = Some(Arc::default());
    let mut comparison: Comparison = compare::compare(&pipeline, &args.old, args.new.as_deref())?;
    pipeline.describe_profile(&mut comparison.new);
    // A change is listed even when it is a note, unless it is a minor one.
    reporter.filter(&mut comparison.changes, true);
    for report in [&mut comparison.old, &mut comparison.new, &mut comparison.minor_changes] {
        reporter.filter(report, args.report.all);
    }
    let paths: Vec<PathBuf> = args.new.iter().chain([&args.old]).cloned().collect();
    let reporter: Reporter<'_> = reporter.comparing(&args.old, args.new.as_deref());
    reporter.write(compare::join(comparison, args.report.all), &paths, true)
}
