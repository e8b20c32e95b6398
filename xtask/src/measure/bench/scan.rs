//! `scan` on a gigabyte of bitcode. It runs only when it is named, since its corpus is a large download.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::{Cmd, cmd};

use super::{ONLY_LOAD, inlinewhy, interleave, time, trees};
use crate::sandbox::{Sandbox, findings};
use crate::toolchain;

pub const NAME: &str = "scan";
const SCAN: &str = "scan --isolated --fail-on=never -j2 --format=json";

/// Prints a Markdown table.
pub fn run(shell: &Sandbox, runs: u32) -> Result<()> {
    let corpus: PathBuf = trees::folder()?;
    let (all, tenth): (PathBuf, PathBuf) = (corpus.join("all"), corpus.join("tenth"));
    let scratch: tempfile::TempDir = tempfile::tempdir()?;
    let (caches, report): (&Path, PathBuf) = (scratch.path(), scratch.path().join("report.json"));
    let uncached = |folder: &Path| inlinewhy(shell, SCAN).arg("--no-cache").arg(folder);
    let cached: Cmd = inlinewhy(shell, SCAN).arg("--cache-dir").arg(caches).arg(&all).arg("-o").arg(&report);
    time(&cached)?;
    let stored: Value = serde_json::from_slice(&fs::read(&report)?)?;
    let warnings: usize = findings(&stored).len();
    ensure!(warnings > 0, "the corpus has no findings");

    // Each run gets an empty cache, named by its process.
    let program: PathBuf = toolchain::target_dir().join("release/inlinewhy");
    let first: Cmd = shell.bash(&format!(
        "exec '{}' {SCAN} --cache-dir '{}'/$$ '{}' -o '{}'",
        program.display(),
        caches.display(),
        all.display(),
        report.display()
    ));
    let [(full, memory), plain, part, again] =
        interleave(shell, [&first, &uncached(&all), &uncached(&tenth), &cached], runs)?;
    let (sizes, fewer): (Vec<u64>, Vec<u64>) = (file_sizes(shell, &all)?, file_sizes(shell, &tenth)?);
    println!("\n| Work | Files | Size | Time | Rate | Memory |\n|---|--:|--:|--:|--:|--:|");
    for (work, sizes, (time, memory)) in [
        (&*format!("a first `scan`, with {warnings} findings, filling its cache"), &sizes, (full, memory)),
        ("`scan` again, from its cache", &sizes, again),
        ("`scan --no-cache`", &sizes, plain),
        ("the same, every tenth file", &fewer, part),
    ] {
        print_row(work, sizes, time, &format!("{memory:.0} MB"));
    }
    let opt: String =
        format!("find '{}' -type f -print0 | xargs -0 -n1 -P2 opt-22 {ONLY_LOAD}", tenth.display());
    let peer: f64 = time(&shell.bash(&opt))?.as_secs_f64() * 1000.0;
    print_row("`opt-22` only loading every tenth file, two at a time (one run)", &fewer, peer, "");

    let rate: f64 = megabytes(&sizes) * 1000.0 / full;
    let peer_rate: f64 = megabytes(&fewer) * 1000.0 / peer;
    let (growth, rescan): (f64, f64) = (plain.0 / part.0, full / again.0);
    let share: f64 = 100.0 * megabytes(&[report.metadata()?.len()]) / megabytes(&sizes);
    println!("\n| Target | Measured | |\n|---|--:|---|");
    for (target, measured, is_met) in [
        ("280 MB/s or more", format!("{rate:.0} MB/s, {:.0}× `opt`", rate / peer_rate), rate >= 280.0),
        ("under 300 MB of memory", format!("{memory:.0} MB"), memory < 300.0),
        ("a report of at most 2% of the bitcode", format!("{share:.2}%"), share <= 2.0),
        ("ten times the files in at most 11× the time", format!("{growth:.1}×"), growth <= 11.0),
        ("a rescan at least 5× faster", format!("{rescan:.1}×"), rescan >= 5.0),
    ] {
        println!("| {target} | {measured} | {} |", if is_met { "met" } else { "**missed**" });
    }
    Ok(())
}

fn print_row(work: &str, sizes: &[u64], milliseconds: f64, memory: &str) {
    let (size, seconds): (f64, f64) = (megabytes(sizes), milliseconds / 1000.0);
    let rate: f64 = size / seconds;
    println!("| {work} | {} | {size:.0} MB | {seconds:.2} s | {rate:.0} MB/s | {memory} |", sizes.len());
}

fn megabytes(sizes: &[u64]) -> f64 {
    sizes.iter().sum::<u64>() as f64 / 1e6
}

fn file_sizes(shell: &Sandbox, folder: &Path) -> Result<Vec<u64>> {
    let listing: String = cmd!(shell, "find {folder} -type f -printf").arg("%s\n").read()?;
    Ok(listing.lines().map(str::parse).collect::<Result<_, _>>()?)
}
