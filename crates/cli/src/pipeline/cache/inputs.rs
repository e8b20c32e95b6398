//! Digests the state of all that a command has read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use inlinewhy_ir::limits::MAX_FILE_SIZE;
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_128;

use super::hash;
use crate::compiler::reads::Reads;
use crate::util::fs::{self as files, latest_change, size_and_time};

/// Reads each file and folder once a run.
#[derive(Debug)]
pub struct Inputs {
    start: SystemTime,
    contents: Memo<Option<Content>>,
    /// In lower case, since a file system may ignore case.
    listings: Memo<HashSet<String>>,
    are_files: Memo<bool>,
}

type Memo<T> = Mutex<HashMap<PathBuf, Arc<T>>>;

#[derive(Debug)]
struct Content {
    digest: u128,
    /// The headers that it tests for with `__has_include`.
    probed: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct State {
    pub digest: u128,
    /// The files that a header's name may also mean.
    namesakes: BTreeSet<PathBuf>,
}

impl Inputs {
    /// Before any compiler runs.
    pub fn new() -> Inputs {
        let (contents, listings, are_files) = Default::default();
        Inputs { start: SystemTime::now(), contents, listings, are_files }
    }

    /// `None` when a file cannot be read, or the list is not whole.
    pub fn state(&self, reads: &Reads) -> Option<State> {
        let contents: Vec<Arc<Option<Content>>> =
            reads.files.iter().map(|file| recall(&self.contents, file, Content::of)).collect();
        let contents: Vec<&Content> = contents.iter().map(|it| (**it).as_ref()).collect::<Option<_>>()?;
        let programs: Vec<(u64, SystemTime)> =
            reads.programs.iter().map(|program| size_and_time(program)).collect::<Option<_>>()?;
        let namesakes: BTreeSet<PathBuf> = self.namesakes(reads, contents.iter().flat_map(|it| &it.probed));
        let digest: u128 = hash((Vec::from_iter(contents.iter().map(|it| it.digest)), programs, &namesakes));
        (!reads.is_partial).then_some(State { digest, namesakes })
    }

    /// Whether no file has changed during this run, so that the compiler saw that very `state`.
    pub fn is_steady(&self, reads: &Reads, state: &State) -> bool {
        let changed = |file: &PathBuf| latest_change(&fs::metadata(file).ok()?);
        let mut all = reads.files.iter().chain(&reads.programs).chain(&state.namesakes);
        all.all(|file| changed(file).is_some_and(|time| time < self.start))
    }

    /// A new header may hide one that was read. Nothing records how an `#include` spelled a path, so each end
    /// of it is tried in each folder that may have been searched.
    fn namesakes<'a>(
        &self,
        reads: &'a Reads,
        probed: impl Iterator<Item = &'a PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let mut spellings: HashMap<String, HashSet<&Path>> = HashMap::new();
        for path in reads.files.iter().chain(probed) {
            let mut parts = path.components();
            while let (rest, Some(first)) = (parts.as_path(), parts.next()) {
                if matches!(first, Component::Normal(_) | Component::ParentDir) {
                    spellings
                        .entry(first.as_os_str().to_string_lossy().to_lowercase())
                        .or_default()
                        .insert(rest);
                }
            }
        }
        let own = reads.files.iter().filter_map(|file| file.parent());
        let folders: HashSet<&Path> = reads.folders.iter().map(PathBuf::as_path).chain(own).collect();
        let mut found: BTreeSet<PathBuf> = BTreeSet::new();
        for folder in folders {
            let names: Arc<HashSet<String>> = recall(&self.listings, folder, names_in);
            let possible = spellings.iter().filter(|(first, _)| *first == ".." || names.contains(*first));
            let paths = possible.flat_map(|(_, spellings)| spellings).map(|spelling| folder.join(spelling));
            found.extend(paths.filter(|path| *recall(&self.are_files, path, Path::is_file)));
        }
        found
    }
}

fn recall<T>(memo: &Memo<T>, path: &Path, find: impl FnOnce(&Path) -> T) -> Arc<T> {
    let lock = || memo.lock().unwrap_or_else(PoisonError::into_inner);
    let known: Option<Arc<T>> = lock().get(path).cloned();
    known.unwrap_or_else(|| {
        let found: Arc<T> = Arc::new(find(path));
        lock().entry(path.to_owned()).or_insert(found).clone()
    })
}

fn names_in(folder: &Path) -> HashSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase()).collect()
}

impl Content {
    fn of(file: &Path) -> Option<Content> {
        let bytes: Vec<u8> = files::read(file, MAX_FILE_SIZE).ok()?;
        let name = |at: usize| {
            let line: &[u8] = bytes[at..].split(|&byte| byte == b'\n').next()?;
            let name: &[u8] = line.split(|byte| b"<>\"".contains(byte)).nth(1)?;
            str::from_utf8(name).ok().map(PathBuf::from)
        };
        let tests =
            memmem::find_iter(&bytes, "__has_include").chain(memmem::find_iter(&bytes, "__has_embed"));
        Some(Content { digest: xxh3_128(&bytes), probed: tests.filter_map(name).collect() })
    }
}
