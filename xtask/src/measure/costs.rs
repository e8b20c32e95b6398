//! `cargo xtask costs`: how well the cost model agrees with the real inliner.

pub mod projects;
mod score;
mod sweep;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use inlinewhy_cost::{OptLevel, Settings};
use inlinewhy_ir::Module;
use rayon::prelude::*;

use self::projects::{Build, Project};
use self::score::{Score, TARGETS};
use crate::oracle::{self, Job, Oracle, Source};
use crate::{samples, toolchain};

/// Arguments of `cargo xtask costs`. With `CI` set, it takes only a small set of builds.
#[derive(clap::Args)]
pub struct Args {
    /// Only the builds whose names contain one of these
    builds: Vec<String>,
    /// Print each call whose figures differ
    #[arg(long)]
    misses: bool,
    /// Compare on generated callees of about one instruction each, in place of real projects
    #[arg(long, conflicts_with = "builds")]
    sweep: bool,
}

/// The rows of the table, by their group and their name. The first two groups must meet the targets.
type Table = BTreeMap<(u8, String), Score>;

/// Prints a table of the agreement, and fails if it is below its targets.
pub fn run(args: &Args) -> Result<()> {
    let table: Table = if args.sweep { on_generated_callees(args)? } else { on_projects(args)? };
    println!("| Code | calls | {} |\n|---|--:|--:|--:|--:|--:|", TARGETS.map(|target| target.0).join(" | "));
    table.iter().for_each(|((_, name), score)| println!("| {name} | {score} |"));
    let mut totals = table.iter().filter(|((group, _), _)| *group <= 1);
    ensure!(!table.is_empty() && totals.all(|(_, score)| score.passes()), "the model is below its targets");
    Ok(())
}

fn on_projects(args: &Args) -> Result<Table> {
    let projects: Vec<Project> = projects::all()?;
    let is_small: bool = env::var_os("CI").is_some();
    let mut builds: Vec<Build<'_>> = projects.iter().flat_map(Project::builds).collect::<Result<_>>()?;
    builds.retain(|build| !is_small || build.is_in_ci());
    builds
        .retain(|build| args.builds.is_empty() || args.builds.iter().any(|part| build.name().contains(part)));
    // Several builds would otherwise unpack one crate at the same time.
    builds.iter().try_for_each(|build| build.project.source().map(drop))?;
    let scores: Vec<Score> =
        builds.par_iter().with_max_len(1).map(|build| of_build(args, build)).collect::<Result<_>>()?;

    let mut table: Table = Table::new();
    for (build, score) in builds.iter().zip(scores) {
        let half: &str = if build.project.held_out { "held out" } else { "tuned on" };
        let mut names: Vec<(u8, String)> = vec![(0, "all".into()), (1, half.into())];
        if build.project.held_out {
            let parts =
                [build.project.language().into(), build.target.into(), format!("LLVM {}", build.llvm)];
            names.extend((2..).zip(parts.map(|part: String| format!("held out, {part}"))));
        }
        names.into_iter().for_each(|name| *table.entry(name).or_default() += score);
    }
    Ok(table)
}

fn of_build(args: &Args, build: &Build<'_>) -> Result<Score> {
    let mut oracle: Oracle = Oracle::new(build.llvm, &[])?;
    let mut total: Score = Score::default();
    for path in build.modules()? {
        let kept: PathBuf = path.with_extension("remarks");
        if !kept.exists() {
            fs::write(&kept, remarks(&mut oracle, Source::File(path.clone()))?)?;
        }
        let name: String = format!("{}/{}", build.name(), path.file_name().unwrap_or_default().display());
        total += compare(args, &name, build.llvm, &samples::module(&path)?, &fs::read_to_string(kept)?);
    }
    eprintln!("{}: {total}", build.name());
    Ok(total)
}

fn on_generated_callees(args: &Args) -> Result<Table> {
    let of_release = |llvm: u32| {
        let mut oracle: Oracle = Oracle::new(llvm, &[])?;
        let mut total: Score = Score::default();
        for machine in &sweep::MACHINES {
            let text: String = sweep::module(machine);
            let remarks: String = remarks(&mut oracle, Source::Text(text.clone()))?;
            for module in inlinewhy_ir::read(text.into_bytes())? {
                total += compare(args, &format!("{}/{llvm}", machine.name), llvm, &module, &remarks);
            }
        }
        Ok(((0, format!("generated, LLVM {llvm}")), total))
    };
    toolchain::VERSIONS.into_par_iter().map(of_release).collect()
}

fn remarks(oracle: &mut Oracle, source: Source) -> Result<String> {
    let job: Job = Job { passes: oracle::COSTING.into(), ..Job::inline(source) };
    Ok(oracle.run(job)?.map_err(|error| anyhow!(error))?.remarks.join("\n"))
}

/// The inliner alone has the thresholds of `-O2`, whatever level built the module.
fn compare(args: &Args, name: &str, llvm: u32, module: &Module, remarks: &str) -> Score {
    let (score, misses): (Score, Vec<String>) =
        score::compare(module, Settings::new(llvm, OptLevel::O2), remarks);
    misses.iter().filter(|_| args.misses).for_each(|miss| println!("{name}: {miss}"));
    score
}
