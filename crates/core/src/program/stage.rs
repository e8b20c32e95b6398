//! Recognises how far down the pipeline a module was taken.

use inlinewhy_ir::{Body, CompileUnit, Linkage, Module, Symbol, SymbolId, UnnamedAddr};
use rustc_hash::FxHashSet;

use super::attributes::Flags;
use super::body_facts::keeps_variables_on_stack;
use super::front_end::is_from_rustc;
use super::references;

const FAST_CALLING_CONVENTION: u32 = 8;

/// How far down the pipeline a module was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Built at `-O0` or `opt-level=0`, so the inliner will never look at it.
    Unoptimized,
    /// Built for optimisation, which has yet to run.
    BeforeInlining,
    /// The inliner has run, so a call that is still there is a fact.
    Optimized,
}

impl Stage {
    /// Tells it from the marks that the front end and the optimiser leave.
    #[must_use]
    pub fn of(module: &Module) -> Self {
        Self::with_flags(module, &module.attributes.sets().map(Flags::of).collect::<Vec<Flags>>())
    }

    /// `flags` are those of the module's attribute sets.
    pub(super) fn with_flags(module: &Module, flags: &[Flags]) -> Self {
        let mut census: Census = Census::default();
        for (id, symbol, function) in module.functions() {
            let Some(body) = &function.body else { continue };
            census.add(
                id,
                symbol,
                function,
                body,
                flags[module.attributes.list(function.attributes).function.index()],
            );
        }
        if census.optimized > 0 && !has_fresh_code(module, &census) {
            Self::Optimized
        } else if census.defined > 0 && census.optimized == 0 && built_without_optimisation(module, &census) {
            Self::Unoptimized
        } else {
            Self::BeforeInlining
        }
    }
}

/// Whether a compiler wrote the text, and a filter then took out its triple and its function attributes.
pub(crate) fn is_stripped(module: &Module) -> bool {
    let lists = || module.functions().map(|(_, _, function)| module.attributes.list(function.attributes));
    // People who write IR by hand leave this out, and clang and rustc put it on nearly every value.
    let has_mark = |list: &inlinewhy_ir::AttributeList| {
        let sets = list.parameters.iter().chain([&list.result]);
        sets.flat_map(|&set| module.attributes.set(set)).any(|attribute| &*attribute.name == "noundef")
    };
    module.encoding == inlinewhy_ir::Encoding::Text
        && module.triple.is_empty()
        && lists().all(|list| module.attributes.set(list.function).is_empty())
        && (lists().any(has_mark)
            || module
                .functions()
                .any(|(_, symbol, _)| symbol.dso_local && symbol.linkage == Linkage::External))
}

/// Counts of defined functions.
#[derive(Default)]
struct Census {
    defined: usize,
    forced: usize,
    no_inline: usize,
    opt_none: usize,
    /// Those with a mark that only the optimiser leaves.
    optimized: usize,
    /// Those without such a mark that keep their variables on the stack, as front ends do.
    fresh: Vec<SymbolId>,
    /// Whether some function that other modules can call is neither forced nor `noinline`.
    exports_inlinable: bool,
}

impl Census {
    fn add(
        &mut self,
        id: SymbolId,
        symbol: &Symbol,
        function: &inlinewhy_ir::Function,
        body: &Body,
        flags: Flags,
    ) {
        let optimized: bool = !flags.contains(Flags::OPT_NONE)
            && (function.unnamed_addr == UnnamedAddr::Local
                || function.calling_convention == FAST_CALLING_CONVENTION
                || flags.contains(Flags::INFERRED)
                || body.tail_calls > 0);
        let on_the_stack: bool = keeps_variables_on_stack(body, 4);
        self.defined += 1;
        self.forced += usize::from(flags.contains(Flags::ALWAYS_INLINE));
        self.no_inline += usize::from(flags.contains(Flags::NO_INLINE));
        self.opt_none += usize::from(flags.contains(Flags::OPT_NONE));
        self.optimized += usize::from(optimized);
        self.fresh.extend((!optimized && on_the_stack && !flags.contains(Flags::OPT_NONE)).then_some(id));
        self.exports_inlinable |=
            symbol.linkage == Linkage::External && !flags.intersects(Flags::ALWAYS_INLINE | Flags::NO_INLINE);
    }
}

/// Code that was linked with an optimised library still has its own inlining to come.
fn has_fresh_code(module: &Module, census: &Census) -> bool {
    let unmarked = |&&id: &&SymbolId| {
        module.symbol(id).function().is_some_and(|function| function.unnamed_addr == UnnamedAddr::None)
    };
    let mut unmarked: FxHashSet<SymbolId> = census.fresh.iter().filter(unmarked).copied().collect();
    // The optimiser puts `local_unnamed_addr` on every function whose address nothing uses.
    if !unmarked.is_empty() {
        module.symbols().flat_map(|(_, symbol)| references(symbol)).for_each(|id| _ = unmarked.remove(id));
    }
    !unmarked.is_empty()
}

fn built_without_optimisation(module: &Module, census: &Census) -> bool {
    // Clang's -O0 puts `noinline optnone` on all but forced functions and a few of its own making.
    let ordinary: usize = census.defined - census.forced;
    let marked: bool = census.opt_none * 2 >= ordinary.max(1) && !census.exports_inlinable;
    // Front ends emit lifetime markers only for an optimiser or a sanitizer to read.
    let has_lifetimes: bool =
        module.functions().any(|(_, symbol, _)| symbol.name.starts_with("llvm.lifetime."));
    if has_lifetimes && !marked {
        return false;
    }
    let units: Vec<CompileUnit> = module.compile_units();
    if units.iter().any(|unit| unit.optimized) {
        return false;
    }
    let compiled: bool = !module.producer.idents.is_empty() || is_from_rustc(module);
    // Under `-disable-O0-optnone` only `noinline` is left.
    let all_kept: bool = ordinary >= 3 && census.no_inline == ordinary;
    marked
        || (compiled && all_kept)
        || (compiled && !units.is_empty())
        || (is_from_rustc(module) && lacks_rust_promises(module))
}

/// rustc marks no function at `opt-level=0`, but leaves out the attributes that only help the optimiser.
fn lacks_rust_promises(module: &Module) -> bool {
    let passes_values: bool = module.functions().any(|(_, symbol, function)| {
        !symbol.is_intrinsic() && module.types.display(function.ty) != "void ()"
    });
    let promises: bool =
        module.functions().filter(|(_, symbol, _)| !symbol.is_intrinsic()).any(|(_, _, function)| {
            let list: &inlinewhy_ir::AttributeList = module.attributes.list(function.attributes);
            let sets = list.parameters.iter().chain([&list.result]);
            sets.flat_map(|&set| module.attributes.set(set))
                .any(|attribute| matches!(&*attribute.name, "noundef" | "noalias"))
        });
    passes_values && !promises
}
