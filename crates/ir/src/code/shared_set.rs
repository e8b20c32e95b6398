//! A table that many threads add to, and that lends its entries for as long as it lives.

use std::hash::{BuildHasher, Hash};
use std::panic::AssertUnwindSafe;
use std::sync::{PoisonError, RwLock};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Numbers distinct keys, and keeps with each what was worked out when it was added.
pub(super) struct SharedSet<K, V> {
    /// An entry never changes, so no panic can leave one half made.
    entries: AssertUnwindSafe<boxcar::Vec<(K, V)>>,
    /// The hash and the position of each entry.
    index: RwLock<HashTable<(u64, u32)>>,
}

impl<K, V> Default for SharedSet<K, V> {
    fn default() -> Self {
        Self { entries: AssertUnwindSafe(boxcar::Vec::new()), index: RwLock::default() }
    }
}

impl<K, V> std::fmt::Debug for SharedSet<K, V> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("SharedSet").finish_non_exhaustive()
    }
}

impl<K: Hash + Eq, V> SharedSet<K, V> {
    pub(super) fn get(&self, position: u32) -> &(K, V) {
        &self.entries[position as usize]
    }

    pub(super) fn insert(&self, key: K, describe: impl FnOnce(&K) -> V) -> u32 {
        let hash: u64 = FxBuildHasher.hash_one(&key);
        let find = |index: &HashTable<(u64, u32)>| {
            index.find(hash, |&(other, at)| other == hash && self.get(at).0 == key).map(|&(_, at)| at)
        };
        if let Some(position) = find(&self.index.read().unwrap_or_else(PoisonError::into_inner)) {
            return position;
        }
        let value: V = describe(&key);
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = find(&index) {
            return position;
        }
        let position: u32 = self.entries.push((key, value)) as u32;
        index.insert_unique(hash, (hash, position), |&(hash, _)| hash);
        position
    }
}
