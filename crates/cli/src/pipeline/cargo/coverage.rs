//! Works out which of a library's deferred functions a build has compiled, and what becomes of the others.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::slice;

use inlinewhy_ir::{Module, Subprogram, SymbolId};
use inlinewhy_report::InputError;
use serde::{Deserialize, Serialize};

use crate::args::Loader;
use crate::compiler::cargo::build::Unit;
use crate::compiler::cargo::deferred::{Function, Kind};
use crate::compiler::cargo::library::Library;
use crate::input::load::{self, LoadedModule};
use crate::input::walk::InputFile;
use crate::util::parallel;

/// What debug information calls the body of an `async fn`.
const ASYNC_BODY: &str = "{async_fn#0}";

/// The deferred functions of one library that the build has not compiled.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// The public `#[inline]` ones, by their symbols in the library's extra IR.
    pub hinted: Vec<String>,
    /// Likewise for `#[inline(always)]`.
    pub forced: Vec<String>,
    /// Those that have no IR at all. A private one counts only when a public one may lead to it.
    pub unchecked: Vec<Function>,
}

/// The source functions that some IR has code of, by their line.
#[derive(Debug, Default)]
pub struct Compiled(HashMap<usize, Vec<Subprogram>>);

impl Compiled {
    /// The build itself reports any of its files that cannot be read.
    pub fn of(units: &[&Unit]) -> Compiled {
        let files: Vec<PathBuf> =
            units.iter().flat_map(|unit| unit.artifacts(false).before).map(|it| it.path).collect();
        let read = |path: &PathBuf| load(path).map_or(Vec::new(), |module| module.subprograms().collect());
        parallel::map(&files, read).into_iter().flatten().collect()
    }

    fn matching(&self, function: &Function, package: &Path) -> impl Iterator<Item = &Subprogram> {
        self.0.get(&function.line).into_iter().flatten().filter(move |it| is_same(function, it, package))
    }
}

impl FromIterator<Subprogram> for Compiled {
    fn from_iter<I: IntoIterator<Item = Subprogram>>(subprograms: I) -> Compiled {
        let mut compiled: Compiled = Compiled::default();
        subprograms.into_iter().for_each(|it| compiled.0.entry(it.line as usize).or_default().push(it));
        compiled
    }
}

impl Coverage {
    pub fn of(library: &Library, package: &Path, built: &Compiled) -> Result<Coverage, InputError> {
        let mut coverage: Coverage = Coverage::default();
        let mut reached: Compiled = Compiled::default();
        if let Some(Ok(path)) = &library.ir {
            let mut module: Module = load(path)?;
            let mut public: HashMap<usize, Vec<&Function>> = HashMap::new();
            for function in library.deferred.iter().filter(|it| it.is_public && it.kind == Kind::Inline) {
                public.entry(function.line).or_default().push(function);
            }
            let mut entries: Vec<SymbolId> = Vec::new();
            for (id, symbol, function) in module.functions() {
                let Some(defined) = module.subprogram(id) else { continue };
                let mut on_line = public.get(&(defined.line as usize)).into_iter().flatten();
                let Some(source) = on_line.find(|it| is_same(it, &defined, package)) else { continue };
                // What the build has is judged there, in the callers that it really has.
                if built.matching(source, package).all(|it| it.name != defined.name) {
                    let attributes =
                        module.attributes.set(module.attributes.list(function.attributes).function);
                    let is_forced: bool = attributes.iter().any(|it| &*it.name == "alwaysinline");
                    if is_forced { &mut coverage.forced } else { &mut coverage.hinted }
                        .push(symbol.name.to_string());
                    entries.push(id);
                }
            }
            module.internalize(&entries);
            reached = module.subprograms().collect();
        }
        let is_lacking = |function: &&Function| match (&library.ir, function.kind) {
            // It is an entry, or `cfg` leaves it out.
            (Some(Ok(_)), Kind::Inline) if function.is_public => false,
            _ => [built, &reached].iter().all(|ir| ir.matching(function, package).next().is_none()),
        };
        coverage.unchecked = library.deferred.iter().filter(is_lacking).cloned().collect();
        if !coverage.unchecked.iter().any(|function| function.is_public) {
            coverage.unchecked.clear();
        }
        Ok(coverage)
    }
}

/// Of two on one line. Paths are compared from the package down, since a build may remap the rest.
fn is_same(function: &Function, subprogram: &Subprogram, package: &Path) -> bool {
    let name: Option<&str> =
        if function.kind == Kind::Async { Some(ASYNC_BODY) } else { function.name.as_deref() };
    let tail: &Path = (function.file.strip_prefix(package).ok())
        .or(function.file.file_name().map(Path::new))
        .unwrap_or(&function.file);
    name.is_none_or(|name| subprogram.name.split('<').next() == Some(name))
        && Path::new(&subprogram.file.directory).join(&subprogram.file.name).ends_with(tail)
}

fn load(path: &Path) -> Result<Module, InputError> {
    let mut errors: Vec<InputError> = Vec::new();
    let file: InputFile = InputFile::new(path, path.metadata().map_or(0, |it| it.len()), false);
    let loaded: Option<LoadedModule> =
        load::files(slice::from_ref(&file), Loader::Builtin, false, &mut errors).pop();
    loaded.map(|it| it.module).ok_or_else(|| errors.pop().unwrap_or(InputError::new(file.name, "no LLVM IR")))
}
