//! `inlinewhy check`: findings for files, folders and compile commands.

use anyhow::Result;

use crate::args::{JudgeArgs, Loader, ReportArgs, SourceArgs, UpgradeArgs};
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::Pipeline;
use crate::pipeline::cache::{Cache, CacheArgs};
use crate::pipeline::run::Task;
use crate::pipeline::shard::ShardArgs;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub upgrade: UpgradeArgs,
    #[command(flatten)]
    pub shard: ShardArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub cache: CacheArgs,
}

pub fn run(args: Args, loader: Loader) -> Result<Status> {
    let reporter: Reporter<'_> = Reporter::new(&args.report)?.covering(args.source.extent());
    let pipeline: Pipeline = super::pipeline_for(&reporter, loader, &args.judge, args.upgrade.upgrade_to);
    let cache: Option<Cache> = args.cache.open_for(&args.source, &pipeline);
    let task: Task<'_> = Task { cache: cache.as_ref(), shard: args.shard.shard, ..Task::default() };
    let (report, roots) = pipeline.run(&args.source, &task, &mut |_| true)?;
    cache.inspect(Cache::finish);
    reporter.emit(report, &roots)
}
