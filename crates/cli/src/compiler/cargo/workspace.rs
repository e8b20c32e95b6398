//! A cargo workspace, and the packages in it that some files affect.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package, Target, TargetKind};

use crate::compiler::command::Rejected;
use crate::util::fs::{absolute, file_name, resolved};
use crate::util::process;

/// Files that have a say in how every package is built.
const SHARED_FILES: [&str; 6] = [
    "Cargo.toml",
    "Cargo.lock",
    ".cargo/config.toml",
    ".cargo/config",
    "rust-toolchain.toml",
    "rust-toolchain",
];
/// The kinds of target that `cargo build` leaves out, the likeliest user of a library first.
const EXTRA_TARGETS: [TargetKind; 3] = [TargetKind::Bench, TargetKind::Example, TargetKind::Test];

#[derive(Debug)]
pub struct Workspace {
    /// The members.
    pub packages: Vec<Package>,
    pub root: PathBuf,
    /// Our own folder in cargo's.
    pub target_folder: PathBuf,
    /// Whether the configuration puts cargo's intermediate files somewhere other than the target folder.
    pub has_build_folder: bool,
    pub start: Start,
}

/// Where cargo runs, which decides its configuration and toolchain, and the manifest that it is given.
/// Every command for one workspace has the same, so that all spell its paths alike.
#[derive(Debug, Default)]
pub struct Start {
    /// `None` is the current one.
    pub folder: Option<PathBuf>,
    manifest: Option<PathBuf>,
}

impl Start {
    /// As `cargo build` would, from the current folder.
    pub fn here(manifest: Option<&Path>) -> Start {
        Start { folder: None, manifest: manifest.map(absolute) }
    }

    /// As someone who works in the manifest's workspace would. A hook runs from the top of the repository.
    pub fn inside(manifest: &Path) -> Result<Start> {
        let manifest: PathBuf = absolute(manifest);
        let folder: Option<PathBuf> = manifest.parent().filter(|folder| folder.is_dir()).map(Path::to_owned);
        let beside: Start = Start { folder, manifest: Some(manifest) };
        let said: Vec<u8> = beside.ask("locate-project", &["--workspace", "--message-format=plain"])?;
        let root: PathBuf = Path::new(String::from_utf8_lossy(&said).trim_end()).with_file_name("");
        let is_inside: bool = resolved(Path::new(".")).starts_with(resolved(&root));
        Ok(Start { folder: (!is_inside).then_some(root), ..beside })
    }

    /// A subcommand of the cargo that started us, or else of the one on the path.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command: Command =
            Command::new(std::env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")));
        command.arg(subcommand);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        if let Some(manifest) = &self.manifest {
            command.arg("--manifest-path").arg(manifest);
        }
        command
    }

    fn ask(&self, subcommand: &str, flags: &[&str]) -> Result<Vec<u8>> {
        let output: Output = process::capture(self.cargo(subcommand).args(flags).arg("--color=never"))?;
        let said: String = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(output.status.success(), Rejected::new(said, &output.status.to_string()));
        Ok(output.stdout)
    }
}

impl Workspace {
    pub fn of(start: Start) -> Result<Workspace> {
        let said: Vec<u8> = start.ask("metadata", &["--no-deps", "--format-version=1"])?;
        let Metadata { packages, workspace_root, target_directory, build_directory, .. } =
            serde_json::from_slice(&said).context("cannot read what `cargo metadata` printed")?;
        Ok(Workspace {
            packages,
            root: workspace_root.into(),
            target_folder: target_directory.join("inlinewhy").into(),
            has_build_folder: build_directory.is_some_and(|folder| folder != target_directory),
            start,
        })
    }

    /// The member in a folder.
    pub fn member(&self, folder: &Path) -> Option<&Package> {
        self.packages.iter().find(|package| folder_of(package) == folder)
    }

    /// Whether this is the manifest of the workspace or of a member.
    pub fn holds(&self, manifest: &Path) -> bool {
        let folder: PathBuf = resolved(&manifest.with_file_name(""));
        self.packages.iter().map(folder_of).chain([&*self.root]).any(|known| resolved(known) == folder)
    }

    /// Whether a file, with links followed, is a build script or a part of a procedural macro.
    pub fn runs_at_build_time(&self, file: &Path) -> bool {
        self.packages.iter().flat_map(|package| &package.targets).any(|target| {
            let root: &Path = target.src_path.as_ref();
            target.is_custom_build() && resolved(root) == file
                || target.is_proc_macro() && file.starts_with(resolved(&root.with_file_name("")))
        })
    }

