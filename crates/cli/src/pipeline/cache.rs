//! Results that were worked out before, for `scan`, `cargo` and `-p`.
//!
//! Each entry, or pack of small ones, is one file that is renamed into place and carries a checksum. So
//! runs share a cache without locks, and a damaged entry is a miss that the run then replaces.

pub mod commands;
mod files;
mod inputs;
mod packs;

use std::env;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use self::packs::{MAX_PACKED_BYTES, Packs};
use super::Pipeline;
use crate::args::SourceArgs;
use crate::compiler::command::Compilation;
use crate::input::load::Digest;
use crate::input::origin::Origin;
use crate::input::split::Piece;
use crate::input::walk::CACHE_FOLDER;
use crate::util::fs::{
    TEMPORARY_PREFIX, absolute, describe, file_name, files_in, read_limited, write_atomically,
};
use crate::util::stderr;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// An entry that no run has used for this long is removed.
const MAX_IDLE: Duration = Duration::from_secs(30 * DAY.as_secs());
const MAX_ENTRY_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Cache")]
pub struct CacheArgs {
    /// Keep the cache here [default: $INLINEWHY_CACHE_DIR, or inlinewhy in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache_dir")]
    no_cache: bool,
}

impl CacheArgs {
    /// For a command that caches only what `-p` runs.
    pub fn open_for(&self, source: &SourceArgs, pipeline: &Pipeline) -> Option<Cache> {
        source.build_dir.as_ref().and_then(|_| self.open(pipeline))
    }

    pub fn open(&self, pipeline: &Pipeline) -> Option<Cache> {
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let users = || {
            (variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")))
                .or_else(|| Some(env::home_dir()?.join(".cache")))
                .map(|folder| folder.join("inlinewhy"))
        };
        let top: PathBuf =
            self.cache_dir.clone().or_else(|| variable("INLINEWHY_CACHE_DIR")).or_else(users)?;
        (!self.no_cache).then(|| Cache::open(&top, pipeline))
    }
}

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    /// Stand for the tool, and for all that it is told.
    tool: u128,
    criteria: u128,
    /// Whether it has got a file of IR.
    has_grown: AtomicBool,
    /// Why the first entry that could not be written was not.
    failure: OnceLock<String>,
    packs: Packs,
}

