//! `inlinewhy diff`: what changed between two builds, or across the passes of one.

mod builds;
mod dump;
mod history;
mod stages;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_core::{Options, Program};
use inlinewhy_report::{Baseline, Finding, InputError, Report, Severity};

use self::history::History;
use crate::args::{JudgeArgs, ReportArgs};
use crate::emit::{Emitter, Status};
use crate::inputs::{InputFile, Inputs};
use crate::{parallel, programs, stored};

/// Without `--all`, the rest of the fixed findings are only counted.
const MAX_FIXED_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A module, a build folder or a JSON report; alone, a pass dump or a -save-temps folder
    old: PathBuf,
    /// The same from a later build; or a pass dump or a -save-temps folder that starts from OLD
    new: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    report: ReportArgs,
}

/// What one argument turns out to be.
enum Side {
    Report(Box<Report>),
    Build(Build),
    Dump(InputFile),
}

/// The files of a module or of a folder.
struct Build {
    root: PathBuf,
    inputs: Inputs,
    is_folder: bool,
}

/// The findings of each side on its own, and those that only a comparison can give.
#[derive(Default)]
struct Outcome {
    old: Report,
    new: Report,
    changes: Report,
}

impl Outcome {
    fn append(&mut self, other: Outcome) {
        self.old.append(other.old);
        self.new.append(other.new);
        self.changes.append(other.changes);
    }
}

pub fn run(args: Args) -> Result<Status> {
    ensure!(args.report.baseline.is_none(), "diff takes no --baseline: give the earlier report as OLD");
    let emitter: Emitter<'_> = Emitter::new(&args.report)?;
    let options: Options = emitter.configure(args.judge.options());
    let mut spooled: Vec<tempfile::TempPath> = Vec::new();
    let old: Side = Side::of(&args.old, &mut spooled)?;
    let new: Option<Side> = args.new.as_deref().map(|path| Side::of(path, &mut spooled)).transpose()?;
    parallel::start(args.judge.jobs, old.bytes().saturating_add(new.as_ref().map_or(0, Side::bytes)));
    let mut outcome: Outcome = compare(old, new, &args.judge, &options)?;

    emitter.filter(&mut outcome.old);
    emitter.filter(&mut outcome.new);
    // A change is listed even when it is a note, unless it is a minor one.
    let with_notes: ReportArgs = ReportArgs { all: true, ..args.report.clone() };
    Emitter::new(&with_notes)?.filter(&mut outcome.changes);
    outcome.changes.findings.retain(|finding| args.report.all || !is_minor(finding));
    let paths: Vec<PathBuf> = args.new.iter().chain([&args.old]).cloned().collect();
    emitter.write(&join(outcome, args.report.all), &paths, true)
}

fn is_minor(finding: &Finding) -> bool {
    finding.severity == Severity::Note && finding.evidence.get("minor").is_some_and(|minor| minor == true)
}

fn compare(old: Side, new: Option<Side>, judge: &JudgeArgs, options: &Options) -> Result<Outcome> {
    let history: History = match (old, new) {
        (Side::Dump(dump), None) => History::of_dump(None, dump),
        (Side::Build(build), None) if build.is_folder => History::of_stages(None, build)?,
        (_, None) => anyhow::bail!(
            "give both OLD and NEW; one argument must be a -save-temps folder, or the output of -print-changed \
             or -print-after-all"
        ),
        (Side::Dump(dump), Some(_)) => {
            anyhow::bail!("{}: a pass dump comes alone, or after its input", dump.name)
        }
        (Side::Build(start), Some(Side::Dump(dump))) if !start.is_folder => {
            History::of_dump(Some(start), dump)
        }
        (_, Some(Side::Dump(dump))) => {
            anyhow::bail!("{}: only a module can come before a pass dump", dump.name)
        }
        (Side::Build(start), Some(Side::Build(build)))
            if !start.is_folder && build.is_folder && stages::are_in(&build) =>
        {
            History::of_stages(Some(start), build)?
        }
        (Side::Build(old), Some(Side::Build(new))) => {
            return Ok(builds::compare(old, new, judge.link, options));
        }
        (old, Some(new)) => {
            let (old, new): (Report, Report) = (old.findings(judge, options), new.findings(judge, options));
            return Ok(Outcome { old, new, changes: Report::default() });
        }
    };
    Ok(history.compare(options))
}

