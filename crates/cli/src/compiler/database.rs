//! `compile_commands.json`: reads it, and picks the commands that some files affect.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use inlinewhy_report::InputError;
use memchr::memmem;
use serde::Deserialize;

use super::command::{self, Compilation};
use super::modules::Modules;
use super::reads::Reads;
use super::{Runner, arguments};
use crate::util::fs::{self, file_name, read_text, resolved, shown};
use crate::util::process::Scratch;

const FILE_NAME: &str = "compile_commands.json";
const MAX_BYTES: u64 = 1 << 30;
/// Sources that a database may list, and that hold nothing for clang's inliner.
const OTHER_LANGUAGES: [&str; 12] =
    ["s", "asm", "nasm", "rc", "f", "for", "f77", "f90", "f95", "f03", "f08", "swift"];

#[derive(Debug, Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The commands of a build.
#[derive(Debug, Default)]
pub struct Database {
    pub compilations: Vec<Compilation>,
    /// The source of each command.
    pub sources: Vec<PathBuf>,
    pub errors: Vec<InputError>,
    /// Also those of the commands that were not picked.
    pub modules: Modules,
}

impl Database {
    /// Reads the file, or the one in a folder. `extra` goes at the end of every command's options.
    pub fn read(path: &Path, extra: &[String]) -> Result<Database> {
        let path: PathBuf = if path.is_file() { path.to_path_buf() } else { path.join(FILE_NAME) };
        let entries: Vec<Entry> = entries(&path).with_context(|| path.display().to_string())?;
        let top: PathBuf = resolved(&path.with_file_name(""));
        let mut database: Database = Database::default();
        let mut seen: HashSet<Compilation> = HashSet::new();
        for entry in entries {
            let folder: PathBuf = top.join(&entry.directory);
            let source: PathBuf = resolved(&folder.join(&entry.file));
            let extension: String = source.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if OTHER_LANGUAGES.contains(&extension.as_str()) {
                continue;
            }
            match entry.words().and_then(|words| Compilation::new(&words, &folder)) {
                Ok(mut compilation) => {
                    compilation.name = shown(&source);
                    add_options(&mut compilation, extra);
                    // The same flags for another target make the same IR.
                    let arguments: Vec<String> =
                        arguments::without(&compilation.arguments, &["-o ", "-MF ", "-MT ", "-MQ "]);
                    let mut key: Compilation = compilation.clone();
                    key.arguments = arguments;
                    if seen.insert(key) {
                        database.compilations.push(compilation);
                        database.sources.push(source);
                    }
                }
                Err(error) => database.errors.push(InputError::new(shown(&source), error)),
            }
        }
        database.drop_repeated_jobs();
        database.modules = Modules::of(&database.compilations);
        Ok(database)
    }

    /// A tool that watches a build also sees the jobs that clang's driver starts. One counts only if the
    /// driver's own command is missing, and its input outlived the build.
    fn drop_repeated_jobs(&mut self) {
        let commands = || self.compilations.iter().zip(&self.sources);
        let driven: HashSet<&PathBuf> = commands().filter(|it| !it.0.is_job()).map(|it| it.1).collect();
        let is_kept: Vec<bool> = commands()
            .map(|(command, source)| !command.is_job() || !driven.contains(source) && source.exists())
            .collect();
        self.retain(&is_kept);
    }

    fn retain(&mut self, is_kept: &[bool]) {
        let (mut once, mut again) = (is_kept.iter(), is_kept.iter());
        self.compilations.retain(|_| once.next() == Some(&true));
        self.sources.retain(|_| again.next() == Some(&true));
    }

