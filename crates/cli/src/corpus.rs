//! The inputs of a run, as the pieces that one thread reads at a time.

mod piece;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use inlinewhy_report::InputError;

use self::piece::Shape;
pub use self::piece::{Digest, Found, Piece};
use crate::inputs::{HOW_TO_BUILD, InputFile, Inputs, describe};
use crate::parallel;

/// What some paths stand for.
#[derive(Debug, Default)]
pub struct Corpus {
    /// In the order of the inputs, and then the members of thin archives.
    pub pieces: Vec<Piece>,
    /// The names of the files whose first bytes show that they hold no IR.
    pub others: Vec<String>,
    pub errors: Vec<InputError>,
}

impl Corpus {
    /// Also starts the threads.
    pub fn find(paths: &[PathBuf], jobs: Option<NonZeroUsize>) -> Corpus {
        let inputs: Inputs = Inputs::find(paths);
        parallel::start(jobs, inputs.bytes());
        let mut corpus: Corpus = Corpus::of(inputs.files);
        corpus.errors.extend(inputs.errors);
        corpus
    }

    pub fn of(files: Vec<InputFile>) -> Corpus {
        let mut corpus: Corpus = Corpus::default();
        let listed: Vec<InputFile> = corpus.add(&files, true);
        if !listed.is_empty() {
            let real = |file: &InputFile| fs::canonicalize(&file.path).unwrap_or(file.path.clone());
            let mut seen: HashSet<PathBuf> = files.iter().map(real).collect();
            let unseen: Vec<InputFile> = listed.into_iter().filter(|file| seen.insert(real(file))).collect();
            // `ar` flattens a thin archive that is added to another, so there is one level.
            corpus.add(&unseen, false);
        }
        corpus
    }

    /// Returns the files that thin archives name.
    fn add(&mut self, files: &[InputFile], follow: bool) -> Vec<InputFile> {
        let mut listed: Vec<InputFile> = Vec::new();
        let shapes: Vec<Result<Shape, InputError>> =
            parallel::map(files, |file| parallel::guarded(&file.name, || Shape::of(file)));
        for (file, shape) in files.iter().zip(shapes) {
            let first: usize = self.pieces.len();
            match shape {
                Ok(Shape::Foreign) => self.others.push(file.name.clone()),
                Ok(Shape::Whole) => self.pieces.push(Piece::new(file, None, first)),
                Ok(Shape::Parts(parts)) => (self.pieces).extend(
                    parts.into_iter().zip(first..).map(|(part, at)| Piece::new(file, Some(part), at)),
                ),
                Ok(Shape::Thin(paths)) if follow => {
                    for path in paths {
                        match thin_member(file, &path) {
                            Ok(member) => listed.push(member),
                            Err(error) => self.errors.push(error),
                        }
                    }
                }
                Ok(Shape::Thin(_)) => {
                    self.errors.push(InputError::new(&file.name, "a thin archive inside a thin archive"));
                }
                Err(error) => self.errors.push(error),
            }
        }
        listed
    }
}

/// An archive may name anything, and opening a pipe or a device can block or never end.
fn thin_member(archive: &InputFile, path: &Path) -> Result<InputFile, InputError> {
    let failure = |cause: &str| InputError::new(&archive.name, format!("member {}: {cause}", path.display()));
    let path: PathBuf = archive.path.with_file_name("").join(path);
    let metadata: fs::Metadata = fs::metadata(&path).map_err(|error| failure(&describe(&error)))?;
    if !metadata.is_file() {
        return Err(failure("not a regular file"));
    }
    let name: String = path.strip_prefix(".").unwrap_or(&path).display().to_string();
    // Joined to `.`, a member named `-` is not standard input.
    Ok(InputFile { path: Path::new(".").join(path), name, bytes: metadata.len(), is_optional: true })
}

/// The errors for a run that found nothing to check.
pub fn nothing_in(paths: &[PathBuf]) -> impl Iterator<Item = InputError> {
    let message: String = format!("holds no LLVM bitcode or .ll file; {HOW_TO_BUILD}");
    paths.iter().map(move |path| InputError::new(path.display().to_string(), &message))
}

/// A piece's place in the corpus, and a module's place in the piece.
pub type Position = (usize, usize);

/// Spares threads the work on a module that comes earlier too.
///
/// A later copy that a thread reaches first is worked on as well, and dropped afterwards, so the copy
/// that is reported is the first for any number of threads.
#[derive(Debug, Default)]
pub struct Claims(Mutex<HashMap<Digest, Position>>);

impl Claims {
    /// Whether no earlier copy is known.
    pub fn is_first(&self, digest: Digest, position: Position) -> bool {
        let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first: &mut Position = claims.entry(digest).or_insert(position);
        *first = position.min(*first);
        *first == position
    }
}
