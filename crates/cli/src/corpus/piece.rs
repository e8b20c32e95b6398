//! From a file, or one part of a large one, to the modules in it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use inlinewhy_ir::limits::MAX_FILE_SIZE;
use inlinewhy_ir::{Contents, Member, Module, Part, SNIFF_LENGTH};
use inlinewhy_report::InputError;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::inputs::{HOW_TO_BUILD, IR_EXTENSIONS, InputFile, describe, has_extension};
use crate::loader::{self, Loader};

const SOURCE_EXTENSIONS: [&str; 8] = ["c", "cc", "cpp", "cxx", "cl", "cu", "hip", "rs"];
const THIN_ARCHIVE: &[u8] = b"!<thin>\n";
/// A larger archive or object is read part by part.
const MAX_WHOLE_BYTES: u64 = 8 << 20;
/// These say where bitcode is kept, and nothing about which module it is.
const SECTIONS: [&str; 5] = [".llvmbc", ".llvm.lto", "__bitcode", "__offloading", ".llvm.offloading"];

/// Equal for modules that are judged alike.
pub type Digest = u128;

/// What the start of a file says about it.
#[derive(Debug)]
pub(super) enum Shape {
    Foreign,
    Whole,
    Parts(Vec<Part>),
    Thin(Vec<PathBuf>),
}

impl Shape {
    pub(super) fn of(file: &InputFile) -> Result<Shape, InputError> {
        let failure = |error: io::Error| InputError::new(&file.name, describe(&error));
        if file.bytes <= MAX_WHOLE_BYTES && has_extension(&file.path, &IR_EXTENSIONS) || file.is_stream() {
            return Ok(Shape::Whole);
        }
        if file.is_optional && file.bytes == 0 {
            return Ok(Shape::Foreign);
        }
        let opened: File = File::open(&file.path).map_err(failure)?;
        let mut head: Vec<u8> = Vec::with_capacity(SNIFF_LENGTH);
        (&opened).take(SNIFF_LENGTH as u64).read_to_end(&mut head).map_err(failure)?;
        if head.starts_with(THIN_ARCHIVE) {
            return match inlinewhy_ir::find(file.read().map_err(failure)?) {
                Ok(contents) if contents.members.is_empty() => Ok(Shape::Thin(contents.paths)),
                _ => Ok(Shape::Whole),
            };
        }
        if file.is_optional && !inlinewhy_ir::sniff(&head) {
            return Ok(Shape::Foreign);
        }
        Ok(match (file.bytes > MAX_WHOLE_BYTES).then(|| inlinewhy_ir::parts(&opened)).flatten() {
            Some(parts) if parts.is_empty() && file.is_optional => Shape::Foreign,
            Some(parts) if !parts.is_empty() => Shape::Parts(with_distinct_names(parts)),
            _ => Shape::Whole,
        })
    }
}

fn with_distinct_names(mut parts: Vec<Part>) -> Vec<Part> {
    let mut names: Names = Names::default();
    for part in &mut parts {
        part.name = names.distinct(std::mem::take(&mut part.name));
    }
    parts
}

/// An archive may have several members of one name.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn distinct(&mut self, name: String) -> String {
        match *self.0.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name} #{count}").trim_start().to_owned(),
        }
    }
}

/// A file that may hold IR, or one part of it.
#[derive(Debug)]
pub struct Piece {
    pub file: InputFile,
    pub part: Option<Part>,
    /// Its place in the whole corpus.
    pub index: usize,
}

impl Piece {
    pub(super) fn new(file: &InputFile, part: Option<Part>, index: usize) -> Piece {
        Piece { file: file.clone(), part, index }
    }

    pub fn bytes(&self) -> u64 {
        self.part.as_ref().map_or(self.file.bytes, |part| part.range.end - part.range.start)
    }

    /// What reports call the module with this label: `a.bc`, or `libx.a(a.o)`.
    pub fn name(&self, label: &str) -> String {
        if label.is_empty() { self.file.name.clone() } else { format!("{}({label})", self.file.name) }
    }

