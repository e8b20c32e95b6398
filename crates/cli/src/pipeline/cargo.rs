//! Checks what cargo built, and reports on the user's own code.

mod coverage;
mod libraries;
mod unchecked;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::Package;
use inlinewhy_core::Lto;
use inlinewhy_report::{Finding, InputError, Location, Report, Severity};

use super::cache::Cache;
use super::run::{Judged, Task};
use super::{Pipeline, programs, trial};
use crate::compiler::artifacts::{self, Artifacts};
use crate::compiler::cargo::build::{self, Build, Unit};
use crate::compiler::cargo::workspace::{self, Workspace};
use crate::compiler::cargo::{Plan, Request};
use crate::compiler::overlay::Overlay;
use crate::compiler::rustc;
use crate::input::walk::InputFile;
use crate::util::fs::{file_name, has_extension, resolved, shown};

/// Folders that hold what cargo downloaded.
const DOWNLOADS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];

#[derive(Debug, Default)]
pub struct Checked {
    pub report: Report,
    /// The folders of its sources.
    pub roots: Vec<PathBuf>,
    /// What was not checked in the files that the request names.
    pub skipped: Vec<String>,
    /// Whether the build has crates that were not judged.
    pub omits_dependencies: bool,
}

pub fn check(pipeline: &Pipeline, request: &Request<'_>, plan: &Plan, task: &Task<'_>) -> Result<Checked> {
    request.keep.map(artifacts::prepare_to_keep).transpose()?;
    let mut checked: Checked = Checked::default();
    checked.report.errors.clone_from(&plan.errors);
    let overlay: Overlay = task.trial.map(|trial| trial.overlay.clone()).unwrap_or_default();
    let is_quiet: bool = pipeline.context.is_quiet || !overlay.is_empty();
    let sources = request.files.iter().filter(|file| has_extension(file, &["rs"]));
    let mut unbuilt: BTreeSet<PathBuf> = sources.map(|file| resolved(file)).collect();
    for (workspace, files) in &plan.workspaces {
        let (packages, selection): (Vec<&Package>, Vec<String>) = match files.is_empty() {
            true => (workspace.packages.iter().collect(), Vec::new()),
            false => workspace.affected_by(files),
        };
        if packages.is_empty() {
            continue;
        }
        let mut flags: Vec<String> = [&request.flags[..], &selection].concat();
        let chosen = packages.iter().filter(|_| !files.is_empty());
        flags.extend(chosen.map(|package| format!("--package={}", workspace::specification(package))));
        // The function that a question is about may be in any crate.
        let wants_all_ir: bool = request.with_dependencies || task.is_question;
        let build: Build = build::run(workspace, &flags, wants_all_ir, &overlay, is_quiet)?;
        if let Some(trial) = task.trial {
            let members = build.units.iter().filter(|unit| workspace.member(&unit.record.package).is_some());
            members.for_each(|unit| trial.add(unit.product()));
        }
        let cache: Cache = Cache::open(&workspace.target_folder, pipeline);
        let files: BTreeSet<PathBuf> = files.iter().map(|file| resolved(file)).collect();
        let task: Task<'_> = Task { cache: Some(&cache), ..*task };
        Scope { pipeline, workspace, packages, files, build: &build, request, cache: &cache, task }
            .check(&mut checked)?;
        cache.finish();

        let manifest: String = shown(request.manifest.unwrap_or(&workspace.root.join("Cargo.toml")));
        match &build.failure {
            Some(error) => checked.report.errors.push(trial::failed(task.trial, &manifest, error)),
            // A commit may well touch only code that has no IR, which is then said.
            None if checked.report.summary.functions == 0 && request.files.is_empty() => {
                let message: &str = "the build has no functions in LLVM IR, so nothing was checked";
                checked.report.summary = Default::default();
                checked.report.errors.push(InputError::new(manifest, message));
            }
            None => {}
        }
        if !unbuilt.is_empty() {
            build
                .units
                .iter()
                .flat_map(|unit| &unit.record.sources)
                .for_each(|it| _ = unbuilt.remove(&resolved(it)));
            unbuilt.retain(|file| !workspace.runs_at_build_time(file));
        }
        checked.roots.push(workspace.root.clone());
        let with_ir = build.units.iter().filter(|unit| unit.record.has_ir);
        checked.roots.extend(with_ir.map(|unit| unit.record.package.clone()));
    }
    if !unbuilt.is_empty() && checked.report.errors.is_empty() {
        checked.skipped.push(unchecked::outside_build(&Vec::from_iter(unbuilt.iter().map(PathBuf::as_path))));
    }
    programs::drop_repeats(&mut checked.report, task.is_question);
    pipeline.describe_profile(&mut checked.report);
    Ok(checked)
}

