//! IR from a command of clang, or of a driver built on it.
//!
//! The driver only lists its jobs. We run the front end of each compile job once, without LLVM's
//! passes, and then the passes on what it wrote. Code is generated only where a link with LTO needs it.

mod device_link;
mod dry_run;
mod finish;
mod flags;
mod host_link;
mod imports;
mod inputs;
mod jobs;
mod lto_link;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

pub(super) use self::dry_run::{Driver, probe};
use self::host_link::Inputs;
use self::jobs::{ACTIONS, Job, MODULE_ACTION};
use self::lto_link::Object;
use super::artifacts::{Artifact, Artifacts, Compiled};
use super::reads::Reads;
use super::rerun::Rerun;
use super::{arguments, product, redirect, remarks};
use crate::util::fs::{resolved, shown};

pub const LINKED_LATER: &str = "With -flto, LLVM inlines again when it links. To judge the calls between files, \
                                check the link command, or pass --link.";
const LINK_PREDICTED: &str = "The calls between its files are judged from each file's optimised IR.";
const DEVICE_LINKED_LATER: &str = "Device code is optimised again when it is linked with its runtime. To see the \
                                   calls into the runtime, check the link command.";

/// The device code that a host job embeds, which would take a whole device build to make.
const EMBEDDED: [&str; 2] = ["-fcuda-include-gpubinary ", "-fembed-offload-object=*"];
/// What the front end has already done to the IR that the passes get.
const FRONT_END_ONLY: [&str; 4] =
    ["-mlink-builtin-bitcode ", "-mlink-bitcode-file ", "-disable-llvm-passes", "-disable-llvm-optzns"];

/// One command's jobs, and which of them have run.
struct Plan<'a> {
    rerun: &'a Rerun<'a>,
    scratch: &'a Path,
    jobs: Vec<Job>,
    has_run: Vec<bool>,
    configuration: Vec<PathBuf>,
    warnings: Vec<String>,
}

pub(super) fn build(rerun: &Rerun<'_>, driver: Driver) -> Result<Compiled> {
    let mut plan: Plan<'_> = Plan::new(rerun, driver)?;
    let mut compiled: Compiled = Compiled::default();
    let mut units: Vec<(usize, Artifacts)> = Vec::new();
    for index in plan.sources() {
        let mut unit: Artifacts = Artifacts::default();
        let result: Result<()> = plan.compile(index, &mut unit);
        units.push((index, unit));
        compiled.failure = compiled.failure.or(result.err());
    }

    compiled.reads = plan.reads();
    // A linker finds its libraries for itself.
    compiled.reads.is_partial |=
        !device_link::among(&plan.jobs, plan.scratch).is_empty() || !host_link::among(&plan.jobs).is_empty();

    let mut is_device_linked: bool = false;
    for index in device_link::among(&plan.jobs, plan.scratch) {
        if compiled.failure.is_none() {
            compiled.failure = device_link::run(&mut plan, index, &mut compiled.builds).err();
            is_device_linked |= compiled.builds.iter().any(|unit| !unit.after.is_empty());
        }
    }

    let mut programs: Vec<Artifacts> = Vec::new();
    for index in host_link::among(&plan.jobs) {
        let makers: Vec<usize> = jobs::needed_by(&plan.jobs[index], &plan.jobs[..index], plan.scratch);
        let is_linked = |(unit, _): &mut (usize, Artifacts)| {
            makers.contains(unit) && plan.jobs[*unit].has_lto() && !plan.jobs[*unit].is_for_device()
        };
        let sources: Vec<(usize, Artifacts)> = units.extract_if(.., is_linked).collect();
        let Inputs { bitcode, notice } = Inputs::of(&plan.jobs[index], rerun)?;
        let mut objects: Vec<Object> = sources.iter().filter_map(|(unit, _)| plan.object(*unit)).collect();
        let earlier = bitcode.iter().flat_map(|input| &input.before);
        objects.extend(earlier.map(|it| Object { name: it.name.clone(), path: it.path.clone() }));
        let linked: Vec<Artifacts> = sources.into_iter().map(|(_, unit)| unit).chain(bitcode).collect();
        if linked.is_empty() {
            continue;
        }
        let program: Result<Artifacts> = match compiled.failure {
            Some(_) => Err(anyhow!("a source did not compile")),
            None => lto_link::run(&mut plan, index, &objects, &linked),
        };
        programs.push(program.unwrap_or_else(|why| {
            let why: String = format!("{why:#}").replace(&*plan.scratch.to_string_lossy(), "...");
            compiled.notices.push(format!("The link with LTO was not run: {why}. {LINK_PREDICTED}"));
            compiled.notices.extend(notice);
            Artifacts::linked(linked)
        }));
    }

    for (index, mut unit) in units {
        let job: &Job = &plan.jobs[index];
        if job.is_for_device() {
            let is_bitcode: bool = arguments::has(&job.arguments, "-emit-llvm-bc");
            unit.is_superseded = is_bitcode && is_device_linked;
            let awaits_link: bool = is_bitcode && compiled.failure.is_none() && !is_device_linked;
            compiled.notices.extend(awaits_link.then(|| DEVICE_LINKED_LATER.to_owned()));
        } else {
            compiled.awaits_lto |= job.has_lto();
        }
        compiled.builds.push(unit);
    }
    compiled.builds.extend(programs);
    if rerun.overlay.is_some() && compiled.failure.is_none() {
        compiled.product = plan.finish(driver).map_err(|error| compiled.failure = Some(error)).ok();
    }
    Ok(compiled)
}

