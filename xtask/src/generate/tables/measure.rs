//! Measures one back end of one LLVM release.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail};

use super::Facts;
use crate::oracle::{Bits, Oracle};
use crate::toolchain::VERSIONS;

/// The names that a back end knows.
pub struct Names {
    processors: Vec<String>,
    /// Each named bit's name, and all that it implies.
    features: BTreeMap<u16, (String, Bits)>,
}

impl Names {
    /// `None` when the release lacks the back end. LLVM lists names once, so the oracle must be new.
    pub fn measure(oracle: &mut Oracle, triple: &str) -> Result<Option<Names>> {
        match oracle.expand(triple, vec![row("", "", "+help")])? {
            Err(error) if error == "no back end" => return Ok(None),
            answer => answer.map_err(|error| anyhow!(error))?,
        };
        let help: String = oracle.stderr()?;
        let (processors, names): (&str, &str) = help.split_once("Available features").unwrap_or_default();
        let listed = |part: &str| -> Vec<String> {
            part.lines()
                .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
                .map(String::from)
                .collect()
        };
        let names: Vec<String> = listed(names);
        // Removing a feature keeps what it implies, so the difference is its own bit.
        let rows = names.iter().flat_map(|name| [format!("+{name}"), format!("+{name},-{name}")]);
        let sets: Vec<Bits> = expand(oracle, triple, rows.map(|list| row("", "", &list)).collect())?;
        let mut features: BTreeMap<u16, (String, Bits)> = BTreeMap::new();
        for (name, pair) in names.into_iter().zip(sets.chunks(2)) {
            let own: Bits = pair[0].iter().copied().filter(|bit| !pair[1].contains(bit)).collect();
            let [bit] = own[..] else { bail!("feature {name} has the bits {own:?}") };
            features.insert(bit, (name, pair[1].clone()));
        }
        Ok(Some(Names { processors: listed(processors), features }))
    }

    /// The features that `+help` lists.
    pub fn listed(&self) -> impl Iterator<Item = &str> {
        self.features.values().map(|(name, _)| name.as_str())
    }

    pub fn name(&self, bit: u16) -> String {
        self.features.get(&bit).map_or_else(|| format!("#{bit}"), |(name, _)| name.clone())
    }

    fn implied(&self, bit: u16) -> &[u16] {
        self.features.get(&bit).map_or(&[], |(_, implied)| implied)
    }

    /// The names of the bits that no other of them implies.
    fn roots(&self, bits: &[u16]) -> String {
        let implied: BTreeSet<u16> = bits.iter().flat_map(|&bit| self.implied(bit)).copied().collect();
        let mut names: Vec<String> =
            bits.iter().filter(|bit| !implied.contains(bit)).map(|&bit| self.name(bit)).collect();
        names.sort();
        names.join(" ")
    }
}

fn row(cpu: &str, tune: &str, features: &str) -> [String; 3] {
    [cpu, tune, features].map(String::from)
}

fn expand(oracle: &mut Oracle, triple: &str, rows: Vec<[String; 3]>) -> Result<Vec<Bits>> {
    oracle.expand(triple, rows)?.map_err(|error| anyhow!(error))
}

pub(super) fn backend(llvm: u32, triple: &str) -> Result<Facts> {
    let mut oracle: Oracle = Oracle::new(llvm, &[])?;
    let mut facts: Facts = Facts::new();
    let Some(names) = Names::measure(&mut oracle, triple)? else { return Ok(facts) };

    let mut bits: BTreeSet<u16> = names.features.keys().copied().collect();
    bits.extend(names.features.values().flat_map(|(_, implied)| implied));
    for (cpu, [features, tuning]) in processors(&mut oracle, triple, &names)? {
        facts.insert(("cpu", cpu.clone()), names.roots(&features));
        if !tuning.is_empty() {
            facts.insert(("tune", cpu), names.roots(&tuning));
        }
        bits.extend(features.into_iter().chain(tuning));
    }

    let probes: Vec<Option<u16>> = [None].into_iter().chain(bits.iter().copied().map(Some)).collect();
    let verdicts: Vec<(bool, bool)> = oracle.accepts(triple, probes)?;
    let policy: &str = match verdicts[0] {
        (false, _) => "same-text",
        _ if verdicts.iter().all(|&verdict| verdict == (true, true)) => "anything",
        _ => "features",
    };
    facts.insert(("backend", "policy".into()), policy.into());
    for (&bit, verdict) in bits.iter().zip(&verdicts[1..]) {
        let class: &str = match verdict {
            (false, true) => "subset",
            (true, true) => "ignored",
            (true, false) => "inverse",
            (false, false) => "equal",
        };
        facts.insert(("feature", names.name(bit)), format!("{class} {}", names.roots(names.implied(bit))));
    }
    Ok(facts)
}

/// Each processor's features and tuning.
fn processors(oracle: &mut Oracle, triple: &str, names: &Names) -> Result<BTreeMap<String, [Bits; 2]>> {
    let aarch64: bool = triple.starts_with("aarch64");
    let mut cpus: BTreeSet<String> = names.processors.iter().cloned().collect();
    if aarch64 {
        // LLVM 19 lists no aliases, and no release lists `apple-latest`.
        let newest: Option<Names> = Names::measure(&mut Oracle::new(*VERSIONS.end(), &[])?, triple)?;
        cpus.extend(newest.into_iter().flat_map(|names| names.processors).chain(["apple-latest".into()]));
    }
    let rows: Vec<[String; 3]> = cpus.iter().flat_map(|cpu| [row(cpu, "", ""), row("", cpu, "")]).collect();
    let sets: Vec<Bits> = expand(oracle, triple, rows)?;
    let mut processors: BTreeMap<String, [Bits; 2]> = BTreeMap::new();
    for (cpu, pair) in cpus.into_iter().zip(sets.chunks(2)) {
        let mut pair: [Bits; 2] = [pair[0].clone(), pair[1].clone()];
        if aarch64 && pair[0].is_empty() {
            // An alias has no row: only a real subtarget resolves it.
            let attributes: [String; 2] = [(&*cpu, "none"), ("none", &*cpu)]
                .map(|(cpu, tune)| format!("\"target-cpu\"=\"{cpu}\" \"tune-cpu\"=\"{tune}\""));
            for (set, answer) in pair.iter_mut().zip(oracle.subtargets(triple, "", &attributes)?) {
                *set = answer.map_err(|error| anyhow!("{cpu}: {error}"))?;
            }
        }
        if names.processors.contains(&cpu) || !pair[0].is_empty() {
            processors.insert(cpu, pair);
        }
    }
    Ok(processors)
}
