//! Tasks that write committed files.

pub mod corpus;
pub mod docs;
mod figures;
pub mod record;
pub mod tables;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::sandbox::Sandbox;
use crate::toolchain::{self, VERSIONS};

/// Whether to write a task's files or to check them.
#[derive(clap::Args)]
pub struct Mode {
    /// Write nothing, and fail if a committed file is stale
    #[arg(long)]
    check: bool,
}

impl Mode {
    /// `file` is given from the top of the project.
    fn update(&self, file: &str, text: &str) -> Result<()> {
        let project: Sandbox = Sandbox::at(toolchain::root())?;
        if !project.read_file(file).is_ok_and(|committed| committed == text) {
            ensure!(!self.check, "{file} is stale; run this task without --check");
            project.write(file, text)?;
            println!("wrote {file}");
        }
        Ok(())
    }
}

/// A key, and the value that it has from a first to a last release.
type Run<K> = (K, u32, u32, String);

/// Asks every release for its values, and joins the releases that agree. The result is sorted.
fn runs<K: Ord + Send>(ask: impl Fn(u32) -> Result<BTreeMap<K, String>> + Sync) -> Result<Vec<Run<K>>> {
    let releases: Vec<BTreeMap<K, String>> = (VERSIONS.into_par_iter())
        .map(|llvm| ask(llvm).with_context(|| format!("LLVM {llvm}")))
        .collect::<Result<_>>()?;
    let mut runs: Vec<Run<K>> = Vec::new();
    for (llvm, values) in VERSIONS.zip(releases) {
        runs.extend(values.into_iter().map(|(key, value)| (key, llvm, llvm, value)));
    }
    runs.sort();
    runs.dedup_by(|(next_key, llvm, _, next_value), (key, _, last, value)| {
        let continues: bool = next_key == key && next_value == value && *llvm == *last + 1;
        *last += u32::from(continues);
        continues
    });
    Ok(runs)
}
