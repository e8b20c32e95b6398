//! Finds the reference compilers and runs them. `.ci/toolchains` installs them.

use std::env;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail, ensure};

/// Every LLVM release that has tables.
pub const VERSIONS: RangeInclusive<u32> = 15..=23;

/// A value that holds from a first to a last release.
pub type Run = (u32, u32, String);

/// Adds the value of the next release.
pub fn extend_runs(runs: &mut Vec<Run>, llvm: u32, value: String) {
    match runs.last_mut() {
        Some((_, last, same)) if *last + 1 == llvm && *same == value => *last = llvm,
        _ => runs.push((llvm, llvm, value)),
    }
}

/// The top folder of the project.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the project")
}

/// Cargo's output folder.
pub fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |dir| root().join(dir))
}

/// The folder that `.ci/toolchains` fills.
pub fn home() -> PathBuf {
    env::var_os("INLINEWHY_TOOLCHAINS").map_or_else(
        || env::home_dir().unwrap_or_default().join(".cache/inlinewhy-toolchains"),
        PathBuf::from,
    )
}

fn search_path() -> Vec<PathBuf> {
    let path: OsString = env::var_os("PATH").unwrap_or_default();
    [home().join("bin")].into_iter().chain(env::split_paths(&path)).collect()
}

/// The path of a program such as `opt-19` or `clang-23`.
pub fn find(program: &str) -> Result<PathBuf> {
    search_path().iter().map(|dir| dir.join(program)).find(|path| path.is_file()).with_context(|| {
        format!("{program} is neither in {} nor on PATH; run .ci/toolchains", home().display())
    })
}

/// A command for a program such as `opt-19`. What it starts finds the other compilers too.
pub fn command(program: &str) -> Result<Command> {
    let mut command: Command = Command::new(find(program)?);
    command.env("PATH", env::join_paths(search_path())?);
    Ok(command)
}

/// The shared library of one LLVM release. Links are resolved, because its run path is relative.
pub fn library(llvm: u32) -> Result<PathBuf> {
    let name: String = format!("libLLVM-{llvm}.so");
    [home().join("lib"), PathBuf::from(format!("/usr/lib/llvm-{llvm}/lib"))]
        .iter()
        .find_map(|dir| dir.join(&name).canonicalize().ok())
        .with_context(|| format!("{name} is not in {}; run .ci/toolchains", home().display()))
}

/// Runs a command to its end and returns what it printed. A failure quotes the command and stderr.
pub fn run(command: &mut Command) -> Result<Output> {
    let output: Output = command.output().with_context(|| format!("cannot start {}", show(command)))?;
    if !output.status.success() {
        let stderr: String = String::from_utf8_lossy(&output.stderr).into_owned();
        bail!("{} failed ({}):\n{}", show(command), output.status, stderr.trim_end());
    }
    Ok(output)
}

/// Like [`run`], for a command whose standard output is text.
pub fn stdout(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(command)?.stdout).into_owned())
}

fn show(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    format!("`{}`", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
}

/// Builds `inlinewhy` for a check and returns its path. It is unoptimised, which saves minutes of building.
pub fn inlinewhy() -> Result<PathBuf> {
    build("dev", "debug")
}

/// Builds `inlinewhy` for a benchmark and returns its path.
pub fn optimized_inlinewhy() -> Result<PathBuf> {
    build("release", "release")
}

fn build(profile: &str, folder: &str) -> Result<PathBuf> {
    let cargo: OsString = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    run(Command::new(cargo).current_dir(root()).args([
        "build",
        "--profile",
        profile,
        "--package",
        "inlinewhy",
    ]))?;
    Ok(target_dir().join(folder).join(format!("inlinewhy{}", env::consts::EXE_SUFFIX)))
}

/// Fails, naming them, if any LLVM releases are missing.
pub fn require_all() -> Result<()> {
    let missing: Vec<u32> = VERSIONS.filter(|&llvm| library(llvm).is_err()).collect();
    ensure!(missing.is_empty(), "LLVM {missing:?} not found; run .ci/toolchains");
    Ok(())
}

/// Prints where each LLVM library is.
pub fn list() -> Result<()> {
    for llvm in VERSIONS {
        if let Ok(path) = library(llvm) {
            println!("LLVM {llvm}: {}", path.display());
        }
    }
    require_all()
}
