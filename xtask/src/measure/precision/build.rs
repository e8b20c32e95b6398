//! Builds the projects of `xtask/precision`, and keeps each module from before and after optimisation.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use xshell::cmd;

use crate::sandbox::Sandbox;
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
        copy_sources(scratch)?;
        build_rust(scratch, made)?;
        build_c(scratch, made)
    })?;
    let sample = |before: PathBuf| {
        let stem: &str = before.file_name()?.to_str()?.strip_suffix(".before.bc")?;
        let after: PathBuf = folder.join(format!("{stem}.after.bc"));
        Some(Sample { project: stem.split('.').next()?.to_owned(), after, before })
    };
    Ok(Sandbox::at(&folder)?.read_dir("")?.into_iter().filter_map(sample).collect())
}

/// Makes the folder a package that depends on all the projects.
pub fn copy_sources(scratch: &Sandbox) -> Result<()> {
    scratch.copy_file(toolchain::root().join("xtask/precision/manifest.toml"), "Cargo.toml")?;
    scratch.copy_in("xtask/precision/lib.rs")
}

/// With `-C save-temps`, one build leaves both stages of the very same module.
fn build_rust(scratch: &Sandbox, made: &Path) -> Result<()> {
    scratch.script(&format!("RUSTFLAGS=-Csave-temps cargo build --release --target {TARGET}"))?;
    for (index, before) in scratch.read_dir(format!("target/{TARGET}/release/deps"))?.iter().enumerate() {
        let name: String = before.file_name().unwrap_or_default().display().to_string();
        let Some(stem) = name.strip_suffix(".no-opt.bc") else { continue };
        let project: &str = name.split('-').next().unwrap_or_default();
        for (stage, file) in [("before", before), ("after", &before.with_file_name(format!("{stem}.bc")))] {
            scratch.copy_file(file, made.join(format!("{project}.{index}.{stage}.bc")))?;
        }
    }
    Ok(())
}

fn build_c(scratch: &Sandbox, made: &Path) -> Result<()> {
    C_PROJECTS.par_iter().try_for_each(|&(project, package, sources)| {
        let folder: PathBuf = scratch.dependency(package)?;
        for (index, source) in sources.iter().map(|source| folder.join(source)).enumerate() {
            for (stage, flags) in
                [("before", &samples::BEFORE_INLINING[..]), ("after", &["-emit-llvm", "-c"])]
            {
                let module: PathBuf = made.join(format!("{project}.{index}.{stage}.bc"));
                cmd!(scratch, "clang-22 -O2 -gline-tables-only {flags...} {source} -o {module}").run()?;
            }
        }
        Ok(())
    })
}
