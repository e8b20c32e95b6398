//! Asks clang's driver for its jobs, and makes sure that it runs none of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, ensure};

use super::jobs::{self, Job, is_job};
use crate::compiler::arguments;
use crate::compiler::command::{Compilation, Rejected};
use crate::compiler::rerun::{self, Rerun};
use crate::util::fs::file_name;
use crate::util::process;

/// It comes first, where no other option can take it for its value or hand it to the linker.
const DRY_RUN: &str = "-###";
/// The driver deletes the file of the first two even in a dry run. The others only split its jobs.
const DROPPED: [&str; 4] =
    ["--serialize-diagnostics ", "-serialize-diagnostics ", "-save-temps*", "--save-temps*"];
/// Stands for the end of a line of a response file, which also ends `/link`.
const LINE_END: &str = "\n";

/// The kinds of driver, by how they read a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    Gcc,
    Cl,
    /// `zig cc` passes the dry run on to clang, and then links in earnest.
    Zig,
}

/// Tries a dry run on a file of ours, before the compiler gets a command that names any of the user's.
/// Also returns what it said, which changes with its version and its settings.
pub fn probe(rerun: &Rerun<'_>) -> Result<(Driver, String)> {
    let [source, object]: [PathBuf; 2] = ["probe.c", "probe.o"].map(|name| rerun.scratch.path().join(name));
    fs::write(&source, "").with_context(|| format!("cannot write {}", source.display()))?;
    let words: [&str; 5] = [DRY_RUN, "-c", &source.to_string_lossy(), "-o", &object.to_string_lossy()];
    let output: Output = rerun.ask_compiler(&words.map(String::from))?;
    let said: String = String::from_utf8_lossy(&output.stderr).into_owned();
    let jobs: Vec<Job> = jobs::parse(&said)?;
    ensure!(
        !object.exists() && (jobs.iter().any(Job::is_compiler) || said.contains("InstalledDir:")),
        "it does not answer {DRY_RUN} with a list of jobs, so a rerun would overwrite your files. Name clang \
         itself, or add `-emit-llvm` to the command and run `inlinewhy check` on what it writes"
    );
    let driver: Driver = match jobs.first() {
        Some(job) if file_name(Path::new(&job.program)).split(['-', '.']).any(|word| word == "zig") => {
            Driver::Zig
        }
        Some(job) if arguments::value(&job.arguments, "-fdiagnostics-format") == Some("msvc") => Driver::Cl,
        _ => Driver::Gcc,
    };
    let folders: [&Path; 3] = [rerun.scratch.path(), rerun.shared.path(), &rerun.compilation.folder];
    Ok((driver, folders.iter().fold(said, |said, folder| said.replace(&*folder.to_string_lossy(), ""))))
}

/// The command's jobs, with every file that they make in the scratch folder, and the driver's
/// configuration files.
pub fn jobs(rerun: &Rerun<'_>, driver: Driver) -> Result<(Vec<Job>, Vec<PathBuf>)> {
    let Compilation { program, arguments, folder, .. } = rerun.compilation;
    let driver: Driver = match arguments::joined(arguments, "--driver-mode=") {
        Some("cl") => Driver::Cl,
        Some(_) if driver == Driver::Cl => Driver::Gcc,
        _ => driver,
    };
    let split = if driver == Driver::Cl { split_for_cl } else { arguments::split };
    let mut words: Vec<String> = arguments::expand(arguments, folder, split)?;
    if let Some(dash) =
        (0..words.len()).find(|&at| words[at] == "-" && (at == 0 || !takes_dash(&words[at - 1])))
    {
        words[dash] = process::save_standard_input(rerun.scratch)?.display().to_string();
    }
    let (mut jobs, configuration): (Vec<Job>, Vec<PathBuf>) = if rerun.compilation.is_job() {
        ensure!(
            words.iter().nth_back(2).is_some_and(|word| word == "-x") || words[0] != "-cc1",
            "a -cc1 command must end in `-x LANGUAGE FILE`, as those of clang's driver do"
        );
        (vec![Job::new(program.clone(), words.clone())], Vec::new())
    } else {
        listed(rerun, driver, &words)?
    };
    jobs::move_outputs(&mut jobs, rerun.scratch.path());
    if driver == Driver::Zig
        && !["-c", "-S", "-E", "-fsyntax-only"].iter().any(|it| arguments::has(&words, it))
    {
        jobs.push(link_of_zig(&jobs, &words));
    }
    Ok((jobs, configuration))
}

fn takes_dash(option: &str) -> bool {
    ["-o", "-MF", "-MJ"].contains(&option)
}

fn split_for_cl(text: &str) -> Option<Vec<String>> {
    let line = |line: &str| Some([arguments::split_as_windows(line)?, vec![LINE_END.to_owned()]].concat());
    text.split_inclusive('\n').map(line).collect::<Option<Vec<Vec<String>>>>().map(|lines| lines.concat())
}

