//! The one place where a process is started on behalf of a user's command.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};

use super::command::{Compilation, Rejected};
use super::overlay::Overlay;
use super::sandbox;
use crate::util::process::{self, Scratch};

/// A longer command line goes into a response file.
const MAX_COMMAND_BYTES: usize = if cfg!(windows) { 30_000 } else { 100_000 };

/// A command, and the folders in which its programs may write.
#[derive(Debug, Clone, Copy)]
pub struct Rerun<'a> {
    pub compilation: &'a Compilation,
    pub scratch: &'a Scratch,
    /// Lasts for all the commands of a run.
    pub shared: &'a Scratch,
    /// Our own build of each C++ module, by where the user's build puts it.
    pub modules: &'a HashMap<PathBuf, PathBuf>,
    /// With one, even an empty one, the command runs to its end and gives a product.
    pub overlay: Option<&'a Overlay>,
    /// Whether the program that the user named runs in the sandbox. The jobs that it lists always do.
    pub sandboxes_compiler: bool,
}

impl Rerun<'_> {
    pub fn owns(&self, path: &Path) -> bool {
        path.starts_with(self.scratch.path()) || path.starts_with(self.shared.path())
    }

    /// Runs the user's compiler, and returns what it printed whether or not it failed.
    pub fn ask_compiler(&self, words: &[String]) -> Result<Output> {
        Ok(self.start(self.compiler(words), self.sandboxes_compiler)?.0)
    }

    /// Runs the user's compiler, and returns what it said on standard error.
    pub fn run_compiler(&self, words: &[String]) -> Result<String> {
        said(self.start(self.compiler(words), self.sandboxes_compiler)?)
    }

    /// Runs one of LLVM's programs in `folder`, and returns what it said on standard error.
    pub fn run_job(&self, program: &str, words: Vec<String>, folder: &Path) -> Result<String> {
        said(self.start(self.job(program, words, folder)?, true)?)
    }

    /// Like [`Rerun::run_job`], and adds standard output, where lld prints its remarks.
    pub fn run_linker(&self, program: &str, words: Vec<String>, folder: &Path) -> Result<String> {
        let (mut output, was_sandboxed) = self.start(self.job(program, words, folder)?, true)?;
        output.stderr.append(&mut output.stdout);
        said((output, was_sandboxed))
    }

    /// Runs one of LLVM's programs for what it prints on standard output.
    pub fn ask_job(&self, program: &str, words: Vec<String>) -> Result<String> {
        let (output, _) = self.start(self.job(program, words, &self.compilation.folder)?, true)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// If the words are too long, moves all but the first `kept` into a response file.
    pub fn shortened(
        &self,
        mut words: Vec<String>,
        kept: usize,
        write: fn(&str) -> String,
    ) -> Result<Vec<String>> {
        if words.len() > kept && words.iter().map(|word| word.len() + 3).sum::<usize>() > MAX_COMMAND_BYTES {
            let text: String = words.drain(kept..).map(|word| write(&word)).collect();
            let (mut file, path) = tempfile::NamedTempFile::new_in(self.scratch.path())?.keep()?;
            file.write_all(text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
            words.push(format!("@{}", path.display()));
        }
        Ok(words)
    }

    fn compiler(&self, words: &[String]) -> Command {
        let mut command: Command = Command::new(&self.compilation.program);
        command.args(&self.compilation.subcommand).args(words).current_dir(&self.compilation.folder);
        command
    }

    fn job(&self, program: &str, words: Vec<String>, folder: &Path) -> Result<Command> {
        // These say which tool the program is to be.
        let kept: usize = if words.first().is_some_and(|first| first == "-flavor") { 2 } else { 1 };
        let mut command: Command = Command::new(program);
        command.args(self.shortened(words, kept, quoted)?).current_dir(folder);
        Ok(command)
    }

    /// Also returns whether the sandbox was in force.
    fn start(&self, mut command: Command, is_sandboxed: bool) -> Result<(Output, bool)> {
        let folders: [&Path; 2] = [self.scratch.path(), self.shared.path()];
        // ccache may also stand in for the compiler, under its name.
        command.envs(self.compilation.environment.iter().cloned()).env("CCACHE_DISABLE", "1");
        command.envs(
            ["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR", "RUSTC_ICE"].map(|name| (name, folders[1])),
        );
        self.scratch.confine(&mut command);
        let mut run = |is_in_force: bool| Ok((process::capture(&mut command)?, is_in_force));
        if is_sandboxed { sandbox::within(&folders, run) } else { run(false) }
    }
}

/// A word of one of LLVM's response files. They stay on one line, since a line break ends `/link`.
pub fn quoted(word: &str) -> String {
    format!("\"{}\" ", word.replace('\\', "\\\\").replace('"', "\\\""))
}

fn said((output, was_sandboxed): (Output, bool)) -> Result<String> {
    let mut said: String = anstream::adapter::strip_str(&String::from_utf8_lossy(&output.stderr)).to_string();
    if output.status.success() {
        return Ok(said);
    }
    if was_sandboxed && said.contains("Permission denied") {
        said += &format!(
            "note: inlinewhy lets the compiler write only in a scratch folder. If it must write elsewhere, set {}=1.\n",
            sandbox::OFF
        );
    }
    Err(Rejected::new(said, &output.status.to_string()).into())
}
