//! `inlinewhy merge`: one report from those of shards, or of separate runs.

use std::path::PathBuf;

use anyhow::Result;
use inlinewhy_report::{InputError, Report};

use crate::args::{Extent, RankingArgs, ReportArgs};
use crate::input;
use crate::output::Status;
use crate::output::report::Reporter;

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

pub fn run(mut args: Args) -> Result<Status> {
    // Notes are in a report only when its run asked for them.
    args.report.all = true;
    let reporter: Reporter<'_> = Reporter::new(&args.report)?.ranked(&args.ranking);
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
    reporter.emit(report, &args.reports)
}
