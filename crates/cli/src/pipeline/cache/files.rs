//! The IR and the remarks in the cache, each named for its content.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_128;

use super::{Cache, DAY, MAX_ENTRY_BYTES, MAX_IDLE, age, is_ours};
use crate::util::fs::{self as files, describe, file_name, files_in, write_atomically};

const FOLDER: &str = "ir";
/// Beyond this, the files that have been unused for longest are removed.
const MAX_BYTES: u64 = 2 << 30;

impl Cache {
    /// Copies a file in, and returns its path there.
    pub(super) fn put_file(&self, path: &Path) -> Option<PathBuf> {
        let bytes: Vec<u8> = files::read(path, MAX_ENTRY_BYTES).ok()?;
        let folder: PathBuf = self.folder.join(FOLDER);
        let copy: PathBuf = folder.join(name_of(&bytes, path));
        self.get_file(&copy).or_else(|| {
            self.has_grown.store(true, Ordering::Relaxed);
            let written: io::Result<()> = fs::create_dir_all(&folder)
                .and_then(|()| write_atomically(&copy, |out| out.write_all(&bytes)));
            written.map_err(|error| self.failure.get_or_init(|| describe(&error))).ok().map(|()| copy)
        })
    }

    /// The path that a file has now, since a cache can be moved. `None` if it is gone or damaged.
    pub(super) fn get_file(&self, earlier: &Path) -> Option<PathBuf> {
        let path: PathBuf = self.folder.join(FOLDER).join(file_name(earlier));
        let bytes: Vec<u8> = files::read(&path, MAX_ENTRY_BYTES).ok()?;
        if fs::metadata(&path).is_ok_and(|metadata| age(&metadata) > DAY) {
            let _ =
                File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        (name_of(&bytes, &path) == file_name(&path)).then_some(path)
    }

    pub(super) fn prune_files(&self) {
        prune(&self.folder.join(FOLDER), MAX_BYTES);
    }
}

fn name_of(bytes: &[u8], path: &Path) -> String {
    format!("{:032x}.{}", xxh3_128(bytes), path.extension().unwrap_or_default().display())
}

fn prune(folder: &Path, max_bytes: u64) {
    let facts = |path: PathBuf| path.symlink_metadata().ok().map(|it| (age(&it), it.len(), path));
    let mut all: Vec<(Duration, u64, PathBuf)> = files_in(folder)
        .into_iter()
        .filter(|path| is_ours(&path.with_extension("")))
        .filter_map(facts)
        .collect();
    all.sort();
    let mut total: u64 = 0;
    for (age, bytes, path) in all {
        total = total.saturating_add(bytes);
        if total > max_bytes || age > MAX_IDLE {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_of_our_own_files_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let names = [format!("{:032x}.bc", 1), format!("{:032x}.txt", 2), "mine.bc".to_owned()];
        for (days, name) in (1..).zip(&names) {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).and_then(|()| file.set_modified(SystemTime::now() - DAY * days)).unwrap();
        }
        prune(folder.path(), 15);
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true]);
    }
}
