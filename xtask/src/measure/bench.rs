//! Wall time and peak memory, beside a peer in the same run.
//!
//! To add rows, write a function like [`checking`] and list it in [`SUITES`].

mod growth;
mod scan;
mod trees;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::{samples, toolchain};

/// Makes a suite's inputs and rows, given the `inlinewhy` to measure.
type Suite = fn(&Path) -> Result<Vec<Row>>;

const SUITES: &[(&str, Suite)] = &[
    ("check", checking),
    ("threads", threads),
    ("start-up", start_up),
    ("cargo", crate::verify::drivers::bench_rows),
    ("triage", triage),
    ("growth", growth::rows),
];

/// Quick commands are repeated for at least this long, since their times vary most.
const LEAST_TIME: Duration = Duration::from_millis(500);

/// What to measure.
#[derive(clap::Args)]
pub struct Args {
    /// Run only these suites [default: all but scan]
    #[arg(value_parser = SUITES.iter().map(|suite| suite.0).chain([scan::NAME]).collect::<Vec<_>>())]
    suites: Vec<String>,
    /// The least number of timed runs of each command
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

/// One comparison.
pub struct Row {
    pub work: String,
    pub ours: Invocation,
    pub peer_name: &'static str,
    pub peer: Invocation,
    /// The least that the peer's time divided by ours should be.
    pub speedup: f64,
    /// The most that our peak memory divided by the peer's should be.
    pub memory_share: Option<f64>,
}

/// A program and its arguments.
#[derive(Debug, Clone)]
pub struct Invocation(Vec<OsString>);

impl Invocation {
    /// `flags` are split at spaces.
    pub fn new(program: &Path, flags: &str) -> Invocation {
        Invocation(
            [program.as_os_str()]
                .into_iter()
                .chain(flags.split(' ').map(OsStr::new))
                .map(Into::into)
                .collect(),
        )
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Invocation {
        self.0.push(argument.as_ref().into());
        self
    }

    pub fn time(&self) -> Result<Duration> {
        let mut command: Command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).stdout(Stdio::null()).stderr(Stdio::null());
        let start: Instant = Instant::now();
        let status: ExitStatus = command.status()?;
        let elapsed: Duration = start.elapsed();
        ensure!(status.success(), "{:?} failed ({status})", self.0);
        Ok(elapsed)
    }

