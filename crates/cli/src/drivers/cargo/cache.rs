//! Results kept beside a crate's IR. They go with it when the crate is rebuilt.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::output;

pub fn hash(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What the file holds, if it was stored under `key`.
pub fn read<T: DeserializeOwned>(path: &Path, key: u64) -> Option<T> {
    let (stored, value): (u64, T) = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (stored == key).then_some(value)
}

/// A cache that cannot be written only costs time.
pub fn write(path: &Path, key: u64, value: &impl Serialize) {
    let _ = output::write_file(path, |out| Ok(serde_json::to_writer(out, &(key, value))?));
}
