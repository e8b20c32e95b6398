//! Many pairs for one release and triple, judged by the real inliner and by us.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, anyhow};
use fastrand::Rng;
use inlinewhy_targets::{Arch, Request, Subtarget, Target};

use super::generate::Generator;
use super::pair::{self, Pair, Profile};
use super::profiles::{self, Profiles, chance};
use super::sweep;
use crate::generate::tables::measure::Names;
use crate::oracle::{Answer, Bits, INLINED, Job, Oracle, Outcome, Source};
use crate::verdicts::{self, Settings};

const FAMILY_SIZE: usize = 5;
const PAIRS_PER_FAMILY: usize = 20;
/// How many disagreements of one batch are shrunk.
const MAX_SHRUNK: usize = 2;

/// What some batches found.
#[derive(Default)]
pub struct Tally {
    pub pairs: usize,
    pub wrong_pairs: usize,
    /// Pairs that agree only as far as [`Pair::open_reasons`] lets us tell.
    pub open_pairs: usize,
    pub subtargets: usize,
    pub wrong_subtargets: usize,
    /// How often LLVM gave each verdict.
    pub verdicts: BTreeMap<String, usize>,
    /// Why LLVM aborted on an input or rejected it, and how often.
    pub excluded: BTreeMap<String, usize>,
    /// Small modules on which we disagree.
    pub examples: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.pairs += other.pairs;
        self.wrong_pairs += other.wrong_pairs;
        self.open_pairs += other.open_pairs;
        self.subtargets += other.subtargets;
        self.wrong_subtargets += other.wrong_subtargets;
        other.verdicts.into_iter().for_each(|(key, count)| *self.verdicts.entry(key).or_default() += count);
        other.excluded.into_iter().for_each(|(key, count)| *self.excluded.entry(key).or_default() += count);
        self.examples.extend(other.examples);
    }

    fn exclude(&mut self, what: &str, error: &str) {
        let cause: &str = error.split_once("error: ").map_or(error, |(_, cause)| cause);
        *self.excluded.entry(format!("{what}: {}", cause.lines().next().unwrap_or_default())).or_default() +=
            1;
    }
}

/// LLVM's verdict on a pair, against ours.
struct Comparison {
    verdict: String,
    /// Whether they differ only by what we cannot tell.
    open: bool,
    /// Empty when they agree.
    difference: String,
}

impl Comparison {
    fn new(real: String, ours: &str, open_reasons: &[&str]) -> Comparison {
        let open: bool = match ours {
            _ if ours == real => false,
            INLINED => false,
            _ if ours.starts_with("unknown") => !open_reasons.is_empty(),
            // We refuse for a reason that is sure, and LLVM first meets one that is not.
            _ => open_reasons.contains(&real.as_str()),
        };
        let difference: String =
            if open || ours == real { String::new() } else { format!("LLVM says `{real}`, we say `{ours}`") };
        Comparison { verdict: real, open, difference }
    }
}

pub struct Batch {
    pub settings: Settings,
    triple: &'static str,
    target: Target,
    /// What a module has before its functions.
    pub header: String,
    oracle: Oracle,
    names: Option<Names>,
    rng: Rng,
    pub tally: Tally,
}

impl Batch {
    pub fn new(llvm: u32, triple: &'static str, seed: u64) -> Result<Batch> {
        let mut rng: Rng = Rng::with_seed(seed);
        let target: Target = Target::new(triple, llvm)?;
        let max_blocks: Option<u32> =
            (target.arch() == Arch::Amdgpu && chance(&mut rng, 70)).then(|| rng.u32(..8));
        let mut settings: Settings = Settings { llvm, cpu: String::new(), max_blocks };
        let mut oracle: Oracle = settings.oracle()?;
        let names: Option<Names> = Names::measure(&mut oracle, triple)?;
        let cpu: String = Profiles::new(&target, triple, llvm).processor(&mut rng);
        if chance(&mut rng, 30)
            && cpu != "generic"
            && oracle.subtargets(triple, &cpu, &[String::new()])?[0].is_ok()
        {
            settings.cpu = cpu;
        }
        let empty: Source = Source::Text(format!("target triple = \"{triple}\""));
        let outcome: Outcome =
            oracle.run(Job { print: true, ..Job::inline(empty) })?.map_err(|error| anyhow!(error))?;
        let mut header: String = outcome
            .ir
            .lines()
            .filter(|line| line.starts_with("target"))
            .flat_map(|line| [line, "\n"])
            .collect();
        header += &module_flags(&mut rng);
        Ok(Batch { settings, triple, target, header, oracle, names, rng, tally: Tally::default() })
    }

