//! Runs the reproducer of every refusal in the probes and the corpus through the real inliner.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_core::{Input, Options, Program, Verdict};
use rayon::prelude::*;

use crate::oracle::{Job, Oracle, Source};
use crate::toolchain;
use crate::verdicts::{self, Settings};

/// One release from each era of the rules.
const RELEASES: [u32; 3] = [15, 22, 23];

pub fn run() -> Result<()> {
    let mut files: Vec<PathBuf> = modules_in(&toolchain::root().join("crates/core/tests/verdicts/probes"))?;
    for case in fs::read_dir(toolchain::root().join("corpus"))?.flatten().filter(|case| case.path().is_dir())
    {
        files.extend(modules_in(&case.path())?);
    }
    let results: Vec<Vec<Option<String>>> =
        RELEASES.par_iter().map(|&llvm| check(&files, llvm)).collect::<Result<_>>()?;
    let (total, failures): (usize, Vec<&String>) =
        (results.concat().len(), results.iter().flatten().flatten().collect());
    failures.iter().for_each(|failure| eprintln!("{failure}"));
    println!("{} of {total} reproducers show their refusal", total - failures.len());
    ensure!(failures.is_empty() && total > 0, "not every reproducer works");
    Ok(())
}

fn modules_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_module =
        |path: &PathBuf| path.extension().is_some_and(|extension| extension == "ll" || extension == "bc");
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_module).collect())
}

/// For each file with a refusal that LLVM remarks on, what is wrong with its reproducer, if anything.
fn check(files: &[PathBuf], llvm: u32) -> Result<Vec<Option<String>>> {
    let mut oracle: Oracle = Settings::of_module("", llvm).oracle()?;
    let mut options: Options = Options::default();
    options.llvm = Some(llvm);
    let mut results: Vec<Option<String>> = Vec::new();
    for file in files {
        let modules: Vec<inlinewhy_ir::Module> = inlinewhy_ir::read(fs::read(file)?)?;
        let program: Program<'_> = Program::new(Input { name: "", module: &modules[0] }, &options);
        let reasons: Vec<&str> = program
            .edges()
            .iter()
            .filter(|edge| edge.verdict == Verdict::Refused)
            .filter_map(|edge| edge.llvm_reason)
            .collect();
        // A release that rejects the file, or has no back end for it, has nothing to reproduce.
        let Some(text) = program.reproducer(None, None).filter(|text| !text.contains(": no remark (")) else {
            continue;
        };
        if oracle.run(Job::inline(Source::File(file.clone())))?.is_err() {
            continue;
        }
        let said: String = match oracle.run(Job::inline(Source::Text(text.clone())))? {
            Ok(outcome) => verdicts::first_remarks(&outcome)
                .get(&("caller", "callee"))
                .copied()
                .unwrap_or("nothing")
                .to_owned(),
            Err(error) => error,
        };
        let claimed: bool = text.lines().next().is_some_and(|header| header.contains(&format!(": {said} (")));
        results.push(
            (!claimed)
                .then(|| format!("{}: LLVM {llvm} says {said}, of {reasons:?}\n{text}", file.display())),
        );
    }
    Ok(results)
}
