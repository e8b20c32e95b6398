//! Finds the bitcode that a host's link would optimise.
//!
//! Linkers do LTO on any bitcode that they are given, with or without an option. So only the inputs tell.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::Result;
use inlinewhy_ir::Part;
use inlinewhy_ir::limits::MAX_FILE_SIZE;

use super::device_link;
use super::jobs::Job;
use crate::compiler::arguments;
use crate::compiler::artifacts::{Artifact, Artifacts};
use crate::compiler::rerun::Rerun;
use crate::util::fs::{self, file_name, resolved, shown};

/// Words in the names of the other programs to which a driver gives objects.
const NOT_LINKERS: [&str; 9] =
    ["as", "ar", "lib", "libtool", "lipo", "dsymutil", "llvm", "offload", "fatbinary"];
const BITCODE: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
const MAX_LIST_BYTES: u64 = 64 << 20;

/// The jobs that link host code: one, or one for each architecture of a universal binary.
pub fn among(jobs: &[Job]) -> Vec<usize> {
    let is_link = |job: &Job| {
        let name: &str = file_name(Path::new(&job.program));
        !job.arguments.first().is_some_and(|first| first.starts_with("-cc1"))
            && !name.split(['-', '.']).any(|word| NOT_LINKERS.contains(&word))
            && !device_link::is_amdgpu_linker(job)
    };
    (0..jobs.len()).filter(|&index| is_link(&jobs[index])).collect()
}

/// What a link reads that was built earlier.
pub struct Inputs {
    pub bitcode: Vec<Artifacts>,
    /// Names the user's libraries that were not found.
    pub notice: Option<String>,
}

impl Inputs {
    pub fn of(link: &Job, rerun: &Rerun<'_>) -> Result<Inputs> {
        let folder: &Path = &rerun.compilation.folder;
        let words: Vec<String> = arguments::expand(&link.arguments, folder, arguments::split)?;
        let (files, mut missing): (Vec<PathBuf>, Vec<String>) = files(&words, folder);
        let cpu: Option<&str> = arguments::joined(&words, "-plugin-opt=mcpu=");
        let takes_fat_objects: bool = arguments::has(&words, "--fat-lto-objects");
        let input = |path: PathBuf| {
            let cpu: Option<String> = cpu.map(str::to_owned);
            let object: Artifact = Artifact { name: shown(&path), path, cpu, ..Artifact::default() };
            Artifacts { before: vec![object], ..Artifacts::default() }
        };
        let is_optimized = |path: &PathBuf| has_bitcode(path) || takes_fat_objects && is_fat(path);

        // The driver's own libraries may be in folders that only the linker knows.
        let own: Vec<String> =
            arguments::expand(&rerun.compilation.arguments, folder, arguments::split).unwrap_or_default();
        let own: Vec<&str> = own.iter().flat_map(|word| word.split(',')).collect();
        missing
            .retain(|word| own.contains(&word.as_str()) || own.windows(2).any(|pair| pair.concat() == *word));
        let notice: Option<String> = (!missing.is_empty()).then(|| {
            format!(
                "The link's {} could not be found, so any bitcode there was not checked.",
                missing.join(", ")
            )
        });
        Ok(Inputs { bitcode: files.into_iter().filter(is_optimized).map(input).collect(), notice })
    }
}

/// Every file that the words name, once, and the libraries that are in no search folder.
fn files(words: &[String], folder: &Path) -> (Vec<PathBuf>, Vec<String>) {
    let words: Vec<String> = joined_to_values(&arguments::without(words, &["-o ", "-object_path_lto "]));
    let mut searched: Vec<PathBuf> = (words.iter())
        .filter_map(|word| {
            value(word, &["-L", "--library-path="]).or_else(|| coff_value(word, &["libpath:"]))
        })
        .map(|path| folder.join(path))
        .collect();
    searched.extend(arguments::value(&words, "-syslibroot").map(|root| folder.join(root).join("usr/lib")));

    let (mut files, mut missing): (Vec<PathBuf>, Vec<String>) = Default::default();
    let mut is_static: bool = false;
    let search = |names: &[String]| {
        searched.iter().flat_map(|it| names.iter().map(|name| it.join(name))).find(|path| path.is_file())
    };
    for word in &words {
        let coff: Option<&str> = coff_value(word, &["wholearchive:", "defaultlib:"]);
        if ["-static", "-Bstatic", "-Bdynamic"].contains(&word.as_str()) {
            is_static = word != "-Bdynamic";
        } else if let Some(list) = word.strip_prefix("-filelist") {
            let text: String = fs::read_text(&folder.join(list), MAX_LIST_BYTES).unwrap_or_default();
            files.extend(text.lines().map(|line| folder.join(line)));
        } else if coff.is_some() || !word.starts_with('-') {
            let name: &str = coff.unwrap_or(word);
            let name: String =
                if coff.is_some() && !name.contains('.') { format!("{name}.lib") } else { name.into() };
            let is_searched: bool = name.ends_with(".lib") || name.ends_with(".obj");
            match Some(folder.join(&name)).filter(|path| path.is_file()) {
                None if is_searched => {
                    search(&[name]).map_or_else(|| missing.push(word.clone()), |it| files.push(it))
                }
                file => files.extend(file),
            }
        } else if let Some(library) = value(word, &["-l", "--library=", "-hidden-l", "-weak-l"])
            && coff_value(word, &["libpath:"]).is_none()
        {
            search(&library_names(library, is_static))
                .map_or_else(|| missing.push(word.clone()), |it| files.push(it));
        }
    }
    let mut seen: HashSet<PathBuf> = HashSet::new();
    files.retain(|file| seen.insert(resolved(file)));
    (files, missing)
}

