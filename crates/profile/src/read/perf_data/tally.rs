//! Adds up samples by function as they are read, since a long run samples millions of addresses.

use indexmap::IndexMap;
use object::ObjectSymbol;
use rustc_hash::FxBuildHasher;

use super::binary::{Binary, Elf, Layout, Search};
use super::processes::Address;
use super::symbols;
use crate::read::builder::{add, within};
use crate::read::error::Error;
use crate::read::limits::MAX_CALLS;

/// The offset of all code that has no symbol. No file is this long.
const UNNAMED: u64 = u64::MAX;

/// The weight of each function that ran, by an address in it and the address that it returns to.
pub(super) type Hits = IndexMap<(Address, Option<Address>), u64, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Tally {
    binaries: IndexMap<u32, Option<Functions>, FxBuildHasher>,
    hits: Hits,
}

/// Those of one binary, in order.
struct Functions {
    layout: Layout,
    /// Apart from the rest, so that a search stays in the processor's cache.
    starts: Vec<u64>,
    rest: Vec<Function>,
}

struct Function {
    size: u64,
    /// Where its first sample was, in the file.
    offset: Option<u64>,
    /// Of the samples that have no caller, which so need no hashing.
    weight: u64,
}

impl Tally {
    pub fn add(
        &mut self,
        (leaf, back): (Address, Option<Address>),
        weight: u64,
        binary: &Binary,
        search: &Search<'_>,
    ) -> Result<(), Error> {
        let read = |elf: &Elf<'_>| binary.open_debug(elf, search, |debug| Functions::of(elf, debug));
        let functions = self.binaries.entry(leaf.binary).or_insert_with(|| binary.open(search, read).ok());
        let mut offset: u64 = UNNAMED;
        if let Some(function) = functions.as_mut().and_then(|it| it.at(leaf.offset)) {
            offset = *function.offset.get_or_insert(leaf.offset);
            if back.is_none() {
                add(&mut function.weight, weight);
                return Ok(());
            }
        }
        within(self.hits.len(), MAX_CALLS, "calls")?;
        add(self.hits.entry((Address { offset, ..leaf }, back)).or_default(), weight);
        Ok(())
    }

    pub fn finish(mut self) -> Hits {
        for (binary, functions) in self.binaries {
            let ran = functions.into_iter().flat_map(|it| it.rest).filter(|it| it.weight > 0);
            let hit = |it: Function| Some(((Address { binary, offset: it.offset? }, None), it.weight));
            self.hits.extend(ran.filter_map(hit));
        }
        self.hits
    }
}

impl Functions {
    fn of(elf: &Elf<'_>, debug: &Elf<'_>) -> Self {
        let symbols = symbols::functions(debug).into_iter();
        let (starts, rest) =
            symbols.map(|it| (it.address(), Function { size: it.size(), offset: None, weight: 0 })).unzip();
        Self { layout: Layout::of(elf), starts, rest }
    }

    fn at(&mut self, offset: u64) -> Option<&mut Function> {
        let address: u64 = self.layout.address(offset)?;
        let position: usize = self.starts.partition_point(|&start| start <= address).checked_sub(1)?;
        Some(&mut self.rest[position]).filter(|it| address - self.starts[position] < it.size)
    }
}
