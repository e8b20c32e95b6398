//! `--hotness`: reads the profiles of a run, and says what a report has of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use inlinewhy_core::Hotness;
use inlinewhy_profile::{Function, Profile};
use inlinewhy_report::{ProfileMatch, Report};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::Pipeline;

/// A part of a run that has no names is blamed for a poor match from this size on.
const LARGE_GAP: f64 = 0.25;

/// The sum of some profiles. Only what they say counts for a cache or a shard, and not what they are called.
#[derive(Debug, serde::Serialize)]
pub struct Profiles {
    digest: u64,
    #[serde(skip)]
    pub hotness: Arc<Hotness>,
    /// Each file, and if there are several the positions of its functions in the sum.
    #[serde(skip)]
    files: Vec<(String, Option<BTreeSet<u32>>)>,
}

impl Hash for Profiles {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl Profiles {
    /// `None` without paths.
    pub fn read(paths: &[PathBuf]) -> Result<Option<Profiles>> {
        let Some(last) = paths.last() else { return Ok(None) };
        let failure = |path: &PathBuf, error| anyhow!("--hotness {}: {error}", path.display());
        // Where `perf record` keeps the programs that ran.
        let cache: Option<PathBuf> = std::env::home_dir().map(|home| home.join(".debug"));
        let read = |path: &PathBuf| {
            inlinewhy_profile::read_with_cache(path, cache.as_deref()).map_err(|error| failure(path, error))
        };
        let runs: Vec<Profile> = paths.iter().map(read).collect::<Result<_>>()?;
        let identity = |function: &Function| digest(&(&function.name, &function.file, &function.object));
        let members: Vec<HashSet<u64>> = runs
            .iter()
            .filter(|_| paths.len() > 1)
            .map(|it| it.functions.iter().map(identity).collect())
            .collect();
        let sum: Profile = inlinewhy_profile::sum(runs).map_err(|error| failure(last, error))?;
        let positions: HashMap<u64, u32> =
            sum.functions.iter().filter(|_| paths.len() > 1).map(identity).zip(0..).collect();
        let file = |(index, path): (usize, &PathBuf)| {
            let own =
                members.get(index).map(|it| it.iter().filter_map(|it| positions.get(it)).copied().collect());
            (path.display().to_string(), own)
        };
        let files: Vec<(String, Option<BTreeSet<u32>>)> = paths.iter().enumerate().map(file).collect();
        Ok(Some(Profiles { digest: digest(&sum), hotness: Arc::new(Hotness::new(sum)), files }))
    }
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher: Xxh3Default = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Pipeline {
    pub fn has_profile(&self) -> bool {
        self.criteria.profiles.is_some()
    }

    /// Completes the record of what was matched, so that the report alone tells whether the profile fits.
    pub fn describe_profile(&self, report: &mut Report) {
        let Some(Profiles { hotness, files, .. }) = &self.criteria.profiles else { return };
        let (profile, it): (&Profile, &mut ProfileMatch) =
            (hotness.profile(), report.coverage.profile.get_or_insert_default());
        let weight = |&id: &u32| Some((id, profile.functions.get(id as usize)?.weight));
        it.weights = it.matched.defined.union(&it.matched.ties).filter_map(weight).collect();
        it.files = files.iter().map(|(name, _)| name.clone()).collect();
        let is_tied = |own: &Option<BTreeSet<u32>>| {
            own.as_ref().map_or(!it.matched.ties.is_empty(), |own| !own.is_disjoint(&it.matched.ties))
        };
        it.unmatched_files =
            files.iter().filter(|(_, own)| !is_tied(own)).map(|(name, _)| name.clone()).collect();
        (it.total, it.samples) = (profile.total, profile.samples);
        let own = profile.functions.par_iter().enumerate().filter(|&(id, _)| hotness.is_own(id as u32));
        let weights: Vec<u64> = own.map(|(_, function)| function.weight).collect();
        (it.own_functions, it.own_weight) =
            (weights.len() as u64, weights.into_iter().fold(0, u64::saturating_add));
        let gap = profile.gaps.first().filter(|gap| gap.weight as f64 >= profile.total as f64 * LARGE_GAP);
        it.gap = gap.map(ToString::to_string);
    }
}
