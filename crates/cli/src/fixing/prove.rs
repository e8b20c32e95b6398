//! Finds the fixes that hold, in few builds. It tries many at once, and halves a set that does harm.
//!
//! What it keeps has always been built as a whole.

use anyhow::Result;
use inlinewhy_report::{Finding, Fix};

use super::budget::{Budget, Worth};
use super::choose::{Candidate, Target};
use super::companions::{self, Editor};
use super::observe::Observation;
use super::texts::{Edited, Originals, Splice};
use super::verdict::{self, Calls};

/// With the first build, one call then takes three at most.
const MAX_TRIES: usize = 2;
const STAYS: &str = "the call stays";
/// How many functions one fix may force beside its own callee.
const MAX_COMPANIONS: usize = 4;
/// The calls that a fix brings back may cost this part of what it saves, since both are estimates.
const MAX_LOSS: f64 = 0.5;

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

/// What the fixes must keep to, and the means to complete them.
pub struct Terms<'a> {
    pub budget: Option<Budget>,
    pub allows_unsafe: bool,
    /// Whether only the files that some fix edits already are known to be rebuilt for all their users.
    pub is_part: bool,
    pub editor: Editor<'a>,
}

struct Prover<'a> {
    proof: Proof,
    originals: Originals,
    before: &'a Observation,
    terms: &'a Terms<'a>,
    rebuild: Rebuild<'a>,
}

pub fn prove<'a>(
    targets: Vec<Target>,
    originals: Originals,
    before: &'a Observation,
    terms: &'a Terms<'a>,
    rebuild: Rebuild<'a>,
) -> Result<Proof> {
    let fate = |target: Target| Fate { target, is_gone: false, disproved: Vec::new(), kept: None, tries: 0 };
    let fates: Vec<Fate> = targets.into_iter().map(fate).collect();
    let proof: Proof = Proof { fates, edited: Edited::default(), after: None, kept: Vec::new() };
    let mut prover: Prover<'_> = Prover { proof, originals, before, terms, rebuild };
    // Each attempt settles at least one candidate, or gives it one of the few companions that it may have.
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
    /// The next fix of each open target, the best first, but for those that have to wait for a rival's turn or to
    /// see what is left of the budget.
    fn next_batch(&self) -> Option<Vec<Candidate>> {
        let open = self.proof.fates.iter().filter_map(Fate::candidate);
        let mut open: Vec<(&Candidate, Worth)> = open.map(|it| (it, self.worth(it))).collect();
        open.sort_by(|one, other| other.1.priority().total_cmp(&one.1.priority()));
        let mut left: u64 = self.terms.budget.map_or(u64::MAX, |it| it.left(self.code()));
        let mut batch: Vec<Candidate> = Vec::new();
        for (candidate, worth) in open {
            if batch.iter().any(|other| other.is_same(candidate) || other.clashes_with(candidate)) {
                continue;
            }
            if worth.is_optional {
                // No lesser fix may take the room before this one has had its build.
                if worth.bytes > left && !batch.is_empty() {
                    break;
                }
                left = left.saturating_sub(worth.bytes);
            }
            batch.push(candidate.clone());
        }
        (!batch.is_empty()).then_some(batch)
    }

    fn worth(&self, candidate: &Candidate) -> Worth {
        Worth::of(self.proof.fates.iter().filter(|it| it.wants(candidate)).map(|it| &it.target.finding))
    }

    /// The build with the fixes that are kept so far.
    fn latest(&self) -> &Observation {
        self.proof.after.as_ref().unwrap_or(self.before)
    }

    fn code(&self) -> u64 {
        verdict::code_bytes(&self.latest().products).unwrap_or(0)
    }

    fn attempt(&mut self, batch: &[Candidate]) -> Result<()> {
        let is_wanted = |candidate: &&Candidate| self.proof.fates.iter().any(|fate| fate.wants(candidate));
        let batch: Vec<Candidate> = batch.iter().filter(is_wanted).cloned().collect();
        let Some(best) = batch.first() else { return Ok(()) };
        if let Some(why) = self.terms.budget.and_then(|it| it.forbids(self.code(), self.worth(best))) {
            self.reject(best, &why);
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
        // A fix is weighed once it builds and works, and with all that it needs.
        let is_sound: bool = harm.is_none() && useless.is_empty();
        if is_sound && self.add_companions(&batch, &after, &edited) {
            return Ok(());
        }
        let harm: Option<String> = if is_sound { self.price(&batch, &after) } else { harm };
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

    /// Why some fixes for hot calls are not worth having.
    fn price(&self, batch: &[Candidate], after: &Observation) -> Option<String> {
        let worths = batch.iter().map(|it| self.worth(it));
        let saving: f64 = worths.filter(|it| it.is_optional).map(|it| it.saving).reduce(|a, b| a + b)?;
        let loss = |build: &Observation| build.displaced.iter().map(|it| it.share.fraction()).sum::<f64>();
        match after.displaced.iter().max_by_key(|it| it.share) {
            Some(worst) if loss(after) - loss(self.latest()) > saving * MAX_LOSS => Some(format!(
                "`{}` is no longer inlined, which may cost as much as it saves",
                worst.callee.name
            )),
            _ => self.terms.budget?.objection(self.code(), verdict::code_bytes(&after.products)?),
        }
    }

    /// Whether any of the fixes has grown, and needs another build.
    fn add_companions(&mut self, batch: &[Candidate], after: &Observation, edited: &Edited) -> bool {
        let mut grown: Vec<Candidate> = batch.to_vec();
        for call in companions::worth_a_look(&after.displaced) {
            let cause = |(at, it): (usize, &Candidate)| {
                let mut findings =
                    self.proof.fates.iter().filter(|fate| fate.wants(it)).map(|it| &it.target.finding);
                let finding: &Finding =
                    findings.find(|own| own.is_only_hot() && companions::is_caused_by(&call, own, it))?;
                Some((at, finding))
            };
            let Some((at, finding)) = batch.iter().enumerate().find_map(cause) else { continue };
            let (own, terms): (&mut Candidate, &Terms<'_>) = (&mut grown[at], self.terms);
            let is_welcome = |new: &Candidate| {
                let is_new = |it: &Splice| {
                    !own.splices.contains(it) && (!terms.is_part || edited.new.contains_key(&it.file))
                };
                (new.fix.safe || terms.allows_unsafe)
                    && own.companions.len() < MAX_COMPANIONS
                    && new.splices.iter().all(is_new)
                    && !own.clashes_with(new)
            };
            let companion = companions::fix_for(&call, finding, edited, terms.editor, &mut self.originals);
            if let Some(companion) = companion.filter(is_welcome) {
                own.add(&companion);
            }
        }
        let changed: Vec<(&Candidate, Candidate)> =
            batch.iter().zip(grown).filter(|(old, new)| !old.is_same(new)).collect();
        for (old, new) in &changed {
            let fates = self.proof.fates.iter_mut().filter(|fate| fate.wants(old));
            fates.for_each(|fate| fate.target.candidates[0] = new.clone());
        }
        !changed.is_empty()
    }

    fn reject(&mut self, candidate: &Candidate, why: &str) {
        self.proof.fates.iter_mut().filter(|fate| fate.wants(candidate)).for_each(|fate| fate.reject(why));
    }
}
