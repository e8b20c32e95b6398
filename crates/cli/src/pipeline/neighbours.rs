//! Finds, for each build of a project, the modules of the others that define what it calls.
//!
//! Each build is first judged alone, and leaves only digests of its symbols. So the modules of a whole
//! project are never in memory together.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::slice;

use inlinewhy_core::Hotness;
use inlinewhy_ir::{Linkage, Module, SymbolKind};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Pipeline;
use super::cache::{Cache, Key, Stamp};
use super::run::{Judged, Task};
use crate::input::load::{self, LoadedModule};
use crate::input::origin::Origin;
use crate::input::split::{Piece, Split};
use crate::input::walk::InputFile;
use crate::util::parallel;

/// A function with more instructions is not worth a finding merely for being in another file.
const MAX_TINY: u32 = 32;

/// What an optimised module offers to others, and needs of them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Symbols {
    /// Each with whether it is tiny, or ran by the profile.
    defined: Vec<(u64, bool)>,
    undefined: Vec<u64>,
}

impl Symbols {
    /// `None` unless we ran its compiler, since only then is it known to be part of a project.
    pub(super) fn of(loaded: &LoadedModule, pipeline: &Pipeline) -> Option<Symbols> {
        let is_final = |origin: &Origin| origin.is_optimized && origin.flags.is_some();
        loaded
            .origin
            .as_ref()
            .is_some_and(is_final)
            .then(|| Symbols::of_module(&loaded.module, pipeline.options.hotness.as_deref()))
    }

    fn of_module(module: &Module, hotness: Option<&Hotness>) -> Symbols {
        let mut symbols: Symbols = Symbols::default();
        for (_, symbol) in module.symbols().filter(|(_, symbol)| !symbol.is_intrinsic()) {
            let is_exported: bool =
                matches!(symbol.linkage, Linkage::External | Linkage::Weak | Linkage::WeakOdr);
            let size: Option<u32> = match &symbol.kind {
                SymbolKind::Variable(_) => continue,
                SymbolKind::Function(function) => function.body.as_ref().map(|body| body.instructions),
                _ => Some(u32::MAX),
            };
            match size {
                None => symbols.undefined.push(digest(&symbol.name)),
                Some(size) if is_exported => {
                    let is_wanted: bool = size <= MAX_TINY || hotness.is_some_and(|it| it.has(&symbol.name));
                    symbols.defined.push((digest(&symbol.name), is_wanted));
                }
                Some(_) => {}
            }
        }
        symbols
    }
}

fn digest(symbol: &str) -> u64 {
    xxh3_64(symbol.as_bytes())
}

/// Where the functions of a project are.
#[derive(Default)]
struct Definitions<'a> {
    files: Vec<&'a InputFile>,
    /// The file, and whether a check wants its body. `None` when several sources have one of that name, since a
    /// project may have several programs.
    places: HashMap<u64, Option<(usize, bool)>>,
}

impl<'a> Definitions<'a> {
    fn add(&mut self, file: &'a InputFile, symbols: &Symbols) {
        let index: usize = self.files.len();
        self.files.push(file);
        for &(symbol, is_wanted) in &symbols.defined {
            let place: &mut Option<(usize, bool)> =
                self.places.entry(symbol).or_insert(Some((index, is_wanted)));
            place.take_if(|(first, _)| self.files[*first].name != file.name);
        }
    }

    /// The files that define the callees of a build's findings, and for a check those that are tiny or ran.
    fn wanted_by(&self, own: &[InputFile], judged: &Judged, task: &Task<'_>) -> Vec<InputFile> {
        let reported: HashSet<u64> =
            judged.report.findings.iter().map(|it| digest(&it.callee.symbol)).collect();
        let wanted = |symbol: &u64| {
            let (file, is_wanted): (usize, bool) = (*self.places.get(symbol)?)?;
            (reported.contains(symbol) || is_wanted && !task.is_question).then_some(file)
        };
        let undefined = judged.symbols.iter().flat_map(|(_, symbols)| &symbols.undefined);
        let files = BTreeSet::from_iter(undefined.filter_map(wanted)).into_iter().map(|it| self.files[it]);
        let beside = |file: &InputFile| InputFile {
            origin: Some(Origin { is_beside: true, ..Origin::default() }),
            ..file.clone()
        };
        let own: HashSet<&Path> = own.iter().map(|file| &*file.path).collect();
        files.filter(|file| !own.contains(&*file.path)).map(beside).collect()
    }
}

