//! `cargo inlinewhy`, which is also `inlinewhy cargo`: builds a crate's IR, and checks it or explains its calls.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use inlinewhy_core::{Build, Question};

use crate::args::{
    Extent, FixArgs, Format, HotnessArgs, JudgeArgs, LlvmArgs, Loader, QuestionArgs, ReportArgs, UpgradeArgs,
};
use crate::compiler::cargo::{self, Plan, Request};
use crate::fixing;
use crate::output::Status;
use crate::output::report::{Ending, Reporter};
use crate::pipeline::cargo::Checked;
use crate::pipeline::explain::Inquiry;
use crate::pipeline::run::Task;
use crate::pipeline::{self, Pipeline};
use crate::settings::Settings;
use crate::util::fs::describe;
use crate::util::stderr;

const HOW_TO_EXPLAIN: &str = "`cargo inlinewhy --callee NAME` says why";
const HOW_TO_SEE_ALL: &str =
    "`cargo inlinewhy --callee NAME` says why. Dependencies were left out; `--deps` checks them too";
const MESSAGE_FORMATS: [&str; 5] =
    ["human", "short", "json", "json-diagnostic-short", "json-diagnostic-rendered-ansi"];

#[derive(Debug, clap::Args)]
#[command(version, override_usage = "cargo inlinewhy [OPTIONS] [FILE]... [-- <CARGO_ARGS>...]")]
pub struct Args {
    /// Check only the packages that these files affect, as a commit hook does
    #[arg(value_name = "FILE", conflicts_with_all = ["package", "workspace"], value_parser = existing)]
    files: Vec<PathBuf>,
    /// More arguments for `cargo build`
    #[arg(last = true)]
    cargo_args: Vec<String>,
    /// Write findings as cargo's messages, for an editor; `short` is the same as --format short
    #[arg(long, value_name = "FMT", conflicts_with_all = ["format", "diff"], value_parser = MESSAGE_FORMATS, help_heading = "Output")]
    message_format: Option<String>,
    /// Report on dependencies too
    #[arg(long)]
    deps: bool,
    /// Copy the IR before and after inlining into this empty folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    question: QuestionArgs,
    #[command(flatten)]
    fix: FixArgs,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    llvm: LlvmArgs,
    #[command(flatten)]
    hotness: HotnessArgs,
    #[command(flatten)]
    upgrade: UpgradeArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What to build, as for `cargo build`")]
struct BuildArgs {
    /// This package; may be repeated
    #[arg(short, long, value_name = "SPEC")]
    package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    workspace: bool,
    /// Leave this package out of --workspace
    #[arg(long, value_name = "SPEC")]
    exclude: Vec<String>,
    /// The library
    #[arg(long)]
    lib: bool,
    /// This binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// All binaries
    #[arg(long)]
    bins: bool,
    /// This example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// All examples
    #[arg(long)]
    examples: bool,
    /// This test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// All tests
    #[arg(long)]
    tests: bool,
    /// This benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// All benchmarks
    #[arg(long)]
    benches: bool,
    /// All targets
    #[arg(long)]
    all_targets: bool,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Build for this target triple
    #[arg(long, value_name = "TRIPLE")]
    target: Vec<String>,
    /// Build with this profile [default: release, or bench for benchmarks]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The same as --profile release
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// The Cargo.toml to build
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Build as much as can be built, even after an error
    #[arg(long)]
    keep_going: bool,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
}

/// A mistyped name must not pass as a file that affects nothing.
fn existing(text: &str) -> Result<PathBuf, String> {
    std::fs::symlink_metadata(text).map(|_| text.into()).map_err(|error| describe(&error))
}

impl BuildArgs {
    /// Whether anything picks packages or targets.
    fn extent(&self, cargo_args: &[String]) -> Extent {
        let lists =
            [&self.package[..], &self.exclude, &self.bin, &self.example, &self.test, &self.bench, cargo_args];
        let switches: [bool; 5] = [self.lib, self.bins, self.examples, self.tests, self.benches];
        if lists.iter().all(|list| list.is_empty()) && !switches.contains(&true) {
            Extent::Whole
        } else {
            Extent::Files
        }
    }

