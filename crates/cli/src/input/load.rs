//! From pieces of files to modules. Nothing else makes a [`LoadedModule`].

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use inlinewhy_core::triage::Log;
use inlinewhy_ir::{Contents, Member, Module};
use inlinewhy_report::InputError;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::logs::Logs;
use super::origin::Origin;
use super::pass_dump::Print;
use super::split::{Names, Piece, Split};
use super::walk::{HOW_TO_BUILD, InputFile};
use crate::args::Loader;
use crate::util::fs::{describe, has_extension};
use crate::util::parallel::{self, guarded};

const SOURCE_EXTENSIONS: [&str; 8] = ["c", "cc", "cpp", "cxx", "cl", "cu", "hip", "rs"];

/// Equal for copies of one module for one GPU.
pub type Digest = u128;

/// A module, from whatever source.
#[derive(Debug)]
pub struct LoadedModule {
    /// What reports call it: `a.bc`, or `libx.a(a.o)`.
    pub name: String,
    /// The GPU that its container names.
    pub gpu: Option<String>,
    /// Its stage and its processor, when we ran its compiler.
    pub origin: Option<Origin>,
    /// What that compiler said. The modules of one crate or link share it.
    pub remarks: Option<Arc<Log>>,
    pub module: Module,
}

impl LoadedModule {
    /// See [`Origin::is_beside`].
    pub fn is_beside(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.is_beside)
    }
}

/// A module that is found but not yet read. Its digest can spare the reading.
#[derive(Debug)]
pub struct FoundModule<'p> {
    pub name: String,
    pub piece: &'p Piece,
    member: Member,
    /// Only the built-in loader can do without it.
    whole_file: Option<Arc<[u8]>>,
}

/// The modules of a piece; none when it is optional and of some other kind.
pub fn find(piece: &Piece, loader: Loader) -> Result<Vec<FoundModule<'_>>, InputError> {
    let file: &InputFile = &piece.file;
    let failure = |message: String| match &piece.part {
        Some(part) => InputError::new(&file.name, format!("{}: {message}", part.name)),
        None => InputError::new(&file.name, message),
    };
    let bytes: Vec<u8> = piece.read().map_err(|error| failure(describe(&error)))?;
    let whole_file: Option<Arc<[u8]>> = (loader != Loader::Builtin).then(|| bytes[..].into());
    let contents: Contents = match guarded(&file.name, || Ok(inlinewhy_ir::find(bytes)))? {
        Ok(contents) => contents,
        Err(error) if error.is_foreign() && (file.is_optional || piece.part.is_some()) => {
            return Ok(Vec::new());
        }
        Err(error) if error.is_foreign() && has_extension(&file.path, &SOURCE_EXTENSIONS) => {
            return Err(failure(format!("{error}; {HOW_TO_BUILD}")));
        }
        Err(error) => return Err(failure(error.to_string())),
    };
    if contents.members.is_empty() {
        return Err(failure("a thin archive can be read only as a file of its own".to_owned()));
    }
    let mut names: Names = Names::default();
    let found = contents.members.into_iter().map(|member| {
        let member: Member = piece.part.iter().fold(member, Member::within);
        let label: String = names.distinct(member.label());
        let name: String =
            if label.is_empty() { file.name.clone() } else { format!("{}({label})", file.name) };
        FoundModule { name, piece, member, whole_file: whole_file.clone() }
    });
    Ok(found.collect())
}

impl FoundModule<'_> {
    /// `None` when it is damaged.
    pub fn digest(&self) -> Option<Digest> {
        let seed: u64 = self.member.gpu().map_or(0, |gpu| xxh3_64(gpu.as_bytes()));
        Some(xxh3_128_with_seed(self.member.bytes()?, seed))
    }

    fn load(&self) -> Result<LoadedModule, InputError> {
        let file: &InputFile = &self.piece.file;
        let read = || match &self.whole_file {
            #[cfg(feature = "llvm-ir")]
            Some(bytes) => super::llvm_ir::read(bytes),
            _ => self.member.read().map_err(|error| error.to_string()),
        };
        let mut module: Module =
            guarded(&file.name, || read().map_err(|message| InputError::new(&file.name, message)))?;
        file.origin.iter().for_each(|origin| origin.narrow(&mut module));
        Ok(LoadedModule {
            name: self.name.clone(),
            gpu: self.member.gpu().map(str::to_owned),
            origin: file.origin.clone(),
            remarks: None,
            module,
        })
    }
}

