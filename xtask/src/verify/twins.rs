//! Shows with the real compilers that a fix we print removes the call or the harm.

use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::generate::corpus::{Args, Case, cases, copy_of};
use crate::sandbox::{Sandbox, fixes};
use crate::toolchain;

/// A case built with a fix, beside the same build without it.
#[derive(Deserialize)]
pub struct Twin {
    #[serde(default)]
    advice: Vec<String>,
    pub original: Vec<String>,
    fixed: Vec<String>,
    symptom: String,
}

/// Checks the twin of each case that has one.
pub fn run(args: &Args) -> Result<()> {
    let programs: PathBuf = toolchain::debug_build()?;
    let results: Vec<Result<()>> = (cases(args)?.par_iter())
        .filter_map(|case| Some(check(case, case.twin.as_ref()?, &programs).context(case.name.clone())))
        .collect();
    super::count(results, "twins hold")
}

fn check(case: &Case, twin: &Twin, programs: &Path) -> Result<()> {
    let built: Sandbox = case.built()?.with_programs(programs)?;
    ensure!(has_symptom(twin, &twin.original, &built)?, "the original does not show the symptom");
    ensure!(!has_symptom(twin, &twin.fixed, &built)?, "the fix does not remove the symptom");
    if twin.advice.is_empty() {
        return Ok(());
    }
    let callee: &str = &case.finding.as_ref().context("advice needs a [finding]")?.callee;
    let mut found: Vec<Value> = built.findings(&format!("{} --all", case.runs[0]))?;
    found.retain(|finding| finding["callee"].to_string().contains(callee));
    let printed: Vec<&str> = found.iter().flat_map(fixes).collect();
    ensure!(
        printed.iter().any(|fix| twin.advice.iter().all(|word| fix.contains(word))),
        "no printed fix holds {:?}: {printed:#?}",
        twin.advice
    );
    Ok(())
}

fn has_symptom(twin: &Twin, build: &[String], built: &Sandbox) -> Result<bool> {
    let scratch: Sandbox = copy_of(built.current_dir())?;
    let log: String = scratch.script(&format!("exec 2>&1 >/dev/null\n{}", build.join("\n")))?;
    scratch.write("build.log", &log)?;
    let output: Output = scratch.bash(&twin.symptom).ignore_status().output()?;
    // A command that broke says so, and must not pass for one that found nothing.
    ensure!(
        output.stderr.is_empty(),
        "the symptom's command failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.status.success())
}
