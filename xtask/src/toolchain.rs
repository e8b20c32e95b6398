//! Finds the reference compilers, which `.ci/toolchains` installs, and builds `inlinewhy`.

use std::env;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::sandbox::Sandbox;
use crate::verify;

/// Every LLVM release that has tables.
pub const VERSIONS: RangeInclusive<u32> = 15..=23;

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

/// The shared library of one LLVM release. Links are resolved, because its run path is relative.
pub fn library(llvm: u32) -> Result<PathBuf> {
    let name: String = format!("libLLVM-{llvm}.so");
    [home().join("lib"), PathBuf::from(format!("/usr/lib/llvm-{llvm}/lib"))]
        .iter()
        .find_map(|dir| dir.join(&name).canonicalize().ok())
        .with_context(|| format!("{name} is not in {}; run .ci/toolchains", home().display()))
}

/// Builds `inlinewhy` for a check and returns its folder. It is unoptimised, which saves minutes of building.
pub fn debug_build() -> Result<PathBuf> {
    build("dev", "debug")
}

/// Builds `inlinewhy` and returns its folder.
pub fn build(profile: &str, folder: &str) -> Result<PathBuf> {
    let project: Sandbox = Sandbox::at(root())?;
    cmd!(project, "cargo build --profile {profile} --package inlinewhy").run()?;
    Ok(target_dir().join(folder))
}

/// Prints where each LLVM library is.
pub fn list() -> Result<()> {
    let print = |llvm: u32| library(llvm).map(|path| println!("LLVM {llvm}: {}", path.display()));
    verify::all(VERSIONS.map(print))
}
