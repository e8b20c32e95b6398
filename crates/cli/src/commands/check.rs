//! `inlinewhy check`: findings for files, folders and compile commands.

use anyhow::{Result, ensure};

use crate::args::{FixArgs, HotnessArgs, JudgeArgs, Loader, ReportArgs, SourceArgs, UpgradeArgs};
use crate::fixing;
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
    args: CheckArgs,
    #[command(flatten)]
    fix: FixArgs,
}

/// Those that `scan` has too.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct CheckArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub hotness: HotnessArgs,
    #[command(flatten)]
    pub upgrade: UpgradeArgs,
    #[command(flatten)]
    pub shard: ShardArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub cache: CacheArgs,
}

pub fn run(Args { args, fix }: Args, loader: Loader) -> Result<Status> {
    let reporter: Reporter<'_> = Reporter::new(&args.report)?.covering(args.source.extent());
    let pipeline: Pipeline =
        super::pipeline_for(&reporter, loader, &args.judge, args.upgrade.upgrade_to, &args.hotness.hotness)?;
    let cache: Option<Cache> = args.cache.open_for(&args.source, &pipeline);
    if fix.is_on() {
        ensure!(args.shard.shard.is_none(), "--shard cannot be used with --fix or --diff");
        return fixing::run_on_source(&fix, &reporter, None, &pipeline, &args.source, cache.as_ref());
    }
    let task: Task<'_> = Task { cache: cache.as_ref(), shard: args.shard.shard, ..Task::default() };
    let (report, roots) = pipeline.run(&args.source, &task, &mut |_| true)?;
    cache.inspect(Cache::finish);
    reporter.emit(report, &roots)
}
