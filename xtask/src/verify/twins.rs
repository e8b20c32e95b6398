//! Shows with the real compilers that a fix we print removes the call or the harm.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::generate::corpus::{Args, Case, cases, copy_of, findings, fixes, shell};
use crate::toolchain;

/// A case built with a fix, beside the same build without it.
#[derive(Deserialize)]
pub struct Twin {
    #[serde(default)]
    advice: Vec<String>,
    original: Vec<String>,
    fixed: Vec<String>,
    symptom: String,
}

/// Checks the twin of each case that has one.
pub fn run(args: &Args) -> Result<()> {
    let inlinewhy: PathBuf = toolchain::inlinewhy()?;
    let results: Vec<Result<()>> = (cases(args)?.par_iter())
        .filter_map(|case| Some(check(case, case.twin.as_ref()?, &inlinewhy).context(case.name.clone())))
        .collect();
    let failures: Vec<&anyhow::Error> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    for failure in &failures {
        eprintln!("{failure:#}");
    }
    println!("{} of {} twins hold", results.len() - failures.len(), results.len());
    ensure!(failures.is_empty() && !results.is_empty(), "not every twin holds");
    Ok(())
}

fn check(case: &Case, twin: &Twin, inlinewhy: &Path) -> Result<()> {
    let built: TempDir = case.built()?;
    ensure!(has_symptom(twin, &twin.original, built.path())?, "the original does not show the symptom");
    ensure!(!has_symptom(twin, &twin.fixed, built.path())?, "the fix does not remove the symptom");
    if twin.advice.is_empty() {
        return Ok(());
    }
    let callee: &str = &case.finding.as_ref().context("advice needs a [finding]")?.callee;
    let found: Vec<Value> = findings(inlinewhy, &format!("{} --all", case.runs[0]), callee, built.path())?;
    let printed: Vec<&str> = found.iter().flat_map(fixes).collect();
    ensure!(
        printed.iter().any(|fix| twin.advice.iter().all(|word| fix.contains(word))),
        "no printed fix holds {:?}: {printed:#?}",
        twin.advice
    );
    Ok(())
}

fn has_symptom(twin: &Twin, build: &[String], built: &Path) -> Result<bool> {
    let scratch: TempDir = copy_of(built)?;
    fs::write(scratch.path().join("build.log"), shell(build, scratch.path())?)?;
    let output: Output =
        toolchain::command("bash")?.args(["-c", &twin.symptom]).current_dir(&scratch).output()?;
    // A command that broke says so, and must not pass for one that found nothing.
    ensure!(
        output.stderr.is_empty(),
        "the symptom's command failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.status.success())
}