impl Pipeline {
    /// Does the task on each build of a project. `libraries` are not judged, but may define what the builds call.
    pub(super) fn run_builds(
        &self,
        builds: &[Vec<InputFile>],
        libraries: &[InputFile],
        task: &Task<'_>,
    ) -> Vec<Judged> {
        let alone: Vec<Judged> = parallel::map(builds, |files| self.run_build(files, task));
        let neighbours: Vec<Vec<InputFile>> = self.neighbours(builds, &alone, libraries, task);
        let again = parallel::map(&Vec::from_iter(builds.iter().zip(&neighbours)), |&(own, others)| {
            (!others.is_empty()).then(|| self.run_build(&[&own[..], others].concat(), task))
        });
        alone.into_iter().zip(again).map(|(alone, again)| again.unwrap_or(alone)).collect()
    }

    /// Gives each build that `--keep` saved the neighbours that it had then.
    pub(super) fn add_kept_neighbours(&self, groups: &mut [Vec<Piece>], task: &Task<'_>) {
        let mut projects: HashMap<PathBuf, Vec<&mut Vec<Piece>>> = HashMap::new();
        for group in groups.iter_mut().filter(|_| task.wants_neighbours()) {
            if let Some(origin) = group.first().and_then(|piece| piece.file.origin.as_ref()) {
                projects.entry(origin.kept_in.clone()).or_default().push(group);
            }
        }
        for project in projects.into_values().filter(|project| project.len() > 1) {
            let files = |group: &&mut Vec<Piece>| {
                let files = group.chunk_by(|one, other| one.file.path == other.file.path);
                files.map(|pieces| pieces[0].file.clone()).collect()
            };
            let builds: Vec<Vec<InputFile>> = project.iter().map(files).collect();
            let alone: Vec<Judged> = parallel::map(&builds, |files| self.run_build(files, task));
            for (group, others) in project.into_iter().zip(self.neighbours(&builds, &alone, &[], task)) {
                group.extend(Split::of(&others).pieces);
            }
        }
    }

    fn neighbours(
        &self,
        builds: &[Vec<InputFile>],
        alone: &[Judged],
        libraries: &[InputFile],
        task: &Task<'_>,
    ) -> Vec<Vec<InputFile>> {
        let mut definitions: Definitions<'_> = Definitions::default();
        for (files, judged) in builds.iter().zip(alone).filter(|_| task.wants_neighbours()) {
            for (path, symbols) in &judged.symbols {
                files.iter().find(|file| file.path == *path).inspect(|file| definitions.add(file, symbols));
            }
        }
        if alone.iter().any(|judged| !judged.report.findings.is_empty()) {
            let symbols: Vec<Symbols> = parallel::map(libraries, |file| self.symbols_of(file, task.cache));
            libraries.iter().zip(&symbols).for_each(|(file, symbols)| definitions.add(file, symbols));
        }
        builds.iter().zip(alone).map(|(own, judged)| definitions.wanted_by(own, judged, task)).collect()
    }

    /// A library that cannot be read defines nothing, which only leaves an answer less exact.
    fn symbols_of(&self, file: &InputFile, cache: Option<&Cache>) -> Symbols {
        let piece: Piece = Piece { file: file.clone(), part: None, index: 0 };
        let entry: Option<(&Cache, Key<'_>)> = cache.zip(Stamp::of(&piece).map(Key::Symbols));
        entry.as_ref().and_then(|(cache, key)| cache.get(key)).unwrap_or_else(|| {
            let modules = load::files(slice::from_ref(file), self.context.loader, false, &mut Vec::new());
            let symbols: Symbols = modules.first().and_then(|it| Symbols::of(it, self)).unwrap_or_default();
            entry.inspect(|(cache, key)| cache.put(key, &symbols));
            symbols
        })
    }
}
