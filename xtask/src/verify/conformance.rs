//! Compares our subtargets and verdicts with real LLVM's, on seeded random pairs of functions and on a
//! sweep of every feature.

pub mod batch;
mod bodies;
mod generate;
pub mod pair;
pub mod profiles;
mod sweep;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use self::batch::{Batch, Tally};
use self::pair::Pair;
use self::profiles::TARGETS;
use crate::toolchain::{self, VERSIONS};

/// The most pairs in one module.
const MAX_BATCH: usize = 400;
/// The most disagreements that are printed.
const MAX_SHOWN: usize = 5;
/// The report's row for the sweep.
const SWEEP: &str = "sweep";

/// Arguments of `cargo xtask conformance`.
#[derive(clap::Args)]
pub struct Args {
    /// About how many random pairs to draw
    #[arg(long, default_value_t = 12_000)]
    pairs: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Only these releases
    #[arg(long, value_delimiter = ',')]
    llvm: Vec<u32>,
    /// Only these targets
    #[arg(long, value_delimiter = ',', value_parser = TARGETS.map(|target| target.0))]
    target: Vec<String>,
    /// Compare feature bits only, and run no inliner
    #[arg(long)]
    subtargets_only: bool,
    /// Leave out the sweep of every feature that LLVM lists
    #[arg(long)]
    no_sweep: bool,
    /// Also count LLVM's verdicts, and list the inputs that it rejects
    #[arg(long, short)]
    verbose: bool,
}

/// One module's worth of work.
struct Plan {
    target: &'static str,
    triple: &'static str,
    llvm: u32,
    /// How many random pairs; `None` for the sweep.
    pairs: Option<usize>,
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let wanted: Vec<u32> = if args.llvm.is_empty() { VERSIONS.collect() } else { args.llvm.clone() };
    let (versions, missing): (Vec<u32>, Vec<u32>) =
        wanted.iter().partition(|&&llvm| toolchain::library(llvm).is_ok());
    if !missing.is_empty() {
        let message: String = format!("LLVM {missing:?} not found; run .ci/toolchains");
        ensure!(env::var_os("CI").is_none() && !versions.is_empty(), message);
        println!("{message}");
    }
    let tallies: Vec<(&str, Tally)> = (plans(&args, &versions).par_iter().with_max_len(1))
        .map(|plan| {
            let work = || -> Result<Tally> {
                let mut batch: Batch = Batch::new(plan.llvm, plan.triple, plan.seed)?;
                let pairs: Vec<Pair> = match plan.pairs {
                    Some(count) => batch.generate(count)?,
                    None => batch.sweep()?,
                };
                if !args.subtargets_only {
                    batch.check(pairs)?;
                }
                Ok(batch.tally)
            };
            let row: &str = if plan.pairs.is_some() { plan.target } else { SWEEP };
            Ok((row, work().with_context(|| format!("LLVM {} {}", plan.llvm, plan.triple))?))
        })
        .collect::<Result<_>>()?;
    report(tallies, args.verbose)
}

fn plans(args: &Args, versions: &[u32]) -> Vec<Plan> {
    let targets = || {
        TARGETS
            .iter()
            .filter(|target| args.target.is_empty() || args.target.iter().any(|name| name == target.0))
    };
    let shares: usize = targets().map(|target| target.1).sum::<usize>() * versions.len();
    let mut rng: Rng = Rng::with_seed(args.seed);
    let mut plans: Vec<Plan> = Vec::new();
    for &(target, share, triples) in targets() {
        let pairs: usize = (args.pairs * share).div_ceil(shares);
        let batches: usize = pairs.div_ceil(MAX_BATCH);
        for &llvm in versions {
            let mut triples: Vec<&str> = profiles::known(triples, llvm);
            if !args.no_sweep {
                plans.push(Plan { target, triple: triples[0], llvm, pairs: None, seed: rng.u64(..) });
            }
            rng.shuffle(&mut triples);
            let plan = |&triple| Plan {
                target,
                triple,
                llvm,
                pairs: Some(pairs.div_ceil(batches)),
                seed: rng.u64(..),
            };
            plans.extend(triples.iter().cycle().take(batches).map(plan));
        }
    }
    plans
}

fn report(tallies: Vec<(&str, Tally)>, verbose: bool) -> Result<()> {
    let mut targets: BTreeMap<&str, Tally> = BTreeMap::new();
    tallies.into_iter().for_each(|(target, tally)| targets.entry(target).or_default().add(tally));
    let row = |name: &str, tally: &Tally| {
        let excluded: usize = tally.excluded.values().sum();
        let Tally { pairs, wrong_pairs, open_pairs, subtargets, wrong_subtargets, .. } = tally;
        println!(
            "{name:<10}{pairs:>9}{wrong_pairs:>7}{open_pairs:>7}{subtargets:>12}{wrong_subtargets:>7}{excluded:>10}"
        );
    };
    println!("target        pairs  wrong   open  subtargets  wrong  excluded");
    let mut total: Tally = Tally::default();
    let sweep: Option<Tally> = targets.remove(SWEEP);
    for (name, tally) in targets {
        row(name, &tally);
        total.add(tally);
    }
    row("all", &total);
    if let Some(sweep) = sweep {
        row(SWEEP, &sweep);
        total.add(sweep);
    }
    for (title, counts) in
        [("LLVM's verdicts", &total.verdicts), ("Excluded, because LLVM aborts or rejects", &total.excluded)]
    {
        if verbose {
            println!("\n{title}:");
            counts.iter().for_each(|(text, count)| println!("{count:>8}  {text}"));
        }
    }
    if total.examples.is_empty() {
        return Ok(());
    }
    total.examples.iter().take(MAX_SHOWN).for_each(|example| print!("\n{example}"));
    let path: PathBuf = toolchain::target_dir().join("disagreements.txt");
    fs::write(&path, total.examples.join("\n"))?;
    anyhow::bail!("we disagree with LLVM; {} shrunk cases are in {}", total.examples.len(), path.display())
}