/// One build, and whose code in it to report on.
struct Scope<'a> {
    pipeline: &'a Pipeline,
    workspace: &'a Workspace,
    packages: Vec<&'a Package>,
    /// The workspace's share of the request's files, with links followed.
    files: BTreeSet<PathBuf>,
    build: &'a Build,
    request: &'a Request<'a>,
    cache: &'a Cache,
    task: Task<'a>,
}

impl Scope<'_> {
    fn check(&self, checked: &mut Checked) -> Result<()> {
        let is_wanted = |unit: &&Unit| self.request.with_dependencies || self.is_chosen(&unit.record.package);
        let is_foreign = |unit: &Unit| self.workspace.member(&unit.record.package).is_none();
        checked.omits_dependencies |= self.build.units.iter().any(|it| !is_wanted(&it) && is_foreign(it));
        let (mut units, others): (Vec<&Unit>, Vec<&Unit>) =
            self.build.units.iter().filter(|unit| unit.record.has_ir).partition(is_wanted);
        // An LTO link has its libraries' code too, and so comes after them.
        units.sort_by_key(|unit| unit.record.does_lto);
        let has_lto: bool = units.iter().any(|unit| unit.record.does_lto && unit.record.has_succeeded);
        self.pipeline.context.start_threads(u64::MAX);
        let others: &[&Unit] = if self.task.is_question { &others } else { &[] };
        let mut parts: Vec<Report> = self.judge_all(&units, others, has_lto)?;
        // What the user's own crates do not answer, their dependencies may.
        if parts.iter().all(|part| part.findings.is_empty()) && !others.is_empty() {
            parts.extend(self.judge_all(others, others, has_lto)?);
            units.extend(others);
        }

        let report: &mut Report = &mut checked.report;
        let has_built: bool = self.build.failure.is_none();
        for (unit, mut part) in units.iter().zip(parts) {
            if unit.record.does_lto {
                drop_known_calls(&mut part.findings, &report.findings);
            }
            report.append(part);
            report.notices.extend(unit.record.is_incremental.then(|| rustc::NOT_INCREMENTAL.to_owned()));
            if has_built && unit.is_root && unit.record.awaits_lto && !has_lto {
                report.notices.push(rustc::LINKED_LATER.to_owned());
            }
        }
        if has_built { self.check_libraries(&units, checked) } else { Ok(()) }
    }

    /// A report on each of `units`. The `libraries` may define what they call.
    fn judge_all(&self, units: &[&Unit], libraries: &[&Unit], has_lto: bool) -> Result<Vec<Report>> {
        let named = |unit: &&Unit| (file_name(&unit.folder).to_owned(), self.artifacts(unit, units, has_lto));
        let is_final = |file: &InputFile| file.origin.as_ref().is_some_and(|origin| origin.is_optimized);
        let libraries: Vec<InputFile> =
            libraries.iter().flat_map(|unit| unit.artifacts(false).files("")).filter(is_final).collect();
        let builds: Vec<(String, Artifacts)> = units.iter().map(named).collect();
        let judged: Vec<Judged> =
            self.pipeline.run_artifacts(&builds, &libraries, self.request.keep, &self.task)?;
        Ok(units.iter().zip(judged).map(|(unit, judged)| self.own_part(judged, unit)).collect())
    }

    /// The IR of a crate, with what only its place among the `units` tells.
    fn artifacts(&self, unit: &Unit, units: &[&Unit], has_lto: bool) -> Artifacts {
        let mut ir: Artifacts = unit.artifacts(has_lto);
        let link: Option<Lto> = units.iter().find(|it| it.record.does_lto).map(|it| it.record.flags.lto);
        // Cargo gives a library the same flag for either kind.
        if let Some(lto) = link.filter(|_| unit.record.awaits_lto) {
            ir.each_mut().flat_map(|it| &mut it.flags).for_each(|flags| flags.lto = lto);
        }
        if unit.record.does_lto {
            let libraries = units.iter().filter(|it| it.record.awaits_lto && !it.record.does_lto);
            let earlier: Vec<PathBuf> = libraries.filter_map(|library| library.remarks()).collect();
            ir.each_mut().for_each(|it| _ = it.remarks.splice(0..0, earlier.iter().cloned()));
        }
        ir
    }

    /// What a check found in the user's own code, or the whole answer to a question.
    fn own_part(&self, Judged { mut report, .. }: Judged, unit: &Unit) -> Report {
        let wants_all: bool = self.request.with_dependencies || self.task.is_question;
        report.findings.retain(|finding| wants_all || self.is_own(finding, unit));
        report.inlining.changes.retain(|it| wants_all || it.call.iter().all(|call| self.is_own(call, unit)));
        report
    }

    fn is_chosen(&self, folder: &Path) -> bool {
        self.packages.iter().any(|package| workspace::folder_of(package) == folder)
    }

    /// A crate's IR also holds its dependencies' generic code, and under LTO all their code.
    fn is_own(&self, finding: &Finding, unit: &Unit) -> bool {
        let is_foreign = |location: &Location| {
            let path: PathBuf = location.path();
            let folders = self.build.units.iter().map(|unit| &unit.record.package);
            match folders
                .filter(|folder| path.starts_with(folder))
                .max_by_key(|folder| folder.as_os_str().len())
            {
                Some(folder) => self.workspace.member(folder).is_none(),
                None => DOWNLOADS.iter().any(|part| path.to_string_lossy().replace('\\', "/").contains(part)),
            }
        };
        if !finding.locations.is_empty() {
            let labelled = finding.labels.iter().filter_map(|label| label.location.as_ref());
            return !finding.locations.iter().chain(labelled).all(is_foreign);
        }
        let members = self.build.units.iter().filter(|unit| self.is_chosen(&unit.record.package));
        let starts: Vec<String> = members.map(|unit| format!("{}::", unit.record.crate_name)).collect();
        let mut names = finding.caller.iter().chain(&finding.via).chain([&finding.callee]);
        !unit.record.does_lto
            || finding.caller.is_none()
            || names.any(|name| {
                name.name
                    .split(['<', ' ', '&'])
                    .any(|path| starts.iter().any(|start| path.starts_with(start)))
            })
    }
}

/// Drops the findings on calls that are `known` to be at least as bad. So a note, which is there only
/// under `--all`, hides no warning.
fn drop_known_calls(findings: &mut Vec<Finding>, known: &[Finding]) {
    let mut worst: HashMap<_, Severity> = HashMap::new();
    for (site, severity) in known.iter().filter_map(|finding| Some((call_site(finding)?, finding.severity))) {
        worst.entry(site).and_modify(|other| *other = severity.max(*other)).or_insert(severity);
    }
    findings.retain(|finding| {
        call_site(finding).and_then(|site| worst.get(&site).copied()) < Some(finding.severity)
    });
}

fn call_site(finding: &Finding) -> Option<(&str, &str, &[Location])> {
    (!finding.locations.is_empty()).then_some((&finding.rule, &finding.callee.name, &finding.locations))
}
