//! Finds the fixes that hold, in few builds. It tries many at once, and halves a set that does harm.
//!
//! What it keeps has always been built as a whole.

use anyhow::Result;
use inlinewhy_report::Fix;

use super::choose::{Candidate, Target};
use super::observe::Observation;
use super::texts::{Edited, Originals};
use super::verdict::{self, Calls};

/// With the first build, one call then takes three at most.
const MAX_TRIES: usize = 2;
const STAYS: &str = "the call stays";

type Rebuild<'a> = &'a mut dyn FnMut(&Edited) -> Result<Observation>;

/// What became of a target.
#[derive(Debug)]
pub struct Fate {
    pub target: Target,
    pub is_gone: bool,
    /// Its fixes with which the compiler kept the call.
    pub disproved: Vec<Fix>,
    /// Its own fix, if that is among those kept. Another's can remove its call too.
    pub kept: Option<Candidate>,
    tries: usize,
}

#[derive(Debug)]
pub struct Proof {
    pub fates: Vec<Fate>,
    pub edited: Edited,
    /// The build with those edits, if there are any.
    pub after: Option<Observation>,
    kept: Vec<Candidate>,
}

struct Prover<'a> {
    proof: Proof,
    originals: &'a Originals,
    before: &'a Observation,
    rebuild: Rebuild<'a>,
}

pub fn prove<'a>(
    targets: Vec<Target>,
    originals: &'a Originals,
    before: &'a Observation,
    rebuild: Rebuild<'a>,
) -> Result<Proof> {
    let fate = |target: Target| Fate { target, is_gone: false, disproved: Vec::new(), kept: None, tries: 0 };
    let fates: Vec<Fate> = targets.into_iter().map(fate).collect();
    let proof: Proof = Proof { fates, edited: Edited::default(), after: None, kept: Vec::new() };
    let mut prover: Prover<'_> = Prover { proof, originals, before, rebuild };
    // Each attempt settles at least one candidate.
    while let Some(batch) = prover.next_batch() {
        prover.attempt(&batch)?;
    }
    Ok(prover.proof)
}

impl Fate {
    fn candidate(&self) -> Option<&Candidate> {
        self.target.candidates.front().filter(|_| !self.is_gone && self.tries < MAX_TRIES)
    }

    fn wants(&self, candidate: &Candidate) -> bool {
        self.candidate().is_some_and(|own| own.is_same(candidate))
    }

    fn reject(&mut self, why: &str) {
        let Some(Candidate { fix, .. }) = self.target.candidates.pop_front() else { return };
        self.target.reasons.push(format!("with \"{}\", {why}", fix.message));
        self.disproved.extend((why == STAYS).then_some(fix));
        self.tries += 1;
        if let Some(next) = self.target.candidates.front().filter(|_| self.tries == MAX_TRIES) {
            self.target.reasons.push(format!("\"{}\" was not tried, to spare a build", next.fix.message));
        }
    }
}

impl Prover<'_> {
    /// The next fix of each open target, but for those that have to wait for a rival's turn.
    fn next_batch(&self) -> Option<Vec<Candidate>> {
        let mut batch: Vec<Candidate> = Vec::new();
        for candidate in self.proof.fates.iter().filter_map(Fate::candidate) {
            if !batch.iter().any(|other| other.is_same(candidate) || other.clashes_with(candidate)) {
                batch.push(candidate.clone());
            }
        }
        (!batch.is_empty()).then_some(batch)
    }

    fn attempt(&mut self, batch: &[Candidate]) -> Result<()> {
        let is_wanted = |candidate: &&Candidate| self.proof.fates.iter().any(|fate| fate.wants(candidate));
        let batch: Vec<Candidate> = batch.iter().filter(is_wanted).cloned().collect();
        if batch.is_empty() {
            return Ok(());
        }
        // A fix takes the place of its rival, if it also does that one's job.
        let stays = |old: &&Candidate| !batch.iter().any(|new| new.is_same(old) || new.clashes_with(old));
        let all: Vec<Candidate> = self.proof.kept.iter().filter(stays).chain(&batch).cloned().collect();
        let edited: Edited = self.originals.edited(all.iter().flat_map(|candidate| &candidate.splices));
        let after: Observation = (self.rebuild)(&edited)?;

        let left: Calls<'_> = Calls::new(&after.calls);
        let fates = || self.proof.fates.iter();
        let gone: Vec<bool> = fates().map(|fate| !left.still_have(&fate.target.finding, &edited)).collect();
        let harm: Option<String> = verdict::harm(self.before, &after, &edited).or_else(|| {
            let (fate, _) = fates().zip(&gone).find(|(fate, is_gone)| fate.is_gone && !**is_gone)?;
            Some(format!("another fix is undone: {}", fate.target.finding.title))
        });
        let helps = |it: &Candidate| fates().zip(&gone).any(|(fate, &is_gone)| is_gone && fate.wants(it));
        let useless: Vec<&Candidate> = batch.iter().filter(|candidate| !helps(candidate)).collect();
        match (harm, &batch[..]) {
            (Some(harm), [only]) => self.reject(only, &harm),
            (Some(_), _) => {
                return batch.chunks(batch.len().div_ceil(2)).try_for_each(|half| self.attempt(half));
            }
            // The others are built again without these, together with the next fixes.
            (None, _) if !useless.is_empty() => useless.into_iter().for_each(|it| self.reject(it, STAYS)),
            (None, _) => {
                for (fate, is_gone) in self.proof.fates.iter_mut().zip(gone) {
                    let own = fate.candidate().filter(|own| batch.iter().any(|it| it.is_same(own))).cloned();
                    if own.is_some() && !is_gone {
                        fate.reject(STAYS);
                    }
                    let earlier = fate.kept.take().filter(|own| all.iter().any(|it| it.is_same(own)));
                    (fate.is_gone, fate.kept) = (is_gone, own.or(earlier).filter(|_| is_gone));
                }
                (self.proof.kept, self.proof.edited, self.proof.after) = (all, edited, Some(after));
            }
        }
        Ok(())
    }

    fn reject(&mut self, candidate: &Candidate, why: &str) {
        self.proof.fates.iter_mut().filter(|fate| fate.wants(candidate)).for_each(|fate| fate.reject(why));
    }
}
