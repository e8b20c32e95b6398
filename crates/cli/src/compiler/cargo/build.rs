//! Runs `cargo build` in a target folder of our own, and ties each artifact to the IR that it came from.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::{Artifact, Message};

use super::workspace::{self, Workspace};
use super::wrapper::{self, Orders, Record, Stamp};
use crate::compiler::artifacts::{self, Artifacts};
use crate::compiler::command::Rejected;
use crate::compiler::overlay::Overlay;
use crate::compiler::product::Product;
use crate::compiler::{remarks, rustc};
use crate::util::fs::{file_name, files_in, shown};
use crate::util::process;

/// One crate of the program.
#[derive(Debug)]
pub struct Unit {
    /// Holds its IR.
    pub folder: PathBuf,
    pub record: Record,
    /// Whether it was asked for, and is not only something's dependency.
    pub is_root: bool,
}

#[derive(Debug)]
pub struct Build {
    /// Without what only build scripts and procedural macros use.
    pub units: Vec<Unit>,
    pub failure: Option<anyhow::Error>,
    /// Keeps another run from rebuilding what this one reads.
    _lock: fs::File,
}

impl Unit {
    /// When the build `has_lto`, a link optimises its libraries again.
    pub fn artifacts(&self, has_lto: bool) -> Artifacts {
        let Record { folder, source, cpu, flags, inlines_between_units, has_succeeded, .. } = &self.record;
        let (files, name): (Vec<PathBuf>, String) = (files_in(&self.folder), shown(&folder.join(source)));
        let mut ir: Artifacts =
            rustc::saved(&files, &name, cpu.clone(), flags, *inlines_between_units, *has_succeeded);
        ir.is_superseded = has_lto && self.record.awaits_lto && !self.is_root;
        self.remarks().inspect(|log| ir.add_remarks(log));
        ir
    }

    /// Cargo has linked all that needs it, so the symbols are left out.
    pub fn product(&self) -> Product {
        let mut product: Product = Product { warnings: self.record.warnings.clone(), ..Product::default() };
        self.record.outputs.iter().for_each(|stamp| product.add_file(&stamp.path));
        Product { defined: Vec::new(), undefined: Vec::new(), ..product }
    }

    pub fn remarks(&self) -> Option<PathBuf> {
        (self.record.has_ir && self.record.has_succeeded).then(|| self.folder.join(remarks::FILE_NAME))
    }

    /// The part of a library's extra IR that a user of `entries` would compile.
    pub fn unused_artifacts(&self, ir: &Path, entries: &[String]) -> Artifacts {
        let name: String =
            format!("{} (#[inline] code)", shown(&self.record.folder.join(&self.record.source)));
        let artifact = artifacts::Artifact {
            name,
            path: ir.to_owned(),
            cpu: self.record.cpu.clone(),
            ..Default::default()
        };
        Artifacts { before: vec![artifact], entries: entries.to_vec(), ..Artifacts::default() }
    }
}

