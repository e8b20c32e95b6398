//! Checks `scan` with real tools: compilers, GNU parallel, a schema validator and Chromium.

mod builds;
mod containers;
mod formats;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::toolchain;

type Check = fn(&Folder) -> Result<()>;

const CHECKS: [(&str, Check); 6] = [
    ("containers", containers::check),
    ("baseline", builds::baseline),
    ("link", builds::link),
    ("recipe", builds::recipe),
    ("schemas", formats::schemas),
    ("page", formats::page),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these checks [default: all]
    #[arg(value_parser = CHECKS.map(|check| check.0))]
    checks: Vec<String>,
    /// Check this executable [default: a new release build]
    #[arg(long, value_name = "FILE")]
    inlinewhy: Option<PathBuf>,
}

/// Each check leaves its files, the page's screenshots among them, in `target/scan/NAME`.
pub fn run(args: &Args) -> Result<()> {
    let inlinewhy: PathBuf =
        args.inlinewhy.clone().map_or_else(toolchain::inlinewhy, |path| Ok(path.canonicalize()?))?;
    let mut failures: usize = 0;
    for (name, check) in
        CHECKS.iter().filter(|it| args.checks.is_empty() || args.checks.iter().any(|name| name == it.0))
    {
        let folder: Folder =
            Folder { path: toolchain::target_dir().join("scan").join(name), inlinewhy: inlinewhy.clone() };
        if folder.path.exists() {
            fs::remove_dir_all(&folder.path)?;
        }
        fs::create_dir_all(&folder.path)?;
        match check(&folder) {
            Ok(()) => println!("{name}: ok"),
            Err(error) => {
                println!("{name}: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} checks failed");
    Ok(())
}

/// Where one check works.
struct Folder {
    path: PathBuf,
    inlinewhy: PathBuf,
}

impl Folder {
    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path: PathBuf = self.path.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, text)?)
    }

    /// Runs a script that stops at its first failure, with `inlinewhy` and the compilers on its path.
    fn shell(&self, script: &str) -> Result<String> {
        let mut bash: Command = toolchain::command("bash")?;
        bash.arg("-ec")
            .arg(format!("PATH=$0:$PATH\n{script}"))
            .arg(self.inlinewhy.parent().unwrap_or(Path::new(".")));
        toolchain::stdout(bash.current_dir(&self.path).env("INLINEWHY_CACHE_DIR", self.path.join("cache")))
    }

    /// The JSON report of a run in which everything could be read.
    fn report(&self, arguments: &str) -> Result<Value> {
        let mut command: Command = Command::new(&self.inlinewhy);
        command.args(arguments.split(' ')).args(["--isolated", "--format=json", "--fail-on=never"]);
        command.current_dir(&self.path).env("INLINEWHY_CACHE_DIR", self.path.join("cache"));
        let output: Output = toolchain::run(&mut command)?;
        serde_json::from_slice(&output.stdout).with_context(|| format!("the output of {arguments}"))
    }
}

fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().map_or(&[], Vec::as_slice)
}
