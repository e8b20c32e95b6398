//! A cargo workspace, and the packages in it that some files affect.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::drivers::compile::Rejected;
use crate::drivers::{file_name, process, resolved};

/// Files that have a say in how every package is built.
const SHARED_FILES: [&str; 6] = [
    "Cargo.toml",
    "Cargo.lock",
    ".cargo/config.toml",
    ".cargo/config",
    "rust-toolchain.toml",
    "rust-toolchain",
];
/// The kinds of target that `cargo build` leaves out, with their folders.
const EXTRA_TARGETS: [&str; 3] = ["example", "bench", "test"];

#[derive(Debug, Deserialize)]
pub struct Workspace {
    /// The members.
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
}

#[derive(Debug, Deserialize)]
pub struct Package {
    pub name: String,
    pub id: String,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct Dependency {
    /// `dev`, `build`, or none for an ordinary one.
    kind: Option<String>,
    path: Option<PathBuf>,
}

/// The cargo that started us, or else the one on the path.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")))
}

impl Workspace {
    /// The workspace of a manifest, or of the current folder.
    pub fn of(manifest: Option<&Path>) -> Result<Workspace> {
        let mut command: Command = cargo();
        command.args(["metadata", "--no-deps", "--format-version=1", "--color=never"]);
        if let Some(manifest) = manifest {
            command.arg("--manifest-path").arg(manifest);
        }
        let output: Output = process::capture(&mut command)?;
        if !output.status.success() {
            let said: String = String::from_utf8_lossy(&output.stderr).into_owned();
            return Err(Rejected::new(said, &output.status.to_string()).into());
        }
        serde_json::from_slice(&output.stdout).context("cannot read what `cargo metadata` printed")
    }

    pub fn member(&self, manifest: &Path) -> Option<&Package> {
        self.packages.iter().find(|package| package.manifest_path == manifest)
    }

    /// Whether this is the manifest of the workspace or of a member.
    pub fn holds(&self, manifest: &Path) -> bool {
        resolved(&self.workspace_root.join("Cargo.toml")) == manifest
            || self.packages.iter().any(|package| resolved(&package.manifest_path) == manifest)
    }

    /// The members that hold one of `files`, and those that use them: generic and `#[inline]` code is
    /// compiled there. Also the flags that select their targets.
    pub fn affected_by(&self, files: &[PathBuf]) -> (Vec<&Package>, Vec<String>) {
        let root: PathBuf = resolved(&self.workspace_root);
        let folders: Vec<PathBuf> = self.packages.iter().map(|package| resolved(package.folder())).collect();
        let mut is_affected: Vec<bool> = vec![false; folders.len()];
        let mut flags: Vec<String> = Vec::new();
        for file in files {
            let holders = (0..folders.len()).filter(|&index| file.starts_with(&folders[index]));
            match holders.max_by_key(|&index| folders[index].as_os_str().len()) {
                Some(index) if !SHARED_FILES.iter().any(|shared| root.join(shared) == *file) => {
                    is_affected[index] = true;
                    flags.extend(
                        self.packages[index].targets.iter().filter_map(|target| target.flag_for(file)),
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
                    dependency.kind.as_deref() != Some("dev")
                        && dependency.path.as_deref() == Some(self.packages[used].folder())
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
            flags.extend(targets().any(Target::is_library).then(|| "--lib".to_owned()));
            flags.extend(targets().any(|target| target.is("bin")).then(|| "--bins".to_owned()));
        }
        (packages, flags)
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    /// The flags for a target that is likely to use the library.
    pub fn likely_user(&self) -> Option<String> {
        let of_kind = |kind: &str| {
            let target: &Target = self.targets.iter().find(|target| target.is(kind))?;
            let features: String = match target.required_features.join(",") {
                list if list.is_empty() => list,
                list => format!(" --features {list}"),
            };
            Some(format!("--{kind} {}{features}", target.name))
        };
        ["bench", "example", "test"].into_iter().find_map(of_kind)
    }
}

impl Target {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|own| own == kind)
    }

    pub fn is_library(&self) -> bool {
        self.kind.iter().any(|kind| kind.ends_with("lib"))
    }

    /// Selects an example, bench or test of which `file` is a part, unless it needs features.
    fn flag_for(&self, file: &Path) -> Option<String> {
        let kind: &str = EXTRA_TARGETS.into_iter().find(|kind| self.is(kind))?;
        let root: PathBuf = resolved(&self.src_path);
        let is_part: bool = file == root || file_name(&root) == "main.rs" && file.starts_with(root.parent()?);
        (is_part && self.required_features.is_empty()).then(|| format!("--{kind}={}", self.name))
    }
}

/// The manifest nearest above a file.
pub fn manifest_of(file: &Path) -> Option<PathBuf> {
    file.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn affected(file: &str) -> String {
        let top = resolved(Path::new("/no-such-workspace"));
        let package = |name: &str, uses: &str, kind: Option<&str>| {
            let folder = top.join(name);
            json!({"name": name, "id": name, "manifest_path": folder.join("Cargo.toml"),
                   "dependencies": [{"kind": kind, "path": top.join(uses)}],
                   "targets": [{"name": name, "kind": ["lib"], "src_path": folder.join("src/lib.rs")},
                               {"name": "demo", "kind": ["example"], "src_path": folder.join("examples/demo/main.rs")}]})
        };
        let packages = [
            package("app", "codec", None),
            package("codec", "bits", None),
            package("bits", "app", Some("dev")),
        ];
        let workspace: Workspace = serde_json::from_value(
            json!({"packages": packages, "workspace_root": top, "target_directory": ""}),
        )
        .unwrap();
        let (packages, flags) = workspace.affected_by(&[top.join(file)]);
        packages.iter().map(|package| package.name.clone()).chain(flags).collect::<Vec<_>>().join(" ")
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
