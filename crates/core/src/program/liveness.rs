//! Finds the functions of an optimised Rust crate that the linker will discard.
//!
//! A function that one codegen unit calls in another must be kept by its own unit, even after ThinLTO
//! has inlined it everywhere. The calls in that copy never run.

use inlinewhy_ir::Symbol;
use rustc_hash::FxHashSet;

use super::front_end::is_from_rustc;
use super::stage::Stage;
use super::{FunctionId, Program, references};

impl<'m> Program<'m> {
    /// The symbols of the functions that nothing reaches, if the program is the codegen units of Rust code.
    pub(crate) fn discarded(&self) -> FxHashSet<&'m str> {
        // Only in position-independent code does `dso_local` tell a hidden function from an exported one.
        if self.units.len() < 2 || !self.units.iter().any(|unit| unit.module.flag("PIC Level").is_some()) {
            return FxHashSet::default();
        }
        let is_root = |&id: &FunctionId| {
            let (symbol, unit): (&Symbol, _) = (self.graph[id].symbol, self.unit(id));
            let is_mangled: bool = ["_ZN", "_R", "anon."].iter().any(|start| symbol.name.starts_with(start));
            let is_declared: bool = symbol.function().is_some() && self.graph[id].body.is_none();
            let is_hidden: bool = symbol.linkage.is_local() || symbol.dso_local && is_mangled;
            let is_discardable: bool =
                is_hidden && unit.stage == Stage::Optimized && is_from_rustc(unit.module);
            !is_declared && !is_discardable
        };
        let mut pending: Vec<FunctionId> = self.graph.node_indices().filter(is_root).collect();
        let mut live: FxHashSet<FunctionId> = pending.iter().copied().collect();
        while let Some(user) = pending.pop() {
            let named = references(self.graph[user].symbol).map(|&symbol| self.resolve(user, symbol));
            pending.extend(named.chain(self.graph.neighbors(user)).filter(|&used| live.insert(used)));
        }
        // Local functions of one name count as one, which can only keep more alive.
        let live: FxHashSet<&str> = live.into_iter().map(|id| self.symbol(id)).collect();
        self.definitions().map(|id| self.symbol(id)).filter(|symbol| !live.contains(symbol)).collect()
    }
}
