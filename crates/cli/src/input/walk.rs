//! From the paths on the command line to files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use inlinewhy_ir::limits::MAX_FILE_SIZE;
use inlinewhy_report::InputError;
use walkdir::{DirEntry, WalkDir};

use super::origin::{Origin, STAGE_FOLDERS};
use crate::util::fs::{describe, has_extension, is_pipe, read_limited, resolved, shown};

/// The cache's own folder, which a walk passes over.
pub const CACHE_FOLDER: &str = "inlinewhy-scans";
pub const IR_EXTENSIONS: [&str; 2] = ["bc", "ll"];
/// What is assumed of a pipe, whose size is not known before it is read.
const STREAM_BYTES: u64 = 1 << 20;

/// How to get IR, for someone who has none.
pub const HOW_TO_BUILD: &str =
    "build it with `clang -O2 -g -emit-llvm -c`, or for Rust run `cargo inlinewhy`";

/// One file to read.
#[derive(Debug, Clone)]
pub struct InputFile {
    /// `-` is standard input.
    pub path: PathBuf,
    /// What reports call it.
    pub name: String,
    pub bytes: u64,
    /// Found in a folder, without the extension of IR. It is no error if it holds none.
    pub is_optional: bool,
    /// Known when we ran its compiler.
    pub origin: Option<Origin>,
}

/// The files that some paths stand for.
#[derive(Debug, Default)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    /// In the order given, and by name within a folder.
    pub files: Vec<InputFile>,
    pub errors: Vec<InputError>,
}

impl Inputs {
    /// Walks folders whatever git ignores, since IR lives in build folders.
    pub fn find(paths: &[PathBuf]) -> Inputs {
        let mut inputs: Inputs = Inputs { paths: paths.to_vec(), ..Inputs::default() };
        for path in paths {
            if path == Path::new("-") {
                inputs.files.push(InputFile {
                    name: "<stdin>".to_owned(),
                    ..InputFile::new(path, STREAM_BYTES, false)
                });
                continue;
            }
            match fs::metadata(path) {
                Ok(metadata) if metadata.is_dir() => inputs.walk(path),
                Ok(metadata) if metadata.is_file() => inputs.add(path, metadata.len(), false),
                // As in `inlinewhy check <(llvm-link a.bc b.bc)`.
                Ok(_) if is_pipe(path) => inputs.add(path, STREAM_BYTES, false),
                Ok(_) => inputs.fail(path, "not a file or a folder"),
                Err(error) => inputs.fail(path, &describe(&error)),
            }
        }
        if inputs.files.len() > 1 {
            let mut seen: HashSet<PathBuf> = HashSet::new();
            let mut folders: HashMap<PathBuf, PathBuf> = HashMap::new();
            inputs.files.retain(|file| seen.insert(identity(&file.path, &mut folders)));
        }
        inputs
    }