/// What the command's sources include, for the host or a device, as the preprocessor alone finds it.
pub(super) fn included(rerun: &Rerun<'_>, driver: Driver) -> Result<Reads> {
    let mut plan: Plan<'_> = Plan::new(rerun, driver)?;
    for index in plan.sources() {
        let mut job: Job = plan.front_end(index);
        job.arguments = arguments::without(&job.arguments, &["-fopenmp-host-ir-file-path "]);
        plan.prepare(&job, index)?;
        plan.run(&job, &[&["-Eonly", "-w"][..], &inputs::listing_flags(&plan.rule(index))].concat())?;
    }
    Ok(plan.reads())
}

/// Writes the C++ module that the command compiles, in the form that its importers get.
pub(super) fn build_module(rerun: &Rerun<'_>, driver: Driver, output: &Path) -> Result<()> {
    let plan: Plan<'_> = Plan::new(rerun, driver)?;
    let index: usize = *plan.sources().first().context("the command compiles no module")?;
    let has = |flag: &str| arguments::has(&plan.jobs[index].arguments, flag);
    let is_reduced: bool = has("-fmodules-reduced-bmi") && !has(MODULE_ACTION);
    let action: &str = if is_reduced { "-emit-reduced-module-interface" } else { MODULE_ACTION };
    let more: [&str; 3] = [action, "-o", &output.display().to_string()];
    plan.run(&plan.front_end(index), &[&more[..], &inputs::listing_flags(&plan.rule(index))].concat())?;
    let record: PathBuf = inputs::record_of(output);
    // Without it, the module's importers are only not cached.
    let _ = serde_json::to_vec(&plan.reads()).map(|reads| fs::write(record, reads));
    Ok(())
}

