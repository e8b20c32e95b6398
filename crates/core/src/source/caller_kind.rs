//! Recognises callers that the user did not write as functions, and so cannot simply annotate.

use super::{location, written};
use crate::program::FunctionId;
use crate::program::call_site::CallSite;
use crate::source_change::Definition;
use crate::symbol;

#[derive(Debug, Clone)]
pub(crate) enum CallerKind {
    /// A Rust closure: the caller, or one that was merged into the standard library's shim for it.
    Closure {
        name: String,
        parent: Option<FunctionId>,
        written: Option<Definition>,
    },
    /// The body of an OpenMP region.
    Outlined {
        parent: Option<FunctionId>,
    },
    /// Generic code of the standard library, such as an iterator adaptor.
    Adaptor,
    Ordinary,
}

impl CallerKind {
    pub(crate) fn of_caller(call: &CallSite<'_>) -> Self {
        let closure = |symbol: &str, written: &dyn Fn() -> Option<Definition>| {
            let parent: String = symbol::closure_parent(symbol).filter(|_| !symbol::is_standard(symbol))?;
            Some(Self::Closure {
                name: symbol::family(symbol),
                parent: call.program.find(&parent),
                written: written(),
            })
        };
        if let Some(kind) = closure(call.caller.symbol(), &|| call.caller.written()) {
            return kind;
        }
        if is_outlined(call.caller.symbol()) {
            return Self::Outlined { parent: outlined_from(call) };
        }
        if !call.caller.is_system() {
            return Self::Ordinary;
        }
        let frames: Vec<inlinewhy_ir::Frame> = location::frames(call.program, call.id);
        let merged = |frame: &inlinewhy_ir::Frame| {
            closure(frame.function.linkage_name.as_deref()?, &|| written::definition(&frame.function))
        };
        let holder = || {
            closure(call.program.symbol(call.id.function), &|| {
                call.model.function(call.id.function).written()
            })
        };
        frames.iter().find_map(merged).or_else(holder).unwrap_or(Self::Adaptor)
    }
}

/// Clang's own marks in the names of what it outlines.
fn is_outlined(symbol: &str) -> bool {
    symbol.contains("omp_outlined") || symbol.contains(".omp_task_entry.")
}

/// The function that hands the region to the runtime, through any nested regions.
fn outlined_from(call: &CallSite<'_>) -> Option<FunctionId> {
    let user = |&function: &FunctionId| {
        let caller = || call.program.calls_to(function).next().map(|edge| call.program.caller(edge));
        call.program.graph[function].referrer.or_else(caller)
    };
    std::iter::successors(Some(call.caller.id), user)
        .take(16)
        .find(|&function| !is_outlined(call.program.symbol(function)))
}
