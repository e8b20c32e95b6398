//! Recognises callers that the user did not write as functions, and so cannot simply annotate.

use crate::model::{Pair, Side};
use crate::names;
use crate::program::FunctionId;

/// How many callers are looked at before giving up on a claim about all of them.
const MAX_CALLERS: usize = 256;

#[derive(Debug, Clone)]
pub(crate) enum Role {
    /// A Rust closure: the caller, or one that was merged into the standard library's shim for it.
    Closure {
        name: String,
        parent: Option<FunctionId>,
    },
    /// The body of an OpenMP region.
    Outlined {
        parent: Option<FunctionId>,
    },
    /// Generic code of the standard library, such as an iterator adaptor.
    Adaptor,
    Ordinary,
}

impl Role {
    pub(crate) fn of_caller(pair: &Pair<'_>) -> Self {
        let closure = |symbol: &str| {
            let parent: String = names::closure_parent(symbol).filter(|_| !names::is_standard(symbol))?;
            Some(Self::Closure { name: names::family(symbol), parent: pair.program.find(&parent) })
        };
        if let Some(role) = closure(pair.caller.symbol()) {
            return role;
        }
        if is_outlined(pair.caller.symbol()) {
            return Self::Outlined { parent: outlined_from(pair) };
        }
        if !pair.caller.is_system() {
            return Self::Ordinary;
        }
        let frames: Vec<inlinewhy_ir::Frame> = crate::place::frames(pair.program, pair.site);
        let merged = frames.iter().filter_map(|frame| frame.function.linkage_name.as_deref());
        merged.chain([pair.program.symbol(pair.site.function)]).find_map(closure).unwrap_or(Self::Adaptor)
    }
}

/// Clang's own marks in the names of what it outlines.
fn is_outlined(symbol: &str) -> bool {
    symbol.contains("omp_outlined") || symbol.contains(".omp_task_entry.")
}

/// The function that hands the region to the runtime, through any nested regions.
fn outlined_from(pair: &Pair<'_>) -> Option<FunctionId> {
    let user = |&function: &FunctionId| {
        let caller = || pair.program.calls_to(function).next().map(|edge| pair.program.caller(edge));
        pair.program.graph[function].referrer.or_else(caller)
    };
    std::iter::successors(Some(pair.caller.id), user)
        .take(16)
        .find(|&function| !is_outlined(pair.program.symbol(function)))
}

impl Side<'_> {
    /// Its callers, when the program shows all of them and there is at least one.
    pub(crate) fn all_callers(&self) -> Option<Vec<FunctionId>> {
        let visible: bool = self.is_discardable() && self.node.referrer.is_none();
        (visible && (1..=MAX_CALLERS).contains(&(self.node.callers as usize)))
            .then(|| self.program.calls_to(self.id).map(|edge| self.program.caller(edge)).collect())
    }

    /// Whether LLVM deletes the function once nothing in the module uses it.
    pub(crate) fn is_discardable(&self) -> bool {
        use inlinewhy_ir::Linkage::{AvailableExternally, Internal, LinkOnce, LinkOnceOdr, Private};
        matches!(self.node.symbol.linkage, Internal | Private | LinkOnce | LinkOnceOdr | AvailableExternally)
    }
}
