//! Child processes and scratch folders, none of which outlives an interrupted run.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result, anyhow};

use super::fs::describe;

/// What an interruption must clear away.
struct Live {
    /// Each leads a process group, which holds whatever it starts.
    children: Vec<u32>,
    folders: Vec<PathBuf>,
}

static LIVE: Mutex<Live> = Mutex::new(Live { children: Vec::new(), folders: Vec::new() });

/// After a signal this never returns, so nothing new starts and no failure is reported.
fn live() -> MutexGuard<'static, Live> {
    static WATCH: Once = Once::new();
    WATCH.call_once(watch_signals);
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that goes when this is dropped, or when the run is interrupted.
#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let mut live: MutexGuard<'_, Live> = live();
        let folder: PathBuf = (tempfile::Builder::new().prefix("inlinewhy-").tempdir())
            .and_then(|folder| std::path::absolute(folder.keep()))
            .context("cannot make a scratch folder")?;
        live.folders.push(folder.clone());
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes a command put its own temporary files here too.
    pub fn confine(&self, command: &mut Command) {
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &self.0)));
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
        live().folders.retain(|folder| *folder != self.0);
    }
}

/// Runs a command to its end, without a shell, and collects what it prints.
pub fn capture(command: &mut Command) -> Result<Output> {
    run(command.stderr(Stdio::piped()))
}

/// Like [`capture`], but standard error goes where the command says.
pub fn run(command: &mut Command) -> Result<Output> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let program: String = command.get_program().display().to_string();
    let failure = |error: io::Error| anyhow!("cannot run {program}: {}", describe(&error));
    let child: Child = {
        let mut live: MutexGuard<'_, Live> = live();
        let child: Child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().map_err(failure)?;
        live.children.push(child.id());
        child
    };
    let id: u32 = child.id();
    let output: io::Result<Output> = child.wait_with_output();
    live().children.retain(|&other| other != id);
    output.map_err(failure)
}

/// Saves standard input as a file, for a source that more than one job reads.
pub fn save_standard_input(scratch: &Scratch) -> Result<PathBuf> {
    let mut source: Vec<u8> = Vec::new();
    io::stdin().lock().read_to_end(&mut source).context("cannot read standard input")?;
    let path: PathBuf = scratch.path().join("stdin");
    fs::write(&path, source).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

#[cfg(unix)]
fn watch_signals() {
    use std::time::{Duration, Instant};

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    /// A killed process can finish the call that it is in, and so still make a file.
    const PATIENCE: Duration = Duration::from_millis(300);

    let wanted = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let live: MutexGuard<'_, Live> = live();
        let groups: Vec<Pid> = live.children.iter().filter_map(|&id| Pid::from_raw(id as i32)).collect();
        for &group in &groups {
            let _ = kill_process_group(group, Signal::KILL);
        }
        let start: Instant = Instant::now();
        while groups.iter().any(|&group| test_kill_process_group(group).is_ok()) && start.elapsed() < PATIENCE
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        for folder in &live.folders {
            let _ = fs::remove_dir_all(folder);
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    });
}

/// Whether the run was started with the signal ignored, as by `nohup`. Only Linux tells.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status: String = fs::read_to_string("/proc/self/status").unwrap_or_default();
    (status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok()))
        .is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// A console sends Ctrl-C to the children itself.
#[cfg(not(unix))]
fn watch_signals() {}
