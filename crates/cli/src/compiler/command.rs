//! One command of the user's build: what kind of compiler it runs, and how it fails.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, bail, ensure};
use inlinewhy_report::InputError;

use crate::util::process::{self, Scratch};
use crate::util::stderr;

/// Programs that only start the compiler. A cache would answer without writing any IR.
const LAUNCHERS: [&str; 7] = ["ccache", "sccache", "buildcache", "distcc", "icecc", "env", "time"];
/// What `--version` says, in lower case, of the drivers that are built on clang.
const CLANG_MARKS: [&str; 4] = ["clang", "installeddir:", "oneapi", "emscripten"];

/// One command of the user's build.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Compilation {
    /// What errors call it.
    pub name: String,
    pub(super) folder: PathBuf,
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    environment: Vec<(String, String)>,
}

/// A compiler's refusal, with all that it said.
#[derive(Debug)]
pub(super) struct Rejected {
    summary: String,
    pub said: String,
}

/// Marks an error as being about this program, so that it is told once and not for each command.
#[derive(Debug)]
pub(super) struct Unusable(pub String);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Clang,
    Rustc,
}

impl Compilation {
    /// Takes `NAME=VALUE` words and launchers off the front of a command that runs in `folder`.
    pub fn new(words: &[String], folder: &Path) -> Result<Compilation> {
        let mut environment: Vec<(String, String)> = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let stem: &str = Path::new(word).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            let is_name =
                |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            if let Some((name, value)) = word.split_once('=').filter(|(name, _)| is_name(name)) {
                environment.push((name.to_owned(), value.to_owned()));
            } else if !LAUNCHERS.contains(&stem) {
                ensure!(!word.starts_with('-'), "expected a compiler, and found the option {word}");
                let is_path: bool = word.contains(std::path::is_separator);
                return Ok(Compilation {
                    name: word.clone(),
                    folder: folder.to_path_buf(),
                    program: if is_path { folder.join(word).display().to_string() } else { word.clone() },
                    arguments: words[index + 1..].to_vec(),
                    environment,
                });
            }
        }
        bail!("the command names no compiler")
    }

    /// The compiler, without arguments.
    pub(super) fn compiler(&self, scratch: &Scratch) -> Command {
        self.tool(&self.program, scratch)
    }

    /// Another program, in the compiler's folder and environment.
    pub(super) fn tool(&self, program: &str, scratch: &Scratch) -> Command {
        let mut command: Command = Command::new(program);
        // ccache may also stand in for the compiler, under its name.
        command.current_dir(&self.folder).envs(self.environment.iter().cloned()).env("CCACHE_DISABLE", "1");
        scratch.confine(&mut command);
        command
    }
}

pub(super) fn family_of(version: &str) -> Result<Family> {
    let lower: String = version.to_lowercase();
    if lower.starts_with("rustc ") {
        Ok(Family::Rustc)
    } else if lower.starts_with("cargo ") {
        bail!("for a cargo project, run `cargo inlinewhy`")
    } else if lower.starts_with("flang") || lower.contains(" flang ") {
        bail!(
            "flang commands cannot be rerun; add -emit-llvm -c to the command, and check the file that it writes"
        )
    } else if CLANG_MARKS.iter().any(|mark| lower.contains(mark)) {
        Ok(Family::Clang)
    } else {
        let says: String = (version.lines().find(|line| !line.trim().is_empty()))
            .map_or_else(String::new, |line| format!(" (it says \"{}\")", line.trim()));
        bail!(
            "not a compiler based on LLVM{says}. inlinewhy explains LLVM's inliner, so build with \
             clang or rustc; for CMake, configure another folder with CC=clang CXX=clang++"
        )
    }
}

/// Runs one step of a build, and returns what it said on standard error.
pub(super) fn step(command: &mut Command) -> Result<String> {
    let output: Output = process::capture(command)?;
    let said: String = anstream::adapter::strip_str(&String::from_utf8_lossy(&output.stderr)).to_string();
    ensure!(output.status.success(), Rejected::new(said, &output.status.to_string()));
    Ok(said)
}

impl Rejected {
    pub(super) fn new(said: String, status: &str) -> Rejected {
        let is_error = |line: &&str| ["error:", "error[", "ERROR:"].iter().any(|mark| line.contains(mark));
        let summary: String = said.lines().find(is_error).unwrap_or(status).trim().to_owned();
        Rejected { summary, said }
    }
}

impl std::fmt::Display for Rejected {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "the build failed ({})", self.summary)
    }
}

impl std::error::Error for Rejected {}

impl std::fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Shows the compiler's own message, and makes the entry for the report.
pub fn failed(name: &str, error: &anyhow::Error) -> InputError {
    if let Some(rejected) = error.downcast_ref::<Rejected>() {
        rejected.said.lines().for_each(stderr::print_status);
    }
    match error.downcast_ref::<Unusable>() {
        Some(Unusable(program)) => InputError::new(program, error.root_cause()),
        None => InputError::new(name, format!("{error:#}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::arguments;

    #[test]
    fn launchers_and_variables_come_off_the_front() {
        let command = arguments::of("env SDK=/a /usr/bin/ccache distcc tools/cc -DA=1 a.c");
        let compilation = Compilation::new(&command, Path::new("/build")).unwrap();
        assert_eq!(Path::new(&compilation.program), Path::new("/build/tools/cc"));
        assert_eq!(compilation.arguments, ["-DA=1", "a.c"]);
        assert_eq!(compilation.environment, [("SDK".to_owned(), "/a".to_owned())]);
        assert!(Compilation::new(&arguments::of("ccache"), Path::new(".")).is_err());
    }

    #[test]
    fn compilers_are_known_by_what_they_say() {
        assert_eq!(family_of("Apple clang version 17.0.0").unwrap(), Family::Clang);
        assert_eq!(family_of("HIP version: 6.2\nAMD clang version 18.0.0").unwrap(), Family::Clang);
        assert_eq!(family_of("rustc 1.68.2").unwrap(), Family::Rustc);
        let refusal = family_of("cc (Debian 12.2.0-3) 12.2.0\nCopyright").unwrap_err().to_string();
        assert!(
            refusal.starts_with("not a compiler based on LLVM (it says \"cc (Debian 12.2.0-3) 12.2.0\")")
        );
    }
}
