//! Builds a cargo workspace with its IR kept, and reports on the user's own code.

mod build;
mod cache;
mod unused;
mod workspace;
pub mod wrapper;

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use inlinewhy_report::text::count;
use inlinewhy_report::{Finding, InputError, Location, Report};

use self::build::{Build, Unit};
use self::workspace::{Package, Workspace};
use self::wrapper::Stamp;
use super::compile::{self, Plan};
use super::{Ir, files_in, judge, resolved, rustc, shown};
use crate::parallel;

/// Folders that hold what cargo downloaded.
const DOWNLOADS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];
/// How many functions without IR a notice names.
const MAX_NAMED: usize = 3;

/// What to build.
#[derive(Debug)]
pub struct Request<'a> {
    pub manifest: Option<&'a Path>,
    /// For `cargo build`.
    pub flags: Vec<String>,
    /// When there are any, they choose the packages.
    pub files: &'a [PathBuf],
    pub with_dependencies: bool,
    /// Whatever else decides the findings of a crate, for the cache.
    pub settings: String,
}

/// The report, and the folders of its sources.
pub fn report(request: &Request<'_>, plan: &Plan<'_>) -> Result<(Report, Vec<PathBuf>)> {
    super::prepare_to_keep(plan.keep)?;
    let mut report: Report = Report::default();
    let mut roots: Vec<PathBuf> = Vec::new();
    for (workspace, files) in workspaces(request, &mut report.errors) {
        let manifest: PathBuf =
            request.manifest.map_or(workspace.workspace_root.join("Cargo.toml"), resolved);
        let mut flags: Vec<String> = request.flags.clone();
        let mut packages: Vec<&Package> = workspace.packages.iter().collect();
        if request.manifest.is_some() || !files.is_empty() {
            flags.push(format!("--manifest-path={}", manifest.display()));
        }
        if !files.is_empty() {
            let targets: Vec<String>;
            (packages, targets) = workspace.affected_by(&files);
            flags.extend(packages.iter().map(|package| format!("--package={}", package.id)).chain(targets));
        }
        if packages.is_empty() {
            continue;
        }
        let build: Build = build::run(&workspace, &flags, request.with_dependencies, plan.quiet)?;
        let scope: Scope<'_> = Scope { workspace: &workspace, packages, build: &build, request };
        report.append(scope.report(plan)?);
        match &build.failure {
            Some(error) => report.errors.push(compile::failed(&shown(&manifest), error)),
            // A commit may well touch only code that has no IR.
            None if report.summary.functions == 0 && files.is_empty() => {
                let message: &str = "the build has no functions in LLVM IR, so nothing was checked";
                report.summary = Default::default();
                report.errors.push(InputError::new(shown(&manifest), message));
            }
            None => {}
        }
        roots.push(workspace.workspace_root.clone());
        roots.extend(
            build.units.iter().filter(|unit| unit.record.has_ir).map(|unit| unit.record.package.clone()),
        );
    }
    judge::drop_repeats(&mut report);
    Ok((report, roots))
}

/// The workspaces to build, each with its share of the files. A file outside any is nobody's.
fn workspaces(request: &Request<'_>, errors: &mut Vec<InputError>) -> Vec<(Workspace, Vec<PathBuf>)> {
    let mut load = |manifest: Option<&Path>| {
        let name: String = shown(manifest.unwrap_or(Path::new("Cargo.toml")));
        Workspace::of(manifest).map_err(|error| errors.push(compile::failed(&name, &error))).ok()
    };
    let mut found: Vec<(Workspace, Vec<PathBuf>)> = Vec::new();
    if request.manifest.is_some() || request.files.is_empty() {
        found.extend(load(request.manifest).map(|workspace| (workspace, Vec::new())));
    }
    let mut tried: HashSet<PathBuf> = HashSet::new();
    for file in request.files.iter().map(|file| resolved(file)) {
        let Some(manifest) = workspace::manifest_of(&file) else { continue };
        if let Some((_, files)) = found.iter_mut().find(|(workspace, _)| workspace.holds(&manifest)) {
            files.push(file);
        } else if request.manifest.is_none() && tried.insert(manifest.clone()) {
            found.extend(load(Some(&manifest)).map(|workspace| (workspace, vec![file])));
        }
    }
    found.retain(|(_, files)| files.is_empty() == request.files.is_empty());
    found
}

