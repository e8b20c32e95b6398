//! Reads the packed tables in place. They hold no pointers, so loading the program does not touch them.

use std::ops::Range;

use crate::{Arch, Feature, FeatureSet, Policy};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/names.txt"));
static LISTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lists.bin"));
static ROWS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rows.bin"));

/// One back end in one LLVM release.
#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) arch: Arch,
    llvm: u32,
    pub(crate) policy: Policy,
    features: Range<u32>,
    processors: Range<u32>,
    pub(crate) ignored: Span,
    pub(crate) inverse: Span,
    pub(crate) equal: Span,
    pub(crate) tuning: Span,
}

/// A piece of `NAMES` or of `LISTS`: an offset above ten bits of length.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span(u32);

impl Span {
    fn range(self) -> Range<usize> {
        let start: usize = (self.0 >> 10) as usize;
        start..start + (self.0 & 0x3ff) as usize
    }

    pub(crate) fn set(self) -> FeatureSet {
        LISTS.as_chunks().0[self.range()].iter().map(|&bytes| Feature(u16::from_le_bytes(bytes))).collect()
    }
}

/// A name and two values. The rows of one kind are sorted by name.
type Row = [u8; 12];

fn word(row: &Row, index: usize) -> u32 {
    u32::from_le_bytes(row.as_chunks().0[index])
}

fn name(row: &Row) -> &'static str {
    &NAMES[Span(word(row, 0)).range()]
}

fn rows(range: &Range<u32>) -> &'static [Row] {
    &ROWS.as_chunks().0[range.start as usize..range.end as usize]
}

fn position(rows: &[Row], wanted: &str) -> Option<usize> {
    rows.binary_search_by(|row| name(row).cmp(wanted)).ok()
}

pub(crate) fn is_library_function(wanted: &str, llvm: u32) -> bool {
    let rows: &[Row] = rows(&LIBRARY);
    position(rows, wanted).is_some_and(|index| word(&rows[index], 1) >> (llvm % u32::BITS) & 1 == 1)
}

/// A name counts from its first release on, since LLVM upgrades those that it retires.
pub(crate) fn is_intrinsic(wanted: &str, llvm: u32) -> bool {
    let rows: &[Row] = rows(&INTRINSICS);
    let listed = |name: &str, column: usize| {
        position(rows, name).is_some_and(|index| word(&rows[index], column).trailing_zeros() <= llvm)
    };
    wanted.strip_prefix("llvm.").is_some_and(|name| {
        let mut ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]);
        listed(name, 1) || ends.any(|end| listed(&name[..end], 2))
    })
}

impl Table {
    /// What LLVM falls back on without a back end.
    pub(crate) const NO_BACKEND: Table = Table {
        arch: Arch::NoBackend,
        llvm: 0,
        policy: Policy::SameText,
        features: 0..0,
        processors: 0..0,
        ignored: Span(0),
        inverse: Span(0),
        equal: Span(0),
        tuning: Span(0),
    };

    pub(crate) fn find(arch: Arch, llvm: u32) -> Option<&'static Table> {
        TABLES.iter().find(|table| table.arch == arch && table.llvm == llvm)
    }

    pub(crate) fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        (0..self.features.len() as u16).map(Feature)
    }

    pub(crate) fn feature(&self, name: &str) -> Option<Feature> {
        position(rows(&self.features), name).map(|index| Feature(index as u16))
    }

    fn feature_row(&self, feature: Feature) -> Option<&'static Row> {
        rows(&self.features).get(usize::from(feature.0))
    }

    pub(crate) fn name(&self, feature: Feature) -> &'static str {
        self.feature_row(feature).map_or("", name)
    }

    /// The feature and all that it implies.
    pub(crate) fn implied(&self, feature: Feature) -> FeatureSet {
        self.feature_row(feature).map(|row| Span(word(row, 1)).set()).unwrap_or_default()
    }

    /// The feature and all that implies it.
    pub(crate) fn implying(&self, feature: Feature) -> FeatureSet {
        self.feature_row(feature).map(|row| Span(word(row, 2)).set()).unwrap_or_default()
    }

    pub(crate) fn processors(&self) -> impl Iterator<Item = &'static str> + use<> {
        rows(&self.processors).iter().map(name)
    }

    fn processor_set(&self, cpu: &str, column: usize) -> Option<FeatureSet> {
        let rows: &[Row] = rows(&self.processors);
        position(rows, cpu).map(|index| Span(word(&rows[index], column)).set())
    }

    pub(crate) fn capabilities_of(&self, cpu: &str) -> Option<FeatureSet> {
        self.processor_set(cpu, 1)
    }

    pub(crate) fn tuning_of(&self, cpu: &str) -> Option<FeatureSet> {
        self.processor_set(cpu, 2)
    }
}
