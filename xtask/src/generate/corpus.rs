//! Rebuilds the IR in `corpus/`. `corpus/README.md` describes a case.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::toolchain;
use crate::verify::twins;

/// Which cases to work on.
#[derive(clap::Args)]
pub struct Args {
    /// Folders of corpus/ [default: all]
    cases: Vec<String>,
}

#[derive(Deserialize)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    build: Vec<String>,
    pub runs: Vec<String>,
    pub finding: Option<ExpectedFinding>,
    pub twin: Option<twins::Twin>,
}

#[derive(Deserialize)]
pub struct ExpectedFinding {
    pub callee: String,
}

/// Rebuilds the committed IR, and then the expected reports.
pub fn run(args: &Args) -> Result<()> {
    cases(args)?.par_iter().try_for_each(|case| rebuild(case).with_context(|| case.name.clone()))?;
    let mut test: Command = Command::new(env!("CARGO"));
    test.args(["test", "--quiet", "--test", "corpus"]).env("BLESS", "1").current_dir(toolchain::root());
    ensure!(test.status()?.success(), "the corpus does not say what its manifests require");
    Ok(())
}

fn rebuild(case: &Case) -> Result<()> {
    let scratch: TempDir = case.built()?;
    let words = case.runs.iter().flat_map(|run| run.split_whitespace());
    let files: BTreeSet<&str> = words.filter(|word| scratch.path().join(word).is_file()).collect();
    for file in files {
        let path: PathBuf = scratch.path().join(file);
        ensure_portable(&path, scratch.path())?;
        fs::copy(path, folder(&case.name).join(file))?;
    }
    Ok(())
}

/// Fails when a file names a folder of the machine that built it.
fn ensure_portable(file: &Path, scratch: &Path) -> Result<()> {
    let text: String = if file.extension().is_some_and(|extension| extension == "bc") {
        let mut clang: Command = toolchain::command("clang-23")?;
        // It prints the bitcode of every version, and LLVM 23 has no llvm-dis here.
        clang.args([
            "--no-default-config",
            "-w",
            "-Xclang",
            "-disable-llvm-passes",
            "-S",
            "-emit-llvm",
            "-o-",
        ]);
        toolchain::stdout(clang.arg(file.file_name().unwrap_or_default()).current_dir(scratch))?
    } else {
        String::from_utf8_lossy(&fs::read(file)?).into_owned()
    };
    for local in [scratch, toolchain::root(), &env::home_dir().unwrap_or(toolchain::home())] {
        ensure!(
            !text.contains(&format!("\"{}", local.display())),
            "{} names {}",
            file.display(),
            local.display()
        );
    }
    Ok(())
}

pub fn folder(case: &str) -> PathBuf {
    toolchain::root().join("corpus").join(case)
}

pub fn cases(args: &Args) -> Result<Vec<Case>> {
    let mut names: Vec<String> = args.cases.clone();
    if names.is_empty() {
        let folders = fs::read_dir(folder(""))?.flatten().filter(|entry| entry.path().is_dir());
        names = folders.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
    }
    (names.into_iter())
        .map(|name| {
            let path: PathBuf = folder(&name).join("case.toml");
            let context = || path.display().to_string();
            let case: Case =
                toml::from_str(&fs::read_to_string(&path).with_context(context)?).with_context(context)?;
            Ok(Case { name, ..case })
        })
        .collect()
}

impl Case {
    /// A scratch copy of the case, with its IR freshly built.
    pub fn built(&self) -> Result<TempDir> {
        let scratch: TempDir = copy_of(&folder(&self.name))?;
        shell(&self.build, scratch.path())?;
        Ok(scratch)
    }
}

pub fn copy_of(folder: &Path) -> Result<TempDir> {
    let copy: TempDir = tempfile::tempdir()?;
    for entry in fs::read_dir(folder)?.flatten() {
        fs::copy(entry.path(), copy.path().join(entry.file_name()))?;
    }
    Ok(copy)
}

/// Runs lines of bash in a folder, and returns their messages.
pub fn shell(lines: &[String], folder: &Path) -> Result<Vec<u8>> {
    let mut bash: Command = toolchain::command("bash")?;
    bash.args(["-euo", "pipefail", "-c", &lines.join("\n")]).current_dir(folder);
    Ok(toolchain::run(&mut bash)?.stderr)
}

/// The findings of one run of `inlinewhy` whose callee has `callee` in its symbol or name.
pub fn findings(inlinewhy: &Path, arguments: &str, callee: &str, folder: &Path) -> Result<Vec<Value>> {
    let mut command: Command = Command::new(inlinewhy);
    command.args(arguments.split_whitespace()).args(["--format=json", "--fail-on=never", "--isolated"]);
    let output: Output = toolchain::run(command.current_dir(folder))?;
    let mut findings: Vec<Value> =
        serde_json::from_value(serde_json::from_slice::<Value>(&output.stdout)?["findings"].take())?;
    findings.retain(|finding| finding["callee"].to_string().contains(callee));
    Ok(findings)
}

/// The messages of a finding's fixes.
pub fn fixes(finding: &Value) -> impl Iterator<Item = &str> {
    finding["fixes"].as_array().into_iter().flatten().filter_map(|fix| fix["message"].as_str())
}
