//! Runs a command's work on each program among the inputs: every module alone, or all of them
//! together under `--link`. Identical modules count once.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use inlinewhy_core::{Input, Options, Program};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, InputError, Report};
use inlinewhy_targets::Arch;

use crate::args::JudgeArgs;
use crate::corpus::{self, Claims, Corpus, Digest, Found, Piece};
use crate::parallel;
pub use crate::parallel::guarded;

/// Pieces a thread between two deliveries of results. More keeps threads busy, and fewer holds less.
const BATCH_PIECES: usize = 32;

/// What became of one module.
#[derive(Debug)]
pub struct Visit<R> {
    /// See [`Found::label`].
    pub label: String,
    /// `None` when there was nothing to compare it with, or it is damaged.
    pub digest: Option<Digest>,
    /// `None` when it was passed over for an earlier copy.
    pub result: Option<Result<R, InputError>>,
}

impl<R> Visit<R> {
    pub fn failed(error: InputError) -> Visit<R> {
        Visit { label: String::new(), digest: None, result: Some(Err(error)) }
    }

    /// The result, unless a copy is among the modules that were `seen` before.
    pub fn if_first(self, seen: &mut HashSet<Digest>) -> Option<Result<R, InputError>> {
        let is_first: bool = self.digest.is_none_or(|digest| seen.insert(digest));
        self.result.filter(|_| is_first)
    }
}