impl<'a> Plan<'a> {
    fn new(rerun: &'a Rerun<'a>, driver: Driver) -> Result<Plan<'a>> {
        let (mut jobs, configuration): (Vec<Job>, Vec<PathBuf>) = dry_run::jobs(rerun, driver)?;
        for job in jobs.iter_mut().filter(|job| job.is_compiler()) {
            include_header_for_precompiled(&mut job.arguments, &rerun.compilation.folder);
            imports::use_our_modules(job, rerun);
        }
        Ok(Plan {
            rerun,
            scratch: rerun.scratch.path(),
            has_run: vec![false; jobs.len()],
            jobs,
            configuration,
            warnings: Vec::new(),
        })
    }

    fn sources(&self) -> Vec<usize> {
        (0..self.jobs.len()).filter(|&index| self.jobs[index].compiles_source(self.scratch)).collect()
    }

    /// A file of ours that belongs to a job.
    fn file(&self, index: usize, suffix: &str) -> String {
        self.scratch.join(format!("{index}.{suffix}")).display().to_string()
    }

    /// What a compile job writes for a link.
    fn object(&self, index: usize) -> Option<Object> {
        let job: &Job = &self.jobs[index];
        Some(Object { name: self.name(job), path: arguments::value(&job.arguments, "-o")?.into() })
    }

    /// A compile job without its action and its output.
    fn front_end(&self, index: usize) -> Job {
        let job: &Job = &self.jobs[index];
        let dropped: Vec<&str> = [&ACTIONS[..], &EMBEDDED, &["-o "]].concat();
        Job { program: job.program.clone(), arguments: arguments::without(&job.arguments, &dropped) }
    }

    /// The same for IR that the front end has written, and without an input.
    fn passes(&self, index: usize) -> Job {
        let Job { program, arguments } = self.front_end(index);
        let dropped: Vec<&str> =
            [&FRONT_END_ONLY[..], &["-x ", "-fdiagnostics-hotness-threshold=*"]].concat();
        Job { program, arguments: arguments::without(&arguments[..arguments.len() - 1], &dropped) }
    }

    /// Runs a job in the user's folder, with `more` at the end.
    fn run(&self, job: &Job, more: &[&str]) -> Result<String> {
        let mut words: Vec<String> = redirect::options(&job.arguments, self.rerun)?;
        words.extend(
            self.rerun.overlay.filter(|_| job.is_compiler()).into_iter().flat_map(|it| it.for_clang()),
        );
        words.extend(more.iter().map(|&word| word.to_owned()));
        self.rerun.run_job(&job.program, words, &self.rerun.compilation.folder)
    }

    /// Makes the files that `job` reads, by running jobs before `index`.
    fn prepare(&mut self, job: &Job, index: usize) -> Result<()> {
        for needed in jobs::needed_by(job, &self.jobs[..index], self.scratch) {
            if !std::mem::replace(&mut self.has_run[needed], true) {
                self.run(&self.jobs[needed], &[])?;
            }
        }
        Ok(())
    }

    /// Fills `unit` for as long as the compiler succeeds.
    fn compile(&mut self, index: usize, unit: &mut Artifacts) -> Result<()> {
        let job: Job = self.front_end(index);
        let [before, after, log]: [String; 3] =
            ["before.bc", "after.bc", remarks::FILE_NAME].map(|suffix| self.file(index, suffix));
        let name: String = self.name(&job);
        let artifact = |path: &str| Artifact {
            name: name.clone(),
            path: path.into(),
            cpu: arguments::value(&job.arguments, "-target-cpu").map(str::to_owned),
            amdgpu_max_blocks: job.amdgpu_max_blocks(),
            flags: Some(flags::of_compiler(&job)),
            remarks: Vec::new(),
        };

        self.prepare(&job, index)?;
        let rule: String = self.rule(index);
        let more: Vec<&str> =
            [&["-emit-llvm-bc", "-disable-llvm-passes", "-o", &before][..], &inputs::listing_flags(&rule)]
                .concat();
        let said: String = match imports::listing_flag(&job) {
            // The list would bury an error, so a failure is repeated without it.
            Some(flag) => {
                self.run(&job, &[&more[..], &[flag]].concat()).or_else(|_| self.run(&job, &more))?
            }
            None => self.run(&job, &more)?,
        };
        unit.before.push(artifact(&before));
        self.reuse(index, &before)?;

        let more: Vec<&str> =
            [&remarks::OF_CLANG[..], &["-emit-llvm-bc", "-o", &after, "-x", "ir", &before]].concat();
        let decisions: String = self.run(&self.passes(index), &more).map_err(remarks::drop_from)?;
        if self.rerun.overlay.is_some() {
            self.warnings.extend(product::warnings_in(&said).chain(product::warnings_in(&decisions)));
        }
        unit.after.push(artifact(&after));
        unit.add_remarks(&remarks::save(Path::new(&log), &decisions)?);
        imports::refuse_stale_modules(&job, &said, self.rerun)
    }

    /// OpenMP's device jobs read the host's IR before its passes, which we have just made.
    fn reuse(&mut self, index: usize, before: &str) -> Result<()> {
        let arguments: &[String] = &self.jobs[index].arguments;
        if let Some(output) = arguments::value(arguments, "-o")
            && ["-emit-llvm-bc", "-disable-llvm-passes"].iter().all(|flag| arguments::has(arguments, flag))
        {
            fs::copy(before, output).with_context(|| format!("cannot write {output}"))?;
            self.has_run[index] = true;
        }
        Ok(())
    }

    fn name(&self, job: &Job) -> String {
        let source: String = match Path::new(job.input()) {
            input if self.rerun.owns(input) => {
                arguments::value(&job.arguments, "-main-file-name").unwrap_or_default().to_owned()
            }
            input => shown(&self.rerun.compilation.folder.join(input)),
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
