//! The one way from any source of IR to a report.

pub mod cache;
pub mod cargo;
pub mod compare;
mod compiled;
pub mod coverage;
pub mod explain;
pub mod hotness;
mod inlining;
mod neighbours;
pub mod programs;
pub mod run;
pub mod shard;
pub mod trial;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use inlinewhy_core::{Options, Share};
use inlinewhy_report::{EarlierInlining, Report};

use self::hotness::Profiles;
use self::run::{Deliver, Task};
use crate::args::{JudgeArgs, SourceArgs};
use crate::context::Context;
use crate::input::walk::Inputs;
use crate::settings::CallPattern;

/// What decides the findings in a module. Core's options are made from it, so the cache and the
/// shards cannot overlook one.
#[derive(Debug, Default, Hash, serde::Serialize)]
pub struct Criteria {
    pub llvm: Option<u32>,
    pub cpu: Option<String>,
    pub amdgpu_max_blocks: Option<u32>,
    pub opt_level: Option<String>,
    pub link: bool,
    pub upgrade_to: Option<u32>,
    pub notes: bool,
    pub must_inline: Vec<CallPattern>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profiles: Option<Profiles>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hot_threshold: Option<Share>,
}

impl From<&JudgeArgs> for Criteria {
    fn from(JudgeArgs { llvm: args, link }: &JudgeArgs) -> Criteria {
        let (llvm, cpu, amdgpu_max_blocks) = (args.llvm, args.cpu.clone(), args.amdgpu_inline_max_bb);
        let opt_level: Option<String> = args.opt_level.clone();
        Criteria { llvm, cpu, amdgpu_max_blocks, opt_level, link: *link, ..Criteria::default() }
    }
}

impl Criteria {
    fn options(&self) -> Options {
        let mut options: Options = Options::default();
        options.llvm = self.llvm;
        options.cpu.clone_from(&self.cpu);
        options.amdgpu_max_blocks = self.amdgpu_max_blocks;
        options.opt_level = self.opt_level.as_deref().and_then(|level| level.parse().ok());
        options.upgrade_to = self.upgrade_to;
        options.notes = self.notes;
        options.hotness = self.profiles.as_ref().map(|it| Arc::clone(&it.hotness));
        options.hot_threshold = self.hot_threshold;
        if !self.must_inline.is_empty() {
            let calls: Vec<CallPattern> = self.must_inline.clone();
            options.must_inline =
                Some(Arc::new(move |caller, callee| calls.iter().any(|call| call.matches(caller, callee))));
        }
        options
    }
}

#[derive(Debug)]
pub struct Pipeline {
    pub context: Context,
    /// With this, a check records what was inlined, and compares that with it. It may be empty.
    pub earlier: Option<Arc<EarlierInlining>>,
    criteria: Criteria,
    options: Options,
}

impl Pipeline {
    pub fn new(context: Context, criteria: Criteria) -> Pipeline {
        Pipeline { context, earlier: None, options: criteria.options(), criteria }
    }

    /// Does the task on each build in the source. Returns the report, and the paths around which its
    /// source code is.
    pub fn run(
        &self,
        source: &SourceArgs,
        task: &Task<'_>,
        deliver: Deliver<'_>,
    ) -> Result<(Report, Vec<PathBuf>)> {
        if let Some(paths) = source.ir_paths() {
            let mut report: Report = self.run_files(Inputs::find(&paths), task, deliver);
            self.describe_profile(&mut report);
            return Ok((report, paths));
        }
        ensure!(task.shard.is_none(), "--shard splits files of IR, not compile commands");
        let (mut judged, roots) = self.run_commands(source, task)?;
        self.describe_profile(&mut judged.report);
        let _ = judged.texts.into_iter().all(deliver);
        Ok((judged.report, roots))
    }
}
