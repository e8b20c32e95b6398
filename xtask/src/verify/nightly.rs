//! The project's own nightly scan: `corpus/` and the pinned crates, against a committed baseline.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::{Cmd, cmd};

use super::Product;
use crate::measure::precision;
use crate::sandbox::{Sandbox, findings};
use crate::toolchain;

const BASELINE: &str = "xtask/data/nightly-baseline.json";

#[derive(clap::Args)]
pub struct Args {
    /// Accept what is found now as the baseline
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    product: Product,
    /// More flags for `inlinewhy scan`, such as `--format html -o nightly.html`
    #[arg(last = true, conflicts_with = "bless")]
    flags: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let crates: Vec<PathBuf> = precision::build::all()?.into_iter().map(|sample| sample.after).collect();
    let crates = crates.iter().map(|path| path.strip_prefix(toolchain::root()).unwrap_or(path));
    let project: Sandbox = Sandbox::at(toolchain::root())?.with_programs(&args.product.folder()?)?;
    let cache: PathBuf = toolchain::target_dir();
    let scan: Cmd = cmd!(project, "inlinewhy scan --isolated corpus {crates...} --cache-dir {cache}");
    if !args.bless {
        return (scan.args(["--baseline", BASELINE]).args(&args.flags).run_echo())
            .context("the scan is not clean; if its findings are right, run `cargo xtask nightly --bless`");
    }
    let report: Value = serde_json::from_str(&scan.args(["--format=json", "--fail-on=never"]).read()?)?;
    let mut lines: Vec<String> = findings(&report).iter().map(|it| brief(it).to_string()).collect();
    lines.sort();
    // Without its rules, the baseline would count as the first release's, and no newer rule could fail it.
    let (rules, findings): (&Value, String) = (&report["rules"], lines.join(",\n"));
    project
        .write(BASELINE, &format!("{{\"schema\":1,\"rules\":{rules},\"findings\":[\n{findings}\n]}}\n"))?;
    println!("{BASELINE} has {} findings", lines.len());
    Ok(())
}

/// What a baseline needs of a finding, without the paths of the machine that built it.
fn brief(finding: &Value) -> Value {
    let file_name = |path: &Value| {
        Path::new(path.as_str().unwrap_or_default()).file_name().unwrap_or_default().display().to_string()
    };
    let locations: Vec<Value> = (finding["locations"].get(0).into_iter())
        .map(|at| json!({ "file": file_name(&at["file"]), "line": at["line"], "column": at["column"] }))
        .collect();
    let mut brief: Value = json!({ "message": finding["title"], "locations": locations, "module": file_name(&finding["module"]) });
    for key in ["rule", "severity", "outcome", "llvm_reason", "caller", "callee", "group", "fingerprint"] {
        brief[key] = finding[key].clone();
    }
    brief
}
