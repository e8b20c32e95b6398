//! The jobs that clang's driver would run, as `-###` prints them.

use std::path::Path;

use anyhow::{Context, Result};

use crate::compiler::arguments;
use crate::compiler::command::{self, Compilation, Rejected};
use crate::util::process::{self, Scratch};

/// The driver acts on these even in a dry run, or names its temporary files in the user's folders.
const DRIVER_OUTPUTS: [&str; 6] =
    ["-MJ ", "-MJ*", "-gen-cdb-fragment-path ", "-save-temps*", "--save-temps*", "-fproc-stat-report*"];

/// Everything but `-o` with which the compiler proper writes a file, and what clutters its errors.
const SIDE_OUTPUTS: [&str; 32] = [
    "-dependency-file ",
    "-dependency-dot ",
    "-MT ",
    "-MP",
    "-MG",
    "-sys-header-deps",
    "-module-file-deps",
    "-module-dependency-dir ",
    "-header-include-file ",
    "-H",
    "--show-includes",
    "-serialize-diagnostic-file ",
    "-diagnostic-log-file ",
    "-opt-record-file ",
    "-opt-record-format ",
    "-opt-record-passes ",
    "-split-dwarf-file ",
    "-split-dwarf-output ",
    "-coverage-notes-file ",
    "-coverage-notes-file=*",
    "-ftest-coverage",
    "-ftime-trace*",
    "-stats-file=*",
    "-stack-usage-file ",
    "-fthin-link-bitcode=*",
    "-fmodule-output*",
    "-index-store-path ",
    "-emit-symbol-graph",
    "--symbol-graph-dir=*",
    "-save-temps=*",
    "-Rpass*",
    "-fcolor-diagnostics",
];

/// The actions that stand for compiling code.
pub const ACTIONS: [&str; 5] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-fsyntax-only"];

/// One program that the driver would start.
#[derive(Debug, Clone)]
pub struct Job {
    pub program: String,
    pub arguments: Vec<String>,
}

/// Asks the driver. The files that pass between the jobs are named in `scratch`.
pub fn of(compilation: &Compilation, scratch: &Scratch) -> Result<Vec<Job>> {
    let mut arguments: Vec<String> = arguments::without(
        &arguments::expand(&compilation.arguments, &compilation.folder, arguments::split)?,
        &DRIVER_OUTPUTS,
    );
    if let Some(dash) =
        (0..arguments.len()).find(|&at| arguments[at] == "-" && (at == 0 || arguments[at - 1] != "-o"))
    {
        arguments[dash] = process::save_standard_input(scratch)?.display().to_string();
    }
    // A driver such as `zig cc` takes its own word first, and only files may follow `--`.
    let end: usize = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    arguments.insert(end, "-###".to_owned());
    let said: String = command::step(compilation.compiler(scratch).args(arguments)).map_err(|error| {
        error.downcast::<Rejected>().map_or_else(|error| error, |rejected| complaints(&rejected.said).into())
    })?;
    // Before clang 17, a dry run succeeds whatever it has to say.
    if said.lines().any(|line| !is_job(line) && line.contains(": error: ")) {
        return Err(complaints(&said).into());
    }
    parse(&said)
}

fn is_job(line: &str) -> bool {
    line.starts_with(" \"")
}

/// What the driver said, without the banner and the jobs that only a dry run prints.
fn complaints(said: &str) -> Rejected {
    let is_complaint = |line: &&str| !is_job(line) && (line.contains("error") || line.contains("note: "));
    let complaints: Vec<&str> = said.lines().filter(is_complaint).collect();
    Rejected::new(if complaints.is_empty() { said.to_owned() } else { complaints.join("\n") }, "no message")
}

fn parse(said: &str) -> Result<Vec<Job>> {
    let mut jobs: Vec<Job> = Vec::new();
    let mut lines = said.lines();
    while let Some(line) = lines.find(|line| is_job(line)) {
        let mut text: String = line.to_owned();
        let mut words: Vec<String> = loop {
            match shlex::split(&text) {
                Some(words) => break words,
                // A macro's value may hold a line break.
                None => {
                    text += &format!("\n{}", lines.next().context("cannot read the driver's list of jobs")?)
                }
            }
        };
        let mut job: Job = Job { program: words.remove(0), arguments: words };
        if job.is_compiler() {
            job.arguments = with_line_tables(arguments::without(&job.arguments, &SIDE_OUTPUTS));
        }
        jobs.push(job);
    }
    Ok(jobs)
}

