//! How the target features of a function changed, whichever way its lists are spelled.

use std::collections::BTreeSet;

use inlinewhy_targets::{FeatureSet, Target};

use crate::program::attributes::FunctionAttributes;

/// The fewest signed names that tell the two apart, such as `-avx512f` and `+sha`.
pub(crate) fn change(old: &FunctionAttributes, new: &FunctionAttributes) -> Vec<String> {
    // Tables grow with each LLVM, so both sides are read with one. What only one LLVM sees is spelling.
    let under =
        |attributes: &FunctionAttributes| attributes.target().and_then(|target| resolved(target, old, new));
    match (under(old), under(new)) {
        _ if old.machine.arch != new.machine.arch => listed(old, new),
        (Some(before), Some(_)) if before.is_empty() => before,
        (_, Some(change)) | (Some(change), _) => change,
        (None, None) => listed(old, new),
    }
}

fn resolved(target: &Target, old: &FunctionAttributes, new: &FunctionAttributes) -> Option<Vec<String>> {
    let (before, after): (FeatureSet, FeatureSet) =
        (target.resolve(&old.request()).ok()?.features, target.resolve(&new.request()).ok()?.features);
    let names = |sign: char, set: FeatureSet| {
        target
            .roots(&set)
            .iter()
            .map(move |feature| (target.is_tuning(feature), format!("{sign}{}", target.name(feature))))
    };
    let mut change: Vec<(bool, String)> =
        names('-', before - after).chain(names('+', after - before)).collect();
    // Tuning follows the processor, and would bury the capabilities.
    if change.iter().any(|(tuning, _)| !tuning) {
        change.retain(|(tuning, _)| !tuning);
    }
    Some(change.into_iter().map(|(_, name)| name).collect())
}

/// For a target without tables.
fn listed(old: &FunctionAttributes, new: &FunctionAttributes) -> Vec<String> {
    let enabled = |attributes: &FunctionAttributes| {
        let mut names: BTreeSet<String> = BTreeSet::new();
        for item in attributes.text("target-features").unwrap_or_default().split(',') {
            match item.split_at_checked(1) {
                Some(("+", name)) => names.insert(name.to_owned()),
                Some((_, name)) => names.remove(name),
                None => false,
            };
        }
        names
    };
    let (before, after): (BTreeSet<String>, BTreeSet<String>) = (enabled(old), enabled(new));
    let lost = before.difference(&after).map(|name| format!("-{name}"));
    lost.chain(after.difference(&before).map(|name| format!("+{name}"))).collect()
}
