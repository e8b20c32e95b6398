//! The project's own nightly scan: `corpus/` and the pinned crates, against a committed baseline.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::measure::precision;
use crate::toolchain;

const BASELINE: &str = "xtask/data/nightly-baseline.json";

#[derive(clap::Args)]
pub struct Args {
    /// Accept what is found now as the baseline
    #[arg(long)]
    bless: bool,
    /// Scan with this executable [default: a new release build]
    #[arg(long, value_name = "FILE")]
    inlinewhy: Option<PathBuf>,
    /// More flags for `inlinewhy scan`, such as `--format html -o nightly.html`
    #[arg(last = true, conflicts_with = "bless")]
    flags: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let crates: Vec<PathBuf> = precision::build::all()?.into_iter().map(|sample| sample.after).collect();
    let mut scan: Command = Command::new(
        args.inlinewhy.clone().map_or_else(toolchain::inlinewhy, |path| Ok(path.canonicalize()?))?,
    );
    scan.current_dir(toolchain::root()).args(["scan", "--isolated", "corpus"]);
    scan.args(crates.iter().map(|path| path.strip_prefix(toolchain::root()).unwrap_or(path)));
    scan.arg("--cache-dir").arg(toolchain::target_dir());
    if !args.bless {
        let is_clean: bool = scan.args(["--baseline", BASELINE]).args(&args.flags).status()?.success();
        ensure!(
            is_clean,
            "the scan is not clean; if its findings are right, run `cargo xtask nightly --bless`"
        );
        return Ok(());
    }
    let report: Value =
        serde_json::from_str(&toolchain::stdout(scan.args(["--format=json", "--fail-on=never"]))?)?;
    let mut lines: Vec<String> = report["findings"]
        .as_array()
        .context("no findings")?
        .iter()
        .map(|it| brief(it).to_string())
        .collect();
    lines.sort();
    let text: String = format!("{{\"schema\":1,\"findings\":[\n{}\n]}}\n", lines.join(",\n"));
    fs::write(toolchain::root().join(BASELINE), text)?;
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
