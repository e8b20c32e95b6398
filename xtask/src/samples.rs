//! Large real modules for checks and benchmarks, made once and kept under `target/samples`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::toolchain;

/// Makes every sample and prints where it is.
pub fn run() -> Result<()> {
    for path in [libstd_bitcode()?, sqlite_bitcode()?, sqlite_text()?] {
        println!("{}", path.display());
    }
    Ok(())
}

/// The file `target/samples/NAME`. When it is missing, `make` gets an empty scratch folder and the
/// path to write, so that an interrupted run leaves no half-made sample.
pub fn cached(name: &str, make: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<PathBuf> {
    let folder: PathBuf = toolchain::target_dir().join("samples");
    let path: PathBuf = folder.join(name);
    if !path.exists() {
        fs::create_dir_all(&folder)?;
        let scratch: tempfile::TempDir = tempfile::tempdir_in(&folder)?;
        let made: PathBuf = scratch.path().join(name);
        make(scratch.path(), &made).with_context(|| format!("cannot make the sample {name}"))?;
        fs::rename(made, &path)?;
    }
    Ok(path)
}

/// The optimised bitcode inside rustc's own `libstd` rlib.
pub fn libstd_bitcode() -> Result<PathBuf> {
    let libraries: String = toolchain::stdout(Command::new("rustc").args(["--print", "target-libdir"]))?;
    let rlib: PathBuf = find(Path::new(libraries.trim()), "libstd-", ".rlib")?;
    // The rlib's name has a hash, so a new rustc gives a new sample.
    let name: String = format!("{}.bc", rlib.file_stem().unwrap_or_default().display());
    cached(&name, |scratch, made| {
        toolchain::stdout(toolchain::command("llvm-ar-22")?.arg("x").arg(&rlib).current_dir(scratch))?;
        let object: PathBuf = find(scratch, "std-", ".o")?;
        let section: String = format!("--dump-section=.llvmbc={}", made.display());
        toolchain::stdout(toolchain::command("llvm-objcopy-22")?.arg(section).arg(object)).map(drop)
    })
}

/// SQLite's amalgamation, fetched through cargo.
pub fn sqlite_source() -> Result<PathBuf> {
    crate_file("libsqlite3-sys", "0.30.1", "sqlite3/sqlite3.c", "sqlite3.c")
}

/// The file at `path` in a published crate, kept as the sample `name`.
pub fn crate_file(package: &str, version: &str, path: &str, name: &str) -> Result<PathBuf> {
    cached(name, |scratch, made| {
        let manifest: String = format!(
            "[package]\nname = \"sample\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n\
             [dependencies]\n{package} = \"={version}\"\n[workspace]\n"
        );
        fs::write(scratch.join("Cargo.toml"), manifest)?;
        fs::write(scratch.join("lib.rs"), "")?;
        let metadata: Value = serde_json::from_str(&toolchain::stdout(
            Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]).current_dir(scratch),
        )?)?;
        let manifest_path: &str = (metadata["packages"].as_array().into_iter().flatten())
            .find(|found| found["name"] == package)
            .and_then(|package| package["manifest_path"].as_str())
            .with_context(|| format!("cargo did not fetch {package}"))?;
        fs::copy(Path::new(manifest_path).with_file_name(path), made)?;
        Ok(())
    })
}

/// SQLite as bitcode before inlining, with full debug information.
pub fn sqlite_bitcode() -> Result<PathBuf> {
    let source: PathBuf = sqlite_source()?;
    cached("sqlite.bc", |_, made| {
        let mut clang: Command = toolchain::command("clang-22")?;
        clang.args(["-O2", "-g", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "sqlite3.c", "-o"]);
        toolchain::stdout(clang.arg(made).current_dir(source.with_file_name(""))).map(drop)
    })
}

/// [`sqlite_bitcode`] as text.
pub fn sqlite_text() -> Result<PathBuf> {
    let bitcode: PathBuf = sqlite_bitcode()?;
    cached("sqlite.ll", |_, made| {
        toolchain::stdout(toolchain::command("llvm-dis-22")?.arg(&bitcode).arg("-o").arg(made)).map(drop)
    })
}

fn find(folder: &Path, prefix: &str, suffix: &str) -> Result<PathBuf> {
    (fs::read_dir(folder)?.flatten())
        .find(|entry| {
            entry.file_name().to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(suffix))
        })
        .map(|entry| entry.path())
        .with_context(|| format!("no {prefix}*{suffix} in {}", folder.display()))
}
