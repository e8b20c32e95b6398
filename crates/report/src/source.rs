//! Finds the source files that debug information names, and reads only those under a source root.
//!
//! `span` is the one way from a label to a range of such a file. `excerpt` makes lines to show of those
//! ranges, and `place` positions for a code host. `edited` places the edits of a fix.

pub(crate) mod edited;
pub(crate) mod excerpt;
pub(crate) mod place;
pub(crate) mod span;

use std::collections::HashMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use crate::Location;

/// A larger source file is not quoted.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// The source files that a report may quote.
///
/// Debug information is untrusted. A file is read only when, with every link resolved, it is a
/// regular file below a root, and no hidden file or folder lies between the two.
#[derive(Debug, Default)]
pub struct Sources {
    current_folder: PathBuf,
    repository: Option<PathBuf>,
    roots: Vec<PathBuf>,
    /// Places where a tree that was built elsewhere may now be.
    moved_trees: Vec<PathBuf>,
    by_reference: HashMap<(PathBuf, PathBuf), Option<Rc<SourceFile>>>,
    by_path: HashMap<PathBuf, Option<Rc<SourceFile>>>,
}

/// The text of one source file.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    /// Its bytes, when a byte order mark or another encoding makes them differ from the text.
    stored: Option<Vec<u8>>,
    line_starts: Vec<usize>,
}

impl Sources {
    /// No roots yet. Relative paths start from `current_folder`, and files are named from there.
    #[must_use]
    pub fn new(current_folder: &Path) -> Sources {
        Sources { current_folder: fs::canonicalize(current_folder).unwrap_or_default(), ..Sources::default() }
    }

    /// Allows the files under `root`.
    pub fn allow(&mut self, root: &Path) {
        if let Ok(root) = fs::canonicalize(self.current_folder.join(root))
            && !self.roots.contains(&root)
        {
            self.roots.push(root);
        }
    }

    /// Allows the files under `root`, and also looks there for the trailing part of any path.
    pub fn search(&mut self, root: &Path) {
        self.allow(root);
        self.moved_trees.push(self.current_folder.join(root));
    }

    /// Makes SARIF and annotations name files from `top`, rather than from the current folder.
    pub fn set_repository(&mut self, top: &Path) {
        self.repository = fs::canonicalize(self.current_folder.join(top)).ok();
    }

    /// The path from the top of the repository, or an absolute one for a file outside it.
    fn in_repository(&self, path: &Path) -> PathBuf {
        let mut whole: PathBuf = PathBuf::new();
        for part in self.current_folder.join(path).components() {
            if part != Component::ParentDir || !whole.pop() {
                whole.push(part);
            }
        }
        let top: &Path = self.repository.as_ref().unwrap_or(&self.current_folder);
        whole.strip_prefix(top).unwrap_or(&whole).to_path_buf()
    }

    /// The file of a location in the input named `module`.
    pub fn find(&mut self, location: &Location, module: &str) -> Option<Rc<SourceFile>> {
        let input: PathBuf = self.current_folder.join(module);
        let reference: (PathBuf, PathBuf) = (location.path(), input.parent().unwrap_or(&input).to_path_buf());
        if let Some(known) = self.by_reference.get(&reference) {
            return known.clone();
        }
        let candidates: Vec<PathBuf> = self.candidates(&reference.0, Path::new(&location.file), &reference.1);
        let found: Option<Rc<SourceFile>> = candidates.iter().find_map(|candidate| self.open(candidate));
        self.by_reference.insert(reference, found.clone());
        found
    }

    /// Whether the file is no longer where the compiler saw it, so that whatever is found is a guess.
    fn has_moved(location: &Location) -> bool {
        let recorded: PathBuf = location.path();
        recorded.is_absolute() && !recorded.exists()
    }

    /// Where the file may be, the likeliest place first.
    fn candidates(&self, recorded: &Path, file: &Path, input_folder: &Path) -> Vec<PathBuf> {
        let mut candidates: Vec<PathBuf> = Vec::new();
        if recorded.is_absolute() {
            candidates.push(recorded.to_path_buf());
        }
        let parts: Vec<Component<'_>> =
            recorded.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        // No real path is deeper than this, and the number of candidates must not grow with a forged one.
        for first in parts.len().saturating_sub(64)..parts.len() {
            let tail: PathBuf = parts[first..].iter().collect();
            candidates.extend(self.moved_trees.iter().map(|tree| tree.join(&tail)));
        }
        if recorded.is_absolute() && recorded.exists() {
            return candidates;
        }
        // The compiler most likely ran where its output is, or in a folder above that.
        for base in input_folder.ancestors().chain([self.current_folder.as_path()]) {
            candidates.extend(
                [recorded, file].iter().filter(|path| path.is_relative()).map(|path| base.join(path)),
            );
        }
        candidates
    }

    /// The path with every link resolved, if it is that of a file that may be read.
    #[must_use]
    pub fn allowed(&self, path: &Path) -> Option<PathBuf> {
        let path: PathBuf = fs::canonicalize(path).ok()?;
        let is_under = |root: &PathBuf| path.strip_prefix(root).is_ok_and(|rest| !is_hidden(rest));
        (self.roots.iter().any(is_under) && path.is_file()).then_some(path)
    }

    fn open(&mut self, candidate: &Path) -> Option<Rc<SourceFile>> {
        let path: PathBuf = self.allowed(candidate)?;
        let name: String = path.strip_prefix(&self.current_folder).unwrap_or(&path).display().to_string();
        self.by_path.entry(path).or_insert_with_key(|path| SourceFile::read(path, name).map(Rc::new)).clone()
    }
}

fn is_hidden(path: &Path) -> bool {
    path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}

impl SourceFile {
    /// Where a line starts, in bytes of the text.
    pub(crate) fn offset_of(&self, line: u32) -> usize {
        self.line_starts.get((line as usize).wrapping_sub(1)).copied().unwrap_or(0)
    }

    /// The text of those of these lines that it has, with their endings.
    pub(crate) fn lines(&self, numbers: RangeInclusive<u32>) -> &str {
        let end: usize = self.line_starts.get(*numbers.end() as usize).copied().unwrap_or(self.text.len());
        self.text.get(self.offset_of(*numbers.start())..end).unwrap_or_default()
    }

    fn read(path: &Path, name: String) -> Option<SourceFile> {
        // Opening a pipe blocks, and the files of /proc claim to be empty.
        let metadata: fs::Metadata = fs::metadata(path).ok()?;
        if !metadata.is_file() || !(1..=MAX_SOURCE_BYTES).contains(&metadata.len()) {
            return None;
        }
        let bytes: Vec<u8> = fs::read(path).ok()?;
        let text: String = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let stored: Option<Vec<u8>> = (bytes != text.as_bytes()).then_some(bytes);
        let line_starts: Vec<usize> =
            std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        Some(SourceFile { name, text, stored, line_starts })
    }

    /// A path to the file, relative when it is under the current folder.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line with this number, from 1, without its ending.
    #[must_use]
    pub fn line(&self, number: u32) -> Option<&str> {
        let start: usize = *self.line_starts.get((number as usize).checked_sub(1)?)?;
        self.text[start..].lines().next()
    }
}
