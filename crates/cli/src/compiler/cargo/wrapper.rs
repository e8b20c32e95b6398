//! Stands between cargo and rustc, and keeps the IR of each crate.
//!
//! Cargo has by then applied the profile, the configuration and `RUSTFLAGS`, so the build is the user's own.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::time::SystemTime;
use std::{env, fs, io};

use anyhow::{Context, Result};
use inlinewhy_core::{CompileFlags, Driver};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::library;
use crate::compiler::overlay::Overlay;
use crate::compiler::remarks;
use crate::compiler::rustc::{self, Arguments};
use crate::input::save_temps::RUSTC;
use crate::util::fs::{absolute, buffered, file_name, files_in, write_atomically};
use crate::util::{process, stderr};

/// What this program is called as the wrapper. With its orders beside it, it needs no variable that the
/// user's tools would inherit.
const NAME: &str = "inlinewhy-rustc";
const ORDERS: &str = "orders.json";
pub const RECORD: &str = "record.json";

/// What one run asks of the wrapper.
#[derive(Debug, Serialize, Deserialize)]
pub struct Orders {
    pub run: SystemTime,
    /// Our own folder in cargo's.
    pub top: PathBuf,
    /// The folders of the workspace's packages.
    pub members: Vec<PathBuf>,
    pub with_dependencies: bool,
    /// The user's own `RUSTC_WRAPPER`, such as sccache, for the crates whose IR is not wanted.
    pub inner: Option<PathBuf>,
    /// Edits to the members' sources.
    pub overlay: Overlay,
}

impl Orders {
    pub fn wants_ir_of(&self, package: &Path) -> bool {
        self.with_dependencies || self.members.iter().any(|member| member == package)
    }

    /// The target folder of the build.
    pub fn build_folder(&self) -> PathBuf {
        self.top.join("build")
    }

    /// Gets one folder for each crate that is built.
    pub fn units_folder(&self) -> PathBuf {
        self.top.join("units")
    }

    /// For what `-C save-temps` leaves. It is emptied and never removed, as a server may have inherited it.
    pub fn temporary_folder(&self) -> PathBuf {
        self.top.join("tmp")
    }

    /// Whether our cargo writes there, and not one that a build script runs, which locks a folder of its own.
    fn is_ours(&self, out_dir: &Path) -> bool {
        let build: PathBuf = absolute(&self.build_folder());
        let out_dir: PathBuf = absolute(out_dir);
        let inside = || out_dir.ancestors().take_while(|folder| *folder != build);
        out_dir.starts_with(&build)
            && inside().filter(|folder| folder.join(".cargo-lock").exists()).count() < 2
    }

    /// A command that sees the user's wrapper in place of ours.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command: Command = Command::new(program);
        match &self.inner {
            Some(inner) => command.env("RUSTC_WRAPPER", inner),
            None => command.env_remove("RUSTC_WRAPPER"),
        };
        command
    }
}

/// Sets up the wrapper, and returns its path.
pub fn install(orders: &Orders) -> io::Result<PathBuf> {
    fs::create_dir_all(orders.temporary_folder())?;
    write_atomically(&orders.top.join(ORDERS), |out| Ok(serde_json::to_writer(out, orders)?))?;
    let (own, path) = (env::current_exe()?, orders.top.join(NAME).with_extension(env::consts::EXE_EXTENSION));
    let _ = fs::remove_file(&path);
    #[cfg(unix)]
    let linked: io::Result<()> = std::os::unix::fs::symlink(&own, &path);
    #[cfg(not(unix))]
    let linked: io::Result<()> = fs::hard_link(&own, &path);
    linked.or_else(|_| fs::copy(&own, &path).map(drop)).map(|()| path)
}

/// One run of rustc. It is written last, so a folder without it holds nothing to trust.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub run: SystemTime,
    pub has_succeeded: bool,
    pub has_ir: bool,
    pub package: PathBuf,
    pub crate_name: String,
    /// Where rustc ran, and the crate's root from there.
    pub folder: PathBuf,
    pub source: PathBuf,
    /// The Rust files that it read, if it is a member's.
    pub sources: Vec<PathBuf>,
    /// Stands for the edits to them that it was built with.
    pub edits: Option<u64>,
    pub warnings: Vec<String>,
    pub outputs: Vec<Stamp>,
    /// The libraries that it was given.
    pub externs: Vec<PathBuf>,
    pub cpu: Option<String>,
    pub flags: CompileFlags,
    pub inlines_between_units: bool,
    pub is_incremental: bool,
    /// Whether it optimised other crates' code with its own, or left its own for that.
    pub does_lto: bool,
    pub awaits_lto: bool,
}

