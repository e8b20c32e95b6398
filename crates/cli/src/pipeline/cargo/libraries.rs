//! Checks the public `#[inline]` functions that a build does not use, and says what else it lacks.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use cargo_metadata::Package;
use inlinewhy_report::{Finding, Report, Severity};

use super::coverage::{Compiled, Coverage};
use super::{Checked, Scope, drop_known_calls, unchecked};
use crate::compiler::artifacts::Artifacts;
use crate::compiler::cargo::build::Unit;
use crate::compiler::cargo::deferred::Function;
use crate::compiler::cargo::library::Library;
use crate::pipeline::cache::Key;
use crate::util::fs::{file_name, resolved};

const PREDICTED: &str = "This is #[inline] code that the build does not use. The finding is a prediction for \
                         a user that enables no more features than the build.";

impl Scope<'_> {
    /// Adds to the report on `units` what the libraries among them leave to their users.
    pub(super) fn check_libraries(&self, units: &[&Unit], checked: &mut Checked) -> Result<()> {
        let runs: Vec<(&Path, SystemTime)> =
            units.iter().map(|unit| (&*unit.folder, unit.record.run)).collect();
        let built = LazyCell::new(|| Compiled::of(units));
        for unit in units.iter().filter(|unit| unit.is_root) {
            let library: Option<Library> =
                Library::read(&unit.folder).filter(|it| it.deferred.iter().any(|it| it.is_public));
            let Some((library, package)) = library.zip(self.workspace.member(&unit.record.package)) else {
                continue;
            };
            let key: Key<'_> = Key::Coverage { library: &unit.folder, runs: &runs };
            let fresh = || {
                Coverage::of(&library, &unit.record.package, &built).inspect(|it| self.cache.put(&key, it))
            };
            let coverage: Coverage = match self.cache.get(&key).map_or_else(fresh, Ok) {
                Ok(coverage) => coverage,
                Err(error) => {
                    checked.report.errors.push(error);
                    continue;
                }
            };
            if let Some(Ok(ir)) = &library.ir {
                self.check_unused(unit, ir, &coverage, &mut checked.report)?;
            }
            let failure: Option<&str> = library.ir.as_ref().and_then(|ir| Some(ir.as_ref().err()?.as_str()));
            self.tell_unchecked(&coverage.unchecked, package, failure, checked);
        }
        Ok(())
    }

    fn check_unused(&self, unit: &Unit, ir: &Path, coverage: &Coverage, report: &mut Report) -> Result<()> {
        // `--keep` cannot record that a finding in a forced function is only a note.
        let parts = [("inline", &coverage.hinted, self.request.keep), ("always", &coverage.forced, None)];
        for (kind, entries, keep) in parts {
            if entries.is_empty() {
                continue;
            }
            let artifacts: Artifacts = unit.unused_artifacts(ir, entries);
            let name: String = format!("{}-{kind}", file_name(&unit.folder));
            let judged = self.pipeline.run_artifacts(&[(name, artifacts)], &[], keep, &self.task)?.pop();
            let mut part: Report = self.own_part(judged.unwrap_or_default(), unit);
            for finding in &mut part.findings {
                add_note(finding, PREDICTED);
                if finding.caller.as_ref().is_some_and(|caller| coverage.forced.contains(&caller.symbol)) {
                    add_note(
                        finding,
                        "The caller is #[inline(always)], so it takes on the features of its user.",
                    );
                    finding.severity = Severity::Note;
                    finding.group.push_str("-unused");
                }
            }
            drop_known_calls(&mut part.findings, &report.findings);
            // This IR also has the code that the build does use, whose hot calls are told already.
            let is_told = |new: &Finding| report.findings.iter().any(|it| it.callee.name == new.callee.name);
            part.findings.retain(|it| !(it.is_only_hot() && is_told(it)));
            report.append(part);
        }
        Ok(())
    }

    fn tell_unchecked(
        &self,
        functions: &[Function],
        package: &Package,
        failure: Option<&str>,
        checked: &mut Checked,
    ) {
        let mut named: BTreeMap<PathBuf, Vec<&Function>> = BTreeMap::new();
        for in_file in functions.chunk_by(|one, other| one.file == other.file) {
            let file: PathBuf = resolved(&in_file[0].file);
            if self.files.contains(&file) {
                named.entry(file).or_default().extend(in_file);
            }
        }
        let public: Vec<&Function> = functions.iter().filter(|function| function.is_public).collect();
        if named.is_empty() && !public.is_empty() {
            checked.report.notices.push(unchecked::in_library(&public, package, failure));
        }
        checked
            .skipped
            .extend(named.iter().map(|(file, all)| unchecked::in_file(file, all, package, failure)));
    }
}

fn add_note(finding: &mut Finding, note: &str) {
    finding.message = format!("{} {note}", finding.message);
    finding.notes.push(note.to_owned());
}