    /// Adds the IR before inlining that `--keep` saved, for each build of which only the later IR is here.
    pub fn add_earlier_stages(&mut self) {
        let id = |origin: &Origin| (origin.kept_in.clone(), origin.build.clone());
        let origins = || self.files.iter().filter_map(|file| file.origin.as_ref());
        let mut lacking: HashSet<(PathBuf, String)> = origins().map(id).collect();
        origins().filter(|origin| !origin.is_optimized).for_each(|origin| _ = lacking.remove(&id(origin)));
        let folders: BTreeSet<PathBuf> =
            lacking.iter().map(|(records, _)| records.with_file_name(STAGE_FOLDERS[0])).collect();
        let folders = folders.iter().filter(|folder| folder.is_dir()).map(|folder| shown(folder).into());
        let Inputs { files, errors, .. } = Inputs::find(&Vec::from_iter(folders));
        let is_lacking = |file: &InputFile| file.origin.as_ref().is_some_and(|it| lacking.contains(&id(it)));
        self.files.splice(0..0, files.into_iter().filter(is_lacking));
        self.errors.extend(errors);
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).fold(0, u64::saturating_add)
    }

    fn walk(&mut self, folder: &Path) {
        let walker = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        // Links between folders can lead to one of them in exponentially many ways.
        let mut entered: HashSet<PathBuf> = HashSet::new();
        let is_wanted = |entry: &DirEntry| {
            (entry.depth() == 0 || entry.file_name() != ".git" && entry.file_name() != CACHE_FOLDER)
                && (!entry.file_type().is_dir() || entered.insert(resolved(entry.path())))
        };
        for entry in walker.filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let bytes: u64 = entry.metadata().map_or(0, |metadata| metadata.len());
                    self.add(entry.path(), bytes, !has_extension(entry.path(), &IR_EXTENSIONS));
                }
                Ok(_) => {}
                // A loop has no cause of its own, and a link to nowhere matters only if it was to be IR.
                Err(error) => {
                    let path: &Path = error.path().unwrap_or(folder);
                    if let Some(cause) = error.io_error()
                        && (has_extension(path, &IR_EXTENSIONS) || path.is_dir())
                    {
                        self.fail(path, &describe(cause));
                    }
                }
            }
        }
    }

    fn add(&mut self, path: &Path, bytes: u64, is_optional: bool) {
        let origin: Option<Origin> = Origin::of_kept(path).unwrap_or_else(|error| {
            self.fail(path, &format!("cannot read its record in the folder `origins`: {}", describe(&error)));
            None
        });
        self.files.push(InputFile { origin, ..InputFile::new(path, bytes, is_optional) });
    }

    fn fail(&mut self, path: &Path, message: &str) {
        self.errors.push(InputError::new(path.display().to_string(), message));
    }
}

impl InputFile {
    pub fn new(path: &Path, bytes: u64, is_optional: bool) -> InputFile {
        let name: String = path.strip_prefix(".").unwrap_or(path).display().to_string();
        InputFile { path: path.to_path_buf(), name, bytes, is_optional, origin: None }
    }

    /// Whether it can be read only once.
    pub fn is_stream(&self) -> bool {
        !self.is_optional && (self.path == Path::new("-") || !self.path.is_file())
    }

    /// The whole contents.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        #[cfg(unix)]
        if let Some(bytes) = self.read_in_parallel() {
            return Ok(bytes);
        }
        if self.path == Path::new("-") {
            return read_limited(io::stdin().lock(), self.bytes, MAX_FILE_SIZE);
        }
        read_limited(File::open(&self.path)?, self.bytes, MAX_FILE_SIZE)
    }

    /// Most of the time to read a cached file goes into fresh pages, which threads can share out.
    /// `None` when that does not pay, or fails, or the size has changed.
    #[cfg(unix)]
    fn read_in_parallel(&self) -> Option<Vec<u8>> {
        use std::os::unix::fs::FileExt;

        use rayon::prelude::*;

        const CHUNK: usize = 512 << 10;
        if self.is_stream()
            || !(2 << 20..=256 << 20).contains(&self.bytes)
            || rayon::current_num_threads() < 2
        {
            return None;
        }
        let file: File = File::open(&self.path).ok()?;
        let mut bytes: Vec<u8> = vec![0; self.bytes as usize];
        let fill = |(index, chunk): (usize, &mut [u8])| file.read_exact_at(chunk, (index * CHUNK) as u64);
        bytes.par_chunks_mut(CHUNK).enumerate().try_for_each(fill).ok()?;
        (file.read_at(&mut [0], self.bytes).ok()? == 0).then_some(bytes)
    }
}

/// Resolves each of the `folders` once, since that takes a system call for every step of a path.
fn identity(file: &Path, folders: &mut HashMap<PathBuf, PathBuf>) -> PathBuf {
    if file.is_symlink() {
        return resolved(file);
    }
    let folder: &PathBuf = folders.entry(file.with_file_name(".")).or_insert_with_key(|it| resolved(it));
    folder.join(file.file_name().unwrap_or_default())
}

/// The errors for paths in which there was nothing to check.
pub fn nothing_in(paths: &[PathBuf]) -> impl Iterator<Item = InputError> {
    let message: String = format!("holds no LLVM bitcode or .ll file; {HOW_TO_BUILD}");
    paths.iter().map(move |path| InputError::new(path.display().to_string(), &message))
}
