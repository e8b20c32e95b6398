//! Pairs the files of two builds, and compares their modules.

use std::collections::HashMap;
use std::path::Path;

use inlinewhy_core::{Build, Options};
use inlinewhy_report::InputError;

use super::Comparison;
use crate::input::load::{self, LoadedModule};
use crate::input::origin::group_by_build;
use crate::input::walk::{InputFile, Inputs, nothing_in};
use crate::pipeline::{Pipeline, inlining, programs, run};
use crate::util::parallel;

/// No word of a file's own name is this long and all hexadecimal.
const MIN_HASH_LENGTH: usize = 8;

/// The old and the new files that are compared. One side is empty for a file that came or went.
type Pair = [Vec<InputFile>; 2];

pub(super) fn compare(pipeline: &Pipeline, old: Inputs, new: Inputs) -> Comparison {
    let pairs: Vec<Pair> = match [&old, &new].map(|side| side.paths[0].is_dir()) {
        [old_is_folder, new_is_folder] if (old_is_folder || new_is_folder) && !pipeline.criteria.link => {
            pair_files([&old, &new], old_is_folder && new_is_folder)
        }
        _ => vec![[old.files, new.files]],
    };
    let mut comparison: Comparison = Comparison::default();
    let mut unpaired: usize = 0;
    for (pair, part) in pairs.iter().zip(parallel::map(&pairs, |pair| compare_pair(pipeline, pair))) {
        let has_code: bool = part.old.summary.modules + part.new.summary.modules > 0;
        unpaired += usize::from(has_code && pair.iter().any(Vec::is_empty));
        comparison.append(part);
    }
    if unpaired > 0 {
        let files: &str = if unpaired == 1 { "file has" } else { "files have" };
        comparison.changes.notices.push(format!(
            "{unpaired} {files} no counterpart in the other build, so only findings are compared there."
        ));
    }
    let sides = [(old.paths, old.errors, &mut comparison.old), (new.paths, new.errors, &mut comparison.new)];
    for (paths, errors, report) in sides {
        report.errors.extend(errors);
        if report.summary.modules == 0 && report.errors.is_empty() {
            report.errors.extend(nothing_in(&paths));
        }
    }
    // IR from before the inliner has nothing to lose.
    if comparison.old.inlining.records().next().is_none() {
        return comparison;
    }
    comparison.with_inlining(pipeline, Some(pairs.into_iter().map(|[_, new]| new).collect()))
}

/// By the path below each root; then by that path without the hashes that cargo and rustc put in it.
/// The files of one compiler's build go with the first of them.
fn pair_files(sides: [&Inputs; 2], are_folders: bool) -> Vec<Pair> {
    let below = |side: usize, file: &InputFile| match are_folders {
        true => file.path.strip_prefix(&sides[side].paths[0]).unwrap_or(&file.path).display().to_string(),
        false => Path::new(&file.name).file_name().unwrap_or_default().display().to_string(),
    };
    let mut pairs: Vec<Pair> = Vec::new();
    let mut rest: [Vec<Vec<InputFile>>; 2] =
        sides.map(|side| group_by_build(side.files.clone(), |file| file.origin.as_ref()));
    for key in [|path: String| path, without_hashes] {
        let mut by_key: HashMap<String, [Vec<Vec<InputFile>>; 2]> = HashMap::new();
        for (side, builds) in rest.iter_mut().enumerate() {
            builds
                .drain(..)
                .for_each(|files| by_key.entry(key(below(side, &files[0]))).or_default()[side].push(files));
        }
        for [old, new] in by_key.into_values() {
            if (old.len(), new.len()) == (1, 1) {
                pairs.push([old.concat(), new.concat()]);
            } else {
                rest[0].extend(old);
                rest[1].extend(new);
            }
        }
    }
    let [old, new] = rest;
    pairs.extend(old.into_iter().map(|files| [files, Vec::new()]));
    pairs.extend(new.into_iter().map(|files| [Vec::new(), files]));
    pairs
        .sort_by_cached_key(|[old, new]| [new, old].map(|files| files.first().map(|file| file.name.clone())));
    pairs
}

fn without_hashes(path: String) -> String {
    let is_hash =
        |word: &str| word.len() >= MIN_HASH_LENGTH && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    path.split(['-', '.', '/', '\\']).filter(|word| !is_hash(word)).collect::<Vec<&str>>().join(".")
}

fn compare_pair(pipeline: &Pipeline, pair: &Pair) -> Comparison {
    let link: bool = pipeline.criteria.link;
    let mut comparison: Comparison = Comparison::default();
    let load = |files: &[InputFile], errors: &mut Vec<InputError>| {
        let mut modules: Vec<LoadedModule> = load::files(files, pipeline.context.loader, link, errors);
        load::add_remarks(&mut modules, errors);
        modules
    };
    let (old, new): (Vec<LoadedModule>, Vec<LoadedModule>) = rayon::join(
        || load(&pair[0], &mut comparison.old.errors),
        || load(&pair[1], &mut comparison.new.errors),
    );
    // With one side unread, all that the other has would look new, or fixed.
    if !(link || comparison.old.errors.is_empty() && comparison.new.errors.is_empty()) {
        (comparison.old.summary.modules, comparison.new.summary.modules) =
            (old.len() as u64, new.len() as u64);
        return comparison;
    }
    let name: &str = pair.iter().flatten().last().map_or("", |file| &file.name);
    let compared: Result<(), InputError> = parallel::guarded(name, || {
        let modules: [&[LoadedModule]; 2] = [&old, &new];
        let [old, new]: [Build<'_>; 2] = both(pipeline, modules, link);
        comparison.old.append(run::check(&old).report);
        comparison.new.append(run::check(&new).report);
        inlining::add_records(&mut comparison.old, &old, modules[0]);
        inlining::add_records(&mut comparison.new, &new, modules[1]);
        // The pair says which code is the same, whatever its files are called.
        let is_optimized: bool = !comparison.new.summary.is_all_unoptimized();
        for loaded in modules.into_iter().flatten().filter(|_| !modules[1].is_empty()) {
            comparison.new.coverage.add_module(&loaded.name, &loaded.name, is_optimized);
        }
        for loaded in modules[0] {
            comparison.old.coverage.add_module(&loaded.name, &loaded.name, true);
        }
        for change in inlinewhy_core::diff_builds(old.programs(), new.programs()) {
            comparison.changes_of(change.is_minor).push(change.into());
        }
        Ok(())
    });
    comparison.changes.errors.extend(compared.err());
    comparison
}

/// A side that names no producer is judged by the other's LLVM, so that a guess changes no verdict.
pub(super) fn both<'m>(pipeline: &Pipeline, sides: [&'m [LoadedModule]; 2], link: bool) -> [Build<'m>; 2] {
    let [old, new] = sides.map(|side| side.iter().filter_map(|loaded| loaded.module.producer.llvm).max());
    let mut options: Options = pipeline.options.clone();
    options.llvm = options.llvm.or(old.xor(new).map(|llvm| llvm.min(inlinewhy_targets::NEWEST_LLVM)));
    sides.map(|side| programs::build(side, &[], link, &options))
}
