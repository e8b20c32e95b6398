//! Child processes and scratch folders, none of which outlives an interrupted run.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result, anyhow};

use super::fs::describe;

/// What an interruption must clear away.
struct Live {
    folders: Vec<PathBuf>,
}

static LIVE: Mutex<Live> = Mutex::new(Live { folders: Vec::new() });
/// Set in the signal handler itself, since a terminal interrupts the children at the same moment.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// After a signal this never returns, so nothing new starts and no failure is reported.
fn live() -> MutexGuard<'static, Live> {
    static WATCH: Once = Once::new();
    WATCH.call_once(watch_signals);
    while IS_INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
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

    /// Makes a command put its own temporary files here too. Not for one that may start a server.
    pub fn confine(&self, command: &mut Command) {
        set_temporary_folder(command, &self.0);
    }
}

/// Puts an interruption off until `work` is done. It must not start a process or use a [`Scratch`].
pub fn uninterrupted<R>(work: impl FnOnce() -> R) -> R {
    let _live: MutexGuard<'_, Live> = live();
    work()
}

/// Whether a file goes with this run.
pub fn is_scratch(path: &Path) -> bool {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner).folders.iter().any(|folder| path.starts_with(folder))
}

pub fn set_temporary_folder(command: &mut Command, folder: &Path) {
    command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, folder)));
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
///
/// The child stays in our process group, as only the foreground group can prompt on the terminal.
pub fn run(command: &mut Command) -> Result<Output> {
    let program: String = command.get_program().display().to_string();
    let failure = |error: io::Error| anyhow!("cannot run {program}: {}", describe(&error));
    let child: Child = {
        let _live: MutexGuard<'_, Live> = live();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().map_err(failure)?
    };
    let output: io::Result<Output> = child.wait_with_output();
    // A child that the same signal ended has not failed.
    drop(live());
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
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let wanted: Vec<i32> =
        [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal)).collect();
    let Ok(mut signals) = signal_hook::iterator::Signals::new(&wanted) else { return };
    for signal in wanted {
        let _ = signal_hook::flag::register(signal, IS_INTERRUPTED.clone());
    }
    // A process whose parent ends then stays among our descendants.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let live: MutexGuard<'_, Live> = LIVE.lock().unwrap_or_else(PoisonError::into_inner);
        end_descendants();
        for folder in &live.folders {
            let _ = fs::remove_dir_all(folder);
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    });
}

/// Ends all that we started, but for servers such as sccache's, which have left our session.
#[cfg(unix)]
fn end_descendants() {
    use std::collections::HashSet;
    use std::time::{Duration, Instant};

    use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

    /// How long each signal gets. The first lets a prompt put the terminal back as it was.
    const PATIENCE: Duration = Duration::from_millis(300);

    let own: Pid = Pid::from_u32(std::process::id());
    let mut family: HashSet<Pid> = HashSet::from([own]);
    let mut system: System = System::new();
    for signal in [Signal::Term, Signal::Kill] {
        let mut told: HashSet<Pid> = HashSet::new();
        let mut start: Option<Instant> = None;
        while start.is_none_or(|start| start.elapsed() < PATIENCE) {
            let facts: ProcessRefreshKind = ProcessRefreshKind::nothing().without_tasks();
            system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
            let session: Option<Pid> = system.process(own).and_then(Process::session_id);
            while let Some(child) = system.processes().values().find(|process| {
                process.parent().is_some_and(|parent| family.contains(&parent))
                    && !family.contains(&process.pid())
                    && process.session_id() == session
            }) {
                family.insert(child.pid());
            }
            let running: Vec<&Process> = (family.iter().filter_map(|&id| system.process(id)))
                .filter(|process| process.pid() != own && process.status() != ProcessStatus::Zombie)
                .collect();
            if running.is_empty() {
                return;
            }
            for process in running.into_iter().filter(|process| told.insert(process.pid())) {
                process.kill_with(signal);
            }
            start.get_or_insert_with(Instant::now);
            std::thread::sleep(Duration::from_millis(5));
        }
    }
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
