//! Compares two builds of the same code: verdicts, call-site attributes and function attributes.

mod attributes;
pub(crate) mod changed_attribute;
pub(crate) mod dropped_attribute;
mod match_calls;
mod same_code;
mod verdicts;

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::finding::diagnosis::Diagnosis;
use crate::finding::render;
use crate::program::call_site::Model;
use crate::program::{FunctionId, Program};
use crate::symbol;
use crate::types::Finding;

/// What changed from the `old` programs to the `new` ones: the calls whose verdict is different, the
/// attributes that calls lost, and the functions whose attributes mean something else.
///
/// Programs are paired by target and source file. Only a regression is more than a note. The
/// evidence `change` is `verdict` or `attribute`, and `minor` marks a note of little interest. Minor
/// changes to attributes need [`Options::notes`](crate::Options::notes).
///
/// The new programs are taken to be what passes made of the old. For two builds, see [`diff_builds`].
#[must_use]
pub fn diff(old: &[Program<'_>], new: &[Program<'_>]) -> Vec<Finding> {
    compare(old, new, true)
}

/// As [`diff`], for programs whose source or compiler may differ. Where they do, an attribute that a call has
/// lost is a minor note.
#[must_use]
pub fn diff_builds(old: &[Program<'_>], new: &[Program<'_>]) -> Vec<Finding> {
    compare(old, new, false)
}

fn compare(old: &[Program<'_>], new: &[Program<'_>], is_one_step: bool) -> Vec<Finding> {
    let mut pairing: Pairing = Pairing::new(old.len(), new.len());
    let with_cpu = |program: &'_ Program<'_>| program.options.cpu.clone();
    pairing.by(
        |one| Some((origin(&old[one]), with_cpu(&old[one]))),
        |other| Some((origin(&new[other]), with_cpu(&new[other]))),
    );
    pairing.by(|one| Some(origin(&old[one])), |other| Some(origin(&new[other])));
    pairing.by(|one| Some(origin(&old[one]).0), |other| Some(origin(&new[other]).0));
    if let ([_], [_]) = (old, new) {
        pairing.by(|_| Some(()), |_| Some(()));
    }
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    for (one, other) in pairing.pairs {
        let comparison: Comparison<'_> = Comparison::new(&old[one], &new[other], is_one_step);
        diagnoses.extend(verdicts::diagnoses(&comparison));
        diagnoses.extend(dropped_attribute::diagnoses(&comparison));
        diagnoses.extend(changed_attribute::diagnoses(&comparison));
    }
    render::ranked(diagnoses)
}

/// The triple and the source file.
fn origin<'m>(program: &Program<'m>) -> (&'m str, &'m str) {
    program.units.first().map_or(("", ""), |unit| (&unit.module.triple, &unit.module.source_filename))
}

/// Two programs, and which of their symbols are the same.
struct Comparison<'a> {
    old: Model<'a>,
    new: Model<'a>,
    /// For each old symbol, the new one.
    successors: Vec<Option<FunctionId>>,
    /// The functions that have a body in both, old and new.
    definitions: Vec<(FunctionId, FunctionId)>,
    /// Whether only passes lie between the two.
    is_one_step: bool,
}

impl<'a> Comparison<'a> {
    fn new(old: &'a Program<'a>, new: &'a Program<'a>, is_one_step: bool) -> Self {
        let mut pairing: Pairing = Pairing::new(old.graph.node_count(), new.graph.node_count());
        pairing.by(|one| exact_name(old, one), |other| exact_name(new, other));
        pairing.by_unique(|one| lasting_name(old, one), |other| lasting_name(new, other));
        let mut successors: Vec<Option<FunctionId>> = vec![None; old.graph.node_count()];
        for &(one, other) in &pairing.pairs {
            successors[one] = Some(FunctionId::new(other));
        }
        let definitions: Vec<(FunctionId, FunctionId)> = (old.definitions())
            .filter_map(|one| Some((one, successors[one.index()]?)))
            .filter(|&(_, other)| new.graph[other].body.is_some())
            .collect();
        Self { old: Model::new(old), new: Model::new(new), successors, definitions, is_one_step }
    }
}

/// `None` for a symbol that another module's copy stands for.
fn exact_name<'m>(program: &Program<'m>, index: usize) -> Option<(&'m str, &'m str)> {
    let id: FunctionId = FunctionId::new(index);
    let is_private: bool = program.units.len() > 1 && program.graph[id].symbol.linkage.is_local();
    let home: &str = if is_private { &program.unit(id).module.source_filename } else { "" };
    (program.resolve(id, program.graph[id].id) == id).then(|| (program.symbol(id), home))
}

/// The name without the hashes and suffixes that change between builds.
fn lasting_name(program: &Program<'_>, index: usize) -> Option<String> {
    let (symbol, _): (&str, &str) = exact_name(program, index)?;
    program.graph[FunctionId::new(index)].symbol.function().map(|_| symbol::stable(symbol))
}

/// Pairs the items of two lists, known by their positions, in rounds of ever looser keys.
struct Pairing {
    old: Vec<usize>,
    new: Vec<usize>,
    pairs: Vec<(usize, usize)>,
}

impl Pairing {
    fn new(old: usize, new: usize) -> Self {
        Self { old: (0..old).collect(), new: (0..new).collect(), pairs: Vec::new() }
    }

    /// Pairs the remaining items that have equal keys, in order.
    fn by<K: Hash + Eq>(&mut self, old: impl Fn(usize) -> Option<K>, new: impl Fn(usize) -> Option<K>) {
        self.round(old, new, |old, new| old.iter().copied().zip(new.iter().copied()).collect());
    }

    /// Pairs the remaining items that are alone with their key on both sides.
    fn by_unique<K: Hash + Eq>(
        &mut self,
        old: impl Fn(usize) -> Option<K>,
        new: impl Fn(usize) -> Option<K>,
    ) {
        self.round(old, new, |old, new| {
            if let ([one], [other]) = (old, new) { vec![(*one, *other)] } else { Vec::new() }
        });
    }

    /// Lets `pair` choose pairs within each group of remaining items that have one key.
    fn round<K: Hash + Eq>(
        &mut self,
        old: impl Fn(usize) -> Option<K>,
        new: impl Fn(usize) -> Option<K>,
        mut pair: impl FnMut(&[usize], &[usize]) -> Vec<(usize, usize)>,
    ) {
        if self.old.is_empty() || self.new.is_empty() {
            return;
        }
        let mut slots: FxHashMap<K, usize> = FxHashMap::default();
        let mut groups: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
        for (one, key) in self.old.iter().filter_map(|&one| Some((one, old(one)?))) {
            let slot: usize = *slots.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(slot + 1), Default::default);
            groups[slot].0.push(one);
        }
        for &other in &self.new {
            if let Some(&slot) = new(other).and_then(|key| slots.get(&key)) {
                groups[slot].1.push(other);
            }
        }
        let made: Vec<(usize, usize)> =
            groups.iter().filter(|(_, new)| !new.is_empty()).flat_map(|(old, new)| pair(old, new)).collect();
        remove(&mut self.old, made.iter().map(|pair| pair.0).collect());
        remove(&mut self.new, made.iter().map(|pair| pair.1).collect());
        self.pairs.extend(made);
    }
}

/// `items` is sorted.
fn remove(items: &mut Vec<usize>, mut taken: Vec<usize>) {
    taken.sort_unstable();
    let mut taken: VecDeque<usize> = taken.into();
    items.retain(|item| taken.front() != Some(item) || taken.pop_front().is_none());
}