    /// In a run of its own, so that GNU time adds nothing to the timed ones. It also warms the caches.
    fn peak_megabytes(&self) -> Result<f64> {
        let record: tempfile::NamedTempFile = tempfile::NamedTempFile::new()?;
        let mut wrapped: Invocation =
            Invocation::new(&toolchain::find("time")?, "-f %M -o").arg(record.path());
        wrapped.0.extend(self.0.iter().cloned());
        wrapped.time()?;
        let kibibytes: f64 =
            std::fs::read_to_string(record.path())?.trim().parse().context("GNU time's output")?;
        Ok(kibibytes * 1024.0 / 1e6)
    }
}

const CHECK: &str = "check --isolated --fail-on=never";

fn checking(inlinewhy: &Path) -> Result<Vec<Row>> {
    let opt: PathBuf = toolchain::find("opt-22")?;
    let load: &str = "-disable-output -disable-verify -passes=no-op-module";
    let inline: &str = "-disable-output -passes=inline -pass-remarks-missed=inline";
    let (libstd, sqlite, text) =
        (samples::libstd_bitcode()?, samples::sqlite_bitcode()?, samples::sqlite_text()?);
    let row = |work: &str, input: &Path, peer_name, flags: &str, speedup, memory_share| Row {
        work: format!("`check`, {work}"),
        ours: Invocation::new(inlinewhy, CHECK).arg(input),
        peer_name,
        peer: Invocation::new(&opt, flags).arg(input),
        speedup,
        memory_share,
    };
    Ok(vec![
        row("libstd bitcode", &libstd, "`opt-22`, only loading", load, 10.0, Some(0.25)),
        row("SQLite bitcode", &sqlite, "`opt-22`, only loading", load, 10.0, Some(0.25)),
        row("libstd bitcode", &libstd, "`opt-22`, inlining with remarks", inline, 25.0, None),
        row("SQLite bitcode", &sqlite, "`opt-22`, inlining with remarks", inline, 25.0, None),
        row("SQLite text", &text, "`opt-22`, only parsing", load, 8.0, None),
    ])
}

fn threads(inlinewhy: &Path) -> Result<Vec<Row>> {
    let row = |work: &str, input: PathBuf| Row {
        work: format!("`check -j2`, {work}"),
        ours: Invocation::new(inlinewhy, CHECK).arg("-j2").arg(&input),
        peer_name: "`check -j1`",
        peer: Invocation::new(inlinewhy, CHECK).arg("-j1").arg(&input),
        speedup: 1.5,
        memory_share: None,
    };
    Ok(vec![row("SQLite bitcode", samples::sqlite_bitcode()?), row("SQLite text", samples::sqlite_text()?)])
}

fn triage(inlinewhy: &Path) -> Result<Vec<Row>> {
    let source: PathBuf = samples::sqlite_source()?;
    let record: PathBuf = samples::cached("sqlite.opt.yaml", |scratch, _| {
        let mut clang: Command = toolchain::command("clang-22")?;
        clang
            .args(["-O2", "-g", "-fsave-optimization-record", "-c", "sqlite3.c", "-o"])
            .arg(scratch.join("sqlite.o"));
        toolchain::run(clang.current_dir(source.with_file_name(""))).map(drop)
    })?;
    Ok(vec![Row {
        work: format!("`triage`, SQLite's {} MB YAML record", record.metadata()?.len() / 1_000_000),
        ours: Invocation::new(inlinewhy, "triage --isolated --fail-on=never").arg(&record),
        peer_name: "`llvm-remarkutil-22 count`",
        peer: Invocation::new(&toolchain::find("llvm-remarkutil-22")?, "count --parser=yaml").arg(&record),
        speedup: 5.0,
        memory_share: Some(0.25),
    }])
}

fn start_up(inlinewhy: &Path) -> Result<Vec<Row>> {
    let module: PathBuf = toolchain::root().join("corpus/rust-intrinsic-in-plain-fn/input.ll");
    Ok(vec![Row {
        work: format!("`check`, a {} kB module with a finding", module.metadata()?.len().div_ceil(1000)),
        ours: Invocation::new(inlinewhy, "check --fail-on=never").arg(module),
        peer_name: "`--version`",
        peer: Invocation::new(inlinewhy, "--version"),
        speedup: 0.5,
        memory_share: None,
    }])
}

/// Prints a Markdown table. A missed target is shown and fails nothing, since timings depend on the machine.
pub fn run(args: &Args) -> Result<()> {
    let inlinewhy: PathBuf = toolchain::optimized_inlinewhy()?;
    let cores: usize = std::thread::available_parallelism()?.get();
    println!("Medians of at least {} interleaved runs, on {cores} cores.\n", args.runs);
    println!("| Work | Time | Memory | Peer | Its time | Its memory | Speed-up | Target |");
    println!("|---|--:|--:|---|--:|--:|--:|---|");
    for (name, suite) in SUITES {
        if args.suites.is_empty() || args.suites.iter().any(|wanted| wanted == name) {
            for row in suite(&inlinewhy)? {
                println!("{}", measure(&row, args.runs)?);
            }
        }
    }
    if args.suites.iter().any(|wanted| wanted == scan::NAME) {
        scan::run(&inlinewhy, args.runs)?;
    }
    Ok(())
}

fn measure(row: &Row, runs: u32) -> Result<String> {
    let (our_memory, peer_memory): (f64, f64) = (row.ours.peak_megabytes()?, row.peer.peak_megabytes()?);
    let (mut ours, mut peers): (Vec<Duration>, Vec<Duration>) = (Vec::new(), Vec::new());
    let start: Instant = Instant::now();
    while ours.len() < runs as usize || start.elapsed() < LEAST_TIME {
        ours.push(row.ours.time()?);
        peers.push(row.peer.time()?);
    }
    let (our_time, peer_time): (f64, f64) = (median_milliseconds(ours), median_milliseconds(peers));
    let speedup: f64 = peer_time / our_time;
    let is_met: bool =
        speedup >= row.speedup && row.memory_share.is_none_or(|share| our_memory <= share * peer_memory);
    let memory_target: String =
        row.memory_share.map(|share| format!(", {share}× the memory")).unwrap_or_default();
    Ok(format!(
        "| {} | {our_time:.1} ms | {our_memory:.0} MB | {} | {peer_time:.1} ms | {peer_memory:.0} MB | {speedup:.2}× | {}×{memory_target}: {} |",
        row.work,
        row.peer_name,
        row.speedup,
        if is_met { "met" } else { "**missed**" },
    ))
}

fn median_milliseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