fn listed(rerun: &Rerun<'_>, driver: Driver, words: &[String]) -> Result<(Vec<Job>, Vec<PathBuf>)> {
    let words: Vec<String> = dry_command(driver, words, rerun.scratch.path());
    let words: Vec<String> =
        rerun.shortened(words, if driver == Driver::Cl { 2 } else { 1 }, rerun::quoted)?;
    let (said, has_failed): (String, bool) = match rerun.run_compiler(&words) {
        Ok(said) => (said, false),
        Err(error) => (error.downcast::<Rejected>()?.said, true),
    };
    // Zig misses the files that the dry run did not make.
    let is_excused = |line: &str| driver == Driver::Zig && line.contains("error: failed to rename");
    let is_complaint = |line: &&str| {
        !is_job(line) && !is_excused(line) && (line.contains("error") || line.contains("note: "))
    };
    let complaints: Vec<&str> = said.lines().filter(is_complaint).collect();
    // Before clang 17, a dry run succeeds whatever it has to say.
    if has_failed && !said.lines().any(is_excused) || complaints.iter().any(|line| line.contains(": error: "))
    {
        let said: String = if complaints.is_empty() { said.clone() } else { complaints.join("\n") };
        return Err(Rejected::new(said, "no message").into());
    }
    let mut jobs: Vec<Job> = jobs::parse(&said)?;
    if driver == Driver::Zig {
        // It starts them all at once.
        jobs.sort_by(|one, other| one.input().cmp(other.input()));
    }
    let configuration = said.lines().filter_map(|line| line.strip_prefix("Configuration file: "));
    Ok((jobs, configuration.map(PathBuf::from).collect()))
}

/// The user's words as a dry run that touches nothing outside `scratch`.
fn dry_command(driver: Driver, words: &[String], scratch: &Path) -> Vec<String> {
    let (options, rest): (Vec<String>, Vec<String>) = options_and_rest(driver, words);
    let ours = |name: &str| scratch.join(name).display().to_string();
    // The driver deletes this file even in a dry run. The last one counts, so ours also beats one that a
    // configuration file or a wrapper names.
    let database: String = format!("-MJ{}", ours("database"));
    let (first, dropped, last): (&[&str], &[&str], Vec<String>) = match driver {
        Driver::Gcc => (&[DRY_RUN], &[], vec![database]),
        Driver::Cl => (&[DRY_RUN, "--rsp-quoting=posix"], &[], vec![format!("/clang:{database}")]),
        Driver::Zig => {
            (&[DRY_RUN], &["-c", "-o "], vec![database, "-S".into(), "-o".into(), ours("assembly")])
        }
    };
    let mut command: Vec<String> = first.iter().map(|&word| word.to_owned()).collect();
    let dropped: Vec<&str> = [&DROPPED, dropped, &["--rsp-quoting=*"]].concat();
    // What follows `-Xlinker` and its like is another program's option.
    let is_passed_on = |word: &String| word.starts_with("-X") || word == "-mllvm";
    for (index, run) in options.split_inclusive(is_passed_on).enumerate() {
        let (passed_on, own): (&[String], &[String]) = run.split_at(usize::from(index > 0));
        command.extend(passed_on.iter().cloned().chain(arguments::without(own, &dropped)));
    }
    command.push("-Qunused-arguments".to_owned());
    [command, last, rest].concat()
}

/// Splits off what the driver does not read as options: the files after `--`, and the words after `/link`.
fn options_and_rest(driver: Driver, words: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut options, mut rest): (Vec<String>, Vec<String>) = Default::default();
    for line in words.split(|word| word == LINE_END) {
        let is_end = |word: &String| {
            word == "--" || driver == Driver::Cl && (word.starts_with("/link") || word.starts_with("-link"))
        };
        let has_only_files: bool = rest.first().is_some_and(|first| first == "--");
        let end: usize = if has_only_files { 0 } else { line.iter().position(is_end).unwrap_or(line.len()) };
        options.extend_from_slice(&line[..end]);
        let is_second_link: bool = !has_only_files && !rest.is_empty() && end < line.len();
        rest.extend_from_slice(&line[end + usize::from(is_second_link)..]);
    }
    (options, rest)
}

/// Zig lists no link, so this stands for one: the command's own words name its objects and libraries.
fn link_of_zig(jobs: &[Job], words: &[String]) -> Job {
    let objects = jobs.iter().filter_map(|job| arguments::value(&job.arguments, "-o"));
    let words = words.iter().flat_map(|word| match word.strip_prefix("-Wl,") {
        Some(list) => list.split(',').collect(),
        None => vec![word.as_str()],
    });
    Job { program: "ld.lld".to_owned(), arguments: objects.chain(words).map(str::to_owned).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dry(driver: Driver, words: Vec<String>) -> String {
        dry_command(driver, &words, Path::new("S")).join(" ").replace('\\', "/")
    }

    #[test]
    fn no_word_of_the_user_swallows_ours() {
        assert_eq!(
            dry(
                Driver::Gcc,
                arguments::of("--serialize-diagnostics a -Xlinker -save-temps -save-temps -- a.c")
            ),
            "-### -Xlinker -save-temps -Qunused-arguments -MJS/database -- a.c"
        );
        assert_eq!(
            dry(Driver::Cl, split_for_cl("/O2 /link a.lib\na.c /link /dll").unwrap()),
            "-### --rsp-quoting=posix /O2 a.c -Qunused-arguments /clang:-MJS/database /link a.lib /dll"
        );
    }

    #[test]
    fn zig_is_never_asked_to_link() {
        assert_eq!(
            dry(Driver::Zig, arguments::of("a.o -o a")),
            "-### a.o -Qunused-arguments -MJS/database -S -o S/assembly"
        );
    }
}