/// Drops the modules that come earlier too, and counts them. What a compiler wrote stays whole.
pub fn drop_copies(found: &mut Vec<FoundModule<'_>>) -> u64 {
    let digest = |module: &FoundModule<'_>| module.piece.file.origin.is_none().then(|| module.digest())?;
    let mut digests = parallel::map(found, digest).into_iter();
    let mut seen: HashSet<Digest> = HashSet::new();
    found.extract_if(.., |_| digests.next().flatten().is_some_and(|digest| !seen.insert(digest))).count()
        as u64
}

/// Reads modules, and adds to `errors` for those that cannot be.
pub fn all(found: &[FoundModule<'_>], errors: &mut Vec<InputError>) -> Vec<LoadedModule> {
    successes(parallel::map(found, FoundModule::load), errors).collect()
}

/// Reads the remarks that came with some modules, each log once.
pub fn add_remarks(modules: &mut [LoadedModule], errors: &mut Vec<InputError>) {
    let mut known: HashMap<&[PathBuf], Option<Arc<Log>>> = HashMap::new();
    for LoadedModule { origin, remarks, .. } in modules {
        let Some(origin) = origin.as_ref().filter(|origin| !origin.remarks.is_empty()) else { continue };
        let read = || {
            let logs: Logs = Logs::read(&origin.remarks);
            let is_whole: bool = logs.errors.is_empty();
            errors.extend(logs.errors);
            is_whole.then(|| Arc::new(logs.log))
        };
        remarks.clone_from(known.entry(&origin.remarks).or_insert_with(read));
    }
}

/// Every module in some files, or only the `distinct` ones.
pub fn files(
    files: &[InputFile],
    loader: Loader,
    distinct: bool,
    errors: &mut Vec<InputError>,
) -> Vec<LoadedModule> {
    let mut split: Split = Split::of(files);
    errors.append(&mut split.errors);
    let mut found: Vec<FoundModule<'_>> =
        successes(parallel::map(&split.pieces, |piece| find(piece, loader)), errors).flatten().collect();
    if distinct {
        drop_copies(&mut found);
    }
    all(&found, errors)
}

/// The module that a pass dump shows.
pub fn printed(dump: &InputFile, print: &Print) -> Result<Vec<LoadedModule>, InputError> {
    let damaged = |error: inlinewhy_ir::Error| {
        InputError::new(&dump.name, format!("in the module printed at line {}: {error}", print.line))
    };
    let modules: Vec<Module> =
        guarded(&dump.name, || inlinewhy_ir::read(print.text.clone().into_bytes()).map_err(damaged))?;
    let loaded = |module: Module| LoadedModule {
        name: dump.name.clone(),
        gpu: None,
        origin: None,
        remarks: None,
        module,
    };
    Ok(modules.into_iter().map(loaded).collect())
}

fn successes<T>(
    results: Vec<Result<T, InputError>>,
    errors: &mut Vec<InputError>,
) -> impl Iterator<Item = T> {
    results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_that_is_gone_by_its_turn_is_an_error() {
        let archive = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&archive, format!("!<arch>\n{:<48}{:<10}`\ntext", "a.o/", 4)).unwrap();
        let part = inlinewhy_ir::parts(archive.as_file()).unwrap().pop();
        let piece = Piece { file: InputFile::new(archive.path(), 72, true), part, index: 0 };
        assert!(find(&piece, Loader::Builtin).unwrap().is_empty());
        archive.as_file().set_len(0).unwrap();
        let error = find(&piece, Loader::Builtin).unwrap_err();
        assert_eq!(error.message, "a.o: the file was cut short while it was being read");
    }
}
