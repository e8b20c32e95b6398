//! Which functions of a profile are those of a program.

use std::collections::BTreeMap;

use inlinewhy_ir::{SourceFile, Subprogram, SymbolKind};
use inlinewhy_profile::Function;
use rustc_hash::{FxHashMap, FxHashSet};

use super::estimate::{Estimator, Scale, is_library};
use crate::hotness::{Hotness, RanId};
use crate::program::{CallId, FunctionId, Program};
use crate::source::language::file_name;
use crate::source::location;
use crate::symbol;
use crate::types::Matched;

pub(super) struct Joined<'a> {
    pub program: &'a Program<'a>,
    pub hotness: &'a Hotness,
    ran: FxHashMap<FunctionId, Vec<RanId>>,
    /// A profile may give several functions one name.
    pub functions: BTreeMap<RanId, Vec<FunctionId>>,
}

impl<'a> Joined<'a> {
    pub(super) fn new(program: &'a Program<'a>, hotness: &'a Hotness) -> Self {
        let is_function = |&id: &FunctionId| {
            let symbol: &inlinewhy_ir::Symbol = program.graph[id].symbol;
            !symbol.is_intrinsic() && !matches!(symbol.kind, SymbolKind::Variable(_))
        };
        let all: Vec<FunctionId> = program.graph.node_indices().filter(is_function).collect();
        let pairs: Vec<(usize, RanId)> = hotness.join(all.iter().map(|&id| program.symbol(id)), |_, _| true);
        let is_local = |id: FunctionId| {
            program.graph[id].symbol.linkage.is_local() && !symbol::is_rust(program.symbol(id))
        };
        // What the profile calls the file of each module, which may have been renamed since.
        let exported =
            pairs.iter().filter(|it| program.graph[all[it.0]].body.is_some() && !is_local(all[it.0]));
        let former_files: FxHashSet<(usize, &str)> = exported
            .filter_map(|&(at, id)| {
                Some((program.unit_index(all[at]), hotness.function(id).file.as_deref()?))
            })
            .collect();

        let mut joined: Self =
            Self { program, hotness, ran: FxHashMap::default(), functions: BTreeMap::new() };
        for namesakes in pairs.chunk_by(|one, other| one.0 == other.0) {
            let function: FunctionId = all[namesakes[0].0];
            let mut ids: Vec<RanId> = namesakes.iter().map(|it| it.1).collect();
            // Static functions of one name are told apart by their files.
            if is_local(function) {
                let likeness = |id: &RanId| match hotness.function(*id).file.as_deref() {
                    Some(file) if former_files.contains(&(program.unit_index(function), file)) => usize::MAX,
                    Some(file) => file_likeness(program, function, file),
                    None => 1,
                };
                let best: usize = ids.iter().map(likeness).fold(1, usize::max);
                ids.retain(|id| likeness(id) == best);
            }
            ids.iter().for_each(|&id| joined.functions.entry(id).or_default().push(function));
            joined.ran.insert(function, ids);
        }
        joined
    }

    /// A function and its parts.
    pub(super) fn ran(&self, function: FunctionId) -> &[RanId] {
        self.ran.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Of those that a function of the profile stands for, the ones with a body here.
    pub(super) fn bodies(&self, id: RanId) -> impl Iterator<Item = FunctionId> {
        self.functions
            .get(&id)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&it| self.program.graph[it].body.is_some())
    }

    /// The calls that came with a function of the profile when it was inlined, by that function.
    pub(super) fn brought_by(&self, sites: &[CallId]) -> FxHashMap<RanId, Vec<CallId>> {
        let mut by_name: BTreeMap<String, Vec<CallId>> = BTreeMap::new();
        for &site in sites {
            for frame in location::frames(self.program, site).iter().rev().skip(1) {
                by_name.entry(location::symbol_of(frame).to_owned()).or_default().push(site);
            }
        }
        let groups: Vec<&Vec<CallId>> = by_name.values().collect();
        let mut brought: FxHashMap<RanId, Vec<CallId>> = FxHashMap::default();
        for (at, id) in self.hotness.join(by_name.keys().map(String::as_str), |_, _| true) {
            brought.entry(id).or_default().extend(groups[at]);
        }
        brought
    }

    /// A function's own weight. Those of one name share theirs.
    pub(super) fn weight(&self, function: FunctionId) -> f64 {
        self.part(function, |id| self.hotness.function(id).weight as f64)
    }

    fn part(&self, function: FunctionId, of: impl Fn(RanId) -> f64) -> f64 {
        self.ran(function).iter().map(|&id| of(id) / self.bodies(id).count().max(1) as f64).sum()
    }

    /// How often a function was entered; for samples, in the unit of their weights for one instruction.
    pub(super) fn entries(&self, function: FunctionId, estimator: &Estimator<'_>) -> f64 {
        match self.weight(function) {
            _ if self.hotness.is_counted() => self.part(function, |id| self.hotness.whole_amount(id)),
            0.0 => 0.0,
            weight => estimator.effort(function).map_or(0.0, |it| weight / it.per_call),
        }
    }

