//! `scan` on a gigabyte of bitcode. It runs only when it is named, since its corpus is a large download.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{Invocation, median_milliseconds, trees};
use crate::toolchain;

pub const NAME: &str = "scan";
const SCAN: &str = "scan --isolated --fail-on=never -j2";

/// Prints a Markdown table.
pub fn run(inlinewhy: &Path, runs: u32) -> Result<()> {
    let corpus: PathBuf = trees::folder()?;
    let (all, tenth): (PathBuf, PathBuf) = (corpus.join("all"), corpus.join("tenth"));
    let scratch: tempfile::TempDir = tempfile::tempdir()?;
    let uncached = |folder: &Path| Invocation::new(inlinewhy, SCAN).arg("--no-cache").arg(folder);
    let cached: Invocation =
        Invocation::new(inlinewhy, SCAN).arg("--cache-dir").arg(scratch.path()).arg(&all);
    cached.time()?;
    let rows: [(&str, &Path, Invocation); 3] = [
        ("`scan --no-cache`", &all, uncached(&all)),
        ("the same, every tenth file", &tenth, uncached(&tenth)),
        ("`scan` again, from its cache", &all, cached),
    ];
    let memory: Vec<f64> = rows.iter().map(|row| row.2.peak_megabytes()).collect::<Result<_>>()?;
    let mut times: [Vec<Duration>; 3] = Default::default();
    for _ in 0..runs {
        for (row, times) in rows.iter().zip(&mut times) {
            times.push(row.2.time()?);
        }
    }
    let times: [f64; 3] = times.map(median_milliseconds);
    println!("\n| Work | Files | Size | Time | Rate | Memory |\n|---|--:|--:|--:|--:|--:|");
    for (index, (work, folder, _)) in rows.iter().enumerate() {
        print_row(work, &files(folder)?, times[index], &format!("{:.0} MB", memory[index]));
    }

    let list: PathBuf = scratch.path().join("files");
    let files: Vec<(PathBuf, u64)> = files(&all)?;
    fs::write(&list, files.iter().map(|(path, _)| format!("{}\0", path.display())).collect::<String>())?;
    let mut opt: Invocation = Invocation::new(&toolchain::find("xargs")?, "-0 -n1 -P2 -a").arg(&list);
    opt.0.extend(
        Invocation::new(&toolchain::find("opt-22")?, "-disable-output -disable-verify -passes=no-op-module")
            .0,
    );
    let peer: f64 = median_milliseconds(vec![opt.time()?]);
    print_row("`opt-22`, only loading, two at a time (one run)", &files, peer, "");

    let rate: f64 = megabytes(&files) * 1000.0 / times[0];
    let (growth, rescan): (f64, f64) = (times[0] / times[1], times[0] / times[2]);
    println!("\n| Target | Measured | |\n|---|--:|---|");
    for (target, measured, is_met) in [
        ("200 MB/s or more", format!("{rate:.0} MB/s, {:.0}× `opt`", peer / times[0]), rate >= 200.0),
        ("under 300 MB of memory", format!("{:.0} MB", memory[0]), memory[0] < 300.0),
        ("ten times the files in at most 11× the time", format!("{growth:.1}×"), growth <= 11.0),
        ("a rescan at least 5× faster", format!("{rescan:.1}×"), rescan >= 5.0),
    ] {
        println!("| {target} | {measured} | {} |", if is_met { "met" } else { "**missed**" });
    }
    Ok(())
}

fn print_row(work: &str, files: &[(PathBuf, u64)], milliseconds: f64, memory: &str) {
    let (size, seconds): (f64, f64) = (megabytes(files), milliseconds / 1000.0);
    let rate: f64 = size / seconds;
    println!("| {work} | {} | {size:.0} MB | {seconds:.2} s | {rate:.0} MB/s | {memory} |", files.len());
}

fn megabytes(files: &[(PathBuf, u64)]) -> f64 {
    files.iter().map(|(_, bytes)| *bytes as f64).sum::<f64>() / 1e6
}

fn files(folder: &Path) -> Result<Vec<(PathBuf, u64)>> {
    let mut files: Vec<(PathBuf, u64)> = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry: walkdir::DirEntry = entry?;
        if entry.file_type().is_file() {
            files.push((entry.path().to_path_buf(), entry.metadata()?.len()));
        }
    }
    Ok(files)
}
