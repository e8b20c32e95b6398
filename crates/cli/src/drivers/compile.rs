//! Reruns compile commands in parallel, and checks the IR of each.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use inlinewhy_core::Options;
use inlinewhy_report::{InputError, Report};

use super::process::{self, Scratch};
use super::{Ir, clang, judge, rustc};
use crate::{output, parallel};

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
    program: String,
    pub(super) arguments: Vec<String>,
    environment: Vec<(String, String)>,
}

/// How to run the commands.
#[derive(Debug)]
pub struct Plan<'a> {
    pub options: &'a Options,
    pub jobs: Option<NonZeroUsize>,
    /// Whether all the commands make one program under LTO.
    pub link: bool,
    pub quiet: bool,
    pub keep: Option<&'a Path>,
}

/// What one command gave. A failed one may still have IR, which often explains the failure.
#[derive(Debug, Default)]
pub(super) struct Built {
    pub irs: Vec<Ir>,
    pub notices: Vec<String>,
    pub failure: Option<anyhow::Error>,
}

/// A compiler's refusal, with all that it said.
#[derive(Debug)]
pub(super) struct Rejected {
    summary: String,
    pub said: String,
}

/// Marks an error as being about this program, so that it is told once and not for each command.
#[derive(Debug)]
struct Unusable(String);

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

    /// Asks each compiler once what it is.
    pub(super) fn family(&self, scratch: &Scratch) -> Result<Family> {
        type Versions = HashMap<String, String>;
        static VERSIONS: LazyLock<Mutex<Versions>> = LazyLock::new(Mutex::default);
        ensure!(self.folder.is_dir(), "its folder, {}, does not exist", self.folder.display());
        let mut versions: MutexGuard<'_, Versions> = VERSIONS.lock().unwrap_or_else(PoisonError::into_inner);
        if !versions.contains_key(&self.program) {
            let output: Output = process::capture(self.compiler(scratch).arg("--version"))
                .with_context(|| Unusable(self.program.clone()))?;
            let text: String = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            versions.insert(self.program.clone(), text);
        }
        family_of(&versions[&self.program]).with_context(|| Unusable(self.program.clone()))
    }

    fn build(&self, scratch: &Scratch, with_remarks: bool) -> Result<Built> {
        match self.family(scratch)? {
            Family::Clang => clang::build(self, scratch, with_remarks),
            Family::Rustc => rustc::build(self, scratch, with_remarks),
        }
    }
}

fn family_of(version: &str) -> Result<Family> {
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
    if output.status.success() {
        Ok(said)
    } else {
        Err(Rejected::new(said, &output.status.to_string()).into())
    }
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
pub(super) fn failed(name: &str, error: &anyhow::Error) -> InputError {
    if let Some(rejected) = error.downcast_ref::<Rejected>() {
        rejected.said.lines().for_each(output::print_status);
    }
    match error.downcast_ref::<Unusable>() {
        Some(Unusable(program)) => InputError::new(program, error.root_cause()),
        None => InputError::new(name, format!("{error:#}")),
    }
}

/// Runs `work` on each command in a scratch folder of its own, under a progress bar on a terminal.
pub(super) fn each<R: Send + Sync>(
    compilations: &[Compilation],
    plan: &Plan<'_>,
    verb: &'static str,
    work: impl Fn(usize, Scratch) -> Result<R> + Sync,
) -> Vec<Result<R>> {
    parallel::start(plan.jobs, u64::MAX);
    let bar: ProgressBar = match compilations.len() {
        count if count > 1 && !plan.quiet => ProgressBar::new(count as u64).with_prefix(verb),
        _ => ProgressBar::hidden(),
    };
    if let Ok(style) = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}") {
        bar.set_style(style.progress_chars("=> "));
    }
    let indices: Vec<usize> = (0..compilations.len()).collect();
    let results: Vec<Result<R>> = parallel::map(&indices, |&index| {
        bar.set_message(inlinewhy_report::text::printable(&compilations[index].name).into_owned());
        let result: Result<R> =
            parallel::catch_panic(|| work(index, Scratch::new()?)).unwrap_or_else(|bug| Err(anyhow!(bug)));
        bar.inc(1);
        result
    });
    bar.finish_and_clear();
    results
}

/// The report on some commands. One that fails is an error in it, and the rest are still checked.
pub fn report(compilations: &[Compilation], plan: &Plan<'_>) -> Result<Report> {
    super::prepare_to_keep(plan.keep)?;
    let results: Vec<Result<(Report, Built, Option<Scratch>)>> =
        each(compilations, plan, "Checking", |index, scratch| {
            let mut built: Built = compilations[index].build(&scratch, plan.keep.is_some())?;
            let mut report: Report = Report::default();
            for (number, ir) in built.irs.iter().enumerate() {
                plan.keep.map(|folder| ir.keep(folder, &format!("{index}-{number}"))).transpose()?;
            }
            if !plan.link {
                built.irs.drain(..).for_each(|ir| report.append(judge::report(&ir, plan.options)));
            }
            Ok((report, built, plan.link.then_some(scratch)))
        });

    let mut report: Report = Report::default();
    let (mut unjudged, mut scratches): (Vec<Ir>, Vec<Scratch>) = (Vec::new(), Vec::new());
    for (compilation, result) in compilations.iter().zip(results) {
        let failure: Option<anyhow::Error> = result.map_or_else(Some, |(part, built, scratch)| {
            report.append(part);
            report.notices.extend(built.notices);
            unjudged.extend(built.irs);
            scratches.extend(scratch);
            built.failure
        });
        report.errors.extend(failure.map(|error| failed(&compilation.name, &error)));
    }
    if plan.link {
        report.notices.retain(|notice| notice != clang::LINKED_LATER);
        let (superseded, rest): (Vec<Ir>, Vec<Ir>) = unjudged.into_iter().partition(|ir| ir.is_superseded);
        for ir in superseded.iter().chain([&linked(rest)]) {
            report.append(judge::report(ir, plan.options));
        }
    }
    judge::drop_repeats(&mut report);
    Ok(report)
}

/// Several units as one program.
pub(super) fn linked(irs: Vec<Ir>) -> Ir {
    let cpu: Option<String> = irs.first().and_then(|first| first.cpu.clone());
    let mut whole: Ir = Ir {
        is_linked: true,
        cpu: cpu.filter(|cpu| irs.iter().all(|ir| ir.cpu.as_ref() == Some(cpu))),
        amdgpu_max_blocks: irs.iter().find_map(|ir| ir.amdgpu_max_blocks),
        ..Ir::default()
    };
    for ir in irs {
        whole.after.extend(if ir.after.is_empty() { ir.before.clone() } else { ir.after });
        whole.before.extend(ir.before);
        whole.remarks.extend(ir.remarks);
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drivers::words;

    #[test]
    fn launchers_and_variables_come_off_the_front() {
        let command = words::of("env SDK=/a /usr/bin/ccache distcc tools/cc -DA=1 a.c");
        let compilation = Compilation::new(&command, Path::new("/build")).unwrap();
        assert_eq!(Path::new(&compilation.program), Path::new("/build/tools/cc"));
        assert_eq!(compilation.arguments, ["-DA=1", "a.c"]);
        assert_eq!(compilation.environment, [("SDK".to_owned(), "/a".to_owned())]);
        assert!(Compilation::new(&words::of("ccache"), Path::new(".")).is_err());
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
