//! Pairs the files of two builds, and compares their modules.

use std::collections::HashMap;
use std::path::Path;

use inlinewhy_core::{Input, Options, Program};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, InputError};

use super::{Build, Outcome};
use crate::inputs::{HOW_TO_BUILD, InputFile};
use crate::parallel;
use crate::programs::{guarded, report_of};

/// No word of a file's own name is this long and all hexadecimal.
const MIN_HASH_LENGTH: usize = 8;

/// The files that are compared with one another. One side is empty for a file that came or went.
type Job<'a> = (Vec<&'a InputFile>, Vec<&'a InputFile>);

/// A file's name in reports, and its modules.
pub(super) type Loaded<'a> = (&'a str, &'a [Module]);

pub(super) fn compare(old: Build, new: Build, link: bool, options: &Options) -> Outcome {
    let jobs: Vec<Job<'_>> = if link || !(old.is_folder || new.is_folder) {
        vec![(old.inputs.files.iter().collect(), new.inputs.files.iter().collect())]
    } else {
        pair_files(&old, &new)
    };
    let mut outcome: Outcome = Outcome::default();
    let mut unpaired: usize = 0;
    for (job, part) in jobs.iter().zip(parallel::map(&jobs, |job| run(job, link, options))) {
        let has_code: bool = part.old.summary.modules + part.new.summary.modules > 0;
        unpaired += usize::from(has_code && (job.0.is_empty() || job.1.is_empty()));
        outcome.append(part);
    }
    if unpaired > 0 {
        let files: &str = if unpaired == 1 { "file has" } else { "files have" };
        outcome.changes.notices.push(format!(
            "{unpaired} {files} no counterpart in the other build, so only findings are compared there."
        ));
    }
    for (build, report) in [(old, &mut outcome.old), (new, &mut outcome.new)] {
        report.errors.extend(build.inputs.errors);
        if report.summary.modules == 0 && report.errors.is_empty() {
            let message: String = format!("holds no LLVM bitcode or .ll file; {HOW_TO_BUILD}");
            report.errors.push(InputError::new(build.root.display().to_string(), message));
        }
    }
    outcome
}

/// By the path below each root; then by that path without the hashes that cargo and rustc put in it.
fn pair_files<'a>(old: &'a Build, new: &'a Build) -> Vec<Job<'a>> {
    let below = |build: &Build, file: &InputFile| match old.is_folder && new.is_folder {
        true => file.path.strip_prefix(&build.root).unwrap_or(&file.path).to_string_lossy().into_owned(),
        false => Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let mut jobs: Vec<Job<'a>> = Vec::new();
    let mut rest: Job<'a> = (old.inputs.files.iter().collect(), new.inputs.files.iter().collect());
    for key in [|path: String| path, without_hashes] {
        let mut groups: HashMap<String, Job<'a>> = HashMap::new();
        rest.0.drain(..).for_each(|file| groups.entry(key(below(old, file))).or_default().0.push(file));
        rest.1.drain(..).for_each(|file| groups.entry(key(below(new, file))).or_default().1.push(file));
        for group in groups.into_values() {
            if (group.0.len(), group.1.len()) == (1, 1) {
                jobs.push(group);
            } else {
                rest.0.extend(group.0);
                rest.1.extend(group.1);
            }
        }
    }
    jobs.extend(rest.0.into_iter().map(|file| (vec![file], Vec::new())));
    jobs.extend(rest.1.into_iter().map(|file| (Vec::new(), vec![file])));
    jobs.sort_by_key(|(old, new)| (new.first().map(|file| &file.name), old.first().map(|file| &file.name)));
    jobs
}

fn without_hashes(path: String) -> String {
    let is_hash =
        |word: &str| word.len() >= MIN_HASH_LENGTH && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    path.split(['-', '.', '/', '\\']).filter(|word| !is_hash(word)).collect::<Vec<&str>>().join(".")
}

fn run((old, new): &Job<'_>, link: bool, options: &Options) -> Outcome {
    let files: Vec<&InputFile> = old.iter().chain(new).copied().collect();
    let loaded: Vec<Result<Vec<Module>, InputError>> =
        parallel::map(&files, |file| guarded(&file.name, || file.load()));
    let mut outcome: Outcome = Outcome::default();
    let mut sides: [Vec<Loaded<'_>>; 2] = Default::default();
    for (index, (file, result)) in files.iter().zip(&loaded).enumerate() {
        match result {
            Ok(modules) => sides[usize::from(index >= old.len())].push((&file.name, modules)),
            Err(error) if index < old.len() => outcome.old.errors.push(error.clone()),
            Err(error) => outcome.new.errors.push(error.clone()),
        }
    }
    // With one side unread, all that the other has would look new, or fixed.
    if loaded.iter().any(Result::is_err) && !link {
        let read = |side: &[Loaded<'_>]| side.iter().map(|(_, modules)| modules.len() as u64).sum();
        outcome.old.summary.modules = read(&sides[0]);
        outcome.new.summary.modules = read(&sides[1]);
        return outcome;
    }
    let compared: Result<Outcome, InputError> = guarded(files.last().map_or("", |file| &file.name), || {
        let (old, new): (Vec<Program<'_>>, Vec<Program<'_>>) = programs(&sides[0], &sides[1], link, options);
        let mut part: Outcome = Outcome::default();
        old.iter().for_each(|program| part.old.append(report_of(program, program.check())));
        new.iter().for_each(|program| part.new.append(report_of(program, program.check())));
        part.changes.findings = inlinewhy_core::diff(&old, &new).into_iter().map(Finding::from).collect();
        Ok(part)
    });
    match compared {
        Ok(part) => outcome.append(part),
        Err(error) => outcome.changes.errors.push(error),
    }
    outcome
}

/// The programs of both sides. A side that names no producer is judged by the other's LLVM, so that a
/// guess changes no verdict.
pub(super) fn programs<'a>(
    old: &[Loaded<'a>],
    new: &[Loaded<'a>],
    link: bool,
    options: &Options,
) -> (Vec<Program<'a>>, Vec<Program<'a>>) {
    let producer = |side: &[Loaded<'_>]| {
        side.iter().flat_map(|(_, modules)| *modules).filter_map(|module| module.producer.llvm).max()
    };
    let mut options: Options = options.clone();
    let only: Option<u32> = producer(old).xor(producer(new));
    options.llvm = options.llvm.or(only.map(|llvm| llvm.min(inlinewhy_targets::NEWEST_LLVM)));
    let build = |side: &[Loaded<'a>]| {
        let inputs: Vec<Input<'a>> = side
            .iter()
            .flat_map(|&(name, modules)| modules.iter().map(move |module| Input { name, module }))
            .collect();
        match link {
            true => Program::link(&inputs, &options),
            false => inputs.into_iter().map(|input| Program::new(input, &options)).collect(),
        }
    };
    (build(old), build(new))
}
