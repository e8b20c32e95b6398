//! The files that a compiler wrote for us, and `--keep`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use inlinewhy_core::CompileFlags;
use serde::{Deserialize, Serialize};

use super::product::Product;
use super::reads::Reads;
use crate::input::origin::{Link, Origin, REMARKS_FOLDER, STAGE_FOLDERS};
use crate::input::walk::InputFile;
use crate::util::fs::{file_name, has_extension};

/// What one command gave. A failed one may still have IR, which often explains the failure.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Compiled {
    pub builds: Vec<Artifacts>,
    pub notices: Vec<String>,
    /// Whether it compiles host code with `-flto`, and does not link it.
    pub awaits_lto: bool,
    pub reads: Reads,
    pub product: Option<Product>,
    #[serde(skip)]
    pub failure: Option<anyhow::Error>,
}

impl Compiled {
    /// The path of each file of IR and each log, as often as it is named.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let artifacts = self.builds.iter_mut().flat_map(Artifacts::each_mut);
        artifacts.flat_map(|it| it.remarks.iter_mut().chain([&mut it.path]))
    }
}

/// The files of one translation unit, crate or link.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Artifacts {
    /// The IR before inlining, where forced inlines are still to be seen.
    pub before: Vec<Artifact>,
    /// The IR after it, where a call is a fact. Empty when the compiler did not get that far.
    pub after: Vec<Artifact>,
    pub link: Link,
    /// See [`Origin::is_superseded`].
    pub is_superseded: bool,
    /// See [`Origin::entries`].
    pub entries: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Artifact {
    /// What reports call it: the source, since the file itself is ours and may be gone by then.
    pub name: String,
    pub path: PathBuf,
    /// What the driver gave to LLVM.
    pub cpu: Option<String>,
    pub amdgpu_max_blocks: Option<u32>,
    pub flags: Option<CompileFlags>,
    /// See [`Origin::remarks`].
    pub remarks: Vec<PathBuf>,
}

impl Artifacts {
    /// Several units as one program.
    pub fn linked(units: Vec<Artifacts>) -> Artifacts {
        let mut whole: Artifacts = Artifacts { link: Link::Program, ..Artifacts::default() };
        for unit in units {
            // Flags would vouch that the inliner has run.
            let stand_ins = unit.before.iter().map(|it| Artifact { flags: None, ..it.clone() });
            whole.after.extend(if unit.after.is_empty() { stand_ins.collect() } else { unit.after });
            whole.before.extend(unit.before);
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
                    is_beside: false,
                    is_optimized,
                    files_in_stage: stage.len(),
                    cpu: artifact.cpu.clone(),
                    amdgpu_max_blocks: artifact.amdgpu_max_blocks,
                    flags: artifact.flags.clone(),
                    remarks: artifact.remarks.clone(),
                    entries: self.entries.clone(),
                }),
            })
        });
        files.collect()
    }

    /// Copies the files into `folder`, with names that start with that of the `build`.
    pub fn keep(&self, folder: &Path, build: &str) -> Result<()> {
        let copy = |path: &Path, name: &str, part: &str, index: usize| -> Result<PathBuf> {
            let words: Vec<&str> = (name.rsplit(['/', '\\']).next().unwrap_or_default())
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .filter(|word| !word.is_empty())
                .collect();
            let copy: PathBuf = (folder.join(part).join(format!("{build}-{index}-{}", words.join("-"))))
                .with_extension(path.extension().unwrap_or_default());
            (fs::create_dir_all(folder.join(part)).and_then(|()| fs::copy(path, &copy)))
                .with_context(|| format!("cannot write {}", copy.display()))?;
            Ok(copy)
        };
        let mut logs: HashMap<PathBuf, PathBuf> = HashMap::new();
        let indexes = (0..self.before.len()).chain(0..self.after.len());
        for (index, InputFile { path, name, origin, .. }) in indexes.zip(self.files(build)) {
            let mut origin: Origin = origin.unwrap_or_default();
            for log in &mut origin.remarks {
                if !logs.contains_key(log) {
                    let kept: PathBuf = copy(log, &name, REMARKS_FOLDER, logs.len())?;
                    logs.insert(log.clone(), file_name(&kept).into());
                }
                *log = logs[log].clone();
            }
            let kept: PathBuf = copy(&path, &name, STAGE_FOLDERS[usize::from(origin.is_optimized)], index)?;
            origin.keep(&kept).with_context(|| format!("cannot write {}", kept.display()))?;
        }
        Ok(())
    }

    /// The files of both stages.
    pub fn each_mut(&mut self) -> impl Iterator<Item = &mut Artifact> {
        self.before.iter_mut().chain(&mut self.after)
    }

    /// Says that a log has the next remarks on all of this code.
    pub fn add_remarks(&mut self, log: &Path) {
        self.each_mut().for_each(|artifact| artifact.remarks.push(log.to_owned()));
    }
}

/// Refuses a folder for `--keep` that holds anything: nothing is overwritten, and nothing stale is left.
pub fn prepare_to_keep(folder: &Path) -> Result<()> {
    let mut entries: fs::ReadDir = (fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder)))
        .with_context(|| format!("--keep {}", folder.display()))?;
    ensure!(entries.next().is_none(), "--keep {}: the folder is not empty", folder.display());
    Ok(())
}
