//! What a compiler's command says about a file of IR that it wrote. `--keep` saves that too, so that
//! the file is later judged in the same way.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use inlinewhy_core::CompileFlags;
use inlinewhy_ir::Module;
use serde::{Deserialize, Serialize};

use crate::util::fs::{self, file_name};

/// The folders that `--keep` makes for the IR before inlining, and after it.
pub const STAGE_FOLDERS: [&str; 2] = ["before", "after"];
pub const REMARKS_FOLDER: &str = "remarks";
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The same for the files of one compilation or link, which are judged together.
    pub build: String,
    /// Where `--keep` put that build.
    #[serde(skip)]
    pub kept_in: PathBuf,
    pub link: Link,
    /// Whether a link optimises this code again, and is checked too.
    pub is_superseded: bool,
    /// Whether it is from another build, and is here only for the functions that it defines.
    #[serde(skip)]
    pub is_beside: bool,
    /// Whether the inliner has run.
    pub is_optimized: bool,
    /// How many files the build has at this stage.
    pub files_in_stage: usize,
    /// The processor that the driver gave to LLVM.
    pub cpu: Option<String>,
    pub amdgpu_max_blocks: Option<u32>,
    pub flags: Option<CompileFlags>,
    /// The logs of all that the compiler said about inlining this code, in order. `--keep` saves only their names.
    pub remarks: Vec<PathBuf>,
    /// When there are any, only these symbols are visible, and only what they lead to is judged.
    pub entries: Vec<String>,
}

/// How LLVM can inline from one file of a build into another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    #[default]
    None,
    Program,
    /// The files are the codegen units of a Rust crate.
    Crate,
}

impl Origin {
    pub fn build_id(&self) -> (&Path, &str) {
        (&self.kept_in, &self.build)
    }

    /// Cuts a module of the file down to its [`Origin::entries`].
    pub fn narrow(&self, module: &mut Module) {
        if !self.entries.is_empty() {
            let names: HashSet<&str> = self.entries.iter().map(String::as_str).collect();
            let entries = module.symbols().filter(|(_, symbol)| names.contains(&*symbol.name));
            module.internalize(&Vec::from_iter(entries.map(|(id, _)| id)));
        }
    }

    /// The origin of a file that `--keep` saved; `None` for any other.
    pub fn of_kept(file: &Path) -> io::Result<Option<Origin>> {
        let Some(record) = record_of(file).filter(|record| record.exists()) else { return Ok(None) };
        let mut origin: Origin = serde_json::from_str(&fs::decode(&fs::read(&record, MAX_BYTES)?))?;
        origin.kept_in = record.with_file_name("");
        let folder: PathBuf = origin.kept_in.with_file_name(REMARKS_FOLDER);
        origin.remarks.iter_mut().for_each(|log| *log = folder.join(file_name(log)));
        // A part of them would tell only a part of what became of a call.
        if !origin.remarks.iter().all(|log| log.is_file()) {
            origin.remarks.clear();
        }
        Ok(Some(origin))
    }

    pub fn keep(&self, file: &Path) -> io::Result<()> {
        let record: PathBuf = record_of(file).ok_or(io::ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(record.with_file_name(""))?;
        std::fs::write(record, serde_json::to_vec(self)?)
    }
}

/// In a folder of its own, so that `after/*` is only IR.
fn record_of(file: &Path) -> Option<PathBuf> {
    let file: PathBuf = fs::absolute(file);
    let folder: &Path = file.parent().filter(|folder| STAGE_FOLDERS.contains(&file_name(folder)))?;
    Some(folder.with_file_name("origins").join(format!("{}-{}.origin", file_name(folder), file_name(&file))))
}

/// Puts together the items of each compiler's build, and leaves every other on its own.
pub fn group_by_build<T>(items: Vec<T>, origin: impl Fn(&T) -> Option<&Origin>) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut slots: HashMap<(PathBuf, String), usize> = HashMap::new();
    for item in items {
        let id = origin(&item).map(|origin| (origin.kept_in.clone(), origin.build.clone()));
        let slot: usize = id.map_or(groups.len(), |id| *slots.entry(id).or_insert(groups.len()));
        match groups.get_mut(slot) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
