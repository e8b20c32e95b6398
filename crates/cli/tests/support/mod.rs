//! Runs the real binaries in a folder, as a user does.
// Each test target uses a part of it.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_inlinewhy");
/// 2 GiB, and a minute of processor time for a debug build. `timeout` catches a run that blocks.
const CAPS: &str = "ulimit -v 2097152; ulimit -t 60";
/// What the developer's own environment must not decide.
const UNSET: [&str; 7] = [
    "CLICOLOR_FORCE",
    "RUST_BACKTRACE",
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_TARGET_DIR",
    "CARGO_TERM_QUIET",
    "CARGO_INCREMENTAL",
];

/// A folder to run in. Its runs have a cache and a temporary folder of their own, outside it.
pub struct Folder {
    root: PathBuf,
    scratch: TempDir,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A path in this repository.
pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(path: &str) -> Vec<u8> {
    fs::read(project_file(path)).unwrap()
}

impl Folder {
    /// An empty one, with a space and an accent in its name.
    pub fn new() -> Folder {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder { root: scratch.path().join("dossier à moi"), scratch };
        fs::create_dir(&folder.root).and_then(|()| fs::create_dir(folder.temporary())).unwrap();
        folder
    }

    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder::new();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// One that exists already.
    pub fn at(root: impl Into<PathBuf>) -> Folder {
        Folder { root: root.into(), ..Folder::new() }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    pub fn temporary(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in UNSET {
            command.env_remove(name);
        }
        command.env("INLINEWHY_CACHE_DIR", self.cache()).env("TMPDIR", self.temporary());
        command.env("CARGO_TERM_COLOR", "never").current_dir(&self.root);
        command
    }

    /// `cargo ...` starts the program that cargo would.
    pub fn command(&self, arguments: &str) -> Command {
        let (program, arguments) = match arguments.strip_prefix("cargo") {
            Some(rest) => (env!("CARGO_BIN_EXE_cargo-inlinewhy"), format!("inlinewhy{rest}")),
            None => (PROGRAM, arguments.to_owned()),
        };
        let mut command = self.program(program);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let run = Run::of(&mut self.command(arguments));
        assert_eq!(fs::read_dir(self.temporary()).unwrap().count(), 0, "scratch files are left");
        run
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --format json")).json()
    }

    /// Runs a line of shell under caps on memory and time. In it, `inlinewhy` is the binary under test.
    pub fn shell(&self, line: &str) -> Run {
        let script = format!("{CAPS}; inlinewhy() {{ timeout 300 \"$0\" \"$@\"; }}; {line}");
        // Each thread reserves address space, which the cap counts.
        Run::of(self.program("sh").args(["-c", &script, PROGRAM]).env("MALLOC_ARENA_MAX", "1"))
    }

    /// As [`Folder::run`], but under the caps, and the shell reads the arguments.
    pub fn capped(&self, arguments: &str) -> Run {
        self.shell(&format!("inlinewhy {arguments}"))
    }
}

impl Run {
    /// Fails the test on a crash.
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        let run = Run { status, stdout: text(output.stdout), stderr: text(output.stderr) };
        assert!(run.status <= 2 && !run.stderr.contains("has a bug"), "{command:?}: {run:?}");
        run
    }

    /// Standard output, and then standard error.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// The same on one line, wherever it was wrapped.
    pub fn words(&self) -> String {
        self.text().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
