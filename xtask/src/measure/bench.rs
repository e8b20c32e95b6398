//! Wall time and peak memory, beside a peer in the same run.
//!
//! To add rows, write a function like [`checking`] and list it in [`SUITES`].

mod database;
mod growth;
mod profile;
mod scan;
mod trees;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, cmd};

use crate::sandbox::Sandbox;
use crate::{samples, toolchain};

/// Makes a suite's inputs and rows, given the project's folder with `inlinewhy` on its path.
type Suite = fn(&Sandbox) -> Result<Vec<Row>>;

const SUITES: &[(&str, Suite)] = &[
    ("check", checking),
    ("cost", costing),
    ("threads", threads),
    ("start-up", start_up),
    ("cargo", cargo),
    ("database", database::rows),
    ("triage", triage),
    ("growth", growth::rows),
    ("cost-growth", growth::cost_rows),
];

/// Quick commands are repeated for at least this long, since their times vary most.
const LEAST_TIME: Duration = Duration::from_millis(500);

/// What to measure.
#[derive(clap::Args)]
pub struct Args {
    /// Run only these suites [default: all but scan and profile]
    #[arg(value_parser = SUITES.iter().map(|suite| suite.0).chain([scan::NAME, profile::NAME]).collect::<Vec<_>>())]
    suites: Vec<String>,
    /// The least number of timed runs of each command
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

/// One comparison.
pub struct Row {
    pub work: String,
    pub ours: Cmd,
    pub peer_name: &'static str,
    pub peer: Cmd,
    /// The least that the peer's time divided by ours should be.
    pub speedup: f64,
    /// The most that our peak memory divided by the peer's should be.
    pub memory_share: Option<f64>,
}

/// Without xshell's pipes and threads, which would add to a quick command's time.
fn time(line: &Cmd) -> Result<Duration> {
    let mut command: Command = line.to_command();
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start: Instant = Instant::now();
    let status: ExitStatus = command.status()?;
    let elapsed: Duration = start.elapsed();
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(elapsed)
}

/// In a run of its own, so that GNU time adds nothing to the timed ones. It also warms the caches.
fn peak_megabytes(shell: &Sandbox, line: &Cmd) -> Result<f64> {
    let command: Command = line.to_command();
    let timed: Cmd = cmd!(shell, "time -f %M").arg(command.get_program()).args(command.get_args());
    let said: String = timed.read_stderr()?;
    let kibibytes: f64 = said.lines().last().unwrap_or_default().parse().context("GNU time's output")?;
    Ok(kibibytes * 1024.0 / 1e6)
}

/// By its path, since a program that must be looked up is started in a slower way.
fn inlinewhy(shell: &Sandbox, arguments: &str) -> Cmd {
    shell.cmd(toolchain::target_dir().join("release/inlinewhy")).args(arguments.split(' '))
}

const CHECK: &str = "check --isolated --fail-on=never";
const ONLY_LOAD: &str = "-disable-output -disable-verify -passes=no-op-module";

fn checking(shell: &Sandbox) -> Result<Vec<Row>> {
    let inline: &str = "-disable-output -passes=inline -pass-remarks-missed=inline";
    let (libstd, sqlite, text) =
        (samples::libstd_bitcode()?, samples::sqlite_bitcode()?, samples::sqlite_text()?);
    let row = |work: &str, input: &Path, peer_name, flags: &str, speedup, memory_share| Row {
        work: format!("`check`, {work}"),
        ours: inlinewhy(shell, CHECK).arg(input),
        peer_name,
        peer: shell.cmd("opt-22").args(flags.split(' ')).arg(input),
        speedup,
        memory_share,
    };
    Ok(vec![
        row("libstd bitcode", &libstd, "`opt-22`, only loading", ONLY_LOAD, 10.0, Some(0.25)),
        row("SQLite bitcode", &sqlite, "`opt-22`, only loading", ONLY_LOAD, 10.0, Some(0.25)),
        row("libstd bitcode", &libstd, "`opt-22`, inlining with remarks", inline, 25.0, None),
        row("SQLite bitcode", &sqlite, "`opt-22`, inlining with remarks", inline, 25.0, None),
        row("SQLite text", &text, "`opt-22`, only parsing", ONLY_LOAD, 8.0, None),
    ])
}

fn costing(shell: &Sandbox) -> Result<Vec<Row>> {
    samples::sqlite_source()?;
    let row = |debug: &str| {
        let script: String =
            format!(r#"cp ../sqlite3.c .; clang-22 -O2 {debug} -emit-llvm -c sqlite3.c -o "$SAMPLE""#);
        let module: PathBuf = samples::scripted(&format!("sqlite-optimised{debug}.bc"), &script)?;
        Ok(Row {
            work: format!("`edges --cost`, SQLite after `-O2 {debug}`"),
            ours: inlinewhy(shell, "edges --cost --format=json").arg(&module),
            peer_name: "`opt-22`, inlining with remarks",
            peer: cmd!(
                shell,
                "opt-22 -disable-output -passes=inline -pass-remarks=inline -pass-remarks-missed=inline {module}"
            ),
            speedup: 10.0,
            memory_share: Some(0.25),
        })
    };
    ["-g", "-g0"].into_iter().map(row).collect()
}

fn threads(shell: &Sandbox) -> Result<Vec<Row>> {
    let row = |work: &str, input: PathBuf| Row {
        work: format!("`check -j2`, {work}"),
        ours: inlinewhy(shell, CHECK).arg("-j2").arg(&input),
        peer_name: "`check -j1`",
        peer: inlinewhy(shell, CHECK).arg("-j1").arg(&input),
        speedup: 1.5,
        memory_share: None,
    };
    Ok(vec![row("SQLite bitcode", samples::sqlite_bitcode()?), row("SQLite text", samples::sqlite_text()?)])
}

/// A repeated `cargo inlinewhy` beside a `cargo build` with nothing to do, on one of our own crates.
fn cargo(shell: &Sandbox) -> Result<Vec<Row>> {
    let cargo: &str = env!("CARGO");
    let peer: Cmd = cmd!(shell, "{cargo} build --release --package=inlinewhy-ir");
    // The first run builds. The target, twice the peer's time and 100 ms, is then put as a ratio.
    time(&peer)?;
    let idle: f64 = time(&peer)?.as_secs_f64();
    Ok(vec![Row {
        work: "`cargo inlinewhy`, repeated on `inlinewhy-ir`".to_owned(),
        ours: cmd!(shell, "{cargo} inlinewhy --fail-on=never --package=inlinewhy-ir"),
        peer_name: "`cargo build`, with nothing to do",
        peer,
        speedup: (100.0 * idle / (2.0 * idle + 0.1)).ceil() / 100.0,
        memory_share: None,
    }])
}

fn triage(shell: &Sandbox) -> Result<Vec<Row>> {
    samples::sqlite_source()?;
    let script: &str =
        "cp ../sqlite3.c .; clang-22 -O2 -g -fsave-optimization-record -c sqlite3.c -o sqlite.o";
    let record: PathBuf = samples::scripted("sqlite.opt.yaml", script)?;
    Ok(vec![Row {
        work: format!("`triage`, SQLite's {} MB YAML record", record.metadata()?.len() / 1_000_000),
        ours: inlinewhy(shell, "triage --isolated --fail-on=never").arg(&record),
        peer_name: "`llvm-remarkutil-22 count`",
        peer: cmd!(shell, "llvm-remarkutil-22 count --parser=yaml {record}"),
        speedup: 5.0,
        memory_share: Some(0.25),
    }])
}

fn start_up(shell: &Sandbox) -> Result<Vec<Row>> {
    let module: PathBuf = shell.path("corpus/rust-intrinsic-in-plain-fn/input.ll");
    Ok(vec![Row {
        work: format!("`check`, a {} kB module with a finding", module.metadata()?.len().div_ceil(1000)),
        ours: inlinewhy(shell, "check --fail-on=never").arg(module),
        peer_name: "`--version`",
        peer: inlinewhy(shell, "--version"),
        speedup: 0.5,
        memory_share: None,
    }])
}

/// Prints a Markdown table. A missed target is shown and fails nothing, since timings depend on the machine.
pub fn run(args: &Args) -> Result<()> {
    let shell: Sandbox =
        Sandbox::at(toolchain::root())?.with_programs(&toolchain::build("release", "release")?)?;
    let cores: usize = std::thread::available_parallelism()?.get();
    println!("Medians of at least {} interleaved runs, on {cores} cores.\n", args.runs);
    println!("| Work | Time | Memory | Peer | Its time | Its memory | Speed-up | Target |");
    println!("|---|--:|--:|---|--:|--:|--:|---|");
    for (name, suite) in SUITES {
        if args.suites.is_empty() || args.suites.iter().any(|wanted| wanted == name) {
            for row in suite(&shell)? {
                println!("{}", measure(&shell, &row, args.runs)?);
            }
        }
    }
    if args.suites.iter().any(|wanted| wanted == scan::NAME) {
        scan::run(&shell, args.runs)?;
    }
    if args.suites.iter().any(|wanted| wanted == profile::NAME) {
        profile::run(&shell, args.runs)?;
    }
    Ok(())
}

/// The median milliseconds and the peak megabytes of each command. They run in turn.
fn interleave<const N: usize>(shell: &Sandbox, lines: [&Cmd; N], runs: u32) -> Result<[(f64, f64); N]> {
    let memory: Vec<f64> = lines.iter().map(|line| peak_megabytes(shell, line)).collect::<Result<_>>()?;
    let mut times: [Vec<Duration>; N] = lines.map(|_| Vec::new());
    let start: Instant = Instant::now();
    while times[0].len() < runs as usize || start.elapsed() < LEAST_TIME {
        for (line, times) in lines.iter().zip(&mut times) {
            times.push(time(line)?);
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    Ok(std::array::from_fn(|n| (times[n][times[n].len() / 2].as_secs_f64() * 1000.0, memory[n])))
}

fn measure(shell: &Sandbox, row: &Row, runs: u32) -> Result<String> {
    let [(our_time, our_memory), (peer_time, peer_memory)] = interleave(shell, [&row.ours, &row.peer], runs)?;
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