    /// Keeps the commands that compile, include or import one of `paths`, or a file under one. Returns the
    /// paths that no command uses.
    pub fn select<'p>(
        &mut self,
        paths: &'p [PathBuf],
        runner: &Runner,
        includes: impl Fn(&Compilation, &Scratch) -> Result<Reads> + Sync,
    ) -> Vec<&'p Path> {
        let wanted: Vec<PathBuf> = paths.iter().map(|path| resolved(path)).collect();
        let covers = |file: &Path| -> Vec<usize> {
            (0..wanted.len()).filter(|&index| file.starts_with(&wanted[index])).collect()
        };
        self.errors.retain(|error| !covers(&resolved(Path::new(&error.path))).is_empty());
        let mut reasons: Vec<Vec<usize>> = self.sources.iter().map(|source| covers(source)).collect();
        let compiled: HashSet<usize> = reasons.iter().flatten().copied().collect();

        // Only the preprocessor knows who includes a file: a build's own lists may be stale or absent.
        let has_header: bool = (0..wanted.len()).any(|it| !compiled.contains(&it) && wanted[it].exists());
        let has_folder: bool = wanted.iter().any(|path| path.is_dir());
        let may_include = |&index: &usize| {
            has_header
                || reasons[index].is_empty() && (has_folder || names_any(&self.sources[index], &wanted))
        };
        let asked: Vec<usize> = (0..reasons.len()).filter(may_include).collect();
        let commands: Vec<Compilation> =
            asked.iter().map(|&index| self.compilations[index].clone()).collect();
        let included: Vec<Result<Vec<usize>>> =
            runner.each(&commands, "Reading includes", |_, compilation, scratch| {
                Ok(includes(compilation, &scratch)?
                    .files
                    .iter()
                    .flat_map(|file| covers(&resolved(file)))
                    .collect())
            });
        for (index, result) in asked.into_iter().zip(included) {
            match result {
                Ok(found) => reasons[index].extend(found),
                // A command that is picked anyway fails again, and says why then.
                Err(_) if !reasons[index].is_empty() => {}
                Err(error) => self.errors.push(command::failed(&self.compilations[index].name, &error)),
            }
        }
        let mut is_picked: Vec<bool> = reasons.iter().map(|reasons| !reasons.is_empty()).collect();
        self.modules.add_importers(&mut is_picked);
        self.retain(&is_picked);
        let used: HashSet<usize> = reasons.into_iter().flatten().collect();
        (0..paths.len()).filter(|index| !used.contains(index)).map(|index| paths[index].as_path()).collect()
    }
}

/// Puts `options` after the command's own, and before the words that are not read as options.
fn add_options(compilation: &mut Compilation, options: &[String]) {
    let ends: &[&str] = if compilation.is_job() { &["-x"] } else { &["--", "/link", "-link"] };
    let words: &mut Vec<String> = &mut compilation.arguments;
    let end: usize = words.iter().position(|word| ends.contains(&word.as_str())).unwrap_or(words.len());
    words.splice(end..end, options.iter().cloned());
}

/// Whether a source has an `#include` line with the name of one of the files, as in a unity build. This spares the
/// preprocessor a whole project when only compiled files are asked about.
fn names_any(source: &Path, files: &[PathBuf]) -> bool {
    let text: Vec<u8> = fs::read(source, MAX_BYTES).unwrap_or_default();
    let is_in =
        |line: &[u8]| files.iter().any(|file| memmem::find(line, file_name(file).as_bytes()).is_some());
    memmem::find_iter(&text, b"include")
        .any(|at| text[at..].split(|&byte| byte == b'\n').next().is_some_and(is_in))
}

fn entries(path: &Path) -> Result<Vec<Entry>> {
    ensure!(
        path.exists(),
        "no such file. CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON; for make, run `bear -- make`"
    );
    let entries: Vec<Entry> =
        serde_json::from_str(&read_text(path, MAX_BYTES)?).context("not a compilation database")?;
    ensure!(!entries.is_empty(), "holds no commands");
    Ok(entries)
}

impl Entry {
    fn words(&self) -> Result<Vec<String>> {
        match (&self.arguments, &self.command) {
            (Some(arguments), _) => Ok(arguments.clone()),
            (None, Some(command)) => {
                arguments::split(command).context("a quote in its command is not closed")
            }
            (None, None) => bail!("its entry has neither `arguments` nor `command`"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_read_and_only_true_repeats_go() {
        let folder = tempfile::tempdir().unwrap();
        let text = r#"[
            {"directory": ".", "file": "my a.c", "command": "ccache cc -DA=\\\"x\\\" -c 'my a.c' -o 1.o"},
            {"directory": ".", "file": "my a.c", "arguments": ["cc", "-DA=\"x\"", "-c", "my a.c", "-o", "2.o"]},
            {"directory": ".", "file": "my a.c", "arguments": ["cc", "-mavx2", "-c", "--", "my a.c"]},
            {"directory": ".", "file": "my a.c", "arguments": ["clang", "-cc1", "-x", "c", "my a.c"]},
            {"directory": ".", "file": "gone.bc", "arguments": ["clang", "-cc1", "-x", "ir", "gone.bc"]},
            {"directory": ".", "file": "start.S", "command": "as start.S"},
            {"directory": ".", "file": "b.c"}]"#;
        std::fs::write(folder.path().join(FILE_NAME), format!("\u{feff}{text}")).unwrap();
        let database = Database::read(folder.path(), &["-O2".to_owned()]).unwrap();
        let commands: Vec<String> = database.compilations.iter().map(|one| one.arguments.join("|")).collect();
        assert_eq!(commands, ["-DA=\"x\"|-c|my a.c|-o|1.o|-O2", "-mavx2|-c|-O2|--|my a.c"]);
        assert_eq!(database.errors[0].message, "its entry has neither `arguments` nor `command`");
    }
}
