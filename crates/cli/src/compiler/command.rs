//! One command of the user's build, and how it fails.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use inlinewhy_report::InputError;

use super::arguments;
use crate::util::stderr;

/// Programs that only start the compiler. A cache would answer without writing any IR.
const LAUNCHERS: [&str; 7] = ["ccache", "sccache", "buildcache", "distcc", "icecc", "env", "time"];
/// The words with which a program such as `zig` or `xcrun` is told to be clang.
const SUBCOMMANDS: [&str; 4] = ["cc", "c++", "clang", "clang++"];

/// One command of the user's build.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Compilation {
    /// What errors call it.
    pub name: String,
    pub(super) folder: PathBuf,
    pub(super) program: String,
    pub(super) subcommand: Option<String>,
    pub(super) arguments: Vec<String>,
    pub(super) environment: Vec<(String, String)>,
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
                let subcommand: Option<String> = (words.get(index + 1).cloned())
                    .filter(|next| SUBCOMMANDS.contains(&next.as_str()) && !folder.join(next).is_file());
                return Ok(Compilation {
                    name: word.clone(),
                    folder: folder.to_path_buf(),
                    program: if is_path { folder.join(word).display().to_string() } else { word.clone() },
                    arguments: words[index + 1 + usize::from(subcommand.is_some())..].to_vec(),
                    subcommand,
                    environment,
                });
            }
        }
        bail!("the command names no compiler")
    }

    /// The words that start the compiler.
    pub(super) fn compiler(&self) -> String {
        self.subcommand.iter().fold(self.program.clone(), |program, word| format!("{program} {word}"))
    }

    /// Its arguments with those of its response files, in the way of either kind of driver.
    pub(super) fn expanded(&self) -> Option<[Option<Vec<String>>; 2]> {
        let ways = [arguments::split, arguments::split_as_windows];
        Some(ways.map(|split| arguments::expand(&self.arguments, &self.folder, split).ok()))
            .filter(|ways| ways.iter().any(Option::is_some))
    }

    /// Whether it is a job that clang's driver started, as a tool that watches a build may record.
    pub(super) fn is_job(&self) -> bool {
        self.arguments.first().is_some_and(|first| first.starts_with("-cc1"))
    }
}

impl Rejected {
    pub(super) fn new(said: String, status: &str) -> Rejected {
        let is_error = |line: &&str| ["error:", "error[", "ERROR:"].iter().any(|mark| line.contains(mark));
        let summary: String = said.lines().find(is_error).unwrap_or(status).trim().to_owned();
        Rejected { summary, said }
    }

    /// Also drops the blank line that follows each.
    pub(super) fn drop_lines(&mut self, is_dropped: impl Fn(&str) -> bool) {
        let mut was_dropped: bool = false;
        let is_kept = |line: &&str| {
            was_dropped = is_dropped(line) || was_dropped && line.trim().is_empty();
            !was_dropped
        };
        self.said = self.said.split_inclusive('\n').filter(is_kept).collect();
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
    fn a_subcommand_is_part_of_the_compiler() {
        let compilation = Compilation::new(&arguments::of("zig c++ -c a.cc"), Path::new("/build")).unwrap();
        assert_eq!(
            (compilation.compiler(), compilation.arguments),
            ("zig c++".into(), arguments::of("-c a.cc"))
        );
    }
}