/// One build, and whose code in it to report on.
struct Scope<'a> {
    workspace: &'a Workspace,
    packages: Vec<&'a Package>,
    build: &'a Build,
    request: &'a Request<'a>,
}

impl Scope<'_> {
    fn report(&self, plan: &Plan<'_>) -> Result<Report> {
        let mut units: Vec<&Unit> = self.build.units.iter().filter(|unit| unit.record.has_ir).collect();
        units.retain(|unit| self.request.with_dependencies || self.is_chosen(&unit.record.package));
        // An LTO link has its libraries' code too, and so comes after them.
        units.sort_by_key(|unit| unit.record.does_lto);
        let has_lto: bool = units.iter().any(|unit| unit.record.does_lto && unit.record.has_succeeded);
        let irs: Vec<(&Unit, Ir)> = units.iter().map(|&unit| (unit, ir_of(unit, has_lto))).collect();
        if let Some(folder) = plan.keep {
            irs.iter().try_for_each(|(unit, ir)| ir.keep(folder, super::file_name(&unit.folder)))?;
        }

        // Module names are relative to the current folder.
        let program: Option<Stamp> = env::current_exe().ok().and_then(|path| Stamp::of(&path));
        let key: String =
            format!("{program:?} {:?} {:?} {}", env::current_dir(), plan.options, self.request.settings);
        parallel::start(plan.jobs, u64::MAX);
        let parts: Vec<Report> = parallel::map(&irs, |(unit, ir)| {
            let (path, key): (PathBuf, u64) =
                (unit.folder.join("report.json"), cache::hash(&(&key, ir.is_superseded)));
            cache::read(&path, key).unwrap_or_else(|| {
                let report: Report = judge::report(ir, plan.options);
                if report.errors.is_empty() {
                    cache::write(&path, key, &report);
                }
                report
            })
        });

        let mut report: Report = Report::default();
        for (unit, mut part) in units.iter().zip(parts) {
            part.findings.retain(|finding| self.request.with_dependencies || self.is_own(finding, unit));
            if unit.record.does_lto {
                let told: HashSet<_> = report.findings.iter().filter_map(call_site).collect();
                part.findings.retain(|finding| call_site(finding).is_none_or(|site| !told.contains(&site)));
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
        self.packages.iter().any(|package| package.folder() == folder)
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
                Some(folder) => self.workspace.member(&folder.join("Cargo.toml")).is_none(),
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
        library.target.as_ref().filter(|target| target.is("lib") || target.is("rlib"))?;
        let package: &Package = self.workspace.member(&library.record.package.join("Cargo.toml"))?;
        let path: PathBuf = library.folder.join("unused.json");
        let key: u64 =
            cache::hash(&units.iter().map(|unit| (&unit.folder, unit.record.run)).collect::<Vec<_>>());
        let names: Vec<String> = cache::read(&path, key).unwrap_or_else(|| {
            let names: Vec<String> = unused::functions(library, units);
            cache::write(&path, key, &names);
            names
        });
        let mut listed: Vec<String> = names.iter().take(MAX_NAMED).map(|name| format!("`{name}`")).collect();
        listed.extend((names.len() > MAX_NAMED).then(|| "...".to_owned()));
        let advice: String = match package.likely_user() {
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

fn ir_of(unit: &Unit, has_lto: bool) -> Ir {
    let name: String = shown(&unit.record.folder.join(&unit.record.source));
    Ir {
        is_linked: unit.record.inlines_between_units,
        is_superseded: has_lto && unit.record.awaits_lto && !unit.is_root,
        cpu: unit.record.cpu.clone(),
        ..rustc::saved(&files_in(&unit.folder), &name, unit.record.has_succeeded)
    }
}

fn call_site(finding: &Finding) -> Option<(&str, &str, &[Location])> {
    (!finding.locations.is_empty()).then_some((&finding.rule, &finding.callee.name, &finding.locations))
}
