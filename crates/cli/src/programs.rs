//! Runs a command's work on each program among the inputs: every module alone, or all of them
//! together under `--link`.

use std::path::PathBuf;

use inlinewhy_core::{Input, Options, Program};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, InputError, Report};

use crate::args::JudgeArgs;
use crate::inputs::{HOW_TO_BUILD, InputFile, Inputs};
use crate::parallel;

/// Files a thread between two deliveries of results. More keeps threads busy, and fewer holds less.
const BATCH_FILES: usize = 32;

/// Gives the result of `work` on each program to `deliver`, in the order of the inputs, until it
/// returns false. Returns what could not be read.
pub fn for_each<R: Send + Sync>(
    paths: &[PathBuf],
    args: &JudgeArgs,
    options: &Options,
    work: impl Fn(&Program<'_>) -> R + Sync,
    mut deliver: impl FnMut(R) -> bool,
) -> Vec<InputError> {
    let inputs: Inputs = Inputs::find(paths);
    parallel::start(args.jobs, inputs.bytes());
    let Inputs { files, mut errors } = inputs;
    let mut found_any: bool = false;
    let batch_size: usize = if args.link { usize::MAX } else { BATCH_FILES * rayon::current_num_threads() };
    for batch in files.chunks(batch_size) {
        let outcomes: Vec<Result<Vec<R>, InputError>> = if args.link {
            linked(batch, options, &work)
        } else {
            parallel::map(batch, |file| guarded(&file.name, || alone(file, files.len() == 1, options, &work)))
        };
        for outcome in outcomes {
            match outcome {
                Ok(results) => {
                    found_any |= !results.is_empty();
                    if !results.into_iter().all(&mut deliver) {
                        return errors;
                    }
                }
                Err(error) => errors.push(error),
            }
        }
    }
    if !found_any && errors.is_empty() {
        let message: String = format!("holds no LLVM bitcode or .ll file; {HOW_TO_BUILD}");
        errors.extend(paths.iter().map(|path| InputError::new(path.display().to_string(), &message)));
    }
    errors
}

/// One report with what `find` gives for each program.
pub fn report(
    paths: &[PathBuf],
    args: &JudgeArgs,
    options: &Options,
    find: impl Fn(&Program<'_>) -> Vec<inlinewhy_core::Finding> + Sync,
) -> Report {
    let mut report: Report = Report::default();
    let errors: Vec<InputError> = for_each(
        paths,
        args,
        options,
        |program| report_of(program, find(program)),
        |part| {
            report.append(part);
            true
        },
    );
    report.errors.extend(errors);
    report
}

/// The report on one program.
pub fn report_of(program: &Program<'_>, findings: Vec<inlinewhy_core::Finding>) -> Report {
    let summary: inlinewhy_core::Summary = program.summary();
    let mut report: Report = Report::default();
    report.findings = findings.into_iter().map(Finding::from).collect();
    report.notices = summary.notices;
    report.summary.modules = summary.modules;
    report.summary.functions = summary.functions;
    report.summary.calls = summary.calls;
    report.summary.unoptimized_modules = summary.unoptimized_modules;
    report
}

/// When the file `is_last`, its memory is left for the exit to free, which is quicker.
fn alone<R>(
    file: &InputFile,
    is_last: bool,
    options: &Options,
    work: &impl Fn(&Program<'_>) -> R,
) -> Result<Vec<R>, InputError> {
    let modules: Vec<Module> = file.load()?;
    let results: Vec<R> = (modules.iter())
        .map(|module| {
            let program: Program<'_> = Program::new(Input { name: &file.name, module }, options);
            let result: R = work(&program);
            if is_last && modules.len() == 1 {
                std::mem::forget(program);
            }
            result
        })
        .collect();
    if is_last {
        std::mem::forget(modules);
    }
    Ok(results)
}

fn linked<R>(
    files: &[InputFile],
    options: &Options,
    work: &impl Fn(&Program<'_>) -> R,
) -> Vec<Result<Vec<R>, InputError>> {
    let loaded: Vec<Result<Vec<Module>, InputError>> =
        parallel::map(files, |file| guarded(&file.name, || file.load()));
    let mut outcomes: Vec<Result<Vec<R>, InputError>> = Vec::new();
    let mut inputs: Vec<Input<'_>> = Vec::new();
    for (file, modules) in files.iter().zip(&loaded) {
        match modules {
            Ok(modules) => inputs.extend(modules.iter().map(|module| Input { name: &file.name, module })),
            Err(error) => outcomes.push(Err(error.clone())),
        }
    }
    if let Some(first) = inputs.first() {
        outcomes.push(guarded(first.name, || Ok(Program::link(&inputs, options).iter().map(work).collect())));
    }
    std::mem::forget(loaded);
    outcomes
}

/// Makes a panic an error about the input named `name`.
pub fn guarded<R>(name: &str, work: impl FnOnce() -> Result<R, InputError>) -> Result<R, InputError> {
    parallel::catch_panic(work).unwrap_or_else(|message| Err(InputError::new(name, message)))
}
