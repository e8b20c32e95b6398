//! Links that optimise. A device link is run, since only there does device code meet its runtime. The
//! host's linker never is: what else it would write cannot be known.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Driver;
use super::jobs::{self, Job};
use crate::compiler::artifacts::{Artifact, Artifacts};
use crate::compiler::{arguments, command};
use crate::input::save_temps::{LLD, OFFLOAD_LINKER};
use crate::util::fs::{file_name, files_in, shown};

const OUTPUT: &str = "linked";

fn is_offload_linker(job: &Job) -> bool {
    file_name(Path::new(&job.program)).contains("clang-linker-wrapper")
}

/// Older drivers name no emulation.
fn is_amdgpu_linker(job: &Job) -> bool {
    arguments::value(&job.arguments, "-m") == Some("elf64_amdgpu")
        || arguments::joined(&job.arguments, "-plugin-opt=mcpu=gfx").is_some()
}

/// The jobs that link device bitcode.
pub fn device_links(jobs: &[Job], scratch: &Path) -> Vec<usize> {
    let links_bitcode = |index: usize| {
        let makers: Vec<usize> = jobs::needed_by(&jobs[index], &jobs[..index], scratch);
        is_amdgpu_linker(&jobs[index])
            && !makers.iter().any(|&maker| {
                jobs[maker].is_for_device() && arguments::has(&jobs[maker].arguments, "-emit-obj")
            })
    };
    (0..jobs.len()).filter(|&index| is_offload_linker(&jobs[index]) || links_bitcode(index)).collect()
}

/// The last job, if it links host code under LTO.
pub fn host_link_with_lto(jobs: &[Job]) -> Option<&Job> {
    let last: &Job =
        jobs.last().filter(|job| !job.arguments.first().is_some_and(|first| first.starts_with("-cc1")))?;
    let is_lto = |word: &String| word.starts_with("-plugin-opt=") || word == "-lto_library";
    (last.arguments.iter().any(is_lto) && !is_amdgpu_linker(last)).then_some(last)
}

/// The objects and archives that the user's command names.
pub fn prebuilt_inputs(driver: &Driver<'_>, link: &Job) -> Vec<Artifacts> {
    let folder: &Path = &driver.compilation.folder;
    let named: Vec<String> =
        arguments::expand(&driver.compilation.arguments, folder, arguments::split).unwrap_or_default();
    let input = |path: PathBuf| {
        let cpu: Option<String> = arguments::joined(&link.arguments, "-plugin-opt=mcpu=").map(str::to_owned);
        let object: Artifact = Artifact { name: shown(&path), path, cpu, amdgpu_max_blocks: None };
        Artifacts { before: vec![object], ..Artifacts::default() }
    };
    (arguments::without(&link.arguments, &["-o ", "-*"]).iter())
        .filter(|word| named.contains(word))
        .map(|word| folder.join(word))
        .filter(|path| path.is_file())
        .map(input)
        .collect()
}

/// Runs a device link in a folder of its own, and adds the modules that it saved, even if it fails.
pub fn run(driver: &mut Driver<'_>, index: usize, builds: &mut Vec<Artifacts>) -> Result<()> {
    let original: Job = driver.jobs[index].clone();
    let arguments: Vec<String> = arguments::without(&original.arguments, &["-o ", "--linker-path=*"]);
    let mut job: Job = Job { program: original.program.clone(), arguments };
    driver.prepare(&job, index)?;
    let folder: PathBuf = driver.scratch.path().join(format!("{index}.link"));
    fs::create_dir(&folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let mut ours: Vec<String> =
        vec!["--save-temps".into(), "-o".into(), folder.join(OUTPUT).display().to_string()];
    if is_offload_linker(&job) {
        let nothing: &str = if Path::new("/usr/bin/true").exists() { "/usr/bin/true" } else { "/bin/true" };
        ours.push(format!("--linker-path={nothing}"));
    }
    if driver.with_remarks {
        let option: &str = if is_offload_linker(&job) { "--offload-opt" } else { "-plugin-opt" };
        ours.extend(["", "-missed"].map(|kind| format!("{option}=-pass-remarks{kind}=inline")));
    }
    job.arguments = job.arguments.iter().map(|word| anchored(word, &driver.compilation.folder)).collect();
    // lld wants its flavour first, and older offload linkers hand all that follows `--` to the host.
    let at: usize = if job.arguments.first().is_some_and(|first| first == "-flavor") { 2 } else { 0 };
    job.arguments.splice(at..at, ours);
    let mut command: Command = driver.command(&job);
    let result: Result<String> = command::step(command.current_dir(&folder));

    let mut saved: Vec<Artifacts> = saved_modules(&folder, &original);
    if let (Ok(said), Some(first), true) = (&result, saved.first_mut(), driver.with_remarks) {
        first.add_remarks(&folder, said)?;
    }
    builds.extend(saved);
    result.map(drop)
}

/// Makes a word that names one of the user's files or folders mean the same from anywhere.
fn anchored(word: &str, folder: &Path) -> String {
    let start: usize = match word {
        _ if word.starts_with("-L") => 2,
        _ if word.starts_with('-') => word.rfind('=').map_or(word.len(), |equals| equals + 1),
        _ => 0,
    };
    let (option, path): (&str, PathBuf) = (&word[..start], folder.join(&word[start..]));
    // A value such as `gfx90a` may be a folder's name too, by chance.
    let is_path: bool =
        path.is_file() || path.is_dir() && (!option.ends_with('=') || word[start..].contains('/'));
    if start < word.len() && is_path { format!("{option}{}", path.display()) } else { word.to_owned() }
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
        };
        let after: Option<PathBuf> = Some(folder.join(format!("{stem}{after}"))).filter(|path| path.exists());
        let (before, after) = (vec![artifact(path.clone())], Vec::from_iter(after.map(artifact)));
        builds.push(Artifacts { before, after, ..Artifacts::default() });
    }
    builds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_are_anchored() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("gfx90a")).unwrap();
        fs::write(folder.path().join("a.o"), "").unwrap();
        let anchor = |word| anchored(word, folder.path()).replace(folder.path().to_str().unwrap(), "TOP");
        let words = ["a.o", "-Lgfx90a", "--library=a.o", "--arch=gfx90a", "-L", "-lm", "elf_x86_64"];
        assert_eq!(
            words.map(anchor),
            ["TOP/a.o", "-LTOP/gfx90a", "--library=TOP/a.o", "--arch=gfx90a", "-L", "-lm", "elf_x86_64"]
        );
    }
}
