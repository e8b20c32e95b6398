//! Builds the projects of `xtask/precision`, and keeps each module from before and after optimisation.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::Value;

use crate::{samples, toolchain};

const TARGET: &str = "x86_64-unknown-linux-gnu";

/// Each C project: its name, the crate that ships it, and the files with code for several processors.
const C_PROJECTS: [(&str, &str, &[&str]); 2] = [
    ("CRoaring", "croaring-sys", &["CRoaring/roaring.c"]),
    (
        "libdeflate",
        "libdeflate-sys",
        &[
            "libdeflate/lib/adler32.c",
            "libdeflate/lib/crc32.c",
            "libdeflate/lib/deflate_compress.c",
            "libdeflate/lib/deflate_decompress.c",
        ],
    ),
];

/// One module.
pub struct Sample {
    pub project: String,
    pub before: PathBuf,
    pub after: PathBuf,
}

/// The modules, built once and kept as `PROJECT.N.before.bc` and `PROJECT.N.after.bc`.
pub fn all() -> Result<Vec<Sample>> {
    let folder: PathBuf = samples::cached("precision", |scratch, made| {
        fs::create_dir(made)?;
        let sources: PathBuf = toolchain::root().join("xtask/precision");
        fs::copy(sources.join("manifest.toml"), scratch.join("Cargo.toml"))?;
        fs::copy(sources.join("lib.rs"), scratch.join("lib.rs"))?;
        build_rust(scratch, made)?;
        build_c(scratch, made)
    })?;
    let sample = |(name, before): (String, PathBuf)| {
        let stem: &str = name.strip_suffix(".before.bc")?;
        Some(Sample {
            project: stem.split('.').next()?.to_owned(),
            after: folder.join(format!("{stem}.after.bc")),
            before,
        })
    };
    Ok(files(&folder)?.into_iter().filter_map(sample).collect())
}

fn files(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files: Vec<(String, PathBuf)> = fs::read_dir(folder)?
        .flatten()
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .collect();
    files.sort();
    Ok(files)
}

fn cargo(scratch: &Path) -> Command {
    let mut command: Command = Command::new(env!("CARGO"));
    command.current_dir(scratch).env("CARGO_TARGET_DIR", scratch.join("target"));
    command
}

/// With `-C save-temps`, one build leaves both stages of the very same module.
fn build_rust(scratch: &Path, made: &Path) -> Result<()> {
    toolchain::run(
        cargo(scratch).args(["build", "--release", "--target", TARGET]).env("RUSTFLAGS", "-Csave-temps"),
    )?;
    for (index, (name, before)) in
        files(&scratch.join("target").join(TARGET).join("release/deps"))?.iter().enumerate()
    {
        let Some(stem) = name.strip_suffix(".no-opt.bc") else { continue };
        let project: &str = name.split('-').next().unwrap_or_default();
        fs::copy(before, made.join(format!("{project}.{index}.before.bc")))?;
        fs::copy(
            before.with_file_name(format!("{stem}.bc")),
            made.join(format!("{project}.{index}.after.bc")),
        )?;
    }
    Ok(())
}

fn build_c(scratch: &Path, made: &Path) -> Result<()> {
    let metadata: Value =
        serde_json::from_str(&toolchain::stdout(cargo(scratch).args(["metadata", "--format-version=1"]))?)?;
    C_PROJECTS.par_iter().try_for_each(|&(project, package, sources)| {
        let manifest: &str = (metadata["packages"].as_array().into_iter().flatten())
            .find(|found| found["name"] == package)
            .and_then(|found| found["manifest_path"].as_str())
            .with_context(|| format!("cargo did not fetch {package}"))?;
        for (index, source) in sources.iter().enumerate() {
            for (stage, flags) in [("before", &["-Xclang", "-disable-llvm-passes"][..]), ("after", &[])] {
                let mut clang: Command = toolchain::command("clang-22")?;
                clang.args(["-O2", "-gline-tables-only", "-emit-llvm", "-c"]).args(flags);
                clang.arg(Path::new(manifest).with_file_name(source));
                toolchain::run(clang.arg("-o").arg(made.join(format!("{project}.{index}.{stage}.bc"))))?;
            }
        }
        Ok(())
    })
}