/// Locations change no decision of the inliner. The profiling flag adds the symbols of inlined functions.
fn with_line_tables(mut arguments: Vec<String>) -> Vec<String> {
    if arguments::joined(&arguments, "-debug-info-kind=").is_none() {
        arguments.splice(
            1..1,
            ["-debug-info-kind=line-tables-only", "-fdebug-info-for-profiling"].map(String::from),
        );
    }
    arguments
}

impl Job {
    pub fn is_compiler(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1")
    }

    /// Whether it compiles one of the user's files, and not the IR of an earlier job.
    pub fn compiles_source(&self, scratch: &Path) -> bool {
        self.is_compiler()
            && ACTIONS.iter().any(|action| arguments::has(&self.arguments, action))
            && !(self.language() == "ir" && Path::new(self.input()).starts_with(scratch))
    }

    /// Whether it compiles for a device, on behalf of a host.
    pub fn is_for_device(&self) -> bool {
        ["-fopenmp-is-target-device", "-fopenmp-is-device", "-fcuda-is-device", "-fsycl-is-device"]
            .iter()
            .any(|flag| arguments::has(&self.arguments, flag))
    }

    pub fn input(&self) -> &str {
        self.arguments.last().map_or("", String::as_str)
    }

    pub fn language(&self) -> &str {
        arguments::value(&self.arguments, "-x").unwrap_or_default()
    }

    /// The value that the job gives to LLVM's `-amdgpu-inline-max-bb`, through whichever option.
    pub fn amdgpu_max_blocks(&self) -> Option<u32> {
        self.arguments.iter().rev().find_map(|word| word.split_once("-amdgpu-inline-max-bb=")?.1.parse().ok())
    }

    /// The files under `scratch` that it names, also inside words such as `--image=file=A,arch=B`.
    pub fn temporaries(&self, scratch: &Path) -> Vec<&str> {
        let folder: String = scratch.display().to_string();
        let mut files: Vec<&str> = Vec::new();
        for word in &self.arguments {
            for (start, _) in word.match_indices(&folder) {
                let name: usize = start + folder.len();
                files.push(&word[start..word[name..].find(',').map_or(word.len(), |comma| name + comma)]);
            }
        }
        files
    }
}

/// The earlier jobs whose files `job` needs, in order. A file is made by the first job that names it.
pub fn needed_by(job: &Job, earlier: &[Job], scratch: &Path) -> Vec<usize> {
    let maker = |file: &str| earlier.iter().position(|job| job.temporaries(scratch).contains(&file));
    let mut is_needed: Vec<bool> = vec![false; earlier.len()];
    let mut pending: Vec<&Job> = vec![job];
    while let Some(job) = pending.pop() {
        for index in job.temporaries(scratch).into_iter().filter_map(maker) {
            if !std::mem::replace(&mut is_needed[index], true) {
                pending.push(&earlier[index]);
            }
        }
    }
    (0..earlier.len()).filter(|&index| is_needed[index]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OFFLOAD: &str = r#"clang version 19.1.7
 "clang" "-cc1" "-emit-llvm-bc" "-dependency-file" "a.d" "-DA=\"\$x
y\"" "-o" "/s/host.bc" "-x" "c" "my a.c"
 "clang" "-cc1" "-emit-llvm-bc" "-fopenmp-is-target-device" "-fopenmp-host-ir-file-path" "/s/host.bc" "-o" "/s/gpu.bc" "-x" "c" "my a.c"
 "packager" "-o" "/s/image" "--image=file=/s/gpu.bc,arch=gfx90a"
 (in-process)
 "clang" "-cc1" "-debug-info-kind=constructor" "-emit-obj" "-fembed-offload-object=/s/image" "-o" "a.o" "-x" "ir" "/s/host.bc"
"#;

    #[test]
    fn jobs_lose_their_side_outputs_and_gain_line_tables() {
        let jobs = parse(OFFLOAD).unwrap();
        assert_eq!(jobs[0].arguments[1], "-debug-info-kind=line-tables-only");
        assert_eq!(
            jobs[0].arguments[3..],
            ["-emit-llvm-bc", "-DA=\"$x\ny\"", "-o", "/s/host.bc", "-x", "c", "my a.c"]
        );
        assert_eq!(arguments::joined(&jobs[3].arguments[..3], "-debug-info-kind="), Some("constructor"));
    }

    #[test]
    fn files_tie_the_jobs_together() {
        let (jobs, scratch) = (parse(OFFLOAD).unwrap(), Path::new("/s"));
        let sources: Vec<bool> = jobs.iter().map(|job| job.compiles_source(scratch)).collect();
        assert_eq!(sources, [true, true, false, false]);
        assert_eq!(needed_by(&jobs[1], &jobs[..1], scratch), [0]);
        assert_eq!(needed_by(&jobs[3], &jobs[..3], scratch), [0, 1, 2]);
    }
}
