//! Checks what cargo built, and reports on the user's own code.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use cargo_metadata::Package;
use inlinewhy_report::text::count;
use inlinewhy_report::{Finding, InputError, Location, Report, Severity};

use super::cache::{Cache, Key};
use super::run::{Judged, Task};
use super::{Pipeline, programs};
use crate::compiler::cargo::build::{self, Build, Unit};
use crate::compiler::cargo::workspace::{self, Workspace};
use crate::compiler::cargo::{self, Request, unused};
use crate::compiler::{artifacts, command, rustc};
use crate::util::fs::{file_name, shown};
use crate::util::parallel;

/// Folders that hold what cargo downloaded.
const DOWNLOADS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];
/// How many functions without IR a notice names.
const MAX_NAMED: usize = 3;

/// The report, and the folders of its sources.
pub fn check(pipeline: &Pipeline, request: &Request<'_>) -> Result<(Report, Vec<PathBuf>)> {
    request.keep.map(artifacts::prepare_to_keep).transpose()?;
    let mut report: Report = Report::default();
    let mut roots: Vec<PathBuf> = Vec::new();
    for (workspace, files) in cargo::workspaces(request, &mut report.errors) {
        let manifest: PathBuf = request.manifest.map_or(workspace.root.join("Cargo.toml"), Path::to_owned);
        let mut flags: Vec<String> = request.flags.clone();
        let mut packages: Vec<&Package> = workspace.packages.iter().collect();
        if !files.is_empty() {
            let targets: Vec<String>;
            (packages, targets) = workspace.affected_by(&files);
            let chosen =
                packages.iter().map(|package| format!("--package={}", workspace::specification(package)));
            flags.extend(chosen.chain(targets));
        }
        if packages.is_empty() {
            continue;
        }
        let build: Build =
            build::run(&workspace, &flags, request.with_dependencies, pipeline.context.is_quiet)?;
        let cache: Cache = Cache::open(&workspace.target_folder, pipeline);
        let scope: Scope<'_> = Scope { workspace: &workspace, packages, build: &build, request, cache };
        report.append(scope.report(pipeline)?);
        scope.cache.finish();
        match &build.failure {
            Some(error) => report.errors.push(command::failed(&shown(&manifest), error)),
            // A commit may well touch only code that has no IR.
            None if report.summary.functions == 0 && files.is_empty() => {
                let message: &str = "the build has no functions in LLVM IR, so nothing was checked";
                report.summary = Default::default();
                report.errors.push(InputError::new(shown(&manifest), message));
            }
            None => {}
        }
        roots.push(workspace.root.clone());
        roots.extend(
            build.units.iter().filter(|unit| unit.record.has_ir).map(|unit| unit.record.package.clone()),
        );
    }
    programs::drop_repeats(&mut report);
    Ok((report, roots))
}

/// One build, and whose code in it to report on.
struct Scope<'a> {
    workspace: &'a Workspace,
    packages: Vec<&'a Package>,
    build: &'a Build,
    request: &'a Request<'a>,
    cache: Cache,
}

impl Scope<'_> {
    fn report(&self, pipeline: &Pipeline) -> Result<Report> {
        let mut units: Vec<&Unit> = self.build.units.iter().filter(|unit| unit.record.has_ir).collect();
        units.retain(|unit| self.request.with_dependencies || self.is_chosen(&unit.record.package));
        // An LTO link has its libraries' code too, and so comes after them.
        units.sort_by_key(|unit| unit.record.does_lto);
        let has_lto: bool = units.iter().any(|unit| unit.record.does_lto && unit.record.has_succeeded);
        let task: Task<'_> = Task { cache: Some(&self.cache), ..Task::default() };
        pipeline.context.start_threads(u64::MAX);
        let parts: Vec<Result<Judged>> = parallel::map(&units, |unit| {
            pipeline.run_artifacts(
                &unit.artifacts(has_lto),
                file_name(&unit.folder),
                self.request.keep,
                &task,
            )
        });

        let mut report: Report = Report::default();
        for (unit, part) in units.iter().zip(parts) {
            let mut part: Report = part?.report;
            part.findings.retain(|finding| self.request.with_dependencies || self.is_own(finding, unit));
            if unit.record.does_lto {
                drop_known_calls(&mut part.findings, &report.findings);
            }
            report.append(part);
            report.notices.extend(unit.record.is_incremental.then(|| rustc::NOT_INCREMENTAL.to_owned()));
            if unit.is_root && self.build.failure.is_none() {
                report
                    .notices
                    .extend((unit.record.awaits_lto && !has_lto).then(|| rustc::LINKED_LATER.to_owned()));
                report.notices.extend(self.without_ir(unit, &units));
            }
        }
        Ok(report)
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

    /// Says which of a library's functions were not checked, and how to reach them.
    fn without_ir(&self, library: &Unit, units: &[&Unit]) -> Option<String> {
        library.target.as_ref().filter(|target| target.is_lib() || target.is_rlib())?;
        let package: &Package = self.workspace.member(&library.record.package)?;
        let runs: Vec<(&Path, SystemTime)> =
            units.iter().map(|unit| (&*unit.folder, unit.record.run)).collect();
        let key: Key<'_> = Key::UnusedFunctions { library: &library.folder, runs: &runs };
        let names: Vec<String> = self.cache.get(&key).unwrap_or_else(|| {
            let names: Vec<String> = unused::functions(library, units);
            self.cache.put(&key, &names);
            names
        });
        let mut listed: Vec<String> = names.iter().take(MAX_NAMED).map(|name| format!("`{name}`")).collect();
        listed.extend((names.len() > MAX_NAMED).then(|| "...".to_owned()));
        let advice: String = match workspace::likely_user(package) {
            Some(flags) => format!("such as `cargo inlinewhy -p {} {flags}`", package.name),
            None => "such as the unit tests (`cargo inlinewhy --tests`) or a new example".to_owned(),
        };
        (!names.is_empty()).then(|| {
            format!(
                "This build has no IR for {} of `{}` ({}): generic and #[inline] code is compiled only where it is \
                 used. Check a target that uses it, {advice}.",
                count(names.len() as u64, "public function"),
                package.name,
                listed.join(", "),
            )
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