    /// Random pairs, from the profiles that LLVM accepts. Those are compared with ours on the way.
    pub fn generate(&mut self, count: usize) -> Result<Vec<Pair>> {
        let target: Target = self.target.clone();
        let profiles: Profiles<'_> = Profiles::new(&target, self.triple, self.settings.llvm);
        let mut families: Vec<Vec<Profile>> = Vec::new();
        while families.len() < count.div_ceil(PAIRS_PER_FAMILY) {
            let family: Vec<Profile> = profiles.family(&mut self.rng, FAMILY_SIZE);
            families.extend(Some(self.check_subtargets(family)?).filter(|family| !family.is_empty()));
        }
        let mut generator: Generator<'_> =
            Generator { rng: &mut self.rng, target: &target, llvm: self.settings.llvm, families: &families };
        Ok((0..count).map(|_| generator.pair()).collect())
    }

    /// The pairs of the sweep, without those on whose features LLVM aborts.
    pub fn sweep(&mut self) -> Result<Vec<Pair>> {
        let mut pairs: Vec<Pair> = sweep::pairs(self.names.iter().flat_map(Names::listed));
        let mut profiles: Vec<Profile> = Vec::new();
        for pair in &pairs {
            if !profiles.contains(&pair.caller.profile) {
                profiles.push(pair.caller.profile.clone());
            }
        }
        let accepted: Vec<Profile> = self.check_subtargets(profiles)?;
        pairs.retain(|pair| {
            accepted.contains(&pair.caller.profile) && accepted.contains(&pair.callee.profile)
        });
        Ok(pairs)
    }

    /// For each profile, how our bits differ from the real subtarget's; empty when they do not.
    fn differences(&mut self, profiles: &[Profile]) -> Result<Vec<Answer<String>>> {
        let Some(names) = &self.names else { return Ok(vec![Ok(String::new()); profiles.len()]) };
        let attributes: Vec<String> = profiles.iter().map(Profile::attributes).collect();
        let answers: Vec<Answer<Bits>> =
            self.oracle.subtargets(self.triple, &self.settings.cpu, &attributes)?;
        let difference = |profile: &Profile, bits: Bits| {
            let text: String = profile.attributes();
            let request: Request<'_> = Request::new(|name| lookup(&text, name), Some(&self.settings.cpu));
            let ours: Subtarget = match self.target.resolve(&request) {
                Ok(ours) => ours,
                Err(error) => return error.to_string(),
            };
            let ours: BTreeSet<String> =
                ours.features.iter().map(|feature| self.target.name(feature).into()).collect();
            let real: BTreeSet<String> = bits.into_iter().map(|bit| names.name(bit)).collect();
            if ours == real {
                String::new()
            } else {
                format!("only LLVM has {:?}, only we have {:?}", &real - &ours, &ours - &real)
            }
        };
        Ok(profiles.iter().zip(answers).map(|(profile, bits)| Ok(difference(profile, bits?))).collect())
    }

    fn check_subtargets(&mut self, profiles: Vec<Profile>) -> Result<Vec<Profile>> {
        let mut accepted: Vec<Profile> = Vec::new();
        for (answer, profile) in self.differences(&profiles)?.into_iter().zip(profiles) {
            match answer {
                Err(error) => self.tally.exclude("subtarget", &error),
                Ok(difference) => {
                    self.tally.subtargets += 1;
                    self.tally.wrong_subtargets += usize::from(!difference.is_empty());
                    if !difference.is_empty() && self.tally.wrong_subtargets <= MAX_SHRUNK {
                        let (small, difference): (Profile, String) =
                            shrink(profile.clone(), difference, Profile::smaller, |all| {
                                self.differences(all)
                            })?;
                        let example: String = format!(
                            "; {} {}: {}: {difference}\n",
                            self.settings,
                            self.triple,
                            small.attributes()
                        );
                        self.tally.examples.push(example);
                    }
                    accepted.push(profile);
                }
            }
        }
        Ok(accepted)
    }

    /// LLVM's verdict on each pair. A module that it rejects is halved until the culprit is alone.
    pub fn real(&mut self, pairs: &[Pair]) -> Result<Vec<Answer<String>>> {
        match verdicts::real(&mut self.oracle, &pair::module(&self.header, pairs), &self.settings.cpu)? {
            Ok(verdict) => Ok((0..pairs.len())
                .map(|n| Ok(verdict(&format!("caller{n}"), &format!("callee{n}"))))
                .collect()),
            Err(error) if pairs.len() <= 1 => Ok(vec![Err(error)]),
            Err(_) => {
                let (first, second): (&[Pair], &[Pair]) = pairs.split_at(pairs.len() / 2);
                Ok([self.real(first)?, self.real(second)?].concat())
            }
        }
    }

