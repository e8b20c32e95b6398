//! The small entries for the files of one folder, stored as one. Making a file for each would take
//! longer than checking what it stands for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Cache, DAY, Key, MAX_IDLE};

/// A larger entry has a file of its own, so that a pack stays quick to read and to hold.
pub(super) const MAX_PACKED_BYTES: usize = 8 << 10;
/// Past this the packs are written and let go, so that memory does not grow with the corpus.
const MAX_HELD_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Entry {
    checksum: [u8; 8],
    json: String,
    /// When it was last used, in days.
    day: u64,
}

/// By their slots.
type Entries = HashMap<u128, Entry>;

#[derive(Debug, Default)]
struct Pack {
    stored: OnceLock<Entries>,
    fresh: Mutex<Entries>,
}

/// The packs that this run has touched.
#[derive(Debug, Default)]
pub(super) struct Packs {
    by_folder: Mutex<HashMap<PathBuf, Arc<Pack>>>,
    /// Of the entries that were read from them or added.
    bytes: AtomicUsize,
}

impl Cache {
    fn pack(&self, folder: &Path) -> Arc<Pack> {
        let mut packs = self.packs.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        packs.entry(folder.to_owned()).or_default().clone()
    }

    fn stored(&self, folder: &Path) -> Entries {
        self.get(&Key::Pack(folder)).unwrap_or_default()
    }

    pub(super) fn get_packed(&self, folder: &Path, key: &Key<'_>) -> Option<String> {
        let (pack, slot): (Arc<Pack>, u128) = (self.pack(folder), self.slot(key));
        let stored: &Entries = pack.stored.get_or_init(|| self.stored(folder));
        let mut fresh = pack.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let entry: Entry = fresh.get(&slot).or_else(|| stored.get(&slot))?.clone();
        if entry.checksum != self.checksum(key, entry.json.as_bytes()) {
            return None;
        }
        if entry.day < today() {
            fresh.insert(slot, Entry { day: today(), ..entry.clone() });
        }
        drop(fresh);
        self.hold(entry.json.len());
        Some(entry.json)
    }

    fn hold(&self, bytes: usize) {
        let before: usize = self.packs.bytes.fetch_add(bytes, Ordering::Relaxed);
        if before / MAX_HELD_BYTES != (before + bytes) / MAX_HELD_BYTES {
            self.write_packs();
        }
    }

    pub(super) fn put_packed(&self, folder: &Path, key: &Key<'_>, json: String) {
        self.hold(json.len());
        let entry: Entry = Entry { checksum: self.checksum(key, json.as_bytes()), json, day: today() };
        let pack: Arc<Pack> = self.pack(folder);
        pack.fresh.lock().unwrap_or_else(PoisonError::into_inner).insert(self.slot(key), entry);
    }

    /// Each pack is read again first, since another run, such as another shard, may have added to it.
    pub(super) fn write_packs(&self) {
        let packs = std::mem::take(&mut *self.packs.by_folder.lock().unwrap_or_else(PoisonError::into_inner));
        let oldest: u64 = today().saturating_sub(MAX_IDLE.as_secs() / DAY.as_secs());
        for (folder, pack) in packs {
            let fresh: Entries =
                std::mem::take(&mut pack.fresh.lock().unwrap_or_else(PoisonError::into_inner));
            if !fresh.is_empty() {
                let mut entries: Entries = self.stored(&folder);
                entries.retain(|_, entry| entry.day >= oldest);
                entries.extend(fresh);
                self.put(&Key::Pack(&folder), &entries);
            }
        }
    }
}

fn today() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / DAY.as_secs()
}
