//! `inlinewhy scan`: a corpus, ranked by root cause.

use std::path::PathBuf;

use anyhow::Result;
use inlinewhy_core::Options;

use crate::args::{JudgeArgs, RankingArgs, ReportArgs};
use crate::emit::{Emitter, Status};
use crate::survey::{CacheArgs, ShardArgs, Survey};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Build trees to search, or archives, objects, bitcode and .ll files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    shard: ShardArgs,
    #[command(flatten)]
    ranking: RankingArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    cache: CacheArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let emitter: Emitter<'_> = Emitter::new(&args.report)?.ranked(&args.ranking);
    let options: Options = emitter.configure(args.judge.options());
    let survey: Survey<'_> = Survey {
        paths: &args.paths,
        judge: &args.judge,
        options: &options,
        required_calls: emitter.required_calls(),
        shard: &args.shard,
        cache: args.cache.open(),
        show_progress: !args.report.quiet,
    };
    emitter.emit(survey.run(), &args.paths)
}
