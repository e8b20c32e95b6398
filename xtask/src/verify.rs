//! Tasks that check the product against real tools.

pub mod answers;
pub mod conformance;
pub mod diff;
pub mod drivers;
pub mod fixes;
pub mod lost;
pub mod manual;
pub mod nightly;
pub mod openmp;
pub mod page;
pub mod reader;
pub mod real_modules;
pub mod reproducers;
pub mod scan;
pub mod triage;
pub mod twins;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::toolchain;

/// The `inlinewhy` under test.
#[derive(clap::Args)]
pub struct Product {
    /// Run this inlinewhy [default: a debug build]
    #[arg(long, value_name = "FILE")]
    inlinewhy: Option<PathBuf>,
}

impl Product {
    pub fn folder(&self) -> Result<PathBuf> {
        let Some(file) = &self.inlinewhy else { return toolchain::debug_build() };
        ensure!(
            file.ends_with("inlinewhy"),
            "scripts call it by name, so {} must be named inlinewhy",
            file.display()
        );
        Ok(file.canonicalize()?.with_file_name(""))
    }
}

/// Which checks of a task to run.
#[derive(clap::Args)]
pub struct Selection {
    /// Run only these checks [default: all]
    checks: Vec<String>,
    #[command(flatten)]
    product: Product,
}

impl Selection {
    /// `run` gets a check's name, the check, and the folder of the `inlinewhy` under test.
    fn run<C>(&self, checks: &[(&str, C)], run: impl Fn(&str, &C, &Path) -> Result<()>) -> Result<()> {
        let programs: PathBuf = self.product.folder()?;
        let is_wanted = |name: &str| self.checks.is_empty() || self.checks.iter().any(|it| it == name);
        all(checks.iter().filter(|check| is_wanted(check.0)).map(|(name, check)| {
            let start: Instant = Instant::now();
            run(name, check, &programs).context(name.to_string())?;
            println!("{name}: passed in {} s", start.elapsed().as_secs());
            Ok(())
        }))
    }
}

/// Like [`all`], and says how many passed. There must be some.
fn count(results: Vec<Result<()>>, claim: &str) -> Result<()> {
    println!("{} of {} {claim}", results.iter().flatten().count(), results.len());
    ensure!(!results.is_empty(), "nothing was checked");
    all(results)
}

/// Fails with every failure, not only the first.
pub fn all(results: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let failures: Vec<String> =
        results.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
