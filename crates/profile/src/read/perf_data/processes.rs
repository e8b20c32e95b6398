//! Which program or library each process has at an address, as that changes during the run.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use linux_perf_data::linux_perf_event_reader::{CpuMode, EventRecord, Mmap2FileId};
use linux_perf_data::{DsoInfo, DsoKey};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::binary::Binary;
use crate::read::builder::within;
use crate::read::error::Error;
use crate::read::limits::{MAX_MAPPINGS, MAX_NAMES};

const PROT_EXEC: u32 = 4;

/// A place in a program or library, which is the same in every process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address {
    pub binary: u32,
    /// In its file.
    pub offset: u64,
}

#[derive(Clone, Copy)]
struct Mapping {
    length: u64,
    /// What is at its start, if that is a file.
    start: Option<Address>,
}

pub(super) struct Processes {
    /// By path.
    build_ids: FxHashMap<Vec<u8>, Vec<u8>>,
    binaries: IndexSet<Binary, FxBuildHasher>,
    path_bytes: usize,
    /// For each process, its code by where it starts.
    mappings: FxHashMap<i32, BTreeMap<u64, Mapping>>,
    mapping_count: usize,
}

impl Processes {
    pub fn new(build_ids: HashMap<DsoKey, DsoInfo>) -> Self {
        Self {
            build_ids: build_ids.into_values().map(|it| (it.path, it.build_id)).collect(),
            binaries: IndexSet::default(),
            path_bytes: 0,
            mappings: FxHashMap::default(),
            mapping_count: 0,
        }
    }

    pub fn binary(&self, address: Address) -> &Binary {
        &self.binaries[address.binary as usize]
    }

    pub fn find(&self, process: i32, address: u64) -> Option<Address> {
        let (from, mapping): (&u64, &Mapping) = self.mappings.get(&process)?.range(..=address).next_back()?;
        let start: Address = mapping.start.filter(|_| address - from < mapping.length)?;
        Some(Address { offset: start.offset.checked_add(address - from)?, ..start })
    }

    pub fn follow(&mut self, record: &EventRecord<'_>) -> Result<(), Error> {
        match record {
            EventRecord::Mmap(map) if map.is_executable && map.cpu_mode == CpuMode::User => {
                let start: Option<Address> = self.start(&map.path.as_slice(), None, map.page_offset)?;
                self.map(map.pid, map.address, Mapping { length: map.length, start });
            }
            EventRecord::Mmap2(map) if map.protection & PROT_EXEC != 0 && map.cpu_mode == CpuMode::User => {
                let build_id: Option<&Vec<u8>> = match &map.file_id {
                    Mmap2FileId::BuildId(id) => Some(id),
                    Mmap2FileId::InodeAndVersion(_) => None,
                };
                let start: Option<Address> = self.start(&map.path.as_slice(), build_id, map.page_offset)?;
                self.map(map.pid, map.address, Mapping { length: map.length, start });
            }
            EventRecord::Fork(fork) if fork.pid != fork.ppid => {
                self.replace(fork.pid, self.mappings.get(&fork.ppid).cloned().unwrap_or_default());
            }
            EventRecord::Comm(command) if command.is_execve => self.replace(command.pid, BTreeMap::new()),
            _ => return Ok(()),
        }
        within(self.mapping_count + self.mappings.len(), MAX_MAPPINGS, "mappings")
    }

    /// `None` for what is no file, such as `[vdso]` or the `//anon` of a JIT compiler.
    fn start(
        &mut self,
        path: &[u8],
        build_id: Option<&Vec<u8>>,
        offset: u64,
    ) -> Result<Option<Address>, Error> {
        if !path.starts_with(b"/") || path.starts_with(b"//") || path.starts_with(b"/memfd:") {
            return Ok(None);
        }
        let build_id: Vec<u8> = build_id.or(self.build_ids.get(path)).cloned().unwrap_or_default();
        let (index, is_new): (usize, bool) =
            self.binaries.insert_full(Binary { path: path.to_vec(), build_id });
        self.path_bytes += if is_new { path.len() } else { 0 };
        within(self.binaries.len(), MAX_MAPPINGS, "mappings")?;
        within(self.path_bytes, MAX_NAMES, "bytes of names")?;
        Ok(Some(Address { binary: index as u32, offset }))
    }

    fn map(&mut self, process: i32, from: u64, mapping: Mapping) {
        let mappings: &mut BTreeMap<u64, Mapping> = self.mappings.entry(process).or_default();
        self.mapping_count -= mappings.len();
        while let Some((&covered, _)) = mappings.range(from..from.saturating_add(mapping.length)).next() {
            mappings.remove(&covered);
        }
        mappings.insert(from, mapping);
        self.mapping_count += mappings.len();
    }

    fn replace(&mut self, process: i32, mappings: BTreeMap<u64, Mapping>) {
        self.mapping_count += mappings.len();
        self.mapping_count -= self.mappings.insert(process, mappings).map_or(0, |old| old.len());
    }
}
