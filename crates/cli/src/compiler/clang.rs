//! IR from a command of clang, or of a driver built on it.
//!
//! The driver only lists its jobs. We run the front end of each compile job once, without LLVM's
//! passes, and then the passes on what it wrote. Code is generated only where a device link needs it.

mod jobs;
mod link;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::jobs::{ACTIONS, Job};
use super::arguments;
use super::artifacts::{Artifact, Artifacts, Compiled};
use super::command::{self, Compilation};
use crate::util::fs::{resolved, shown};
use crate::util::process::Scratch;

pub const LINKED_LATER: &str = "With -flto, LLVM inlines again when it links. To judge the calls between files, \
                                check the link command, or pass --link.";
const LINK_PREDICTED: &str = "The link with -flto was not run. The calls between its files are judged from each \
                              file's optimised IR.";
const DEVICE_LINKED_LATER: &str = "Device code is optimised again when it is linked with its runtime. To see the \
                                   calls into the runtime, check the link command.";

/// The device code that a host job embeds, which would take a whole device build to make.
const EMBEDDED: [&str; 2] = ["-fcuda-include-gpubinary ", "-fembed-offload-object=*"];
/// What the front end has already done to the IR that the passes get.
const FRONT_END_ONLY: [&str; 4] =
    ["-mlink-builtin-bitcode ", "-mlink-bitcode-file ", "-disable-llvm-passes", "-disable-llvm-optzns"];

/// One command's jobs, and which of them have run.
struct Driver<'a> {
    compilation: &'a Compilation,
    scratch: &'a Scratch,
    jobs: Vec<Job>,
    has_run: Vec<bool>,
    with_remarks: bool,
}

pub fn build(compilation: &Compilation, scratch: &Scratch, with_remarks: bool) -> Result<Compiled> {
    let mut driver: Driver<'_> = Driver::new(compilation, scratch, with_remarks)?;
    let mut compiled: Compiled = Compiled::default();
    let mut units: Vec<(usize, Artifacts)> = Vec::new();
    for index in driver.sources() {
        let mut unit: Artifacts = Artifacts::default();
        let result: Result<()> = driver.compile(index, &mut unit);
        units.push((index, unit));
        compiled.failure = compiled.failure.or(result.err());
    }

    let mut is_device_linked: bool = false;
    for index in link::device_links(&driver.jobs, scratch.path()) {
        if compiled.failure.is_none() {
            compiled.failure = link::run(&mut driver, index, &mut compiled.builds).err();
            is_device_linked |= compiled.builds.iter().any(|unit| !unit.after.is_empty());
        }
    }

    let host_link: Option<&Job> = link::host_link_with_lto(&driver.jobs);
    let mut linked: Vec<Artifacts> = Vec::new();
    for (index, mut unit) in units {
        let job: &Job = &driver.jobs[index];
        let has_lto: bool = job.arguments.iter().any(|word| word == "-flto" || word.starts_with("-flto="));
        if job.is_for_device() {
            let is_bitcode: bool = arguments::has(&job.arguments, "-emit-llvm-bc");
            unit.is_superseded = is_bitcode && is_device_linked;
            compiled.notices.extend(
                (is_bitcode && compiled.failure.is_none() && !is_device_linked)
                    .then_some(DEVICE_LINKED_LATER),
            );
        } else if has_lto && host_link.is_some() {
            linked.push(unit);
            continue;
        } else {
            compiled.awaits_lto |= has_lto;
        }
        compiled.builds.push(unit);
    }
    if let Some(job) = host_link {
        linked.extend(link::prebuilt_inputs(&driver, job));
        compiled.builds.push(Artifacts::linked(linked));
        compiled.notices.push(LINK_PREDICTED);
    }
    Ok(compiled)
}

/// Every file that the command's sources include, for the host or a device.
pub fn included_files(compilation: &Compilation, scratch: &Scratch) -> Result<Vec<PathBuf>> {
    let mut driver: Driver<'_> = Driver::new(compilation, scratch, false)?;
    let mut files: Vec<PathBuf> = Vec::new();
    for index in driver.sources() {
        let list: PathBuf = scratch.path().join(format!("{index}.headers"));
        let mut job: Job = driver.front_end(index);
        job.arguments = arguments::without(&job.arguments, &["-fopenmp-host-ir-file-path "]);
        driver.prepare(&job, index)?;
        let mut command: Command = driver.command(&job);
        command::step(command.args(["-Eonly", "-w", "-sys-header-deps", "-header-include-file"]).arg(&list))?;
        // One path a line, escaped as in a C string.
        let text: String = String::from_utf8_lossy(&fs::read(list).unwrap_or_default()).into_owned();
        let unescaped = |line: &str| line.replace("\\\\", "\\").replace("\\\"", "\"");
        files.extend(text.lines().map(|line| compilation.folder.join(unescaped(line))));
    }
    Ok(files)
}

