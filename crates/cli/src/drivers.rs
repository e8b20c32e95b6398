//! From source to IR: reruns the user's own build into a folder of ours, and checks what it wrote.

pub mod cargo;
mod clang;
pub mod compile;
pub mod database;
mod dead_code;
mod judge;
mod process;
mod rustc;
mod words;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// The IR of one translation unit, crate or link.
#[derive(Debug, Clone, Default)]
struct Ir {
    /// Before inlining, where forced inlines are still to be seen.
    before: Vec<Part>,
    /// After inlining, where a call is a fact. Empty when the compiler did not get that far.
    after: Vec<Part>,
    /// Whether LLVM can inline from one part into another.
    is_linked: bool,
    /// Whether the parts are all the codegen units of a Rust crate.
    is_crate: bool,
    /// Whether a link optimises this code again, and is checked too. The calls that stay are then
    /// the link's to report.
    is_superseded: bool,
    /// The processor that the driver gave to LLVM.
    cpu: Option<String>,
    amdgpu_max_blocks: Option<u32>,
    /// The inliner's remarks, when they were asked for.
    remarks: Vec<Part>,
}

/// One file that a compiler wrote.
#[derive(Debug, Clone)]
struct Part {
    /// What reports call it: the source, since the file itself is ours and may be gone by then.
    name: String,
    path: PathBuf,
}

impl Ir {
    /// Copies the files into `folder`, with names that start with `number`.
    fn keep(&self, folder: &Path, number: &str) -> Result<()> {
        for (stage, parts) in [("before", &self.before), ("after", &self.after), ("remarks", &self.remarks)] {
            for (index, part) in parts.iter().enumerate() {
                let words: Vec<&str> = (part.name.rsplit(['/', '\\']).next().unwrap_or_default())
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .filter(|word| !word.is_empty())
                    .collect();
                let copy: PathBuf =
                    (folder.join(stage).join(format!("{number}-{index}-{}", words.join("-"))))
                        .with_extension(part.path.extension().unwrap_or_default());
                (fs::create_dir_all(folder.join(stage)).and_then(|()| fs::copy(&part.path, &copy)))
                    .with_context(|| format!("cannot write {}", copy.display()))?;
            }
        }
        Ok(())
    }
}

/// Refuses a folder for `--keep` that holds anything: nothing is overwritten, and nothing stale is left.
fn prepare_to_keep(folder: Option<&Path>) -> Result<()> {
    let Some(folder) = folder else { return Ok(()) };
    let mut entries: fs::ReadDir = (fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder)))
        .with_context(|| format!("--keep {}", folder.display()))?;
    anyhow::ensure!(entries.next().is_none(), "--keep {}: the folder is not empty", folder.display());
    Ok(())
}

/// The path with links and dots resolved, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let whole: PathBuf = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
    let existing = |above: &Path| {
        let rest: &Path = whole.strip_prefix(above).ok()?;
        Some(fs::canonicalize(above).ok()?.components().chain(rest.components()).collect())
    };
    whole.ancestors().find_map(existing).unwrap_or_else(|| whole.clone())
}

/// A path as a report shows it: relative when it is under the current folder.
fn shown(path: &Path) -> String {
    let (path, current): (PathBuf, PathBuf) =
        (resolved(path), resolved(&env::current_dir().unwrap_or_default()));
    path.strip_prefix(current).unwrap_or(&path).display().to_string()
}

/// The files in a folder, by name.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
