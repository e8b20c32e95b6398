//! A folder in which commands run, with the reference compilers on their path.

use std::env;
use std::ffi::OsString;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use serde_json::Value;
use tempfile::TempDir;
use xshell::{Cmd, Shell, cmd};

use crate::toolchain;

/// A [`Shell`] whose scripts find the top folder of the project in `$ROOT`.
pub struct Sandbox {
    shell: Shell,
    _temporary: Option<TempDir>,
}

impl Sandbox {
    /// In a folder that stays. It is made when it is missing.
    pub fn at(folder: &Path) -> Result<Sandbox> {
        let shell: Shell = Shell::new()?.with_current_dir(folder).with_var("ROOT", toolchain::root());
        shell.create_dir(folder)?;
        Sandbox { shell, _temporary: None }.with_programs(&toolchain::home().join("bin"))
    }

    /// In an empty folder outside the checkout, which goes with the sandbox.
    pub fn temporary() -> Result<Sandbox> {
        let folder: TempDir = tempfile::tempdir()?;
        Ok(Sandbox { shell: Sandbox::at(folder.path())?.shell, _temporary: Some(folder) })
    }

    /// Puts a folder first on the path.
    pub fn with_programs(mut self, folder: &Path) -> Result<Sandbox> {
        let rest: OsString = self.var_os("PATH").unwrap_or_default();
        let path: OsString = env::join_paths([self.path(folder)].into_iter().chain(env::split_paths(&rest)))?;
        self.set_var("PATH", path);
        Ok(self)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.current_dir().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(self.write_file(name, text)?)
    }

    /// Copies in a file, given from the top of the project.
    pub fn copy_in(&self, file: impl AsRef<Path>) -> Result<()> {
        Ok(self.copy_file_to_dir(toolchain::root().join(file), ".")?)
    }

    /// A script as a user would type it. How this project is being built does not reach it.
    pub fn bash(&self, script: &str) -> Cmd {
        cmd!(self, "env -u CARGO_TARGET_DIR -u RUSTFLAGS bash -c {script}")
    }

    /// Runs a script that stops at its first failure, and returns its standard output.
    pub fn script(&self, script: &str) -> Result<String> {
        Ok(self.bash(&format!("set -euo pipefail\n{script}")).read()?)
    }

    /// The JSON report of a run of `inlinewhy` in which everything could be read.
    pub fn report(&self, arguments: &str) -> Result<Value> {
        let json: String =
            self.script(&format!("inlinewhy {arguments} --format=json --fail-on=never --isolated"))?;
        serde_json::from_str(&json).with_context(|| format!("the output of `inlinewhy {arguments}`"))
    }

    /// The findings of [`Sandbox::report`].
    pub fn findings(&self, arguments: &str) -> Result<Vec<Value>> {
        Ok(findings(&self.report(arguments)?).to_vec())
    }

    /// Where cargo has unpacked a dependency of the package in this folder.
    pub fn dependency(&self, name: &str) -> Result<PathBuf> {
        let metadata: Metadata = MetadataCommand::new().current_dir(self.current_dir()).exec()?;
        let package: &Package = (metadata.packages.iter().find(|package| package.name == name))
            .with_context(|| format!("cargo did not fetch {name}"))?;
        Ok(package.manifest_path.with_file_name("").into())
    }
}

impl Deref for Sandbox {
    type Target = Shell;

    fn deref(&self) -> &Shell {
        &self.shell
    }
}

impl DerefMut for Sandbox {
    fn deref_mut(&mut self) -> &mut Shell {
        &mut self.shell
    }
}

/// The findings of a JSON report.
pub fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().map_or(&[], Vec::as_slice)
}

/// The messages of a finding's fixes.
pub fn fixes(finding: &Value) -> impl Iterator<Item = &str> {
    finding["fixes"].as_array().into_iter().flatten().filter_map(|fix| fix["message"].as_str())
}
