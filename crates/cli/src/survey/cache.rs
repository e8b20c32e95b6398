//! Reports on modules that were checked before.
//!
//! Each entry is one file that is renamed into place and carries a checksum. So scans share a cache
//! without locks, and a damaged entry is a miss that the scan then replaces.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, SystemTime};

use inlinewhy_report::Report;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use crate::corpus::{Digest, Piece};
use crate::inputs::describe;
use crate::output;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// An entry that no scan has used for this long is removed.
const MAX_IDLE: Duration = Duration::from_secs(30 * DAY.as_secs());
const MAX_ENTRY_BYTES: u64 = 1 << 30;
const TEMPORARY_PREFIX: &str = ".inlinewhy-";

/// The executable's own bytes, since builds of one version number may judge differently.
static TOOL: LazyLock<u128> = LazyLock::new(|| {
    let bytes: Vec<u8> = env::current_exe().and_then(fs::read).unwrap_or_default();
    xxh3_128(&bytes) ^ xxh3_128(env!("CARGO_PKG_VERSION").as_bytes())
});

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
    pub fn open(&self) -> Option<Cache> {
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let users = || {
            (variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")))
                .or_else(|| Some(env::home_dir()?.join(".cache")))
                .map(|folder| folder.join("inlinewhy"))
        };
        let top: PathBuf =
            self.cache_dir.clone().or_else(|| variable("INLINEWHY_CACHE_DIR")).or_else(users)?;
        (!self.no_cache).then(|| Cache { folder: top.join(Cache::FOLDER), failure: OnceLock::new() })
    }
}

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    /// Why the first entry that could not be written was not.
    failure: OnceLock<String>,
}

/// Shows that a piece is as it was, without reading it.
#[derive(Debug)]
pub struct Stamp {
    place: u128,
    state: String,
}

impl Stamp {
    /// The time of the last status change is part of it, which no `touch` or `cp -p` can set back.
    #[cfg(unix)]
    pub fn of(piece: &Piece) -> Option<Stamp> {
        use std::os::unix::fs::MetadataExt;

        let metadata: fs::Metadata = fs::metadata(&piece.file.path).ok()?;
        if !metadata.is_file() || piece.file.path == Path::new("-") {
            return None;
        }
        let changed: SystemTime = SystemTime::UNIX_EPOCH
            .checked_add(Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32))?;
        // A file may change again within one tick of its file system's clock.
        let tick: Duration = Duration::from_millis(if metadata.ctime_nsec() == 0 { 2000 } else { 50 });
        changed.elapsed().ok().filter(|age| *age > tick)?;
        let path: PathBuf = std::path::absolute(&piece.file.path).ok()?;
        Some(Stamp {
            place: xxh3_128(
                format!("{:?}", (path, &piece.file.name, &piece.part, piece.file.is_optional)).as_bytes(),
            ),
            state: format!(
                "{} {} {changed:?} {:?}",
                metadata.ino(),
                metadata.len(),
                metadata.modified().ok()?
            ),
        })
    }

    #[cfg(not(unix))]
    pub fn of(_: &Piece) -> Option<Stamp> {
        None
    }
}

impl Cache {
    /// Its own folder, below the one that the user names. A walk passes over it.
    pub const FOLDER: &str = "inlinewhy-scans";

    /// Stands for the tool and all that it is told.
    pub fn key_of(settings: &str) -> u128 {
        xxh3_128(format!("{} {settings}", *TOOL).as_bytes())
    }

    /// The report on a module, which is now called `name`.
    pub fn report(&self, key: u128, digest: Digest, name: &str) -> Option<Report> {
        let (only_for, mut report): (Option<String>, Report) = self.get(key ^ digest)?;
        report.findings.iter_mut().for_each(|finding| name.clone_into(&mut finding.module));
        only_for.is_none_or(|only| only == name).then_some(report)
    }

    /// A report that quotes the module's name, or `depends_on_name`, serves for that name alone.
    pub fn store_report(
        &self,
        key: u128,
        digest: Digest,
        name: &str,
        depends_on_name: bool,
        report: &Report,
    ) {
        let mut texts = report.findings.iter().map(|finding| &finding.message).chain(&report.notices);
        let is_bound: bool = depends_on_name || texts.any(|text| text.contains(name));
        self.put(key ^ digest, &(is_bound.then_some(name), report));
    }

    /// The report on a set of linked modules.
    pub fn program(&self, key: u128, digest: Digest) -> Option<Report> {
        self.get(key ^ digest)
    }

    pub fn store_program(&self, key: u128, digest: Digest, report: &Report) {
        self.put(key ^ digest, report);
    }

    /// What was stored for a piece under `key`, if it has not been touched since.
    pub fn by_stamp<T: DeserializeOwned>(&self, key: u128, stamp: &Stamp) -> Option<T> {
        let (state, value): (String, T) = self.get(key ^ stamp.place)?;
        (state == stamp.state).then_some(value)
    }

    pub fn store_by_stamp(&self, key: u128, stamp: &Stamp, value: &impl Serialize) {
        self.put(key ^ stamp.place, &(&stamp.state, value));
    }

    /// Says if the cache could not be written, and once a day removes what has long been unused.
    pub fn finish(&self) {
        if let Some(cause) = self.failure.get() {
            output::print_status(&format!("note: cannot write the cache {}: {cause}", self.folder.display()));
            return;
        }
        let marker: PathBuf = self.folder.join("pruned");
        if fs::metadata(&marker).is_ok_and(|metadata| age(&metadata) < DAY)
            || fs::write(&marker, "\n").is_err()
        {
            return;
        }
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name: String = entry.file_name().to_string_lossy().into_owned();
            let is_ours: bool = name.starts_with(TEMPORARY_PREFIX)
                || name.len() == 32 && u128::from_str_radix(&name, 16).is_ok();
            if is_ours && entry.metadata().is_ok_and(|metadata| age(&metadata) > MAX_IDLE) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}"))
    }

    fn get<T: DeserializeOwned>(&self, key: u128) -> Option<T> {
        let path: PathBuf = self.path(key);
        let metadata: fs::Metadata = fs::metadata(&path)
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.len() <= MAX_ENTRY_BYTES)?;
        let mut file: File = File::open(&path).ok()?;
        let mut bytes: Vec<u8> = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (sum, json): (&[u8; 8], &[u8]) = bytes.split_first_chunk()?;
        if age(&metadata) > DAY {
            let _ = file.set_modified(SystemTime::now());
        }
        (*sum == checksum(key, json)).then(|| serde_json::from_slice(json).ok())?
    }

    fn put(&self, key: u128, value: &impl Serialize) {
        let write = || -> io::Result<()> {
            let json: Vec<u8> = serde_json::to_vec(value)?;
            // Made as any other file is, so that the umask decides who shares it.
            let create = || {
                (tempfile::Builder::new().prefix(TEMPORARY_PREFIX))
                    .make_in(&self.folder, |path: &Path| File::create_new(path))
            };
            let mut file: tempfile::NamedTempFile =
                create().or_else(|_| fs::create_dir_all(&self.folder).and_then(|()| create()))?;
            file.write_all(&[&checksum(key, &json)[..], &json].concat())?;
            file.persist(self.path(key)).map(drop).map_err(|error| error.error)
        };
        if let Err(error) = write() {
            self.failure.get_or_init(|| describe(&error));
        }
    }
}

fn checksum(key: u128, json: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(json, key as u64).to_le_bytes()
}

fn age(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}