/// One report of what is new, what is fixed and what changed.
fn join(Outcome { old, new: mut report, changes }: Outcome, lists_all: bool) -> Report {
    report.errors.extend(old.errors.iter().chain(&changes.errors).cloned());
    report.notices.extend(changes.notices);
    report.compare(&Baseline::of(&old));
    report.known.clear();
    report.summary.known = Some(0);
    // Attributes can be compared at any level of optimisation.
    report.summary.unoptimized_modules = 0;
    // What could not be read before is not known to be new.
    report.findings.retain(|finding| !old.errors.iter().any(|error| same_file(error, finding)));

    // A changed verdict says all that the new finding for that call would, and why.
    let key = |finding: &Finding| (finding.fingerprint.clone(), finding.module.clone());
    let mut changed: Vec<Finding> = changes.findings;
    let slots: HashMap<(String, String), usize> = changed.iter().map(key).zip(0..).collect();
    report.findings.retain_mut(|finding| {
        finding.evidence.insert("change".to_owned(), "new".into());
        let Some(&slot) = slots.get(&key(finding)) else { return true };
        if finding.severity > changed[slot].severity {
            changed[slot].severity = finding.severity;
            changed[slot].group.clone_from(&finding.group);
        }
        false
    });
    report.findings.append(&mut changed);
    report.sort();

    let listed: usize = if lists_all { usize::MAX } else { MAX_FIXED_LISTED };
    let fixed = report.fixed.iter().take(listed);
    report
        .notices
        .extend(fixed.map(|fixed| format!("Fixed: [{}] {} ({}).", fixed.rule, fixed.title, fixed.module)));
    if report.fixed.len() > listed {
        report.notices.push(format!("{} more are fixed; --all lists them.", report.fixed.len() - listed));
    }
    report
}

fn same_file(error: &InputError, finding: &Finding) -> bool {
    Path::new(&error.path).file_name() == Path::new(&finding.module).file_name()
}

impl Side {
    /// A pipe can be read only once, so it is copied to a file that `spooled` keeps.
    fn of(path: &Path, spooled: &mut Vec<tempfile::TempPath>) -> Result<Side> {
        let mut inputs: Inputs = Inputs::find(&[path.to_path_buf()]);
        let is_folder: bool = path.is_dir();
        if let ([error], false) = (&inputs.errors[..], is_folder) {
            anyhow::bail!("{}: {}", error.path, error.message);
        }
        if let ([file], false) = (&mut inputs.files[..], is_folder) {
            let name: String = file.name.clone();
            let unreadable =
                |error: std::io::Error| anyhow::anyhow!("{name}: {}", crate::inputs::describe(&error));
            if !file.path.is_file() {
                let copy: tempfile::TempPath = tempfile::NamedTempFile::new()?.into_temp_path();
                std::fs::write(&copy, file.read().map_err(unreadable)?)?;
                file.path = copy.to_path_buf();
                spooled.push(copy);
            }
            match dump::sniff(&file.path).map_err(unreadable)? {
                dump::Kind::Json => {
                    let report: Report = stored::read(&file.path)
                        .map_err(|error| anyhow::anyhow!("{name}: {}", error.message))?;
                    return Ok(Side::Report(Box::new(report)));
                }
                dump::Kind::Dump => return Ok(Side::Dump(file.clone())),
                dump::Kind::Other => {}
            }
        }
        Ok(Side::Build(Build { root: path.to_path_buf(), inputs, is_folder }))
    }

    fn bytes(&self) -> u64 {
        match self {
            Side::Report(_) => 0,
            Side::Build(build) => build.inputs.bytes(),
            Side::Dump(file) => file.bytes,
        }
    }

    /// What `check` says, for a comparison with a stored report.
    fn findings(self, judge: &JudgeArgs, options: &Options) -> Report {
        match self {
            Side::Report(mut report) => {
                report.findings.append(&mut report.known);
                *report
            }
            Side::Build(Build { root, inputs, is_folder }) => {
                let path: PathBuf =
                    inputs.files.first().filter(|_| !is_folder).map_or(root, |file| file.path.clone());
                let mut report: Report = Report::default();
                let check = |program: &Program<'_>| programs::report_of(program, program.check());
                let errors: Vec<InputError> = programs::for_each(&[path], judge, options, check, |part| {
                    report.append(part);
                    true
                });
                report.errors.extend(errors);
                report
            }
            Side::Dump(_) => Report::default(),
        }
    }
}