impl<'a> Driver<'a> {
    fn new(compilation: &'a Compilation, scratch: &'a Scratch, with_remarks: bool) -> Result<Driver<'a>> {
        let mut jobs: Vec<Job> = jobs::of(compilation, scratch)?;
        for job in jobs.iter_mut().filter(|job| job.is_compiler()) {
            include_header_for_precompiled(&mut job.arguments, &compilation.folder);
        }
        Ok(Driver { compilation, scratch, has_run: vec![false; jobs.len()], jobs, with_remarks })
    }

    fn sources(&self) -> Vec<usize> {
        (0..self.jobs.len()).filter(|&index| self.jobs[index].compiles_source(self.scratch.path())).collect()
    }

    /// A compile job without its action and its output.
    fn front_end(&self, index: usize) -> Job {
        let job: &Job = &self.jobs[index];
        let dropped: Vec<&str> = [&ACTIONS[..], &EMBEDDED, &["-o "]].concat();
        Job { program: job.program.clone(), arguments: arguments::without(&job.arguments, &dropped) }
    }

    fn command(&self, job: &Job) -> Command {
        let mut command: Command = self.compilation.tool(&job.program, self.scratch);
        command.args(&job.arguments);
        command
    }

    /// Makes the files that `job` reads, by running jobs before `index` as they are.
    fn prepare(&mut self, job: &Job, index: usize) -> Result<()> {
        for needed in jobs::needed_by(job, &self.jobs[..index], self.scratch.path()) {
            let maker: &Job = &self.jobs[needed];
            let writes_elsewhere: bool = arguments::value(&maker.arguments, "-o")
                .is_some_and(|output| !Path::new(output).starts_with(self.scratch.path()));
            if !writes_elsewhere && !std::mem::replace(&mut self.has_run[needed], true) {
                command::step(&mut self.command(maker))?;
            }
        }
        Ok(())
    }

    /// Fills `unit` for as long as the compiler succeeds.
    fn compile(&mut self, index: usize, unit: &mut Artifacts) -> Result<()> {
        let mut job: Job = self.front_end(index);
        let artifact = |suffix: &str| Artifact {
            name: self.name(&job),
            path: self.scratch.path().join(format!("{index}.{suffix}")),
            cpu: arguments::value(&job.arguments, "-target-cpu").map(str::to_owned),
            amdgpu_max_blocks: job.amdgpu_max_blocks(),
        };
        let [before, after, remarks]: [Artifact; 3] = ["before.bc", "after.bc", "yaml"].map(artifact);

        self.prepare(&job, index)?;
        command::step(
            self.command(&job).args(["-emit-llvm-bc", "-disable-llvm-passes", "-o"]).arg(&before.path),
        )?;
        unit.before.push(before.clone());
        self.reuse(index, &before.path)?;

        job.arguments = arguments::without(
            &job.arguments[..job.arguments.len() - 1],
            &[&FRONT_END_ONLY[..], &["-x "]].concat(),
        );
        let mut passes: Command = self.command(&job);
        passes.args(["-emit-llvm-bc", "-o"]).arg(&after.path).args(["-x", "ir"]).arg(&before.path);
        if self.with_remarks {
            passes.args(["-opt-record-passes", "inline", "-opt-record-file"]).arg(&remarks.path);
        }
        command::step(&mut passes)?;
        unit.after.push(after);
        unit.remarks.extend(remarks.path.exists().then_some(remarks));
        Ok(())
    }

    /// OpenMP's device jobs read the host's IR before its passes, which we have just made.
    fn reuse(&mut self, index: usize, before: &Path) -> Result<()> {
        let arguments: &[String] = &self.jobs[index].arguments;
        if let Some(output) = arguments::value(arguments, "-o")
            && Path::new(output).starts_with(self.scratch.path())
            && ["-emit-llvm-bc", "-disable-llvm-passes"].iter().all(|flag| arguments::has(arguments, flag))
        {
            fs::copy(before, output).with_context(|| format!("cannot write {output}"))?;
            self.has_run[index] = true;
        }
        Ok(())
    }

    fn name(&self, job: &Job) -> String {
        let source: String = match Path::new(job.input()) {
            input if input.starts_with(self.scratch.path()) => {
                arguments::value(&job.arguments, "-main-file-name").unwrap_or_default().to_owned()
            }
            input => shown(&self.compilation.folder.join(input)),
        };
        let device: Option<&str> =
            arguments::value(&job.arguments, "-target-cpu").or(arguments::value(&job.arguments, "-triple"));
        match device.filter(|_| job.is_for_device()) {
            Some(device) => format!("{source} ({device})"),
            None => source,
        }
    }
}

/// A precompiled header may be stale or not yet built, so its source is read where it lies beside it.
fn include_header_for_precompiled(arguments: &mut Vec<String>, folder: &Path) {
    let Some(at) = arguments.iter().position(|word| word == "-include-pch") else { return };
    let Some(header): Option<PathBuf> =
        arguments.get(at + 1).map(|file| folder.join(file).with_extension(""))
    else {
        return;
    };
    let is_included: bool = (arguments.windows(2))
        .any(|pair| pair[0] == "-include" && resolved(&folder.join(&pair[1])) == resolved(&header));
    if is_included {
        arguments.drain(at..at + 2);
    } else if header.is_file() && header.extension().is_some() {
        arguments.splice(at..at + 2, ["-include".to_owned(), header.display().to_string()]);
    }
}
