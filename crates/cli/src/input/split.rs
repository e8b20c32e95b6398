//! From files to the pieces that one thread reads at a time.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use inlinewhy_ir::limits::MAX_FILE_SIZE;
use inlinewhy_ir::{Part, SNIFF_LENGTH};
use inlinewhy_report::InputError;

use super::walk::{IR_EXTENSIONS, InputFile};
use crate::util::fs::{describe, has_extension, read_limited, resolved};
use crate::util::parallel;

const THIN_ARCHIVE: &[u8] = b"!<thin>\n";
/// A larger archive or object is read part by part.
const MAX_WHOLE_BYTES: u64 = 8 << 20;

/// What some files hold.
#[derive(Debug, Default)]
pub struct Split {
    /// In the order of the files, and then the members of thin archives.
    pub pieces: Vec<Piece>,
    /// The names of the files whose first bytes show that they hold no IR.
    pub without_ir: Vec<String>,
    pub errors: Vec<InputError>,
}

/// A file that may hold IR, or one part of it.
#[derive(Debug)]
pub struct Piece {
    pub file: InputFile,
    pub part: Option<Part>,
    /// Its place among all the pieces.
    pub index: usize,
}

/// What the start of a file says about it.
enum Shape {
    Foreign,
    Whole,
    Parts(Vec<Part>),
    Thin(Vec<PathBuf>),
}

impl Split {
    pub fn of(files: &[InputFile]) -> Split {
        let mut split: Split = Split::default();
        let mut listed: Vec<InputFile> = split.add(files, true);
        if !listed.is_empty() {
            let identity = |file: &InputFile| (resolved(&file.path), file.origin.clone());
            let mut seen: HashSet<_> = files.iter().map(identity).collect();
            listed.retain(|file| seen.insert(identity(file)));
            // `ar` flattens a thin archive that is added to another, so there is one level.
            split.add(&listed, false);
        }
        split
    }

    /// Returns the files that thin archives name.
    fn add(&mut self, files: &[InputFile], follow: bool) -> Vec<InputFile> {
        let mut listed: Vec<InputFile> = Vec::new();
        let shapes: Vec<Result<Shape, InputError>> = parallel::map(files, |file| {
            let failure = |error: io::Error| InputError::new(&file.name, describe(&error));
            parallel::guarded(&file.name, || Shape::of(file).map_err(failure))
        });
        for (file, shape) in files.iter().zip(shapes) {
            match shape {
                Ok(Shape::Foreign) => self.without_ir.push(file.name.clone()),
                Ok(Shape::Whole) => self.push(file, None),
                Ok(Shape::Parts(parts)) => {
                    let mut names: Names = Names::default();
                    for mut part in parts {
                        part.name = names.distinct(part.name);
                        self.push(file, Some(part));
                    }
                }
                Ok(Shape::Thin(paths)) if follow => {
                    let members = paths.iter().map(|path| thin_member(file, path));
                    listed.extend(members.filter_map(|it| it.map_err(|error| self.errors.push(error)).ok()));
                }
                Ok(Shape::Thin(_)) => {
                    self.errors.push(InputError::new(&file.name, "a thin archive inside a thin archive"));
                }
                Err(error) => self.errors.push(error),
            }
        }
        listed
    }

    fn push(&mut self, file: &InputFile, part: Option<Part>) {
        self.pieces.push(Piece { file: file.clone(), part, index: self.pieces.len() });
    }
}

/// An archive may name anything, and opening a pipe or a device can block or never end.
fn thin_member(archive: &InputFile, path: &Path) -> Result<InputFile, InputError> {
    let failure = |cause: &str| InputError::new(&archive.name, format!("member {}: {cause}", path.display()));
    // Joined to `.`, a member named `-` is not standard input.
    let path: PathBuf = Path::new(".").join(archive.path.with_file_name("")).join(path);
    let metadata: fs::Metadata = fs::metadata(&path).map_err(|error| failure(&describe(&error)))?;
    if !metadata.is_file() {
        return Err(failure("not a regular file"));
    }
    Ok(InputFile { origin: archive.origin.clone(), ..InputFile::new(&path, metadata.len(), true) })
}

impl Shape {
    fn of(file: &InputFile) -> io::Result<Shape> {
        if file.bytes <= MAX_WHOLE_BYTES && has_extension(&file.path, &IR_EXTENSIONS) || file.is_stream() {
            return Ok(Shape::Whole);
        }
        if file.is_optional && file.bytes == 0 {
            return Ok(Shape::Foreign);
        }
        let opened: File = File::open(&file.path)?;
        let mut head: Vec<u8> = Vec::with_capacity(SNIFF_LENGTH);
        (&opened).take(SNIFF_LENGTH as u64).read_to_end(&mut head)?;
        if head.starts_with(THIN_ARCHIVE) {
            return match inlinewhy_ir::find(file.read()?) {
                Ok(contents) if contents.members.is_empty() => Ok(Shape::Thin(contents.paths)),
                _ => Ok(Shape::Whole),
            };
        }
        if file.is_optional && !inlinewhy_ir::sniff(&head) {
            return Ok(Shape::Foreign);
        }
        Ok(match (file.bytes > MAX_WHOLE_BYTES).then(|| inlinewhy_ir::parts(&opened)).flatten() {
            Some(parts) if parts.is_empty() && file.is_optional => Shape::Foreign,
            Some(parts) if !parts.is_empty() => Shape::Parts(parts),
            _ => Shape::Whole,
        })
    }
}

impl Piece {
    pub fn bytes(&self) -> u64 {
        self.part.as_ref().map_or(self.file.bytes, |part| part.range.end - part.range.start)
    }

    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        let Some(part) = &self.part else { return self.file.read() };
        let mut file: File = File::open(&self.file.path)?;
        file.seek(SeekFrom::Start(part.range.start))?;
        let bytes: Vec<u8> = read_limited(file.take(self.bytes()), self.bytes(), MAX_FILE_SIZE)?;
        if (bytes.len() as u64) < self.bytes() {
            return Err(io::Error::other("the file was cut short while it was being read"));
        }
        Ok(bytes)
    }
}

/// An archive may have several members of one name.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    pub(super) fn distinct(&mut self, name: String) -> String {
        match *self.0.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name} #{count}").trim_start().to_owned(),
        }
    }
}
