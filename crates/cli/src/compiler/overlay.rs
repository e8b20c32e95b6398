//! Edited sources that a compiler reads in place of the user's, which are not touched.
//!
//! Clang is told of each file. rustc cannot be, so it runs in a shadow of the file system: real folders
//! down to the edited files, and links for all else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::util::fs::{files_in, resolved};
use crate::util::process::Scratch;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overlay {
    /// Stands for the top of the file system.
    top: PathBuf,
    /// The digest of each file's new text, by its path with links followed.
    files: BTreeMap<PathBuf, u64>,
}

impl Overlay {
    /// It lasts as long as `scratch`.
    pub fn new(texts: &BTreeMap<PathBuf, Vec<u8>>, scratch: &Scratch) -> Result<Overlay> {
        let files = texts.iter().map(|(path, text)| (path.clone(), xxh3_64(text)));
        let overlay: Overlay = Overlay { top: resolved(scratch.path()), files: files.collect() };
        for (path, text) in texts {
            let copy: PathBuf = overlay.shadow(path);
            (fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::write(&copy, text)))
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
        Ok(overlay)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Stands for the edits to these files; `None` when they have none.
    pub fn digest_of<'p>(&self, files: impl IntoIterator<Item = &'p PathBuf>) -> Option<u64> {
        if self.is_empty() {
            return None;
        }
        let digests = files.into_iter().filter_map(|file| self.files.get(&resolved(file)));
        digests.copied().reduce(u64::wrapping_add)
    }

    /// Where a compiler finds a file.
    pub fn place_of(&self, file: &Path) -> PathBuf {
        let real: PathBuf = resolved(file);
        if self.files.contains_key(&real) { self.shadow(&real) } else { real }
    }

    /// The user's own path for one that may be in the shadow.
    pub fn original(&self, file: PathBuf) -> PathBuf {
        let edited = self.files.keys().find(|real| resolved(&file) == self.shadow(real));
        edited.cloned().unwrap_or_else(|| {
            if self.is_empty() || !file.starts_with(&self.top) { file } else { resolved(&file) }
        })
    }

    /// For `clang -cc1`, which keeps the files' own names.
    pub fn for_clang(&self) -> impl Iterator<Item = String> {
        let pair = |file: &PathBuf| format!("{};{}", file.display(), self.shadow(file).display());
        self.files.keys().flat_map(move |file| ["-remap-file".to_owned(), pair(file)])
    }

    /// Makes the shadow in which a rustc of `folder` can run. The folders of its known `sources` are real
    /// too, since a `..` or a link in one may lead to an edited file.
    pub fn prepare_for_rustc(&self, folder: &Path, sources: impl Iterator<Item = PathBuf>) -> Result<()> {
        let folder: PathBuf = resolved(folder);
        let root: &Path = folder.ancestors().last().unwrap_or(&folder);
        let folders: BTreeSet<PathBuf> = sources.map(|file| folder.join(file).with_file_name("")).collect();
        let mut folders =
            folders.iter().map(|it| resolved(it)).filter(|it| it.is_dir()).chain([folder.clone()]);
        (folders
            .try_for_each(|it| fs::create_dir_all(self.shadow(&it)))
            .and_then(|()| self.link_the_rest(root)))
        .context("cannot link to the sources from a scratch folder")
    }

    /// Moves a command of rustc into the shadow, and returns its folder there. The IR has the real paths.
    pub fn for_rustc(&self, folder: &Path, words: &mut Vec<String>) -> PathBuf {
        for word in words.iter_mut().filter(|word| word.ends_with(".rs") && Path::new(word).is_absolute()) {
            *word = self.shadow(Path::new(word)).display().to_string();
        }
        let folder: PathBuf = resolved(folder);
        let root: &Path = folder.ancestors().last().unwrap_or(&folder);
        words.push(format!("--remap-path-prefix={}={}", self.shadow(root).display(), root.display()));
        self.shadow(&folder)
    }

    fn shadow(&self, path: &Path) -> PathBuf {
        let mut shadow: PathBuf = self.top.clone();
        for part in path.components() {
            match part {
                Component::Prefix(drive) => {
                    shadow.push(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], ""));
                }
                Component::RootDir => {}
                part => shadow.push(part),
            }
        }
        shadow
    }

    /// Never goes through a link, so it writes in no folder of the user's.
    fn link_the_rest(&self, folder: &Path) -> io::Result<()> {
        let shadow: PathBuf = self.shadow(folder);
        for below in files_in(&shadow).iter().filter(|path| !path.is_symlink() && path.is_dir()) {
            self.link_the_rest(&folder.join(below.file_name().unwrap_or_default()))?;
        }
        for real in files_in(folder) {
            // The user's own link may lead to an edited file.
            let target: PathBuf =
                if real.is_symlink() { self.shadow(&resolved(&real)) } else { real.clone() };
            match link(&real, &target, &self.shadow(&real)) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn link(_: &Path, target: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

#[cfg(windows)]
fn link(real: &Path, target: &Path, name: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if real.is_dir() { symlink_dir(target, name) } else { symlink_file(target, name) }
}
