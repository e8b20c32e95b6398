//! `cargo xtask costs`: how well the cost model agrees with the real inliner on real projects.

mod projects;
mod score;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use inlinewhy_cost::{OptLevel, Settings};
use rayon::prelude::*;

use self::projects::{Build, Project};
use self::score::{Score, TARGETS};
use crate::oracle::{Job, Oracle, Source};
use crate::samples;

/// Real pipelines have the profile summary at hand, without which LLVM overlooks a `cold` callee.
const INLINER: &str = "require<profile-summary>,cgscc(inline)";

/// Arguments of `cargo xtask costs`.
#[derive(clap::Args)]
pub struct Args {
    /// Only the builds whose names contain one of these
    builds: Vec<String>,
    /// Print each call whose figures differ
    #[arg(long)]
    misses: bool,
}

/// Prints a table of the agreement, and fails if it is below its targets.
pub fn run(args: &Args) -> Result<()> {
    let projects: Vec<Project> = projects::all()?;
    let mut builds: Vec<Build<'_>> = projects.iter().flat_map(Project::builds).collect::<Result<_>>()?;
    builds
        .retain(|build| args.builds.is_empty() || args.builds.iter().any(|part| build.name().contains(part)));
    let scores: Vec<Score> =
        builds.par_iter().map(|build| measure(build, args.misses)).collect::<Result<_>>()?;

    let mut rows: BTreeMap<(u8, String), Score> = BTreeMap::new();
    for (build, &score) in builds.iter().zip(&scores) {
        let half: &str = if build.project.held_out { "held out" } else { "tuned on" };
        let mut names: Vec<(u8, String)> = vec![(0, "all".into()), (1, half.into())];
        if build.project.held_out {
            let parts =
                [build.project.language().into(), build.target.into(), format!("LLVM {}", build.llvm)];
            names.extend((2..).zip(parts.map(|part: String| format!("held out, {part}"))));
        }
        names.into_iter().for_each(|name| *rows.entry(name).or_default() += score);
    }
    println!(
        "| Projects | calls | {} |\n|---|--:|--:|--:|--:|--:|",
        TARGETS.map(|target| target.0).join(" | ")
    );
    rows.iter().for_each(|((_, name), score)| println!("| {name} | {score} |"));
    let totals = || rows.iter().filter(|((order, _), _)| *order <= 1);
    ensure!(!rows.is_empty() && totals().all(|(_, score)| score.passes()), "the model is below its targets");
    Ok(())
}

fn measure(build: &Build<'_>, prints_misses: bool) -> Result<Score> {
    let mut oracle: Oracle = Oracle::new(build.llvm, &[])?;
    let mut total: Score = Score::default();
    for path in build.modules()? {
        let settings: Settings = Settings::new(build.llvm, OptLevel::O2);
        let (score, misses) =
            score::compare(&samples::module(&path)?, settings, &remarks(&mut oracle, &path)?);
        total += score;
        for miss in misses.iter().filter(|_| prints_misses) {
            println!("{}/{}: {miss}", build.name(), path.file_name().unwrap_or_default().display());
        }
    }
    eprintln!("{}: {total}", build.name());
    Ok(total)
}

/// The inliner's remarks on a module, kept beside it.
fn remarks(oracle: &mut Oracle, module: &Path) -> Result<String> {
    let path: PathBuf = module.with_extension("remarks");
    if !path.exists() {
        let job: Job = Job { passes: INLINER.into(), ..Job::inline(Source::File(module.into())) };
        let outcome = oracle.run(job)?.map_err(|error| anyhow!("{}: {error}", module.display()))?;
        fs::write(&path, outcome.remarks.join("\n"))?;
    }
    Ok(fs::read_to_string(path)?)
}
