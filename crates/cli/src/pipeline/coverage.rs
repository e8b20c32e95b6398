//! Records what a run looked at: its modules, and the functions that the settings name.

use std::collections::{BTreeMap, HashSet};

use inlinewhy_core::{Name, Stage};
use inlinewhy_ir::Module;
use inlinewhy_report::{NameSearch, Report};

use super::Pipeline;
use crate::input::load::LoadedModule;
use crate::settings::{CallPattern, NamePattern};

/// The rule of the note that stands for a module in which nothing can be judged.
pub const UNOPTIMIZED_MODULE: &str = "unoptimized-module";

/// Adds the modules that a report is on, each by its name and its source. Cached reports serve for any names,
/// so this comes after the cache.
pub(super) fn add_modules<'a>(report: &mut Report, modules: impl IntoIterator<Item = (&'a str, &'a str)>) {
    let notes = report.findings.iter().filter(|finding| finding.rule == UNOPTIMIZED_MODULE);
    let unoptimized: HashSet<&str> = notes.map(|finding| &*finding.module).collect();
    for (name, source) in modules {
        report.coverage.add_module(name, source, !unoptimized.contains(name));
    }
}

impl Pipeline {
    /// Looks in one build for each function that `[[must-inline]]` names.
    pub(super) fn search_required(&self, modules: &[LoadedModule]) -> BTreeMap<String, NameSearch> {
        if self.criteria.must_inline.is_empty() {
            return BTreeMap::new();
        }
        let functions: Vec<Name> = modules.iter().flat_map(|loaded| functions_of(&loaded.module)).collect();
        let hides_functions = |LoadedModule { module, .. }: &LoadedModule| {
            Stage::of(module) == Stage::Optimized && module.subprograms().next().is_none()
        };
        let is_early = |loaded: &LoadedModule| loaded.origin.as_ref().is_some_and(|it| !it.is_optimized);
        let is_incomplete: bool = !modules.iter().any(is_early) && modules.iter().any(hides_functions);
        let search = |pattern: &NamePattern| {
            let mut search: NameSearch = NameSearch::default();
            search.nearest = match functions.iter().any(|it| pattern.matches(&it.symbol, &it.name)) {
                true => Some((0, String::new())),
                false => functions.iter().map(|it| pattern.distance(&it.name)).min(),
            };
            search.is_incomplete = is_incomplete;
            (pattern.to_string(), search)
        };
        self.criteria.must_inline.iter().flat_map(CallPattern::names).map(search).collect()
    }
}

/// Those that were inlined everywhere are left only in the debug information.
fn functions_of(module: &Module) -> impl Iterator<Item = Name> {
    let symbols =
        module.symbols().filter(|(_, symbol)| !matches!(symbol.kind, inlinewhy_ir::SymbolKind::Variable(_)));
    let symbols = symbols.map(|(_, symbol)| Name::new(&symbol.name));
    symbols.chain(module.subprograms().map(|it| Name::new(it.linkage_name.as_ref().unwrap_or(&it.name))))
}
