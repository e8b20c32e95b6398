//! `inlinewhy triage`: explains the remarks of a build.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_core::triage::{Triage, triage_build};
use inlinewhy_report::{Finding, InputError, Remarks, Report};

use crate::args::{HotnessArgs, JudgeArgs, Loader, ReportArgs};
use crate::input::load::{self, LoadedModule};
use crate::input::logs::Logs;
use crate::input::walk::{IR_EXTENSIONS, Inputs, nothing_in};
use crate::output::Status;
use crate::output::report::Reporter;
use crate::pipeline::{Pipeline, programs};
use crate::util::fs::has_extension;

const NO_REMARKS: &str = "No inlining remarks were found. To get them, pass `-Rpass-missed=inline -Rpass=inline` \
    to clang, `-Cremark=inline -Cdebuginfo=1` to rustc, or `-Wl,-mllvm,-pass-remarks-missed=inline` to an LTO link, \
    with optimisation on. Compilers print them on standard error, so a pipe needs `2>&1`.";
/// The most IR files that a suggestion names; for more, it names their folder.
const MAX_SUGGESTED: usize = 3;
/// The most files below the folder of a log that are looked at for IR.
const MAX_ENTRIES: usize = 5000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Compiler output, YAML or bitstream records, or folders of them; `-` is standard input
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// IR from the same build, before or after optimisation: a file or a folder; may be repeated
    #[arg(long, value_name = "PATH")]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    hotness: HotnessArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args, loader: Loader) -> Result<Status> {
    let is_piped = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
    ensure!(
        !(is_piped(&args.logs) && is_piped(&args.ir)),
        "standard input can hold the log or the IR, not both"
    );
    let reporter: Reporter<'_> = Reporter::new(&args.report)?;
    let pipeline: Pipeline =
        super::pipeline_for(&reporter, loader, &args.judge, None, &args.hotness.hotness)?;
    // The logs come first: at the end of a pipe, the build has yet to write its IR.
    let logs: Logs = Logs::read(&args.logs);
    let inputs: Inputs = Inputs::find(&args.ir);
    pipeline.context.start_threads(inputs.bytes());
    let mut errors: Vec<InputError> = inputs.errors;
    let modules: Vec<LoadedModule> = load::files(&inputs.files, loader, true, &mut errors);
    if modules.is_empty() && errors.is_empty() {
        errors.extend(nothing_in(&args.ir));
    }
    let triage: Triage = triage_build(&logs.log, &pipeline.build(&modules));

    let mut remarks: Remarks = Remarks::from(&triage);
    (remarks.unreadable, remarks.unreadable_lines) = (logs.unreadable, logs.unreadable_lines);
    let advice: Vec<String> = advice(&args, &triage);
    let mut report: Report =
        programs::report_of(triage.summary, triage.findings.into_iter().map(with_reason));
    if logs.log.is_empty() && logs.unreadable == 0 && logs.errors.is_empty() {
        report.notices.push(NO_REMARKS.to_owned());
    }
    report.errors = [errors, logs.errors].concat();
    report.notices.extend(advice);
    report.summary.remarks = Some(remarks);
    pipeline.describe_profile(&mut report);
    let status: Result<Status> = reporter.emit(report, &[args.logs.clone(), args.ir.clone()].concat());
    // The exit frees them sooner.
    std::mem::forget((modules, logs.log));
    status
}

/// A report quotes LLVM also where the library does not know its words.
fn with_reason(mut finding: inlinewhy_core::Finding) -> Finding {
    let words: Option<String> = finding.unknown_reason.take();
    let mut finding: Finding = finding.into();
    finding.llvm_reason = finding.llvm_reason.or(words);
    finding
}

/// How to get the IR that some remarks still need.
fn advice(args: &Args, triage: &Triage) -> Vec<String> {
    let Some(how) = &triage.how_to_get_ir else { return Vec::new() };
    let logs: Vec<String> = args.logs.iter().map(|path| word(path)).collect();
    let nearby: Vec<PathBuf> = if args.ir.is_empty() { ir_beside(&args.logs) } else { Vec::new() };
    let flags: String = nearby.iter().map(|path| format!(" --ir {}", word(path))).collect();
    let command: String = match logs.iter().any(|log| log == "-") {
        true => format!("add `{}`", flags.trim_start()),
        false => format!("run `inlinewhy triage {}{flags}`", logs.join(" ")),
    };
    let suggestion: Option<String> = (!nearby.is_empty())
        .then(|| format!("IR lies beside the log. If it is from the same build, {command}"));
    suggestion.into_iter().chain([format!("To get the IR that is missing, {how}.")]).collect()
}

/// The IR files in the folders of the logs, judged by their names alone.
fn ir_beside(logs: &[PathBuf]) -> Vec<PathBuf> {
    let folder = |log: &PathBuf| match log.parent() {
        _ if log.is_dir() => log.clone(),
        Some(parent) if parent != Path::new("") => parent.to_path_buf(),
        _ => PathBuf::from("."),
    };
    let mut folders: Vec<PathBuf> = logs.iter().map(folder).collect();
    folders.sort();
    folders.dedup();
    let within = |folder: PathBuf| {
        // Deep enough for `target/TRIPLE/release/deps`, and bounded for a log in a home folder.
        let entries = walkdir::WalkDir::new(&folder).max_depth(5).into_iter();
        let entries = entries.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        });
        let near = walkdir::WalkDir::new(&folder).max_depth(1).into_iter();
        let is_ir = |path: &PathBuf| has_extension(path, &IR_EXTENSIONS);
        let path = |entry: walkdir::Result<walkdir::DirEntry>| Some(entry.ok()?.into_path());
        let mut files: Vec<PathBuf> = near.filter_map(path).filter(is_ir).collect();
        if files.is_empty() {
            files = entries.take(MAX_ENTRIES).filter_map(path).filter(is_ir).collect();
        }
        files.sort();
        if files.len() > MAX_SUGGESTED {
            let common = files[0].ancestors().find(|above| files.iter().all(|file| file.starts_with(above)));
            return vec![common.unwrap_or(&folder).to_path_buf()];
        }
        files
    };
    folders.into_iter().flat_map(within).take(MAX_SUGGESTED).collect()
}

/// A path as one word of a shell command.
fn word(path: &Path) -> String {
    let shorter: &Path = path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(path);
    if path == Path::new("-") {
        "-".to_owned()
    } else {
        inlinewhy_core::triage::shell_word(&shorter.to_string_lossy())
    }
}
