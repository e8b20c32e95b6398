//! `inlinewhy triage`: explains the remarks of a build.

mod logs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_core::triage::{Triage, triage};
use inlinewhy_core::{Evidence, Input, Options};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, InputError, Remarks, Report};

use self::logs::Logs;
use crate::args::{JudgeArgs, ReportArgs};
use crate::corpus::{self, Corpus, Digest};
use crate::emit::{Emitter, Status};
use crate::programs;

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
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let is_piped = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
    ensure!(
        !(is_piped(&args.logs) && is_piped(&args.ir)),
        "standard input can hold the log or the IR, not both"
    );
    let emitter: Emitter<'_> = Emitter::new(&args.report)?;
    let options: Options = emitter.configure(args.judge.options());
    // The logs come first: at the end of a pipe, the build has yet to write its IR.
    let logs: Logs = Logs::read(&args.logs);
    let mut report: Report = Report::default();
    let modules: Vec<(String, Module)> = load(&args, &mut report.errors);
    let inputs: Vec<Input<'_>> = modules.iter().map(|(name, module)| Input { name, module }).collect();
    let triage: Triage = triage(&logs.log, &inputs, args.judge.link, &options);

    let mut remarks: Remarks = Remarks::from(&triage);
    (remarks.unreadable, remarks.unreadable_lines) = (logs.unreadable, logs.unreadable_lines);
    let advice: Vec<String> = advice(&args, &triage);
    if logs.log.is_empty() && logs.unreadable == 0 && logs.errors.is_empty() {
        report.notices.push(NO_REMARKS.to_owned());
    }
    report.errors.extend(logs.errors);
    report.notices.extend(advice.into_iter().chain(triage.summary.notices));
    report.summary.remarks = Some(remarks);
    report.summary.modules = triage.summary.modules;
    report.summary.functions = triage.summary.functions;
    report.summary.calls = triage.summary.calls;
    report.summary.unoptimized_modules = triage.summary.unoptimized_modules;
    report.findings = triage.findings.into_iter().map(stored).collect();
    let status: Result<Status> = emitter.emit(report, &[args.logs.clone(), args.ir.clone()].concat());
    // The exit frees them sooner.
    std::mem::forget((modules, logs.log));
    status
}

/// The library has LLVM's words only for the reasons that it knows.
fn stored(finding: inlinewhy_core::Finding) -> Finding {
    let words: Option<String> = match finding.evidence.get("reason") {
        Some(Evidence::Text(words)) => Some(words.clone()),
        _ => None,
    };
    let mut finding: Finding = finding.into();
    finding.llvm_reason = finding.llvm_reason.or(words);
    finding
}

/// Every module under `--ir`, with the name of its file.
fn load(args: &Args, errors: &mut Vec<InputError>) -> Vec<(String, Module)> {
    let corpus: Corpus = Corpus::find(&args.ir, args.judge.jobs);
    errors.extend(corpus.errors);
    let mut seen: HashSet<Digest> = HashSet::new();
    let mut modules: Vec<(String, Module)> = Vec::new();
    for visit in programs::load_all(&corpus.pieces).into_iter().flatten() {
        match visit.if_first(&mut seen) {
            Some(Ok(loaded)) => modules.push((loaded.name, loaded.module)),
            Some(Err(error)) => errors.push(error),
            None => {}
        }
    }
    if modules.is_empty() && errors.is_empty() {
        errors.extend(corpus::nothing_in(&args.ir));
    }
    modules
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
        let is_ir =
            |path: &PathBuf| path.extension().is_some_and(|extension| extension == "bc" || extension == "ll");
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