    fn flags(&self) -> Vec<String> {
        let is_bench: bool = !self.release && (self.benches || !self.bench.is_empty());
        let profile: &str = self.profile.as_deref().unwrap_or(if is_bench { "bench" } else { "release" });
        let lists: [(&str, &[String]); 8] = [
            ("package", &self.package),
            ("exclude", &self.exclude),
            ("bin", &self.bin),
            ("example", &self.example),
            ("test", &self.test),
            ("bench", &self.bench),
            ("features", &self.features),
            ("target", &self.target),
        ];
        let switches: [(&str, bool); 13] = [
            ("keep-going", self.keep_going),
            ("workspace", self.workspace),
            ("lib", self.lib),
            ("bins", self.bins),
            ("examples", self.examples),
            ("tests", self.tests),
            ("benches", self.benches),
            ("all-targets", self.all_targets),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("locked", self.locked),
            ("offline", self.offline),
            ("frozen", self.frozen),
        ];
        let mut flags: Vec<String> = vec![format!("--profile={profile}")];
        flags.extend(
            lists
                .iter()
                .flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}"))),
        );
        flags.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("--{name}")));
        flags
    }
}

pub fn run(mut args: Args, loader: Loader) -> Result<Status> {
    let inquiry: Inquiry = Inquiry::new(args.question.question());
    let is_question: bool = inquiry.question.is_narrow();
    ensure!(
        !is_question || args.upgrade.upgrade_to.is_none(),
        "--upgrade-to cannot be used with --callee, --caller or --at"
    );
    args.report.all |= is_question;
    args.report.format = match args.message_format.as_deref() {
        None | Some("human") => args.report.format,
        Some("short") => Format::Short,
        Some(_) => Format::Rustc,
    };
    let extent: Extent =
        if args.files.is_empty() { args.build.extent(&args.cargo_args) } else { Extent::Part };
    let mut reporter: Reporter<'_> = Reporter::new(&args.report)?.covering(extent);
    let mut flags: Vec<String> = args.build.flags();
    flags.extend(args.llvm.jobs.map(|jobs| format!("--jobs={jobs}")));
    flags.extend(args.cargo_args);
    let request: Request<'_> = Request {
        manifest: args.build.manifest_path.as_deref(),
        flags,
        files: &args.files,
        with_dependencies: args.deps,
        keep: args.keep.as_deref(),
    };
    let plan: Plan = cargo::plan(&request);
    if let Some(folder) = plan.folder().filter(|_| args.report.config.is_none() && !args.report.isolated) {
        reporter.settings = Settings::nearest(folder)?;
    }
    let packages = plan.workspaces.iter().flat_map(|(workspace, _)| &workspace.packages);
    reporter.cargo_packages = args.message_format.is_some().then(|| packages.cloned().collect());
    let members = plan.workspaces.iter().flat_map(|(workspace, _)| &workspace.packages);
    let members: Vec<PathBuf> = members.map(|package| cargo::workspace::folder_of(package).into()).collect();
    let judge: JudgeArgs = JudgeArgs { llvm: args.llvm, link: false };
    let pipeline: Pipeline =
        super::pipeline_for(&reporter, loader, &judge, args.upgrade.upgrade_to, &args.hotness.hotness)?;
    // What the first build says beside its report.
    let asides: OnceCell<(Vec<String>, bool)> = OnceCell::new();
    let build = |task: &Task<'_>, edited: Option<&BTreeSet<PathBuf>>| {
        let request: Request<'_> =
            Request { keep: request.keep.filter(|_| edited.is_none()), ..request.clone() };
        let checked: Checked = pipeline::cargo::check(&pipeline, &request, &plan, task)?;
        let _ = asides.set((checked.skipped, checked.omits_dependencies));
        Ok((checked.report, checked.roots))
    };
    let question: Option<&Question> = is_question.then_some(&inquiry.question);
    let mut ending: Ending = if args.fix.is_on() {
        fixing::run(&args.fix, &reporter, question, &pipeline, &build, false)?
    } else {
        let ask = |build: &Build<'_>| inquiry.ask(build);
        let (report, roots) =
            build(&Task { work: is_question.then_some(&ask), is_question, ..Task::default() }, None)?;
        if is_question && report.errors.is_empty() {
            inquiry.ensure_answered()?;
        }
        Ending { report, roots, patch: None, is_question }
    };
    let (skipped, omits_dependencies): (Vec<String>, bool) = asides.into_inner().unwrap_or_default();
    // Without --workspace, cargo may build only some of the members.
    if extent == Extent::Whole && !args.build.workspace && !members.iter().all(|it| ending.roots.contains(it))
    {
        reporter = reporter.covering(Extent::Files);
    }
    reporter.how_to_explain = if omits_dependencies { HOW_TO_SEE_ALL } else { HOW_TO_EXPLAIN };
    // A quiet report has no notices unless it has findings, so these go beside it.
    if args.report.quiet {
        skipped.iter().for_each(|notice| stderr::print_status(&format!("note: {notice}")));
    }
    if !args.report.quiet || !matches!(args.report.format, Format::Human) {
        ending.report.notices.extend(skipped);
    }
    ending.emit(&reporter)
}