pub fn run(
    workspace: &Workspace,
    flags: &[String],
    with_dependencies: bool,
    overlay: &Overlay,
    quiet: bool,
) -> Result<Build> {
    let top: &Path = &workspace.target_folder;
    let lock: fs::File = lock(top).with_context(|| format!("cannot use {}", top.display()))?;
    let orders: Orders = Orders {
        run: SystemTime::now(),
        top: top.to_owned(),
        members: workspace.packages.iter().map(|package| workspace::folder_of(package).to_owned()).collect(),
        with_dependencies,
        inner: env::var_os("RUSTC_WRAPPER").filter(|wrapper| !wrapper.is_empty()).map(PathBuf::from),
        overlay: overlay.clone(),
    };
    let records: Vec<Record> =
        files_in(&orders.units_folder()).iter().filter_map(|it| record_in(it)).map(|it| it.1).collect();
    if !overlay.is_empty() {
        overlay.prepare_for_rustc(&workspace.root, records.iter().flat_map(|it| it.sources.clone()))?;
    }
    forget_other_edits(&records, overlay).with_context(|| format!("cannot use {}", top.display()))?;
    let wrapper: PathBuf =
        wrapper::install(&orders).with_context(|| format!("cannot use {}", top.display()))?;
    // Cargo may find a crate fresh whose IR we lack, as after a first `--deps`. It is then made to build it.
    for _ in 0..3 {
        let output: Output = cargo_build(workspace, &orders, &wrapper, flags, quiet)?;
        let has_succeeded: bool = output.status.success();
        let Some(units) = units(&output.stdout, &orders, has_succeeded) else {
            fs::remove_dir_all(orders.build_folder())
                .with_context(|| format!("cannot clear {}", top.display()))?;
            continue;
        };
        sweep(&units, &orders);
        let is_wanted = |unit: &&Unit| orders.wants_ir_of(&unit.record.package);
        let lacking: Vec<&Unit> = units.iter().filter(is_wanted).filter(|unit| !unit.record.has_ir).collect();
        if lacking.is_empty() || !has_succeeded {
            let said: String = String::from_utf8_lossy(&output.stderr).into_owned();
            let failure = (!has_succeeded).then(|| Rejected::new(said, &output.status.to_string()).into());
            return Ok(Build { units, failure, _lock: lock });
        }
        for stamp in lacking.iter().flat_map(|unit| &unit.record.outputs) {
            let _ = fs::remove_file(&stamp.path);
        }
    }
    bail!("cargo built the crates without calling inlinewhy as its RUSTC_WRAPPER, so there is no IR")
}

/// Cargo sees only the user's files, so it would find a crate fresh that was built with other edits than
/// this build has. Without its outputs, it builds the crate again, and all that use it.
fn forget_other_edits(records: &[Record], overlay: &Overlay) -> std::io::Result<()> {
    for record in records {
        if record.edits != overlay.digest_of(&record.sources) {
            let outputs = record.outputs.iter().map(|stamp| &stamp.path);
            outputs.filter(|path| path.exists()).try_for_each(fs::remove_file)?;
        }
    }
    Ok(())
}

fn record_in(folder: &Path) -> Option<(PathBuf, Record)> {
    Some((folder.to_owned(), serde_json::from_slice(&fs::read(folder.join(wrapper::RECORD)).ok()?).ok()?))
}

fn lock(top: &Path) -> std::io::Result<fs::File> {
    fs::create_dir_all(top)?;
    let file: fs::File = fs::File::create(top.join("lock"))?;
    // As cargo does, go on without it on a file system that has no locks.
    #[cfg(unix)]
    if rustix::fs::flock(&file, rustix::fs::FlockOperation::NonBlockingLockExclusive)
        == Err(rustix::io::Errno::WOULDBLOCK)
    {
        crate::util::stderr::print_status("Waiting for another `cargo inlinewhy` to finish.");
        rustix::fs::flock(&file, rustix::fs::FlockOperation::LockExclusive)?;
    }
    // Cargo marks only a target folder that it makes itself.
    if !top.join(".gitignore").exists() {
        fs::write(top.join(".gitignore"), "*\n")?;
    }
    Ok(file)
}

/// Build scripts and servers inherit cargo's environment, so all that can be a flag is one.
fn cargo_build(
    workspace: &Workspace,
    orders: &Orders,
    wrapper: &Path,
    flags: &[String],
    quiet: bool,
) -> Result<Output> {
    let mut command: Command = workspace.start.cargo("build");
    command.args(["--message-format=json-render-diagnostics", "--target-dir"]).arg(orders.build_folder());
    if workspace.has_build_folder {
        let folder: toml::Value = orders.build_folder().display().to_string().into();
        command.arg(format!("--config=build.build-dir={folder}"));
    }
    if quiet {
        // Unlike `--quiet`, these clash with none of the user's flags.
        let settings: [&str; 3] = ["quiet=true", "verbose=false", "color='never'"];
        command.args(settings.map(|setting| format!("--config=term.{setting}")));
    }
    command.args(flags).env("RUSTC_WRAPPER", wrapper);
    process::run(command.stderr(if quiet { Stdio::piped() } else { Stdio::inherit() }))
}