    pub(super) fn scale<'s>(&'s self, estimator: &'s Estimator<'_>) -> Scale<'s> {
        Scale {
            total: self.hotness.profile.total as f64,
            entries: Box::new(|function| self.entries(function, estimator)),
            work: Box::new(|function| self.weight(function)),
        }
    }

    pub(super) fn unknown_callees(&self) -> FxHashSet<usize> {
        let program: &Program<'_> = self.program;
        let called = program.graph.node_indices().filter(|&it| program.graph[it].callers > 0);
        let unmatched = called.filter(|&it| program.graph[it].body.is_none() && self.ran(it).is_empty());
        unmatched.filter(|&it| is_library(program, it)).map(FunctionId::index).collect()
    }

    pub(super) fn matched(&self) -> Matched {
        let (program, hotness): (&Program<'_>, &Hotness) = (self.program, self.hotness);
        let mut matched: Matched = Matched::default();
        matched.defined.extend(self.functions.keys().filter(|&&id| self.bodies(id).next().is_some()));
        let is_tie = |id: RanId, function: FunctionId| match program.graph[function].body {
            // Every program has a `main`, but not in this very file.
            Some(_) if is_main(&hotness.function(id).name) => {
                hotness.function(id).file.as_ref().is_some_and(|it| file_likeness(program, function, it) > 2)
            }
            Some(_) => hotness.is_own(id) && !is_library(program, function),
            None => hotness.is_own(id) && !hotness.function(id).object.as_deref().is_some_and(is_shared),
        };
        let ties = self.functions.iter().filter(|(id, all)| all.iter().any(|&it| is_tie(**id, it)));
        matched.ties.extend(ties.map(|(id, _)| *id));
        matched.has_main = program.definitions().any(|it| program.symbol(it) == "main");
        if matched.ties.is_empty() {
            // What ran may have been inlined since, and then is left only in the debug information.
            let sources = program.units.iter().flat_map(|unit| unit.module.subprograms());
            let sources: Vec<Subprogram> = sources.filter(|it| !location::is_system(&it.file)).collect();
            let names = sources.iter().map(|it| &**it.linkage_name.as_ref().unwrap_or(&it.name));
            let is_same = |at: usize, id: RanId| {
                let file: Option<&str> = hotness.function(id).file.as_deref();
                hotness.is_own(id) && file.is_none_or(|it| file_name(it) == file_name(&sources[at].file.name))
            };
            matched.ties.extend(hotness.join(names, is_same).into_iter().map(|it| it.1));
        }
        matched
    }
}

impl Hotness {
    /// Whether the function at this position in the profile tells its program from others, which neither `main`
    /// nor a function of the system or of a standard library does.
    #[must_use]
    pub fn is_own(&self, id: u32) -> bool {
        let is_own = |it: &Function| !is_main(&it.name) && !is_system(it);
        self.is_own.get(id as usize).is_some_and(|known| *known.get_or_init(|| is_own(self.function(id))))
    }
}

fn is_main(name: &str) -> bool {
    name.contains("main") && matches!(symbol::demangle(name).split("::h").next(), Some("main" | "main::main"))
}

/// By its object or its file, and without those by its name.
pub(super) fn is_system(function: &Function) -> bool {
    const OBJECTS: [&str; 5] = ["/lib/", "/lib64/", "/usr/lib", "/usr/libexec/", "["];
    let is_system_file = |path: &str| {
        let mut file: SourceFile = SourceFile::default();
        path.clone_into(&mut file.name);
        location::is_system(&file)
    };
    let is_system_object =
        |path: &str| is_shared(path) && OBJECTS.iter().any(|start| path.starts_with(start));
    if function.object.as_deref().is_some_and(is_system_object)
        || function.file.as_deref().is_some_and(is_system_file)
    {
        return true;
    }
    let name: String = symbol::demangle(&function.name);
    let path: &str = name.split(['<', '(']).find(|it| !it.is_empty()).unwrap_or_default();
    let root: Option<&str> = path.rsplit([' ', '&']).next().and_then(|it| Some(it.split_once("::")?.0));
    root.is_some_and(|it| symbol::is_standard_crate(it) || it.starts_with("__"))
        || name.starts_with('_') && root.is_none()
        || ["operator new", "operator delete", "(below main)", "0x"].iter().any(|it| name.starts_with(it))
        || symbol::is_in_c_library(name.split('@').next().unwrap_or_default())
}

fn is_shared(object: &str) -> bool {
    object.starts_with('[') || file_name(object).split('.').skip(1).any(|it| matches!(it, "so" | "dylib"))
}

/// 0 if the function is surely not in the file at `path`, and else more for a better match: 1 when the IR cannot
/// tell, 2 for the same file name, and one more for each folder above it.
fn file_likeness(program: &Program<'_>, function: FunctionId, path: &str) -> usize {
    let module: &inlinewhy_ir::Module = program.unit(function).module;
    let source: Option<SourceFile> = module.subprogram(program.graph[function].id).map(|it| it.file);
    let own: String = source.as_ref().map_or_else(|| module.source_filename.clone(), full_path);
    let is_source: bool = matches!(path.rsplit('.').next(), Some("c" | "cc" | "cpp" | "cxx" | "C"));
    match common_parts(&own, path) {
        // Without debug information, it may come from any header.
        0 => usize::from(source.is_none() && (own.is_empty() || !is_source)),
        parts => parts + 1,
    }
}

fn full_path(file: &SourceFile) -> String {
    if file.name.starts_with('/') { file.name.clone() } else { format!("{}/{}", file.directory, file.name) }
}

/// How many names two paths share at their ends.
fn common_parts(one: &str, other: &str) -> usize {
    let [one, other] =
        [one, other].map(|path| path.rsplit(['/', '\\']).filter(|it| !matches!(*it, "" | ".")));
    one.zip(other).take_while(|(one, other)| one == other).count()
}
