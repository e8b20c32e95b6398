//! `inlinewhy scan`: `check` with a cache, ranked by root cause.

use anyhow::Result;

use super::check;
use crate::args::{Loader, RankingArgs};
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::Pipeline;
use crate::pipeline::cache::Cache;
use crate::pipeline::run::Task;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    check: check::CheckArgs,
    #[command(flatten)]
    ranking: RankingArgs,
}

pub fn run(Args { check: args, ranking }: Args, loader: Loader) -> Result<Status> {
    let reporter: Reporter<'_> = Reporter::new(&args.report)?.covering(args.source.extent()).ranked(&ranking);
    let pipeline: Pipeline =
        super::pipeline_for(&reporter, loader, &args.judge, args.upgrade.upgrade_to, &args.hotness.hotness)?;
    let cache: Option<Cache> = args.cache.open(&pipeline);
    let task: Task<'_> =
        Task { cache: cache.as_ref(), shard: args.shard.shard, shows_progress: true, ..Task::default() };
    let (report, roots) = pipeline.run(&args.source, &task, &mut |_| true)?;
    cache.inspect(Cache::finish);
    reporter.emit(report, &roots)
}
