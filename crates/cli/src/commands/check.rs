//! `inlinewhy check`: findings for files and folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use inlinewhy_core::Options;

use crate::args::{JudgeArgs, ReportArgs, llvm_version};
use crate::emit::{Emitter, Status};
use crate::survey::{ShardArgs, Survey};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Bitcode or .ll files, or folders to search; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "build")]
    paths: Vec<PathBuf>,
    /// Report only the calls whose verdict changes under this LLVM version
    #[arg(long, value_name = "N", value_parser = llvm_version, help_heading = "Judging")]
    upgrade_to: Option<u32>,
    #[command(flatten)]
    compiled: super::compiled::Args,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    shard: ShardArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let mut emitter: Emitter<'_> = Emitter::new(&args.report)?;
    let mut options: Options = emitter.configure(args.judge.options());
    options.upgrade_to = args.upgrade_to;
    if args.compiled.is_given() {
        ensure!(args.shard.shard.is_none(), "--shard splits files of IR, not compile commands");
        let (report, sources) =
            args.compiled.report(&args.paths, &args.judge, &options, args.report.quiet)?;
        emitter.is_partial = !args.paths.is_empty();
        return emitter.emit(report, &sources);
    }
    let survey: Survey<'_> = Survey {
        paths: &args.paths,
        judge: &args.judge,
        options: &options,
        required_calls: emitter.required_calls(),
        shard: &args.shard,
        cache: None,
        show_progress: false,
    };
    emitter.emit(survey.run(), &args.paths)
}
