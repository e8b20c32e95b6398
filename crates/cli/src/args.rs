//! The flags that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use inlinewhy_core::{Question, SourceLine};
use inlinewhy_targets::{NEWEST_LLVM, OLDEST_LLVM};

use crate::util::fs::has_extension;

/// What the name of a compiler never ends in.
const CODE_EXTENSIONS: [&str; 7] = ["bc", "ll", "o", "obj", "a", "lib", "rlib"];

/// Where the IR comes from.
#[derive(Debug, Clone, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "From source")]
pub struct SourceArgs {
    /// Bitcode, .ll files, objects and archives, or folders to search; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "build", help_heading = None)]
    pub paths: Vec<PathBuf>,
    /// Run the commands of this folder's compile_commands.json; each PATH then picks a source, a header
    /// or a folder
    #[arg(short = 'p', long, value_name = "BUILD_DIR", group = "build", overrides_with = "build_dir")]
    pub build_dir: Option<PathBuf>,
    /// With -p, add this argument to every command; may be repeated
    #[arg(long, value_name = "ARG", requires = "build_dir", allow_hyphen_values = true)]
    pub extra_arg: Vec<String>,
    /// With -p, pass over a PATH that the build does not use
    #[arg(long, requires = "build_dir")]
    pub skip_unused: bool,
    /// Copy the IR before and after inlining, and the remarks, into this empty folder
    #[arg(long, value_name = "DIR", requires = "build")]
    pub keep: Option<PathBuf>,
    /// A command of clang or rustc to rerun; its own outputs are not touched
    #[arg(last = true, value_name = "COMPILER ARGS", group = "build")]
    pub command: Vec<String>,
}

impl SourceArgs {
    /// The files and folders of IR, unless the user asked for commands to be run. As anywhere, `--` may
    /// also come before paths.
    pub fn ir_paths(&self) -> Option<Vec<PathBuf>> {
        let rest: Vec<PathBuf> = self.command.iter().map(PathBuf::from).collect();
        let are_paths: bool = rest.first().is_none_or(|first| {
            first == Path::new("-")
                || has_extension(first, &CODE_EXTENSIONS)
                || (first.is_dir() || !self.paths.is_empty()) && rest.iter().all(|path| path.exists())
        });
        (are_paths && self.build_dir.is_none() && self.keep.is_none())
            .then(|| [&self.paths[..], &rest].concat())
    }

    pub fn extent(&self) -> Extent {
        match (&self.build_dir, self.ir_paths()) {
            (Some(_), _) if self.paths.is_empty() => Extent::Whole,
            (Some(_), _) => Extent::Part,
            (_, Some(paths)) if paths.iter().all(|path| path.is_dir()) => Extent::Whole,
            _ => Extent::Files,
        }
    }
}

/// How much of a project a run covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// What some sources affect, as in a commit hook.
    Part,
    /// The inputs that were named, which may or may not be all.
    Files,
    /// A whole build.
    Whole,
}

/// Which calls to explain.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Which calls")]
pub struct QuestionArgs {
    /// Only calls in this function: a symbol, or part of a demangled name
    #[arg(long, value_name = "NAME")]
    caller: Option<String>,
    /// Only calls to this function: a symbol, or part of a demangled name
    #[arg(long, value_name = "NAME")]
    callee: Option<String>,
    /// Only the calls on this line
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<SourceLine>,
}

impl QuestionArgs {
    pub fn question(&self) -> Question {
        let mut question: Question = Question::default();
        (question.caller, question.callee, question.at) =
            (self.caller.clone(), self.callee.clone(), self.at.clone());
        question
    }
}

/// Whether to change the sources.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Fixing")]
pub struct FixArgs {
    /// Make the safe fixes that a rebuild proves, and report what remains
    #[arg(long, group = "fixing")]
    pub fix: bool,
    /// Print those fixes as a patch in place of the report, and change nothing
    #[arg(long, group = "fixing", conflicts_with = "format")]
    pub diff: bool,
    /// Also take the fixes that could break another build, or the program on another processor
    #[arg(long, requires = "fixing")]
    pub unsafe_fixes: bool,
    /// How much the fixes for hot calls may add to the machine code [default: 4, or 1,000 bytes if that is more]
    #[arg(long, value_name = "PERCENT", value_parser = percent, requires = "fixing")]
    pub max_growth: Option<f64>,
}

impl FixArgs {
    pub fn is_on(&self) -> bool {
        self.fix || self.diff
    }
}

