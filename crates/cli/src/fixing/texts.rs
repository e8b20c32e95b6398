//! The sources as they were read, with edits in memory, and the one place that replaces them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use tempfile::NamedTempFile;

use crate::util::fs::{self as files, describe, resolved, shown};
use crate::util::process;

/// Replaces some bytes of a file, whose path has its links followed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Splice {
    pub file: PathBuf,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// Each file as it was when its edits were worked out.
#[derive(Debug, Default)]
pub struct Originals(BTreeMap<PathBuf, Vec<u8>>);

/// Some files with their edits.
#[derive(Debug, Default)]
pub struct Edited {
    pub old: BTreeMap<PathBuf, Vec<u8>>,
    pub new: BTreeMap<PathBuf, Vec<u8>>,
    splices: BTreeSet<Splice>,
}

impl Splice {
    /// Equal ones are one edit, and insertions at one place follow each other.
    pub fn overlaps(&self, other: &Splice) -> bool {
        self != other && self.file == other.file && self.start < other.end && other.start < self.end
    }
}

impl Originals {
    pub fn new(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Originals {
        Originals(files.into_iter().map(|(name, text)| (resolved(Path::new(&name)), text)).collect())
    }

    /// Adds the files that are new. False if another was read with different contents.
    pub fn extend(&mut self, more: Originals) -> bool {
        more.0.into_iter().all(|(file, text)| *self.0.entry(file).or_insert_with(|| text.clone()) == text)
    }

    /// Says why an edit cannot be made.
    pub fn admit(&self, Splice { file, start, end, .. }: &Splice) -> Result<()> {
        ensure!(!is_locked(file), "{} is read-only", shown(file));
        let fits: bool = self.0.get(file).is_some_and(|text| start <= end && *end <= text.len());
        ensure!(fits, "{} changed after it was read", shown(file));
        Ok(())
    }

    /// The splices must have been admitted.
    pub fn edited<'s>(&self, splices: impl IntoIterator<Item = &'s Splice>) -> Edited {
        let mut edited: Edited =
            Edited { splices: splices.into_iter().cloned().collect(), ..Edited::default() };
        let sorted: Vec<&Splice> = edited.splices.iter().collect();
        for in_file in sorted.chunk_by(|one, other| one.file == other.file) {
            let old: &Vec<u8> = &self.0[&in_file[0].file];
            let (mut new, mut done): (Vec<u8>, usize) = (Vec::new(), 0);
            for splice in in_file {
                new.extend([&old[done..splice.start.max(done)], splice.text.as_bytes()].concat());
                done = done.max(splice.end);
            }
            new.extend(&old[done..]);
            edited.old.insert(in_file[0].file.clone(), old.clone());
            edited.new.insert(in_file[0].file.clone(), new);
        }
        edited
    }
}

/// A rename would replace a file that its owner has locked.
fn is_locked(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|metadata| metadata.permissions().readonly())
}

impl Edited {
    /// Where the end of a line of the old file is in the new one.
    pub fn line_after(&self, file: &Path, line: u32) -> u32 {
        let Some(old) = self.old.get(file) else { return line };
        let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
        let end: usize =
            memchr::memchr_iter(b'\n', old).nth(line.saturating_sub(1) as usize).unwrap_or(old.len());
        let earlier = self.splices.iter().filter(|splice| splice.file == file && splice.end <= end);
        let moved: usize = earlier.fold(line as usize, |line, splice| {
            (line + breaks(splice.text.as_bytes())).saturating_sub(breaks(&old[splice.start..splice.end]))
        });
        u32::try_from(moved).unwrap_or(line)
    }

    /// The line of the old file that has become this one; `None` for a line that an edit added.
    pub fn line_before(&self, file: &Path, line: u32) -> Option<u32> {
        let Some(old) = self.old.get(file) else { return Some(line) };
        let lines: Vec<u32> = (1..).take(memchr::memchr_iter(b'\n', old).count() + 1).collect();
        let first: usize = lines.partition_point(|&old| self.line_after(file, old) < line);
        lines[first..].iter().copied().take_while(|&old| self.line_after(file, old) == line).last()
    }

    /// Replaces all the files, or none: the edits were proved together.
    pub fn write(&self) -> Result<()> {
        process::uninterrupted(|| {
            let failure = |file: &Path, error: &std::io::Error| {
                anyhow!("cannot replace {}: {}; no file was changed", shown(file), describe(error))
            };
            let stage = |texts: &BTreeMap<PathBuf, Vec<u8>>| -> Result<Vec<NamedTempFile>> {
                texts.iter().map(|(file, text)| staged(file, text).map_err(|it| failure(file, &it))).collect()
            };
            let (new, spare): (Vec<NamedTempFile>, Vec<NamedTempFile>) =
                (stage(&self.new)?, stage(&self.old)?);
            for (file, old) in &self.old {
                let is_same: bool =
                    !is_locked(file) && files::read(file, old.len() as u64).is_ok_and(|now| now == *old);
                ensure!(is_same, "{} changed while its fixes were proved; no file was changed", shown(file));
            }
            for (done, (file, text)) in self.new.keys().zip(new).enumerate() {
                if let Err(error) = text.persist(file) {
                    self.old.keys().zip(spare).take(done).for_each(|(file, old)| _ = old.persist(file));
                    return Err(failure(file, &error.error));
                }
            }
            Ok(())
        })
    }
}

/// The text on the disk, beside the file that it is to replace.
fn staged(file: &Path, text: &[u8]) -> std::io::Result<NamedTempFile> {
    let staged: NamedTempFile = files::write_beside(file, |out| out.write_all(text))?;
    // As root in a container, we must not take the file from its owner. Others may be unable to give it back.
    #[cfg(unix)]
    if let Ok(metadata) = fs::metadata(file) {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(staged.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    staged.as_file().sync_all().map(|()| staged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(edits: &[(&Path, usize, usize, &str)]) -> Edited {
        let splice = |&(file, start, end, text): &(&Path, _, _, &str)| Splice {
            file: file.to_owned(),
            start,
            end,
            text: text.to_owned(),
        };
        let originals =
            Originals(edits.iter().map(|it| (it.0.to_owned(), fs::read(it.0).unwrap())).collect());
        originals.edited(&Vec::from_iter(edits.iter().map(splice)))
    }

    #[test]
    fn lines_move_with_the_edits() {
        let folder = tempfile::tempdir().unwrap();
        let file = &folder.path().join("a");
        fs::write(file, "a\nb\nc\nd").unwrap();
        let edited = edited(&[(file, 2, 2, "x\ny\n"), (file, 4, 6, ""), (file, 2, 2, "x\ny\n")]);
        assert_eq!(edited.new[file], b"a\nx\ny\nb\nd");
        assert_eq!([1, 2, 4].map(|line| edited.line_after(file, line)), [1, 4, 5]);
        assert_eq!([1, 2, 4].map(|line| edited.line_before(file, line)), [Some(1), None, Some(2)]);
    }

    #[test]
    fn one_changed_file_stops_all_the_writes() {
        let folder = tempfile::tempdir().unwrap();
        let [one, other] = &["a", "b"].map(|name| folder.path().join(name));
        [one, other].iter().for_each(|file| fs::write(file, "old").unwrap());
        let edited = edited(&[(one, 0, 3, "new"), (other, 0, 3, "new")]);
        fs::write(other, "own").unwrap();
        assert!(edited.write().unwrap_err().to_string().contains("changed while"));
        assert_eq!([one, other].map(|file| fs::read_to_string(file).unwrap()), ["old", "own"]);
        assert_eq!(files::files_in(folder.path()).len(), 2);
    }
}
