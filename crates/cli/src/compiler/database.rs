//! `compile_commands.json`: reads it, and picks the commands that some files affect.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use inlinewhy_report::InputError;
use serde::Deserialize;

use super::command::{self, Compilation, Family};
use super::{Runner, arguments, clang};
use crate::util::fs::{read_text, resolved, shown};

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
                    let arguments: &mut Vec<String> = &mut compilation.arguments;
                    let end: usize =
                        arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
                    arguments.splice(end..end, extra.iter().cloned());
                    // The same flags for another target make the same IR.
                    let arguments: Vec<String> =
                        arguments::without(arguments, &["-o ", "-MF ", "-MT ", "-MQ "]);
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
        Ok(database)
    }

    /// Keeps the commands that compile or include one of `paths`, or a file under one. Returns the paths
    /// that no command uses.
    pub fn select<'p>(&mut self, paths: &'p [PathBuf], runner: &Runner) -> Vec<&'p Path> {
        let wanted: Vec<PathBuf> = paths.iter().map(|path| resolved(path)).collect();
        let covers = |file: &Path| -> Vec<usize> {
            (0..wanted.len()).filter(|&index| file.starts_with(&wanted[index])).collect()
        };
        self.errors.retain(|error| !covers(&resolved(Path::new(&error.path))).is_empty());
        let mut reasons: Vec<Vec<usize>> = self.sources.iter().map(|source| covers(source)).collect();
        let compiled: HashSet<usize> = reasons.iter().flatten().copied().collect();

        // Only the preprocessor knows who includes a header: a build's own lists may be stale or absent.
        if (0..wanted.len()).any(|index| !compiled.contains(&index) && wanted[index].exists()) {
            let included: Vec<Result<Vec<usize>>> =
                runner.each(&self.compilations, "Reading includes", |_, compilation, scratch| {
                    if runner.family(compilation, &scratch)? != Family::Clang {
                        return Ok(Vec::new());
                    }
                    let files: HashSet<PathBuf> =
                        clang::included_files(compilation, &scratch)?.into_iter().collect();
                    Ok(files.iter().flat_map(|file| covers(&resolved(file))).collect())
                });
            for (index, result) in included.into_iter().enumerate() {
                match result {
                    Ok(found) => {
                        reasons[index].extend(found.into_iter().filter(|path| !compiled.contains(path)))
                    }
                    // A command that is picked anyway fails again, and says why then.
                    Err(_) if !reasons[index].is_empty() => {}
                    Err(error) => self.errors.push(command::failed(&self.compilations[index].name, &error)),
                }
            }
        }
        let mut is_picked = reasons.iter().map(|reasons| !reasons.is_empty());
        let mut again = is_picked.clone();
        self.compilations.retain(|_| is_picked.next() == Some(true));
        self.sources.retain(|_| again.next() == Some(true));
        let used: HashSet<usize> = reasons.into_iter().flatten().collect();
        (0..paths.len()).filter(|index| !used.contains(index)).map(|index| paths[index].as_path()).collect()
    }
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
            {"directory": ".", "file": "start.S", "command": "as start.S"},
            {"directory": ".", "file": "b.c"}]"#;
        std::fs::write(folder.path().join(FILE_NAME), format!("\u{feff}{text}")).unwrap();
        let database = Database::read(folder.path(), &["-O2".to_owned()]).unwrap();
        let commands: Vec<String> = database.compilations.iter().map(|one| one.arguments.join("|")).collect();
        assert_eq!(commands, ["-DA=\"x\"|-c|my a.c|-o|1.o|-O2", "-mavx2|-c|-O2|--|my a.c"]);
        assert_eq!(database.errors[0].message, "its entry has neither `arguments` nor `command`");
    }
}