/// Makes one word of `-l NAME` and its like.
fn joined_to_values(words: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for word in words {
        match joined.last_mut() {
            Some(option) if ["-l", "-L", "-filelist"].contains(&option.as_str()) => *option += word,
            _ => joined.push(word.clone()),
        }
    }
    joined
}

fn value<'w>(word: &'w str, options: &[&str]) -> Option<&'w str> {
    options.iter().find_map(|option| word.strip_prefix(option))
}

/// A linker for Windows takes `/` or `-`, and any case.
fn coff_value<'w>(word: &'w str, options: &[&str]) -> Option<&'w str> {
    let word: &str = word.strip_prefix(['/', '-'])?;
    let after =
        |option: &&str| word.split_at_checked(option.len()).filter(|it| it.0.eq_ignore_ascii_case(option));
    options.iter().find_map(after).map(|(_, value)| value)
}

/// The files that `-l` may mean on any system, in the order in which linkers try them in each folder.
fn library_names(library: &str, is_static: bool) -> Vec<String> {
    if let Some(file) = library.strip_prefix(':') {
        return vec![file.to_owned()];
    }
    let shared: &[&str] = if is_static { &[] } else { &["so", "tbd", "dylib", "dll.a"] };
    (shared.iter().chain(&["a"]).map(|end| format!("lib{library}.{end}")))
        .chain([format!("{library}.lib")])
        .collect()
}

/// Whether it is bitcode, or an archive with some. Linkers pass over what a native object embeds.
fn has_bitcode(path: &Path) -> bool {
    let is_bitcode = |start: &[u8]| BITCODE.iter().any(|magic| start.starts_with(magic));
    let start: Vec<u8> = fs::start_of(path);
    if start.starts_with(b"!<thin>") {
        let contents = fs::read(path, MAX_FILE_SIZE).ok().and_then(|bytes| inlinewhy_ir::find(bytes).ok());
        let members: Vec<PathBuf> = contents.map(|contents| contents.paths).unwrap_or_default();
        return members.iter().any(|member| is_bitcode(&fs::start_of(&path.with_file_name("").join(member))));
    }
    let (true, Ok(mut file)) = (start.starts_with(b"!<arch>"), File::open(path)) else {
        return is_bitcode(&start);
    };
    // The loader says what is wrong with a damaged archive.
    let Some(members): Option<Vec<Part>> = inlinewhy_ir::parts(&file) else { return true };
    members.iter().any(|member| {
        let mut magic: [u8; 4] = [0; 4];
        let read = file.seek(SeekFrom::Start(member.range.start)).and_then(|_| file.read_exact(&mut magic));
        read.is_ok() && is_bitcode(&magic)
    })
}

/// Whether it has native code, and bitcode for LTO beside it.
fn is_fat(path: &Path) -> bool {
    fs::read(path, MAX_FILE_SIZE).is_ok_and(|bytes| memchr::memmem::find(&bytes, b".llvm.lto\0").is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_found_as_each_linker_finds_them() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("lib")).unwrap();
        for name in ["a.o", "out", "lib/libx.a", "lib/libx.so", "lib/y.lib"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        std::fs::write(folder.path().join("list"), "a.o\n").unwrap();
        let found = |words: &str| {
            let (files, missing) = files(&arguments::of(words), folder.path());
            files.iter().map(|file| file_name(file).to_owned()).chain(missing).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(found("-o out a.o ./a.o -lx -L lib -lnone"), "a.o libx.so -lnone");
        assert_eq!(found("-Llib -Bstatic -l x -Bdynamic -l:y.lib"), "libx.a y.lib");
        assert_eq!(found("-filelist list -force_load lib/libx.a"), "a.o libx.a");
        for library in ["y.lib", "/WHOLEARCHIVE:y.lib", "-defaultlib:y"] {
            assert_eq!(found(&format!("-out:out -libpath:lib {library}")), "y.lib");
        }
    }
}
