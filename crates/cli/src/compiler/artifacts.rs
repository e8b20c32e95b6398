//! The files that a compiler wrote for us, and `--keep`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::input::origin::{Link, Origin, STAGE_FOLDERS};
use crate::input::walk::InputFile;
use crate::util::fs::has_extension;

/// What one command gave. A failed one may still have IR, which often explains the failure.
#[derive(Debug, Default)]
pub struct Compiled {
    pub builds: Vec<Artifacts>,
    pub notices: Vec<String>,
    /// Whether it compiles host code with `-flto`, and does not link it.
    pub awaits_lto: bool,
    pub failure: Option<anyhow::Error>,
}

/// The files of one translation unit, crate or link.
#[derive(Debug, Default)]
pub struct Artifacts {
    /// The IR before inlining, where forced inlines are still to be seen.
    pub before: Vec<Artifact>,
    /// The IR after it, where a call is a fact. Empty when the compiler did not get that far.
    pub after: Vec<Artifact>,
    /// The inliner's remarks, when they were asked for or are needed.
    pub remarks: Vec<Artifact>,
    /// Whether the IR alone would hide a refusal, as it does those of AMDGPU's block limit.
    pub needs_remarks: bool,
    pub link: Link,
    /// See [`Origin::is_superseded`].
    pub is_superseded: bool,
    /// See [`Origin::entries`].
    pub entries: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Artifact {
    /// What reports call it: the source, since the file itself is ours and may be gone by then.
    pub name: String,
    pub path: PathBuf,
    /// What the driver gave to LLVM.
    pub cpu: Option<String>,
    pub amdgpu_max_blocks: Option<u32>,
}

impl Artifacts {
    /// Several units as one program.
    pub fn linked(units: Vec<Artifacts>) -> Artifacts {
        let mut whole: Artifacts = Artifacts { link: Link::Program, ..Artifacts::default() };
        for unit in units {
            whole.after.extend(if unit.after.is_empty() { unit.before.clone() } else { unit.after });
            whole.before.extend(unit.before);
            whole.remarks.extend(unit.remarks);
            whole.needs_remarks |= unit.needs_remarks;
        }
        whole
    }

    /// The IR, as the input of a build with this name.
    pub fn files(&self, build: &str) -> Vec<InputFile> {
        let stages = [(false, &self.before), (true, &self.after)].into_iter();
        let files = stages.flat_map(|(is_optimized, stage)| {
            stage.iter().map(move |artifact| InputFile {
                path: artifact.path.clone(),
                name: artifact.name.clone(),
                bytes: artifact.path.metadata().map_or(0, |metadata| metadata.len()),
                // The objects and archives of a link need not hold bitcode.
                is_optional: !has_extension(&artifact.path, &["bc"]),
                origin: Some(Origin {
                    build: build.to_owned(),
                    kept_in: PathBuf::new(),
                    link: self.link,
                    is_superseded: self.is_superseded,
                    is_optimized,
                    files_in_stage: stage.len(),
                    cpu: artifact.cpu.clone(),
                    amdgpu_max_blocks: artifact.amdgpu_max_blocks,
                    entries: self.entries.clone(),
                }),
            })
        });
        files.collect()
    }

    /// Copies the files into `folder`, with names that start with that of the `build`.
    pub fn keep(&self, folder: &Path, build: &str) -> Result<()> {
        let mut origins = self.files(build).into_iter().filter_map(|file| file.origin);
        let [before, after]: [&str; 2] = STAGE_FOLDERS;
        for (stage, artifacts) in [(before, &self.before), (after, &self.after), ("remarks", &self.remarks)] {
            for (index, artifact) in artifacts.iter().enumerate() {
                let words: Vec<&str> = (artifact.name.rsplit(['/', '\\']).next().unwrap_or_default())
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .filter(|word| !word.is_empty())
                    .collect();
                let copy: PathBuf = (folder.join(stage).join(format!("{build}-{index}-{}", words.join("-"))))
                    .with_extension(artifact.path.extension().unwrap_or_default());
                (fs::create_dir_all(folder.join(stage)).and_then(|()| fs::copy(&artifact.path, &copy)))
                    .and_then(|_| origins.next().map_or(Ok(()), |origin| origin.keep(&copy)))
                    .with_context(|| format!("cannot write {}", copy.display()))?;
            }
        }
        Ok(())
    }

    /// Saves what the compiler `said` in `folder`, as the remarks.
    pub(super) fn add_remarks(&mut self, folder: &Path, said: &str) -> Result<()> {
        let path: PathBuf = folder.join("remarks.txt");
        fs::write(&path, said).with_context(|| format!("cannot write {}", path.display()))?;
        self.remarks.extend(self.before.first().map(|first| Artifact { path, ..first.clone() }));
        Ok(())
    }
}

/// Refuses a folder for `--keep` that holds anything: nothing is overwritten, and nothing stale is left.
pub fn prepare_to_keep(folder: &Path) -> Result<()> {
    let mut entries: fs::ReadDir = (fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder)))
        .with_context(|| format!("--keep {}", folder.display()))?;
    ensure!(entries.next().is_none(), "--keep {}: the folder is not empty", folder.display());
    Ok(())
}
