//! `inlinewhy merge`: one report from those of shards, or of separate runs.

use std::path::PathBuf;

use anyhow::Result;
use inlinewhy_report::{InputError, Report};

use crate::args::{Extent, Loader, RankingArgs, ReportArgs};
use crate::context::Context;
use crate::input;
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::{Criteria, Pipeline};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// JSON reports; one alone is shown again in another format
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    ranking: RankingArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(mut args: Args, loader: Loader) -> Result<Status> {
    // Notes are in a report only when its run asked for them.
    let wants_notes: bool = std::mem::replace(&mut args.report.all, true);
    let mut reporter: Reporter<'_> = Reporter::new(&args.report)?.ranked(&args.ranking);
    reporter.has_only_stored_notes = !wants_notes;
    let mut errors: Vec<InputError> = Vec::new();
    let parts: Vec<(String, Report)> = (args.reports.iter())
        .filter_map(|path| {
            let report: Report = input::report::read(path).map_err(|error| errors.push(error)).ok()?;
            Some((path.display().to_string(), report))
        })
        .collect();
    let are_shards: bool = parts.iter().any(|(_, part)| part.shard.is_some());
    let reporter: Reporter<'_> = reporter.covering(if are_shards { Extent::Whole } else { Extent::Files });
    let mut report: Report = Report::merge(parts);
    if !errors.is_empty() {
        report.errors.append(&mut errors);
        report.mark_incomplete();
    }
    if let Some(earlier) = reporter.earlier_inlining().filter(|_| args.report.baseline.is_some()) {
        let criteria: Criteria =
            Criteria { must_inline: reporter.settings.must_inline.clone(), ..Criteria::default() };
        let pipeline: Pipeline = Pipeline::new(Context { loader, jobs: None, is_quiet: true }, criteria);
        pipeline.compare_inlining(&earlier, &mut report, None);
    }
    reporter.emit(report, &args.reports)
}