/// Gives the result of `work` on each program to `deliver`, in the order of the inputs, until it
/// returns false. Returns what could not be read.
pub fn for_each<R: Send + Sync>(
    paths: &[PathBuf],
    args: &JudgeArgs,
    options: &Options,
    work: impl Fn(&Program<'_>) -> R + Sync,
    mut deliver: impl FnMut(R) -> bool,
) -> Vec<InputError> {
    let Corpus { pieces, mut errors, .. } = Corpus::find(paths, args.jobs);
    let (claims, mut seen): (Claims, HashSet<Digest>) = Default::default();
    let mut found_any: bool = false;
    let batch_size: usize = if args.link { usize::MAX } else { BATCH_PIECES * rayon::current_num_threads() };
    for batch in pieces.chunks(batch_size) {
        let outcomes: Vec<Result<R, InputError>> = if args.link {
            let visits = load_all(batch).into_iter().flatten();
            linked(visits.filter_map(|visit| visit.if_first(&mut seen)), options, &work)
        } else {
            let visits: Vec<Vec<Visit<R>>> = parallel::map(batch, |piece| {
                visit(piece, pieces.len() == 1, &claims, |found, _, is_only| {
                    let module: Module = piece.load(found)?;
                    Ok(alone(&piece.name(&found.label), module, is_only, &options_for(found, options), &work))
                })
            });
            visits.into_iter().flatten().filter_map(|visit| visit.if_first(&mut seen)).collect()
        };
        for outcome in outcomes {
            match outcome.map(&mut deliver) {
                Ok(true) => found_any = true,
                Ok(false) => return errors,
                Err(error) => errors.push(error),
            }
        }
    }
    if !found_any && errors.is_empty() {
        errors.extend(corpus::nothing_in(paths));
    }
    errors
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

/// Runs `work` on each module of a piece that has no earlier copy, with its digest and whether it is
/// the only module of the run. That one is not hashed, when the piece `is_only`.
pub fn visit<R>(
    piece: &Piece,
    is_only: bool,
    claims: &Claims,
    mut work: impl FnMut(&Found, Option<Digest>, bool) -> Result<R, InputError>,
) -> Vec<Visit<R>> {
    let modules: Vec<Found> = match guarded(&piece.file.name, || piece.find()) {
        Ok(modules) => modules,
        Err(error) => return vec![Visit::failed(error)],
    };
    let is_only: bool = is_only && modules.len() == 1;
    let visits = modules.iter().enumerate().map(|(index, found)| {
        let digest: Option<Digest> = if is_only { None } else { found.digest() };
        let is_first: bool = digest.is_none_or(|digest| claims.is_first(digest, (piece.index, index)));
        let result = is_first.then(|| guarded(&piece.file.name, || work(found, digest, is_only)));
        Visit { label: found.label.clone(), digest, result }
    });
    let visits: Vec<Visit<R>> = visits.collect();
    if is_only {
        std::mem::forget(modules);
    }
    visits
}

/// A container's GPU is what the driver would compile for, so it stands in for `--cpu`.
pub fn options_for(found: &Found, options: &Options) -> Options {
    let mut options: Options = options.clone();
    options.cpu = options.cpu.or_else(|| found.cpu.clone());
    options
}

/// When the module `is_only`, its memory is left for the exit to free, which is quicker.
pub fn alone<R>(
    name: &str,
    module: Module,
    is_only: bool,
    options: &Options,
    work: impl FnOnce(&Program<'_>) -> R,
) -> R {
    let program: Program<'_> = Program::new(Input { name, module: &module }, options);
    let result: R = work(&program);
    if is_only {
        std::mem::forget(program);
        std::mem::forget(module);
    }
    result
}

/// A module that waits to be linked.
#[derive(Debug)]
pub struct Loaded {
    pub name: String,
    cpu: Option<String>,
    pub module: Module,
}

/// The modules of each piece.
pub fn load_all(pieces: &[Piece]) -> Vec<Vec<Visit<Loaded>>> {
    let claims: Claims = Claims::default();
    parallel::map(pieces, |piece| {
        visit(piece, false, &claims, |found, _, _| {
            Ok(Loaded { name: piece.name(&found.label), cpu: found.cpu.clone(), module: piece.load(found)? })
        })
    })
}

/// Runs `work` on the program of each target, and of each GPU that a container names.
pub fn linked<R>(
    loaded: impl Iterator<Item = Result<Loaded, InputError>>,
    options: &Options,
    work: &impl Fn(&Program<'_>) -> R,
) -> Vec<Result<R, InputError>> {
    let mut outcomes: Vec<Result<R, InputError>> = Vec::new();
    let modules: Vec<Loaded> =
        loaded.filter_map(|result| result.map_err(|error| outcomes.push(Err(error))).ok()).collect();
    let arch = |loaded: &Loaded| Arch::of_triple(&loaded.module.triple);
    let gpus: BTreeSet<&String> = modules.iter().filter_map(|loaded| loaded.cpu.as_ref()).collect();
    let arches_of = |gpu: Option<&String>| -> Vec<Arch> {
        let named = modules.iter().filter(|it| it.cpu.is_some() && (gpu.is_none() || it.cpu.as_ref() == gpu));
        let mut arches: Vec<Arch> = named.map(arch).collect();
        arches.dedup();
        arches
    };
    let hosts: Vec<Input<'_>> = (modules.iter().filter(|it| it.cpu.is_none()))
        .map(|it| Input { name: &it.name, module: &it.module })
        .collect();
    for gpu in [None].into_iter().chain(gpus.into_iter().map(Some)) {
        // A device library names no GPU, and is linked into the program of each.
        let arches: Vec<Arch> = arches_of(gpu);
        let belongs = |loaded: &&Loaded| match &loaded.cpu {
            Some(own) => Some(own) == gpu,
            None => arches.contains(&arch(loaded)) == gpu.is_some(),
        };
        let inputs: Vec<Input<'_>> =
            modules.iter().filter(belongs).map(|it| Input { name: &it.name, module: &it.module }).collect();
        let Some(first) = inputs.first() else { continue };
        let mut options: Options = options.clone();
        options.cpu = options.cpu.or_else(|| gpu.cloned());
        match guarded(first.name, || {
            Ok(Program::link(&inputs, &options)
                .into_iter()
                .map(|it| work(&it.beside(&hosts)))
                .collect::<Vec<R>>())
        }) {
            Ok(results) => outcomes.extend(results.into_iter().map(Ok)),
            Err(error) => outcomes.push(Err(error)),
        }
    }
    std::mem::forget(modules);
    outcomes
}
