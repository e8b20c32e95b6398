//! The jobs that clang's driver would run, as `-###` prints them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::compiler::arguments;
use crate::util::fs::file_name;

/// Output of the compiler proper that would only cost time or clutter its errors. What this list lacks is
/// left to [`redirect`](crate::compiler::redirect).
const SIDE_OUTPUTS: [&str; 34] = [
    "-dependency-file ",
    "-dependency-dot ",
    "-MT ",
    "-MP",
    "-MG",
    "-MV",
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
    "-dump-minimization-hints=*",
    "-Rpass*",
    "-fcolor-diagnostics",
];

/// The actions that stand for compiling code.
pub const ACTIONS: [&str; 6] =
    ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-fsyntax-only", MODULE_ACTION];
/// Writes the syntax tree of a C++ module, from which a later job may make code.
pub const MODULE_ACTION: &str = "-emit-module-interface";

/// One program that the driver would start.
#[derive(Debug, Clone)]
pub struct Job {
    pub program: String,
    pub arguments: Vec<String>,
}

pub fn is_job(line: &str) -> bool {
    line.starts_with(" \"")
}

pub fn parse(said: &str) -> Result<Vec<Job>> {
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
        jobs.push(Job::new(words.remove(0), words));
    }
    Ok(jobs)
}

/// Moves every job's output into `scratch`, also for the jobs that read it. A later job thus never gets the
/// file that the user's last build left.
pub fn move_outputs(jobs: &mut [Job], scratch: &Path) {
    let mut moved: HashMap<String, String> = HashMap::new();
    for (index, job) in jobs.iter_mut().enumerate() {
        let mut follows_option: bool = false;
        let mut outputs: Vec<(String, String)> = Vec::new();
        for word in &mut job.arguments {
            let is_output: bool = follows_option || word.starts_with("-output=");
            follows_option = ["-o", "--output-file", "--create"].contains(&word.as_str());
            let starts = ["-output=", "-input=", "--image=file=", "-fembed-offload-object="].into_iter();
            let start: usize = starts.filter(|start| word.starts_with(start)).map(str::len).sum();
            let end: usize = word.find(',').filter(|_| start > 0).unwrap_or(word.len());
            let file: &str = &word[start..end];
            let new: Option<String> = if is_output && !Path::new(file).starts_with(scratch) {
                let name: String = format!("{index}-{}", file_name(Path::new(file)).replace(',', "_"));
                outputs.push((file.to_owned(), scratch.join(name).display().to_string()));
                outputs.last().map(|(_, new)| new.clone())
            } else {
                moved.get(file).cloned()
            };
            new.inspect(|new| word.replace_range(start..end, new));
        }
        moved.extend(outputs);
    }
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
    pub fn new(program: String, arguments: Vec<String>) -> Job {
        let mut job: Job = Job { program, arguments };
        if job.is_compiler() {
            job.arguments = with_line_tables(arguments::without(&job.arguments, &SIDE_OUTPUTS));
        }
        job
    }

    pub fn is_compiler(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1")
    }

    /// Whether it compiles one of the user's files, and not the IR or the module of an earlier job.
    pub fn compiles_source(&self, scratch: &Path) -> bool {
        self.is_compiler()
            && ACTIONS.iter().any(|action| arguments::has(&self.arguments, action))
            && !(matches!(self.language(), "ir" | "pcm") && Path::new(self.input()).starts_with(scratch))
    }

    pub fn has_lto(&self) -> bool {
        self.arguments.iter().any(|word| word == "-flto" || word.starts_with("-flto="))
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
    fn a_job_reads_what_we_made_and_not_what_the_last_build_left() {
        let listing = r#" "clang" "-cc1" "-emit-module-interface" "-o" "m.pcm" "-x" "c++" "m.cppm"
 "clang" "-cc1" "-emit-obj" "-o" "out/m.o" "-x" "pcm" "m.pcm"
 "packager" "-o" "m.o" "--image=file=out/m.o,arch=gfx90a""#;
        let mut jobs = parse(listing).unwrap();
        move_outputs(&mut jobs, Path::new("/s"));
        let text = |job: &Job| job.arguments.join(" ").replace('\\', "/");
        assert!(text(&jobs[1]).ends_with("-o /s/1-m.o -x pcm /s/0-m.pcm"));
        assert_eq!(text(&jobs[2]), "-o /s/2-m.o --image=file=/s/1-m.o,arch=gfx90a");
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
