//! Runs a device link, since only there does device code meet its runtime.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use inlinewhy_core::Lto;

use super::jobs::{self, Job};
use super::{Plan, flags};
use crate::compiler::artifacts::{Artifact, Artifacts};
use crate::compiler::{arguments, redirect, remarks};
use crate::input::save_temps::{LLD, OFFLOAD_LINKER};
use crate::util::fs::{file_name, files_in};

const OUTPUT: &str = "linked";

fn is_offload_linker(job: &Job) -> bool {
    file_name(Path::new(&job.program)).contains("clang-linker-wrapper")
}

/// Older drivers name no emulation.
pub fn is_amdgpu_linker(job: &Job) -> bool {
    arguments::value(&job.arguments, "-m") == Some("elf64_amdgpu")
        || arguments::joined(&job.arguments, "-plugin-opt=mcpu=gfx").is_some()
}

/// The jobs that link device bitcode.
pub fn among(jobs: &[Job], scratch: &Path) -> Vec<usize> {
    let links_bitcode = |index: usize| {
        let makers: Vec<usize> = jobs::needed_by(&jobs[index], &jobs[..index], scratch);
        is_amdgpu_linker(&jobs[index])
            && !makers.iter().any(|&maker| {
                jobs[maker].is_for_device() && arguments::has(&jobs[maker].arguments, "-emit-obj")
            })
    };
    (0..jobs.len()).filter(|&index| is_offload_linker(&jobs[index]) || links_bitcode(index)).collect()
}

/// Runs a device link in a folder of its own, and adds the modules that it saved, even if it fails.
pub fn run(plan: &mut Plan<'_>, index: usize, builds: &mut Vec<Artifacts>) -> Result<()> {
    let mut job: Job = plan.jobs[index].clone();
    let words: Vec<String> =
        arguments::expand(&job.arguments, &plan.rerun.compilation.folder, arguments::split)?;
    job.arguments = arguments::without(&words, &["-o ", "--linker-path=*"]);
    plan.prepare(&job, index)?;
    let folder: PathBuf = plan.file(index, "link").into();
    fs::create_dir(&folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let mut ours: Vec<String> =
        vec!["--save-temps".into(), "-o".into(), folder.join(OUTPUT).display().to_string()];
    if is_offload_linker(&job) {
        // It ends by starting the host's linker.
        let nothing: &str = if Path::new("/usr/bin/true").exists() { "/usr/bin/true" } else { "/bin/true" };
        ours.push(format!("--linker-path={nothing}"));
    }
    let option: &str = if is_offload_linker(&job) { "--offload-opt" } else { "-plugin-opt" };
    ours.extend(remarks::OF_LLVM.map(|asking| format!("{option}={asking}")));
    let mut words: Vec<String> = redirect::link(&job.arguments, plan.rerun)?;
    // lld wants its flavour first, and older offload linkers hand all that follows `--` to the host.
    let at: usize = if words.first().is_some_and(|first| first == "-flavor") { 2 } else { 0 };
    words.splice(at..at, ours);
    let result: Result<String> =
        plan.rerun.run_linker(&job.program, words, &folder).map_err(remarks::drop_from);

    let mut saved: Vec<Artifacts> = saved_modules(&folder, &job);
    if let Ok(said) = &result {
        // The remarks do not say which device they are of.
        let log: PathBuf = remarks::save(&folder.join(remarks::FILE_NAME), said)?;
        saved.iter_mut().for_each(|module| module.add_remarks(&log));
    }
    builds.extend(saved);
    result.map(drop)
}

fn saved_modules(folder: &Path, link: &Job) -> Vec<Artifacts> {
    let mut builds: Vec<Artifacts> = Vec::new();
    for path in files_in(folder) {
        let saved =
            |[before, after]: [&'static str; 2]| Some((file_name(&path).strip_suffix(before)?, after));
        let Some((stem, after)): Option<(&str, &str)> = [LLD, OFFLOAD_LINKER].into_iter().find_map(saved)
        else {
            continue;
        };
        let named: Option<&str> =
            stem.split(['.', '-', ':']).find(|word| word.starts_with("gfx") || word.starts_with("sm_"));
        let cpu: Option<&str> = named.or(arguments::joined(&link.arguments, "-plugin-opt=mcpu="));
        let artifact = |path: PathBuf| Artifact {
            name: format!("linked device code ({})", cpu.unwrap_or(stem)),
            path,
            cpu: cpu.map(str::to_owned),
            amdgpu_max_blocks: link.amdgpu_max_blocks(),
            flags: Some(flags::of_link(&link.arguments, Lto::Full)),
            remarks: Vec::new(),
        };
        let after: Option<PathBuf> = Some(folder.join(format!("{stem}{after}"))).filter(|path| path.exists());
        let (before, after) = (vec![artifact(path.clone())], Vec::from_iter(after.map(artifact)));
        builds.push(Artifacts { before, after, ..Artifacts::default() });
    }
    builds
}