/// Tells one version of a file from the next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Stamp> {
        let metadata: fs::Metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Stamp { path: path.to_path_buf(), bytes: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// Does the wrapper's job if cargo started this process as one.
pub fn run_if_asked() -> Option<ExitCode> {
    let mut words = env::args_os();
    let own: PathBuf =
        words.next().map(PathBuf::from).filter(|own| own.file_stem() == Some(NAME.as_ref()))?;
    let words: Vec<OsString> = Some(words.collect()).filter(|words: &Vec<OsString>| !words.is_empty())?;
    let code: i32 = match wrap(&own.with_file_name(ORDERS), &words) {
        Ok(status) if status.code().is_none() => {
            stderr::print_error(&format!("rustc ended with {status}"));
            1
        }
        Ok(status) => status.code().unwrap_or(1),
        Err(error) => {
            stderr::print_error(&format!("{error:#}"));
            1
        }
    };
    Some(ExitCode::from(u8::try_from(code).unwrap_or(1)))
}

fn wrap(orders: &Path, words: &[OsString]) -> Result<ExitStatus> {
    let text: Vec<u8> = fs::read(orders).with_context(|| format!("cannot read {}", orders.display()))?;
    let orders: Orders = serde_json::from_slice(&text)?;
    let status = |command: &mut Command| {
        command.status().with_context(|| format!("cannot run {}", words[0].display()))
    };
    let unchanged = || match &orders.inner {
        Some(inner) => status(orders.command(inner).args(words)),
        None => status(orders.command(&words[0]).args(&words[1..])),
    };

    let folder: PathBuf = env::current_dir()?;
    let given: Vec<String> = words[1..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let arguments: Arguments = Arguments::new(&given, &folder)?;
    let Some((crate_name, out_dir, source)) =
        crate_of(&arguments).filter(|(_, out_dir, _)| orders.is_ours(out_dir))
    else {
        return unchanged();
    };
    let stem: String = format!("{crate_name}{}", arguments.codegen("extra-filename").unwrap_or_default());
    let package: PathBuf = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into();
    let has_ir: bool = orders.wants_ir_of(&package);

    // Named for the outputs that it stands for, so a new build of them always replaces it.
    let place: u64 = xxh3_64(out_dir.as_os_str().as_encoded_bytes());
    let unit: PathBuf = orders.units_folder().join(format!("{stem}-{place:016x}"));
    let _ = fs::remove_dir_all(&unit);
    fs::create_dir_all(&unit).with_context(|| format!("cannot make {}", unit.display()))?;
    let is_member: bool = orders.members.contains(&package);
    let is_edited: bool = is_member && !orders.overlay.is_empty();
    let rustc = |output: &Path, mut ours: Vec<String>| -> Result<Command> {
        let shadow: Option<PathBuf> = is_edited.then(|| orders.overlay.for_rustc(&folder, &mut ours));
        // Cargo uses a response file when the system's limit on a command is passed.
        if given.iter().any(|word| word.starts_with('@')) {
            fs::write(output.join("arguments"), ours.join("\n"))?;
            ours = vec![format!("@{}", output.join("arguments").display())];
        }
        let mut command: Command = orders.command(&words[0]);
        shadow.inspect(|shadow| _ = command.current_dir(shadow));
        process::set_temporary_folder(command.args(ours), &orders.temporary_folder());
        Ok(command)
    };
    let mut warnings: Vec<String> = Vec::new();
    let status: ExitStatus = if has_ir {
        take_temporaries(out_dir, &stem, None)?;
        let mut command: Command = rustc(&unit, arguments.with_locations())?;
        run_with_remarks(command.arg("-Csave-temps"), &unit.join(remarks::FILE_NAME), &mut warnings)?
    } else {
        unchanged()?
    };

    let list: PathBuf = out_dir.join(format!("{stem}.d"));
    let sources: Vec<PathBuf> = if is_member { sources_in(&list, &folder) } else { Vec::new() };
    let sources: Vec<PathBuf> = sources.into_iter().map(|file| orders.overlay.original(file)).collect();
    if is_member && status.success() && library::is_optimized_library(&arguments) {
        library::examine(&arguments, &sources, &orders.overlay, &unit, rustc)?;
    }

    let files: Vec<PathBuf> = files_in(out_dir);
    let inlines_between_units: bool =
        has_ir && rustc::inlines_between_units(&take_temporaries(out_dir, &stem, Some(&unit))?);
    let record: Record = Record {
        run: orders.run,
        has_succeeded: status.success(),
        has_ir,
        package,
        crate_name: crate_name.to_owned(),
        folder,
        source: source.into(),
        edits: orders.overlay.digest_of(&sources),
        sources,
        warnings,
        outputs: files
            .iter()
            .filter(|path| is_output(file_name(path), &stem))
            .filter_map(|path| Stamp::of(path))
            .collect(),
        externs: arguments
            .values("--extern")
            .iter()
            .filter_map(|it| Some(it.split_once('=')?.1.into()))
            .collect(),
        cpu: arguments.cpu(),
        flags: arguments.flags(Driver::Cargo, inlines_between_units),
        inlines_between_units,
        is_incremental: arguments.codegen("incremental").is_some(),
        does_lto: arguments.is_on("lto"),
        awaits_lto: arguments.is_on("linker-plugin-lto"),
    };
    write_atomically(&unit.join(RECORD), |out| Ok(serde_json::to_writer(out, &record)?))?;
    Ok(status)
}

fn run_with_remarks(rustc: &mut Command, log: &Path, warnings: &mut Vec<String>) -> Result<ExitStatus> {
    let file: fs::File = fs::File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
    let mut child: Child = (rustc.arg(remarks::OF_RUSTC).stderr(Stdio::piped()).spawn())
        .with_context(|| format!("cannot run {}", rustc.get_program().display()))?;
    let said = io::BufReader::new(child.stderr.take().context("cannot read what rustc says")?);
    let written: io::Result<()> = buffered(file, |out| remarks::sift(said, out, &mut io::stderr(), warnings));
    let status: ExitStatus = child.wait()?;
    written.with_context(|| format!("cannot write {}", log.display())).map(|()| status)
}

/// The name, output folder and root of a crate that cargo builds for the program. `None` for a query, a
/// build script or its probes, and a procedural macro.
fn crate_of(arguments: &Arguments) -> Option<(&str, &Path, &str)> {
    let name: &str = arguments.values("--crate-name").pop()?;
    let is_code: bool = !name.starts_with("build_script_")
        && !arguments.values("--json").is_empty()
        && !arguments.values("--crate-type").contains(&"proc-macro");
    let source: &String = arguments
        .0
        .iter()
        .find(|word| word.ends_with(".rs") && !word.starts_with('-'))
        .or_else(|| arguments.0.iter().skip_while(|word| !word.starts_with("--edition")).nth(1))?;
    is_code.then_some((name, Path::new(arguments.values("--out-dir").pop()?), source))
}

/// rustc's list of what it read has an empty rule for each file.
fn sources_in(list: &Path, folder: &Path) -> Vec<PathBuf> {
    let text: String = fs::read_to_string(list).unwrap_or_default();
    let names = text.lines().filter_map(|line| line.strip_suffix(':')).filter(|name| name.ends_with(".rs"));
    names.map(|name| folder.join(name.replace("\\ ", " "))).collect()
}

fn is_output(name: &str, stem: &str) -> bool {
    let is_it =
        |name: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    !name.contains(".rcgu.") && (is_it(name) || name.strip_prefix("lib").is_some_and(is_it))
}

/// Clears what `-C save-temps` left for one crate, moving its IR into `unit`. Returns all that there was.
fn take_temporaries(out_dir: &Path, stem: &str, unit: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = files_in(out_dir);
    files.retain(|path| {
        file_name(path)
            .strip_prefix(stem)
            .is_some_and(|rest| rest.starts_with('.') && rest.contains(".rcgu."))
    });
    for path in &files {
        let name: &str = file_name(path);
        match unit.filter(|_| RUSTC.iter().any(|suffix| name.ends_with(suffix))) {
            Some(unit) => fs::rename(path, unit.join(name)),
            None => fs::remove_file(path),
        }
        .with_context(|| format!("cannot clear {}", path.display()))?;
    }
    Ok(files)
}