/// What an entry is the result of.
#[derive(Hash)]
pub(super) enum Key<'a> {
    /// Checking these pieces of files, as they are now.
    Files(&'a [Stamp<'a>]),
    /// Checking the files of this folder, each on its own.
    Pack(&'a Path),
    /// Checking these modules together, under these names or any.
    Modules { digests: &'a [Digest], origins: &'a [Option<&'a Origin>], names: Option<&'a [&'a str]> },
    /// Running a command, in a setting that may change.
    Command { command: &'a Compilation, setting: u128 },
    /// Listing the symbols of a library.
    Symbols(Stamp<'a>),
    /// Looking for the functions of a library that have no IR in these runs of rustc.
    Coverage { library: &'a Path, runs: &'a [(&'a Path, SystemTime)] },
}

impl Key<'_> {
    /// The folder in whose pack a small entry belongs.
    fn folder(&self) -> Option<&Path> {
        if let Key::Files([stamp]) = self { stamp.place.path.parent() } else { None }
    }
}

/// Shows that a piece is as it was, without reading it.
#[derive(Hash)]
pub(super) struct Stamp<'a> {
    place: Place<'a>,
    origin: Option<&'a Origin>,
    inode: u64,
    bytes: u64,
    modified: SystemTime,
    /// The time of the last status change, which no `touch` or `cp -p` can set back.
    changed: SystemTime,
}

#[derive(Hash)]
struct Place<'a> {
    path: PathBuf,
    name: &'a str,
    part: Option<(&'a str, &'a Range<u64>)>,
    is_optional: bool,
}

impl Stamp<'_> {
    pub(super) fn of(Piece { file, part, .. }: &Piece) -> Option<Stamp<'_>> {
        let metadata: fs::Metadata = fs::metadata(&file.path).ok()?;
        if !metadata.is_file() || file.path == Path::new("-") {
            return None;
        }
        let (inode, changed): (u64, SystemTime) = last_change(&metadata)?;
        let part = part.as_ref().map(|part| (&*part.name, &part.range));
        let place =
            Place { path: absolute(&file.path), name: &file.name, part, is_optional: file.is_optional };
        let (bytes, modified): (u64, SystemTime) = (metadata.len(), metadata.modified().ok()?);
        Some(Stamp { place, origin: file.origin.as_ref(), inode, bytes, modified, changed })
    }
}

/// The inode and the time, unless the file may change again within one tick of its file system's clock.
#[cfg(unix)]
fn last_change(metadata: &fs::Metadata) -> Option<(u64, SystemTime)> {
    use std::os::unix::fs::MetadataExt;

    crate::util::fs::latest_change(metadata)
        .filter(|time| *time < SystemTime::now())
        .map(|time| (metadata.ino(), time))
}

#[cfg(not(unix))]
fn last_change(_: &fs::Metadata) -> Option<(u64, SystemTime)> {
    None
}

impl Cache {
    /// In a folder of its own below `top`.
    pub(super) fn open(top: &Path, pipeline: &Pipeline) -> Cache {
        // Its own bytes, since builds of one version number may judge differently.
        let tool: Vec<u8> = env::current_exe().and_then(fs::read).unwrap_or_default();
        Cache {
            folder: top.join(CACHE_FOLDER),
            tool: hash((tool, env!("CARGO_PKG_VERSION"))),
            criteria: hash((pipeline.context.loader, &pipeline.criteria)),
            has_grown: AtomicBool::new(false),
            failure: OnceLock::new(),
            packs: Packs::default(),
        }
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &Key<'_>) -> Option<T> {
        if let Some(json) = key.folder().and_then(|folder| self.get_packed(folder, key)) {
            return serde_json::from_str(&json).ok();
        }
        let path: PathBuf = self.path(key);
        let metadata: fs::Metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let file: File = File::open(&path).ok()?;
        let bytes: Vec<u8> = read_limited(&file, metadata.len(), MAX_ENTRY_BYTES).ok()?;
        let (sum, json): (&[u8; 8], &[u8]) = bytes.split_first_chunk()?;
        if age(&metadata) > DAY {
            let _ = file.set_modified(SystemTime::now());
        }
        (*sum == self.checksum(key, json)).then(|| serde_json::from_slice(json).ok())?
    }

    pub(super) fn put(&self, key: &Key<'_>, value: &impl Serialize) {
        let json: String = match serde_json::to_string(value) {
            Ok(json) => json,
            Err(error) => {
                self.failure.get_or_init(|| error.to_string());
                return;
            }
        };
        if let Some(folder) = key.folder().filter(|_| json.len() <= MAX_PACKED_BYTES) {
            return self.put_packed(folder, key, json);
        }
        let write = |out: &mut dyn Write| {
            out.write_all(&self.checksum(key, json.as_bytes()))?;
            out.write_all(json.as_bytes())
        };
        let store = || write_atomically(&self.path(key), write);
        let result: io::Result<()> =
            store().or_else(|_| fs::create_dir_all(&self.folder).and_then(|()| store()));
        if let Err(error) = result {
            self.failure.get_or_init(|| describe(&error));
        }
    }

    /// Writes the packs, says if the cache could not be written, and once a day removes what has long been unused.
    pub fn finish(&self) {
        self.write_packs();
        if self.has_grown.load(Ordering::Relaxed) {
            self.prune_files();
        }
        if let Some(cause) = self.failure.get() {
            stderr::print_status(&format!("note: cannot write the cache {}: {cause}", self.folder.display()));
            return;
        }
        let marker: PathBuf = self.folder.join("pruned");
        if fs::metadata(&marker).is_ok_and(|metadata| age(&metadata) < DAY)
            || fs::write(&marker, "\n").is_err()
        {
            return;
        }
        self.prune_files();
        for path in files_in(&self.folder) {
            if is_ours(&path) && path.symlink_metadata().is_ok_and(|metadata| age(&metadata) > MAX_IDLE) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn path(&self, key: &Key<'_>) -> PathBuf {
        self.folder.join(format!("{:032x}", self.slot(key)))
    }

    /// The entry for a later state of the same files replaces the earlier one.
    fn slot(&self, key: &Key<'_>) -> u128 {
        let slot: u128 = match key {
            // One file can be judged in several builds.
            Key::Files(stamps) => hash(Vec::from_iter(
                stamps.iter().map(|it| (&it.place, it.origin.map(|origin| &origin.build))),
            )),
            Key::Modules { .. } | Key::Pack(_) => hash(key),
            Key::Command { command, .. } => hash(command),
            Key::Symbols(stamp) => hash(("symbols", &stamp.place)),
            Key::Coverage { library, .. } => hash(library),
        };
        self.salt(key) ^ slot
    }

    /// It covers the whole key, so the entry for an earlier state is a miss.
    fn checksum(&self, key: &Key<'_>, json: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(json, (self.salt(key) ^ hash(key)) as u64).to_le_bytes()
    }

    /// What a compiler gives serves every question about it.
    fn salt(&self, key: &Key<'_>) -> u128 {
        if matches!(key, Key::Command { .. }) { self.tool } else { self.tool ^ self.criteria }
    }
}

fn is_ours(path: &Path) -> bool {
    let name: &str = file_name(path);
    name.starts_with(TEMPORARY_PREFIX) || name.len() == 32 && u128::from_str_radix(name, 16).is_ok()
}

fn hash(value: impl Hash) -> u128 {
    let mut hasher: Xxh3Default = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

fn age(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}