    fn compare(&mut self, pairs: &[Pair]) -> Result<Vec<Answer<Comparison>>> {
        let real: Vec<Answer<String>> = self.real(pairs)?;
        let valid: Vec<Pair> =
            pairs.iter().zip(&real).filter(|(_, real)| real.is_ok()).map(|(pair, _)| pair.clone()).collect();
        let ours: HashMap<(String, String), String> =
            verdicts::ours(pair::module(&self.header, &valid).into_bytes(), &self.settings)
                .with_context(|| format!("{} {}", self.settings, self.triple))?;
        let mut numbers = 0..;
        let mut compare = |real: String| {
            let number: usize = numbers.next().unwrap_or_default();
            let ours: &str = ours
                .get(&(format!("caller{number}"), format!("callee{number}")))
                .map_or("nothing", String::as_str);
            Comparison::new(real, ours, &valid[number].open_reasons(self.settings.llvm))
        };
        Ok(real.into_iter().map(|real| real.map(&mut compare)).collect())
    }

    pub fn check(&mut self, pairs: Vec<Pair>) -> Result<()> {
        for (answer, pair) in self.compare(&pairs)?.into_iter().zip(pairs) {
            let Comparison { verdict, open, difference } = match answer {
                Ok(found) => found,
                Err(error) => {
                    self.tally.exclude("pair", &error);
                    continue;
                }
            };
            self.tally.pairs += 1;
            *self.tally.verdicts.entry(verdict).or_default() += 1;
            self.tally.open_pairs += usize::from(open);
            self.tally.wrong_pairs += usize::from(!difference.is_empty());
            if !difference.is_empty() && self.tally.wrong_pairs <= MAX_SHRUNK {
                let differences = |all: &[Pair]| {
                    Ok(self
                        .compare(all)?
                        .into_iter()
                        .map(|answer| answer.map(|comparison| comparison.difference))
                        .collect())
                };
                let (small, difference): (Pair, String) =
                    shrink(pair, difference, Pair::smaller, differences)?;
                let module: String = pair::module(&self.header, &[small]);
                self.tally.examples.push(format!("; {difference}.\n; flags: {}\n{module}", self.settings));
            }
        }
        Ok(())
    }
}

/// A random choice of the module flags that bear on inlining.
fn module_flags(rng: &mut Rng) -> String {
    let choices: [(u32, &str); 7] = [
        (8, "SemanticInterposition"),
        (30, "sign-return-address"),
        (20, "sign-return-address-all"),
        (20, "sign-return-address-with-bkey"),
        (10, "branch-protection-pauth-lr"),
        (15, "branch-target-enforcement"),
        (15, "guarded-control-stack"),
    ];
    let (mut list, mut nodes): (Vec<String>, String) = Default::default();
    for (index, (percent, name)) in choices.into_iter().enumerate() {
        if chance(rng, percent) {
            list.push(format!("!{index}"));
            nodes += &format!(
                "!{index} = !{{i32 1, !\"{name}\", i32 {}}}\n",
                profiles::pick(rng, &[0, 1, 1, 1, 2])
            );
        }
    }
    if list.is_empty() { nodes } else { format!("!llvm.module.flags = !{{{}}}\n{nodes}", list.join(", ")) }
}

/// The value of a string attribute in a list of attributes.
fn lookup<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest): (&str, &str) = attributes.split_once(&format!("\"{name}\""))?;
    rest.strip_prefix("=\"").unwrap_or("\"").split('"').next()
}

/// Drops parts of `case` for as long as a difference remains.
fn shrink<T>(
    mut case: T,
    mut difference: String,
    smaller: impl Fn(&T) -> Vec<T>,
    mut differences: impl FnMut(&[T]) -> Result<Vec<Answer<String>>>,
) -> Result<(T, String)> {
    'smaller: loop {
        let mut candidates: Vec<T> = smaller(&case);
        while !candidates.is_empty() {
            let some: Vec<T> = candidates.drain(..candidates.len().min(8)).collect();
            for (answer, candidate) in differences(&some)?.into_iter().zip(some) {
                if let Some(remaining) = answer.ok().filter(|remaining| !remaining.is_empty()) {
                    (case, difference) = (candidate, remaining);
                    continue 'smaller;
                }
            }
        }
        return Ok((case, difference));
    }
}
