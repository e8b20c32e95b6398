//! What changed between two builds, or across the passes of one.

mod builds;
mod history;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use inlinewhy_report::{Baseline, Coverage, EarlierInlining, Finding, InputError, Report};
use tempfile::{NamedTempFile, TempPath};

use super::Pipeline;
use super::run::Task;
use crate::input::origin::group_by_build;
use crate::input::pass_dump::{self, Kind};
use crate::input::walk::{InputFile, Inputs};
use crate::input::{self, save_temps};
use crate::util::fs::describe;

/// Without `--all`, the rest of the fixed findings are only counted.
const MAX_FIXED_LISTED: usize = 20;

/// What one argument turns out to be.
enum Side {
    Report(Box<Report>),
    File(Inputs),
    Folder(Inputs),
    Dump(Box<InputFile>),
}

/// The findings of each side on its own, and those that only a comparison can give.
#[derive(Debug, Default)]
pub struct Comparison {
    pub old: Report,
    pub new: Report,
    pub changes: Report,
    /// The changes that are of little interest.
    pub minor_changes: Report,
}

pub fn compare(pipeline: &Pipeline, old: &Path, new: Option<&Path>) -> Result<Comparison> {
    let mut spooled: Vec<TempPath> = Vec::new();
    let old: Side = Side::of(old, &mut spooled)?;
    let new: Option<Side> = new.map(|path| Side::of(path, &mut spooled)).transpose()?;
    pipeline.context.start_threads(old.bytes().saturating_add(new.as_ref().map_or(0, Side::bytes)));
    let is_of_build = |side: &Side| match side {
        Side::Folder(folder) => !save_temps::are_in(&folder.files),
        other => matches!(other, Side::File(_)),
    };
    if pipeline.criteria.profiles.is_some() && !new.as_ref().is_some_and(is_of_build) {
        bail!("--hotness needs the IR of a build as NEW");
    }
    match (old, new) {
        (Side::Dump(dump), None) => Ok(history::of_dump(pipeline, &[], &dump)),
        (Side::Folder(folder), None) => history::of_stages(pipeline, &[], &folder),
        (_, None) => bail!(
            "give both OLD and NEW; one argument must be a -save-temps folder, or the output of -print-changed \
             or -print-after-all"
        ),
        (Side::Dump(dump), Some(_)) => bail!("{}: a pass dump comes alone, or after its input", dump.name),
        (Side::File(start), Some(Side::Dump(dump))) => Ok(history::of_dump(pipeline, &start.files, &dump)),
        (_, Some(Side::Dump(dump))) => bail!("{}: only a module can come before a pass dump", dump.name),
        (Side::File(start), Some(Side::Folder(folder))) if save_temps::are_in(&folder.files) => {
            history::of_stages(pipeline, &start.files, &folder)
        }
        (Side::File(old) | Side::Folder(old), Some(Side::File(new) | Side::Folder(new))) => {
            Ok(builds::compare(pipeline, old, new))
        }
        (old, Some(new)) => {
            let builds: Option<Vec<Vec<InputFile>>> = new.builds(pipeline);
            let (old, new): (Report, Report) = (old.findings(pipeline), new.findings(pipeline));
            Ok(Comparison { old, new, ..Comparison::default() }.with_inlining(pipeline, builds))
        }
    }
}

impl Comparison {
    fn append(&mut self, other: Comparison) {
        self.old.append(other.old);
        self.new.append(other.new);
        self.changes.append(other.changes);
        self.minor_changes.append(other.minor_changes);
    }

    /// Adds the lost and the gained inlines to the changes. `builds` are the files of the new side, if it has any.
    fn with_inlining(mut self, pipeline: &Pipeline, builds: Option<Vec<Vec<InputFile>>>) -> Comparison {
        pipeline.compare_inlining(&EarlierInlining::of(&self.old), &mut self.new, builds);
        self.new.findings.retain(|finding| !finding.is_inlining_change());
        self.changes.inlining = std::mem::take(&mut self.new.inlining);
        self
    }

    fn changes_of(&mut self, is_minor: bool) -> &mut Vec<Finding> {
        if is_minor { &mut self.minor_changes.findings } else { &mut self.changes.findings }
    }
}

/// One report of what is new, what is fixed and what changed.
pub fn join(
    Comparison { old, new: mut report, changes, minor_changes }: Comparison,
    lists_all: bool,
) -> Report {
    report.errors.extend(old.errors.iter().chain(&changes.errors).cloned());
    report.notices.extend(changes.notices);
    report.compare(&Baseline::of(&old));
    report.known.clear();
    report.summary.known = Some(0);
    // Attributes can be compared at any level of optimisation, so a change that was found stands.
    if report.coverage == Coverage::default()
        || old.summary.is_all_unoptimized() && !changes.findings.is_empty()
    {
        report.summary.unoptimized_modules = 0;
    }
    // What could not be read before is not known to be new.
    report.findings.retain(|finding| !old.errors.iter().any(|error| same_file(error, finding)));

    // A changed verdict says all that the new finding for that call would, and why.
    let key = |finding: &Finding| (finding.fingerprint.clone(), finding.module.clone());
    let mut changed: Vec<Finding> = changes.findings;
    changed.extend(minor_changes.findings);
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
    report.take_repeats_of_losses();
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
    Path::new(&error.path).file_name() == Path::new(finding.file()).file_name()
}

impl Side {
    /// A pipe can be read only once, so it is copied to a file that `spooled` keeps.
    fn of(path: &Path, spooled: &mut Vec<TempPath>) -> Result<Side> {
        let mut inputs: Inputs = Inputs::find(&[path.to_path_buf()]);
        if path.is_dir() {
            return Ok(Side::Folder(inputs));
        }
        if let Some(error) = inputs.errors.first() {
            bail!("{}: {}", error.path, error.message);
        }
        let file: &mut InputFile = &mut inputs.files[0];
        let unreadable = |error: std::io::Error| anyhow!("{}: {}", file.name, describe(&error));
        if file.is_stream() {
            let copy: TempPath = NamedTempFile::new()?.into_temp_path();
            std::fs::write(&copy, file.read().map_err(unreadable)?)?;
            file.path = copy.to_path_buf();
            spooled.push(copy);
        }
        match pass_dump::sniff(&file.path).map_err(unreadable)? {
            Kind::Json => (input::report::read(&file.path).map(|report| Side::Report(Box::new(report))))
                .map_err(|error| anyhow!("{}: {}", file.name, error.message)),
            Kind::Dump => Ok(Side::Dump(Box::new(file.clone()))),
            Kind::Other => Ok(Side::File(inputs)),
        }
    }

    fn bytes(&self) -> u64 {
        match self {
            Side::Report(_) => 0,
            Side::File(inputs) | Side::Folder(inputs) => inputs.bytes(),
            Side::Dump(file) => file.bytes,
        }
    }

    fn builds(&self, pipeline: &Pipeline) -> Option<Vec<Vec<InputFile>>> {
        let (Side::File(inputs) | Side::Folder(inputs)) = self else { return None };
        Some(match pipeline.criteria.link {
            true => vec![inputs.files.clone()],
            false => group_by_build(inputs.files.clone(), |file| file.origin.as_ref()),
        })
    }

    /// What `check` says, for a comparison with a stored report.
    fn findings(self, pipeline: &Pipeline) -> Report {
        match self {
            Side::Report(mut report) => {
                report.findings.append(&mut report.known);
                *report
            }
            Side::File(inputs) | Side::Folder(inputs) => {
                pipeline.run_files(inputs, &Task::default(), &mut |_| true)
            }
            Side::Dump(_) => Report::default(),
        }
    }
}