    /// The members that hold one of `files`, and those that use them: generic and `#[inline]` code is
    /// compiled there. Also the flags that select their targets.
    pub fn affected_by(&self, files: &[PathBuf]) -> (Vec<&Package>, Vec<String>) {
        let root: PathBuf = resolved(&self.root);
        let folders: Vec<PathBuf> =
            self.packages.iter().map(|package| resolved(folder_of(package))).collect();
        let mut is_affected: Vec<bool> = vec![false; folders.len()];
        let mut flags: Vec<String> = Vec::new();
        for file in files {
            let file: &PathBuf =
                &resolved(&file.with_file_name("")).join(file.file_name().unwrap_or_default());
            let holders = (0..folders.len()).filter(|&index| file.starts_with(&folders[index]));
            match holders.max_by_key(|&index| folders[index].as_os_str().len()) {
                Some(index) if !SHARED_FILES.iter().any(|shared| root.join(shared) == *file) => {
                    is_affected[index] = true;
                    flags.extend(
                        self.packages[index].targets.iter().filter_map(|target| flag_for(target, file)),
                    );
                }
                // A source outside every member can be anyone's, through `#[path]` or `include!`.
                _ => is_affected.fill(true),
            }
        }
        let mut pending: Vec<usize> = (0..folders.len()).filter(|&index| is_affected[index]).collect();
        while let Some(used) = pending.pop() {
            for (index, package) in self.packages.iter().enumerate() {
                let is_it = |dependency: &Dependency| {
                    dependency.kind != DependencyKind::Development
                        && dependency.path.as_deref() == self.packages[used].manifest_path.parent()
                };
                if !is_affected[index] && package.dependencies.iter().any(is_it) {
                    is_affected[index] = true;
                    pending.push(index);
                }
            }
        }
        let packages: Vec<&Package> = self
            .packages
            .iter()
            .zip(is_affected)
            .filter_map(|(package, is_in)| is_in.then_some(package))
            .collect();
        flags.sort();
        flags.dedup();
        // Naming one target turns the usual ones off.
        if !flags.is_empty() {
            let targets = || packages.iter().flat_map(|package| &package.targets);
            flags.extend(targets().any(is_library).then(|| "--lib".to_owned()));
            flags.extend(targets().any(Target::is_bin).then(|| "--bins".to_owned()));
        }
        (packages, flags)
    }
}

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path).as_std_path()
}

/// What `--package` takes for just this package. Before 1.77, cargo does not take its own ids.
pub fn specification(package: &Package) -> String {
    match package.id.repr.split_once(" (path+").and_then(|(_, rest)| rest.strip_suffix(')')) {
        Some(address) => format!("{address}#{}@{}", package.name, package.version),
        None => package.id.repr.clone(),
    }
}

/// The flags for a target that is likely to use the package's library.
pub fn likely_user(package: &Package) -> Option<String> {
    EXTRA_TARGETS.iter().find_map(|kind| {
        let target: &Target = package.targets.iter().find(|target| target.kind.contains(kind))?;
        let features: String = match target.required_features.join(",") {
            list if list.is_empty() => list,
            list => format!(" --features {list}"),
        };
        Some(format!("--{kind} {}{features}", target.name))
    })
}

fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_cdylib() || target.is_staticlib()
}

/// Selects an example, bench or test of which `file` is a part, unless it needs features.
fn flag_for(target: &Target, file: &Path) -> Option<String> {
    let kind: &TargetKind = target.kind.iter().find(|kind| EXTRA_TARGETS.contains(kind))?;
    let root: PathBuf = resolved(target.src_path.as_ref());
    let is_part: bool =
        resolved(file) == root || file_name(&root) == "main.rs" && file.starts_with(root.parent()?);
    (is_part && target.required_features.is_empty()).then(|| format!("--{kind}={}", target.name))
}

/// The manifest nearest above a file. To cargo, a link is where it stands, not where it leads.
pub fn manifest_of(file: &Path) -> Option<PathBuf> {
    let above = |file: &Path| {
        file.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file())
    };
    above(&absolute(file)).or_else(|| above(&resolved(file)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn affected(file: &str) -> String {
        let top = resolved(Path::new("/no-such-workspace"));
        let package = |name: &str, uses: &str, kind: Option<&str>| {
            let folder = top.join(name);
            json!({"name": name, "id": name, "version": "0.1.0", "features": {},
                   "manifest_path": folder.join("Cargo.toml"),
                   "dependencies": [{"name": uses, "req": "*", "kind": kind, "path": top.join(uses), "features": [],
                                     "optional": false, "uses_default_features": true}],
                   "targets": [{"name": name, "kind": ["lib"], "src_path": folder.join("src/lib.rs")},
                               {"name": "demo", "kind": ["example"], "src_path": folder.join("examples/demo/main.rs")}]})
        };
        let packages = [
            package("app", "codec", None),
            package("codec", "bits", None),
            package("bits", "app", Some("dev")),
        ];
        let packages = serde_json::from_value(json!(packages)).unwrap();
        let workspace = Workspace {
            packages,
            root: top.clone(),
            target_folder: PathBuf::new(),
            has_build_folder: false,
            start: Start::default(),
        };
        let (packages, flags) = workspace.affected_by(&[top.join(file)]);
        packages.iter().map(|package| package.name.to_string()).chain(flags).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_file_affects_its_package_and_the_users_of_that() {
        assert_eq!(affected("app/src/lib.rs"), "app");
        assert_eq!(affected("codec/Cargo.toml"), "app codec");
        assert_eq!(affected("bits/src/deep/mod.rs"), "app codec bits");
        assert_eq!(affected("Cargo.lock"), "app codec bits");
        assert_eq!(affected("app/examples/demo/ui.rs"), "app --example=demo --lib");
    }
}