/// The crates of this build, or `None` when the record of one is lost.
fn units(messages: &[u8], orders: &Orders, has_succeeded: bool) -> Option<Vec<Unit>> {
    let mut known: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for folder in files_in(&orders.units_folder()) {
        known
            .entry(file_name(&folder).split('-').next().unwrap_or_default().to_owned())
            .or_default()
            .push(folder);
    }
    let artifacts = Message::parse_stream(messages).filter_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
        _ => None,
    });
    let is_code = |Artifact { target, .. }: &Artifact| {
        !target.is_custom_build()
            && !target.is_proc_macro()
            && !target.name.replace('-', "_").starts_with("build_script_")
    };

    let mut units: Vec<Unit> = Vec::new();
    for artifact in artifacts.filter(is_code) {
        let candidates: &Vec<PathBuf> = known.get(&artifact.target.name.replace('-', "_"))?;
        let mut records: Vec<(PathBuf, Record)> = candidates.iter().filter_map(|it| record_in(it)).collect();
        let index: usize = maker(&records, &artifact)?;
        let (folder, record): (PathBuf, Record) = records.swap_remove(index);
        // Cargo gives a root a name of its own, outside the folder that rustc wrote to.
        let is_own = |path: &Utf8PathBuf| record.outputs.iter().any(|stamp| stamp.path == *path);
        let is_root: bool = artifact.executable.is_some() || !artifact.filenames.iter().all(is_own);
        units.push(Unit { folder, record, is_root });
    }
    if !has_succeeded {
        for (folder, record) in known.values().flatten().filter_map(|it| record_in(it)) {
            if record.run == orders.run && !record.has_succeeded {
                units.push(Unit { folder, record, is_root: true });
            }
        }
    }
    units.sort_by(|one, other| one.folder.cmp(&other.folder));
    Some(reached_from_roots(units))
}

/// The run of rustc that wrote the artifact. Cargo names the very file, or else only a link to it or a copy.
fn maker(records: &[(PathBuf, Record)], artifact: &Artifact) -> Option<usize> {
    let files: Vec<Stamp> = artifact.filenames.iter().filter_map(|path| Stamp::of(path.as_ref())).collect();
    let find = |is_same: &dyn Fn(&Stamp, &Stamp) -> bool| {
        let is_among_files = |written: &Stamp| {
            files.iter().any(|file| file.bytes == written.bytes && is_same(file, written))
                && Stamp::of(&written.path).as_ref() == Some(written)
        };
        records.iter().position(|(_, record)| {
            record.has_succeeded
                && artifact.manifest_path.as_std_path().parent() == Some(&record.package)
                && record.outputs.iter().any(is_among_files)
        })
    };
    (find(&|file, written| file.path == written.path))
        .or_else(|| find(&|file, written| file.modified == written.modified))
        .or_else(|| find(&|file, written| fs::read(&file.path).ok() == fs::read(&written.path).ok()))
}

fn reached_from_roots(units: Vec<Unit>) -> Vec<Unit> {
    let makers: HashMap<&Path, usize> = (units.iter().enumerate())
        .flat_map(|(index, unit)| unit.record.outputs.iter().map(move |stamp| (stamp.path.as_path(), index)))
        .collect();
    let mut is_reached: Vec<bool> = units.iter().map(|unit| unit.is_root).collect();
    let mut pending: Vec<usize> = (0..units.len()).filter(|&index| is_reached[index]).collect();
    while let Some(user) = pending.pop() {
        for &used in units[user].record.externs.iter().filter_map(|path| makers.get(path.as_path())) {
            if !std::mem::replace(&mut is_reached[used], true) {
                pending.push(used);
            }
        }
    }
    units.into_iter().zip(is_reached).filter_map(|(unit, is_reached)| is_reached.then_some(unit)).collect()
}

/// Removes the working folders that `-C save-temps` has rustc leave.
fn sweep(units: &[Unit], orders: &Orders) {
    for path in files_in(&orders.temporary_folder()) {
        let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
    }
    let rebuilt = units.iter().filter(|unit| unit.record.run == orders.run);
    let folders: BTreeSet<&Path> =
        rebuilt.filter_map(|unit| unit.record.outputs.first()?.path.parent()).collect();
    for path in folders.into_iter().flat_map(files_in) {
        if ["rmeta", "rustc"].iter().any(|start| file_name(&path).starts_with(start)) && path.is_dir() {
            let _ = fs::remove_dir_all(path);
        }
    }
}
