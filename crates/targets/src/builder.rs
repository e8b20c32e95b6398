//! The steps from which every back end builds a subtarget.

use crate::table::Table;
use crate::triple::Triple;
use crate::{Feature, FeatureSet, Subtarget};

pub(crate) struct Builder<'a> {
    table: &'static Table,
    pub(crate) llvm: u32,
    pub(crate) triple: Triple<'a>,
    pub(crate) cpu: &'a str,
    pub(crate) tune: &'a str,
    bits: FeatureSet,
    unknown_cpu: Option<&'a str>,
    unknown_features: Vec<&'a str>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(table: &'static Table, llvm: u32, triple: Triple<'a>) -> Builder<'a> {
        let bits: FeatureSet = FeatureSet::default();
        Builder {
            table,
            llvm,
            triple,
            cpu: "",
            tune: "",
            bits,
            unknown_cpu: None,
            unknown_features: Vec::new(),
        }
    }

    /// Starts from one processor's features and another's tuning.
    pub(crate) fn start(&mut self, cpu: &'a str, tune: &'a str) {
        (self.cpu, self.tune) = (cpu, tune);
        for (name, set) in [(tune, self.table.tuning_of(tune)), (cpu, self.table.capabilities_of(cpu))] {
            match set {
                Some(set) => self.bits = self.bits | set,
                None if name.is_empty() => {}
                None => self.unknown_cpu = Some(name),
            }
        }
    }

    /// Applies a function's own list, and notes the names that LLVM does not know.
    pub(crate) fn list(&mut self, list: Option<&'a str>) {
        for item in list.unwrap_or_default().split(',').filter(|item| !item.is_empty()) {
            if !self.flag(item) {
                self.unknown_features.push(item.strip_prefix(['+', '-']).unwrap_or(item));
            }
        }
    }

    /// Applies a list of the back end's own. Names that this release lacks are skipped.
    pub(crate) fn add(&mut self, list: &str) {
        list.split(',').for_each(|item| _ = self.flag(item));
    }

    pub(crate) fn add_if(&mut self, applies: bool, list: &str) {
        if applies {
            self.add(list);
        }
    }

    /// `+f` adds all that f implies. Anything else removes all that implies f.
    fn flag(&mut self, item: &str) -> bool {
        let Some(feature) = self.named(item.strip_prefix(['+', '-']).unwrap_or(item)) else { return false };
        self.bits = if item.starts_with('+') {
            self.bits | self.table.implied(feature)
        } else {
            self.bits - self.table.implying(feature)
        };
        true
    }

    fn named(&self, name: &str) -> Option<Feature> {
        self.table.feature(name).filter(|_| !name.starts_with('#'))
    }

    /// The table's own copy of a processor's name.
    pub(crate) fn processor(&self, name: &str) -> Option<&'static str> {
        self.table.processors().find(|&known| known == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.named(name).is_some_and(|feature| self.bits.contains(feature))
    }

    /// The names of the bits that are on.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let table: &Table = self.table;
        self.bits.iter().map(move |feature| table.name(feature))
    }

    /// Sets one bit, whatever it implies.
    pub(crate) fn set(&mut self, name: &str, on: bool) {
        match self.named(name) {
            Some(feature) if on => self.bits.insert(feature),
            Some(feature) => self.bits.remove(feature),
            None => {}
        }
    }

    pub(crate) fn finish(self) -> Subtarget {
        Subtarget {
            features: self.bits,
            cpu: self.cpu.into(),
            unknown_cpu: self.unknown_cpu.map(Box::from),
            unknown_features: self.unknown_features.into_iter().map(Box::from).collect(),
        }
    }
}
