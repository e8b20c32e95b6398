//! Rebuilds the IR in `corpus/`. `corpus/README.md` describes a case.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::sandbox::Sandbox;
use crate::toolchain;
use crate::verify::twins;

/// Which cases to work on.
#[derive(Default, clap::Args)]
pub struct Args {
    /// Folders of corpus/ [default: all]
    cases: Vec<String>,
}

#[derive(Deserialize)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub build: Vec<String>,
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
    let test = Sandbox::at(toolchain::root())?.cmd("cargo").args(["test", "--quiet", "--test", "corpus"]);
    test.env("BLESS", "1").run_echo().context("the corpus does not say what its manifests require")
}

fn rebuild(case: &Case) -> Result<()> {
    let scratch: Sandbox = case.built()?;
    let words = case.runs.iter().flat_map(|run| run.split_whitespace());
    let files: BTreeSet<&str> = words.filter(|word| scratch.path(word).is_file()).collect();
    for file in files {
        ensure_portable(file, &scratch)?;
        scratch.copy_file_to_dir(file, folder(&case.name))?;
    }
    Ok(())
}

/// Fails when a file names a folder of the machine that built it.
fn ensure_portable(file: &str, scratch: &Sandbox) -> Result<()> {
    let text: String = if file.ends_with(".bc") {
        // It prints the bitcode of every version, and LLVM 23 has no llvm-dis here.
        let print: &str = "clang-23 --no-default-config -w -Xclang -disable-llvm-passes -S -emit-llvm -o-";
        scratch.script(&format!("{print} {file}"))?
    } else {
        String::from_utf8_lossy(&scratch.read_binary_file(file)?).into_owned()
    };
    for local in [scratch.current_dir(), toolchain::root(), &env::home_dir().unwrap_or(toolchain::home())] {
        ensure!(!text.contains(&format!("\"{}", local.display())), "{file} names {}", local.display());
    }
    Ok(())
}

fn folder(case: &str) -> PathBuf {
    toolchain::root().join("corpus").join(case)
}

pub fn cases(args: &Args) -> Result<Vec<Case>> {
    let corpus: Sandbox = Sandbox::at(&folder(""))?;
    let mut names: Vec<String> = args.cases.clone();
    if names.is_empty() {
        let folders = corpus.read_dir("")?.into_iter().filter(|path| path.is_dir());
        names = folders.map(|path| path.file_name().unwrap_or_default().display().to_string()).collect();
    }
    let read = |name: String| {
        let manifest: String = format!("{name}/case.toml");
        Ok(Case { name, ..toml::from_str(&corpus.read_file(&manifest)?).context(manifest)? })
    };
    names.into_iter().map(read).collect()
}

impl Case {
    /// A scratch copy of the case, with its IR freshly built.
    pub fn built(&self) -> Result<Sandbox> {
        let scratch: Sandbox = copy_of(&folder(&self.name))?;
        scratch.script(&self.build.join("\n"))?;
        Ok(scratch)
    }
}

pub fn copy_of(folder: &Path) -> Result<Sandbox> {
    let copy: Sandbox = Sandbox::temporary()?;
    copy.read_dir(folder)?.iter().try_for_each(|file| copy.copy_in(file))?;
    Ok(copy)
}