/// The run to rank by.
#[derive(Debug, clap::Args)]
pub struct HotnessArgs {
    /// Rank by this profile of a run: perf.data, perf script, folded stacks or callgrind; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Judging")]
    pub hotness: Vec<PathBuf>,
}

/// How to judge IR.
#[derive(Debug, clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    pub llvm: LlvmArgs,
    /// Treat the inputs as one program under LTO, so that calls resolve across them
    #[arg(long, help_heading = "Judging")]
    pub link: bool,
}

/// The part of that which also holds for cargo, whose profile says what is linked.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct LlvmArgs {
    /// Judge by the rules of this LLVM version [default: the one that wrote the file]
    #[arg(long, value_name = "N", value_parser = llvm_version)]
    pub llvm: Option<u32>,
    /// The processor of functions that name none; `generic` is what plain opt assumes
    #[arg(long, value_name = "NAME")]
    pub cpu: Option<String>,
    /// The value of LLVM's -amdgpu-inline-max-bb in your build; 0 is no limit
    #[arg(long, value_name = "BLOCKS")]
    pub amdgpu_inline_max_bb: Option<u32>,
    /// The level that the IR is compiled at [default: 2, or 3 for rustc's IR]
    #[arg(long, value_name = "LEVEL", value_parser = ["1", "2", "3", "s", "z"])]
    pub opt_level: Option<String>,
    /// The number of threads [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Debug, clap::Args)]
pub struct UpgradeArgs {
    /// Report only the calls whose verdict changes under this LLVM version
    #[arg(long, value_name = "N", value_parser = llvm_version, help_heading = "Judging")]
    pub upgrade_to: Option<u32>,
}

/// Which reader turns the bytes of a file into modules.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, ValueEnum, serde::Serialize)]
pub enum Loader {
    #[default]
    Builtin,
    LlvmIr,
}

/// Where results go.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write to this file, which is replaced only once it is complete
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    pub color: clap::ColorChoice,
}

/// What a report holds, how it looks, and when it fails the run.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Show notes too: calls that stay on purpose, or do no harm
    #[arg(long)]
    pub all: bool,
    /// Report only the findings that this earlier JSON report lacks, and count the fixed ones
    #[arg(long, value_name = "REPORT")]
    pub baseline: Option<PathBuf>,
    /// Print nothing when there are no findings, and no progress
    #[arg(short, long)]
    pub quiet: bool,
    /// The least severity that gives exit status 1
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t)]
    pub fail_on: FailOn,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Look for sources in this folder, and quote none from elsewhere; may be repeated [default: the
    /// projects around the current folder and the inputs]
    #[arg(long, value_name = "DIR", help_heading = "Sources and settings")]
    pub source_root: Vec<PathBuf>,
    /// Rewrite source paths that start with FROM; may be repeated, and the last match wins
    #[arg(long, value_name = "FROM=TO", value_parser = remapping, help_heading = "Sources and settings")]
    pub remap_path_prefix: Vec<Remapping>,
    /// Read the settings from this file [default: the nearest inlinewhy.toml]
    #[arg(long, value_name = "FILE", help_heading = "Sources and settings")]
    pub config: Option<PathBuf>,
    /// Ignore inlinewhy.toml
    #[arg(long, conflicts_with = "config", help_heading = "Sources and settings")]
    pub isolated: bool,
}

/// How much of a corpus's findings the human report shows.
#[derive(Debug, Clone, clap::Args)]
pub struct RankingArgs {
    /// The number of root causes that the human report draws, and of rows in each of its tables
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Output")]
    pub top: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Github,
    Html,
    Short,
    Rustc,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Error,
    #[default]
    Warning,
    Never,
}

/// One `--remap-path-prefix`.
#[derive(Debug, Clone)]
pub struct Remapping {
    pub from: PathBuf,
    pub to: PathBuf,
}

fn remapping(text: &str) -> Result<Remapping, &'static str> {
    let (from, to): (&str, &str) = text.rsplit_once('=').ok_or("expected FROM=TO")?;
    Ok(Remapping { from: from.into(), to: to.into() })
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number: Option<f64> = text.trim_end_matches('%').parse().ok();
    number.filter(|it| it.is_finite() && *it >= 0.0).ok_or("expected a percentage, such as 2.5")
}

/// Takes `22`, and also `22.1.8` as a compiler prints it.
fn llvm_version(text: &str) -> Result<u32, String> {
    (text.split('.').next().and_then(|major| major.parse().ok()))
        .filter(|major| (OLDEST_LLVM..=NEWEST_LLVM).contains(major))
        .ok_or_else(|| format!("inlinewhy knows the rules of LLVM {OLDEST_LLVM} to {NEWEST_LLVM}"))
}