    /// Its modules, not yet read; none when it is optional and of some other kind.
    pub fn find(&self) -> Result<Vec<Found>, InputError> {
        let bytes: Vec<u8> = self.read().map_err(|error| self.failure(&describe(&error)))?;
        let whole_file: Option<Arc<[u8]>> = (Loader::chosen() != Loader::Builtin).then(|| bytes[..].into());
        let contents: Contents = match inlinewhy_ir::find(bytes) {
            Ok(contents) => contents,
            Err(error) if error.is_foreign() && (self.file.is_optional || self.part.is_some()) => {
                return Ok(Vec::new());
            }
            Err(error) if error.is_foreign() && has_extension(&self.file.path, &SOURCE_EXTENSIONS) => {
                return Err(self.failure(&format!("{error}; {HOW_TO_BUILD}")));
            }
            Err(error) => return Err(self.failure(&error.to_string())),
        };
        if contents.members.is_empty() {
            return Err(self.failure("a thin archive can be read only as a file of its own"));
        }
        let outer: &str = self.part.as_ref().map_or("", |part| &part.name);
        let mut names: Names = Names::default();
        let found = contents.members.into_iter().map(|member| {
            let steps = outer.split(':').chain(member.name().split(':'));
            let steps: Vec<&str> =
                steps.filter(|step| !step.is_empty() && !SECTIONS.contains(step)).collect();
            let cpu: Option<String> = steps.iter().rev().find_map(|step| gpu(step)).map(str::to_owned);
            Found { label: names.distinct(steps.join(":")), cpu, member, whole_file: whole_file.clone() }
        });
        Ok(found.collect())
    }

    /// Reads one of its modules.
    pub fn load(&self, found: &Found) -> Result<Module, InputError> {
        loader::read(&found.member, found.whole_file.as_deref()).map_err(|message| self.failure(&message))
    }

    fn failure(&self, message: &str) -> InputError {
        match &self.part {
            Some(part) => InputError::new(&self.file.name, format!("{}: {message}", part.name)),
            None => InputError::new(&self.file.name, message),
        }
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let Some(part) = &self.part else { return self.file.read() };
        if self.bytes() > MAX_FILE_SIZE {
            return Err(io::Error::other(format!("larger than the limit of {} GiB", MAX_FILE_SIZE >> 30)));
        }
        let mut file: File = File::open(&self.file.path)?;
        file.seek(SeekFrom::Start(part.range.start))?;
        let mut bytes: Vec<u8> = Vec::new();
        bytes.try_reserve_exact(self.bytes() as usize)?;
        file.take(self.bytes()).read_to_end(&mut bytes)?;
        if (bytes.len() as u64) < self.bytes() {
            return Err(io::Error::other("the file was cut short while it was being read"));
        }
        Ok(bytes)
    }
}

/// A module that is found but not yet read.
#[derive(Debug)]
pub struct Found {
    /// Where it is in its file; empty when there is nothing to add to the file's name.
    pub label: String,
    /// The GPU that its container names.
    pub cpu: Option<String>,
    member: Member,
    whole_file: Option<Arc<[u8]>>,
}

impl Found {
    /// `None` when it is damaged.
    pub fn digest(&self) -> Option<Digest> {
        let seed: u64 = self.cpu.as_ref().map_or(0, |cpu| xxh3_64(cpu.as_bytes()));
        Some(xxh3_128_with_seed(self.member.bytes()?, seed))
    }
}

/// The processor in an offloading target such as `hip-amdgcn-amd-amdhsa--gfx90a`.
fn gpu(target: &str) -> Option<&str> {
    let start: usize = [("amdgcn-amd-amdhsa-", "-gfx"), ("nvptx64-nvidia-cuda-", "-sm_")]
        .iter()
        .find_map(|(triple, prefix)| target.rfind(prefix).filter(|_| target.contains(triple)))?;
    // With a dot it is the name of a file in an archive.
    Some(&target[start + 1..]).filter(|name| !name.contains(['.', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_that_is_gone_by_its_turn_is_an_error() {
        let archive = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&archive, format!("!<arch>\n{:<48}{:<10}`\ntext", "a.o/", 4)).unwrap();
        let part = inlinewhy_ir::parts(archive.as_file()).unwrap().pop();
        let file =
            InputFile { path: archive.path().into(), name: "a.a".into(), bytes: 72, is_optional: true };
        let piece = Piece::new(&file, part, 0);
        assert!(piece.find().unwrap().is_empty());
        archive.as_file().set_len(0).unwrap();
        assert_eq!(piece.find().unwrap_err().message, "a.o: the file was cut short while it was being read");
    }

    #[test]
    fn the_gpu_is_taken_from_targets_only() {
        assert_eq!(gpu("hip-amdgcn-amd-amdhsa--gfx90a"), Some("gfx90a"));
        assert_eq!(gpu("amdgcn-amd-amdhsa-gfx11-generic"), Some("gfx11-generic"));
        assert_eq!(gpu("nvptx64-nvidia-cuda-sm_80"), Some("sm_80"));
        assert_eq!(gpu("a-hip-amdgcn-amd-amdhsa-gfx90a.bc"), None);
        assert_eq!(gpu("my-gfx"), None);
    }
}
