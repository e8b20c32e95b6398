//! Bodies that other inputs have of the functions that a module only declares.

use inlinewhy_ir::{Attribute, Body, Linkage, Module, Symbol, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::Flags;
use super::input::Input;
use super::{FunctionId, Program};

/// For a symbol, the position of the input that defines it, and its id there.
pub(super) type Elsewhere = FxHashMap<Box<str>, (usize, SymbolId)>;

/// A function's body, and the input that has it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Definition<'m> {
    pub input: Input<'m>,
    pub id: SymbolId,
    pub body: &'m Body,
    pub flags: Flags,
}

impl<'m> Definition<'m> {
    /// Looks through an alias, as a constructor often is.
    fn of(input: Input<'m>, id: SymbolId) -> Option<Self> {
        let module: &'m Module = input.module;
        let id: SymbolId = if let SymbolKind::Alias(target) = module.symbol(id).kind { target? } else { id };
        let function: &'m inlinewhy_ir::Function = module.symbol(id).function()?;
        let flags: Flags =
            Flags::of(module.attributes.set(module.attributes.list(function.attributes).function));
        Some(Self { input, id, body: function.body.as_deref()?, flags })
    }

    pub(crate) fn attributes(&self) -> &'m [Attribute] {
        let table = &self.input.module.attributes;
        self.symbol().function().map_or(&[], |function| table.set(table.list(function.attributes).function))
    }

    pub(crate) fn symbol(&self) -> &'m Symbol {
        self.input.module.symbol(self.id)
    }
}

impl<'m> Program<'m> {
    /// The inputs of the build that are for this program's target and no part of it, each with its
    /// position in `linked_with`.
    pub(crate) fn other_inputs(&self) -> impl Iterator<Item = (usize, Input<'m>)> {
        let own: FxHashSet<*const Module> =
            self.units.iter().map(|it| std::ptr::from_ref(it.module)).collect();
        let arch = |module: &'m Module| module.triple.split('-').next();
        let own_arch: Option<&str> = self.units.first().and_then(|unit| arch(unit.module));
        let is_other = move |(_, it): &(usize, Input<'m>)| {
            !own.contains(&std::ptr::from_ref(it.module)) && arch(it.module) == own_arch
        };
        self.linked_with.iter().copied().enumerate().filter(is_other)
    }

    /// The body of a function, wherever in the build it is.
    pub(crate) fn definition(&self, function: FunctionId) -> Option<Definition<'m>> {
        Definition::of(self.unit(function).given.input, self.graph[function].id).or_else(|| {
            let &(input, id) =
                self.elsewhere.get_or_init(|| self.find_elsewhere()).get(self.symbol(function))?;
            Definition::of(self.linked_with[input], id)
        })
    }

    fn find_elsewhere(&self) -> Elsewhere {
        let mut found: Elsewhere = Elsewhere::default();
        if self.linked_with.is_empty() {
            return found;
        }
        let declared = self.graph.node_weights().filter(|node| node.body.is_none() && node.callers > 0);
        let declared: FxHashSet<&str> = declared.map(|node| &*node.symbol.name).collect();
        for (position, input) in self.other_inputs() {
            let is_wanted = |&(id, symbol): &(SymbolId, &Symbol)| {
                !symbol.linkage.is_local()
                    && symbol.linkage != Linkage::AvailableExternally
                    && declared.contains(&*symbol.name)
                    && Definition::of(input, id).is_some()
            };
            for (id, symbol) in input.module.symbols().filter(is_wanted) {
                found.entry(symbol.name.clone()).or_insert((position, id));
            }
        }
        found
    }
}
