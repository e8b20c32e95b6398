//! Compares the outcomes predicted on IR before inlining with what the compilers really did.

pub mod build;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use inlinewhy_core::{Finding, Input, Options, Outcome, Program, Severity};
use inlinewhy_ir::{Callee, Module};

use self::build::Sample;
use crate::samples;

/// The crates that are known to be well tuned, by the names of their modules.
const HEALTHY: [&str; 10] = [
    "aho_corasick",
    "base64_simd",
    "blake3",
    "crc32fast",
    "httparse",
    "memchr",
    "rustfft",
    "sha2",
    "simd_adler32",
    "simdutf8",
];
/// Our own crate, which instantiates the generic code of the others. It has a row of its own, outside the total.
const USES: &str = "generic_uses";
const MAX_HEALTHY_WARNINGS: usize = 10;
const LEAST_RIGHT: f64 = 95.0;
const MOST_UNKNOWN: f64 = 20.0;

#[derive(clap::Args)]
pub struct Args {
    /// List each wrong or unknown prediction, and each warning
    #[arg(long)]
    verbose: bool,
}

#[derive(Default, Clone, Copy)]
struct Tally {
    stays: u32,
    stayed: u32,
    resolves: u32,
    resolved: u32,
    unknown: u32,
    /// Predicted to stay, in a function of which nothing is left.
    deleted: u32,
}

/// Prints the table, and fails when a target is missed.
pub fn run(args: &Args) -> Result<()> {
    let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
    let mut total: Tally = Tally::default();
    let mut healthy_groups: HashSet<String> = HashSet::new();
    for Sample { project, before, after } in build::all()? {
        let (before, after): (Module, Module) = (samples::module(&before)?, samples::module(&after)?);
        let survivors: HashSet<(String, String)> = surviving_calls(&after);
        let remaining: HashSet<&str> = survivors.iter().map(|(caller, _)| &**caller).collect();
        for finding in check(&project, &before).iter().filter(|finding| is_conflict(finding)) {
            // The call is the one that was written, in whichever function it ends.
            let written_in: &str =
                finding.via.last().or(finding.caller.as_ref()).map_or("", |name| &name.symbol);
            let survived: bool = survivors.contains(&(written_in.to_owned(), finding.callee.symbol.clone()));
            if project != USES {
                total.add(finding.outcome, survived);
            }
            let tally: &mut Tally = tallies.entry(project.clone()).or_default();
            tally.deleted += u32::from(finding.outcome == Outcome::Stays && !remaining.contains(written_in));
            if !tally.add(finding.outcome, survived) && args.verbose {
                println!(
                    "{project}: {}, survived: {survived}: {}",
                    finding.outcome.as_str(),
                    finding.message()
                );
            }
        }
        for finding in check(&project, &after).into_iter().filter(|finding| finding.severity > Severity::Note)
        {
            if args.verbose {
                println!("{project}: {}: {}", finding.severity.as_str(), finding.title);
            }
            if HEALTHY.contains(&&*project) {
                ensure!(finding.severity < Severity::Error, "{project} has an error: {}", finding.title);
                healthy_groups.insert(finding.group);
            }
        }
    }
    println!("{:<20} {:>16} {:>19} {:>8}", "project", "survive/stays", "vanish/resolves", "unknown");
    let uses: Tally = tallies.remove(USES).unwrap_or_default();
    for (project, tally) in
        tallies.iter().map(|(project, tally)| (&**project, tally)).chain([("all", &total), (USES, &uses)])
    {
        let (stays, resolves) =
            (format!("{}/{}", tally.stayed, tally.stays), format!("{}/{}", tally.resolved, tally.resolves));
        println!("{project:<20} {stays:>16} {resolves:>19} {:>8}", tally.unknown);
    }
    println!(
        "in {USES}, {} of the calls predicted to stay are in code that was deleted as dead",
        uses.deleted
    );
    let percent = |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole);
    let (stays, resolves): (f64, f64) =
        (percent(total.stayed, total.stays), percent(total.resolved, total.resolves));
    let unknown: f64 = percent(total.unknown, total.stays + total.resolves + total.unknown);
    println!("stays {stays:.1}% right, resolves {resolves:.1}% right, {unknown:.1}% unknown");
    println!("{} groups of warnings on the well-tuned crates", healthy_groups.len());
    ensure!(
        stays >= LEAST_RIGHT && resolves >= LEAST_RIGHT && unknown <= MOST_UNKNOWN,
        "the predictions miss their target"
    );
    ensure!(healthy_groups.len() <= MAX_HEALTHY_WARNINGS, "too many warnings on healthy code");
    Ok(())
}

impl Tally {
    /// Returns whether the prediction was made, and right.
    fn add(&mut self, predicted: Outcome, survived: bool) -> bool {
        let (made, right, is_right): (&mut u32, &mut u32, bool) = match predicted {
            Outcome::Stays => (&mut self.stays, &mut self.stayed, survived),
            Outcome::Resolves | Outcome::Forced => (&mut self.resolves, &mut self.resolved, !survived),
            Outcome::Unknown => {
                self.unknown += 1;
                return false;
            }
        };
        *made += 1;
        *right += u32::from(is_right);
        is_right
    }
}

/// Only conflicts are counted: that a `noinline` call stays is no prediction.
fn is_conflict(finding: &Finding) -> bool {
    ["missing-target-feature", "x86-call-abi"].contains(&finding.rule)
}

fn check(name: &str, module: &Module) -> Vec<Finding> {
    let mut options: Options = Options::default();
    options.notes = true;
    Program::new(Input { name, module }, &options).check()
}

/// Each callee that is still called, with every function that the call is in or came through.
fn surviving_calls(module: &Module) -> HashSet<(String, String)> {
    let mut pairs: HashSet<(String, String)> = HashSet::new();
    for (id, symbol, function) in module.functions() {
        for call in function.body.iter().flat_map(|body| &body.calls) {
            let Callee::Symbol(callee) = call.callee else { continue };
            if module.symbol(callee).is_intrinsic() {
                continue;
            }
            let frames = call.location.map(|location| module.frames(id, location)).unwrap_or_default();
            let through =
                frames.into_iter().map(|frame| frame.function.linkage_name.unwrap_or(frame.function.name));
            pairs.extend(
                through
                    .chain([symbol.name.to_string()])
                    .map(|caller| (caller, module.symbol(callee).name.to_string())),
            );
        }
    }
    pairs
}
