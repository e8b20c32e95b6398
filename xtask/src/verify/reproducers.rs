//! Runs the reproducer of every refusal in the probes and the corpus through the real inliner.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use inlinewhy_core::{Input, Options, Program, Verdict};
use rayon::prelude::*;

use crate::oracle::{Job, Oracle, Source};
use crate::sandbox::Sandbox;
use crate::verdicts::{self, Settings};
use crate::{samples, toolchain};

/// One release from each era of the rules.
const RELEASES: [u32; 3] = [15, 22, 23];

pub fn run() -> Result<()> {
    let project: Sandbox = Sandbox::at(toolchain::root())?;
    let listing: String =
        project.script("ls {corpus/*,crates/core/tests/verdicts/probes}/*.ll corpus/*/*.bc")?;
    let files: Vec<PathBuf> = listing.lines().map(|file| project.path(file)).collect();
    let results: Vec<Vec<Result<()>>> =
        RELEASES.par_iter().map(|&llvm| check(&files, llvm)).collect::<Result<_>>()?;
    super::count(results.into_iter().flatten().collect(), "reproducers show their refusal")
}

/// For each file with a refusal that LLVM remarks on, whether its reproducer shows it.
fn check(files: &[PathBuf], llvm: u32) -> Result<Vec<Result<()>>> {
    let mut oracle: Oracle = Settings::of_module("", llvm).oracle()?;
    let mut options: Options = Options::default();
    options.llvm = Some(llvm);
    let mut results: Vec<Result<()>> = Vec::new();
    for file in files {
        let module: inlinewhy_ir::Module = samples::module(file)?;
        let program: Program<'_> = Program::new(Input { name: "", module: &module }, &options);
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
        let said: String = verdicts::real(&mut oracle, &text, "")?
            .map_or_else(|error| error, |real| real("caller", "callee"));
        let claimed: bool = text.lines().next().is_some_and(|header| header.contains(&format!(": {said} (")));
        let fault = || anyhow!("{}: LLVM {llvm} says {said}, of {reasons:?}\n{text}", file.display());
        results.push(claimed.then_some(()).ok_or_else(fault));
    }
    Ok(results)
}
