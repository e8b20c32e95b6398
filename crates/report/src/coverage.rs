//! What a run looked at, so that nothing is called fixed or absent unless it was looked for.

mod profile;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::profile::ProfileMatch;
use crate::finding::file_of;

/// What a run looked at. It is empty in a report whose writer did not record it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Coverage {
    /// The modules that were judged, each with the stem of its source file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) checked: Modules,
    /// Likewise those that were built without optimisation.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) unoptimized: Modules,
    /// For each name under `[[must-inline]]` in the settings, how near the functions came to it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub required: BTreeMap<String, NameSearch>,
    /// With `--hotness`, how much of the profile is of this code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<ProfileMatch>,
}

/// By [`key`].
pub(crate) type Modules = BTreeMap<String, String>;

/// The result of looking for a function by name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NameSearch {
    /// The number of edits from the name to the nearest function, and that function; 0 for a match.
    pub nearest: Option<(usize, String)>,
    /// Whether some optimised IR has no debug information, and so no trace of the functions that it inlined.
    pub is_incomplete: bool,
}

/// A finding of the baseline that was not looked for again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unchecked {
    /// Why not.
    pub reason: Gap,
    /// The finding.
    #[serde(flatten)]
    pub earlier: crate::Earlier,
}

/// Why a module was not judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Gap {
    /// It is not among the inputs.
    Absent,
    /// It is now built without optimisation.
    Unoptimized,
}

impl NameSearch {
    /// Adds a search in other code.
    pub fn add(&mut self, other: NameSearch) {
        self.nearest = self.nearest.take().into_iter().chain(other.nearest).min();
        self.is_incomplete |= other.is_incomplete;
    }

    /// Whether a function has the name.
    #[must_use]
    pub fn is_found(&self) -> bool {
        matches!(self.nearest, Some((0, _)))
    }
}

impl Coverage {
    /// Records a module by its name in reports, and by its `source_filename`.
    pub fn add_module(&mut self, name: &str, source: &str, is_optimized: bool) {
        let modules: &mut Modules = if is_optimized { &mut self.checked } else { &mut self.unoptimized };
        add(modules, [(key(name), stem(source))]);
    }

    /// Records a module that is identical to the one that `original` is on.
    pub fn add_copy(&mut self, name: &str, original: &Coverage) {
        add(&mut self.checked, original.checked.values().map(|source| (key(name), source.clone())));
        add(&mut self.unoptimized, original.unoptimized.values().map(|source| (key(name), source.clone())));
    }

    pub(crate) fn append(&mut self, other: Coverage) {
        add(&mut self.checked, other.checked);
        add(&mut self.unoptimized, other.unoptimized);
        if let Some(profile) = other.profile {
            self.profile.get_or_insert_default().append(profile);
        }
        for (name, search) in other.required {
            self.required.entry(name).or_default().add(search);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Coverage::default()
    }

    /// Which of an earlier run's `modules` this run did not judge. `earlier` are all that run's modules, if
    /// it recorded them.
    pub(crate) fn missing<'a>(
        &self,
        modules: &BTreeSet<&'a str>,
        earlier: &Modules,
    ) -> BTreeMap<&'a str, Gap> {
        if self.checked.is_empty() && self.unoptimized.is_empty() {
            return BTreeMap::new();
        }
        let known: BTreeSet<String> =
            modules.iter().map(|name| key(name)).chain(earlier.keys().cloned()).collect();
        // A module that was moved or renamed is new to this run, and keeps its file name or its source.
        let [checked, unoptimized] = [&self.checked, &self.unoptimized].map(|now| {
            let new = now.iter().filter(|(key, _)| !known.contains(*key));
            let (names, sources): (BTreeSet<&str>, BTreeSet<&String>) =
                new.map(|(key, source)| (last_part(key), source)).unzip();
            let are_lone: bool = earlier.is_empty() && known.len() == 1 && now.len() == 1;
            move |key: &String| {
                now.contains_key(key)
                    || are_lone
                    || names.contains(last_part(key))
                    || earlier.get(key).is_some_and(|source| sources.contains(source))
            }
        });
        let reason = |key: String| {
            (!checked(&key)).then(|| if unoptimized(&key) { Gap::Unoptimized } else { Gap::Absent })
        };
        modules.iter().filter_map(|&name| Some((name, reason(key(name))?))).collect()
    }
}

/// Several modules can have one key, and which source is kept must not depend on their order.
fn add(modules: &mut Modules, more: impl IntoIterator<Item = (String, String)>) {
    for (key, source) in more {
        let kept: &mut String = modules.entry(key).or_default();
        *kept = source.max(std::mem::take(kept));
    }
}

/// A module's name without what a rebuild changes: hashes, the numbers of codegen units, and extensions.
fn key(module: &str) -> String {
    let file: &str = file_of(module);
    let folder: &str = &file[..file.len() - last_part(file).len()];
    let member: &str = module[file.len()..].trim_matches(['(', ')']);
    let member: String = if member.is_empty() { String::new() } else { format!("({})", stem(member)) };
    format!("{}{}{member}", folder.trim_start_matches("./"), stem(file))
}

fn stem(path: &str) -> String {
    let is_hash = |word: &&str| word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name: &str = last_part(path).split('.').next().unwrap_or_default();
    let words: Vec<&str> = name.split('-').collect();
    let plain: Vec<&str> = words.iter().copied().filter(|word| !is_hash(word)).collect();
    if plain.is_empty() { words } else { plain }.join("-")
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_modules_with_one_key_changes_nothing() {
        let of = |modules: [(&str, &str); 2]| {
            let mut coverage = Coverage::default();
            modules.iter().for_each(|(name, source)| coverage.add_module(name, source, true));
            coverage
        };
        assert_eq!(of([("a.bc", "a.c"), ("a.ll", "")]), of([("a.ll", ""), ("a.bc", "a.c")]));
    }
}
