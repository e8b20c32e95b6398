//! Whether LLVM takes a function named `llvm.*` for an intrinsic.

use inlinewhy_ir::Module;
use inlinewhy_targets::OLDEST_LLVM;

use super::{CallId, Program, front_end};

/// Where the names are that LLVM retired before our tables begin. It upgrades them as it reads.
const RETIRED_FAMILIES: [&str; 2] = ["llvm.x86.", "llvm.experimental."];

impl Program<'_> {
    /// Whether x86's inliner takes the call for one to an intrinsic; `None` when we cannot tell.
    pub(crate) fn calls_intrinsic(&self, site: CallId) -> Option<bool> {
        let Some(callee) = self.named_callee(site).filter(|&callee| self.graph[callee].symbol.is_intrinsic())
        else {
            return Some(false);
        };
        let name: &str = self.symbol(callee);
        // Up to 21 the prefix is enough.
        if self.version.llvm <= 21
            || self.attributes(site.function).target().is_none_or(|target| target.is_intrinsic(name))
        {
            return Some(true);
        }
        if !RETIRED_FAMILIES.iter().any(|family| name.starts_with(family)) {
            return Some(false);
        }
        // Rust's `core::arch` spells the names out, and keeps retired ones.
        let module: &Module = self.unit(site.function).module;
        Some(front_end::is_from_rustc(module) || module.producer.llvm? < OLDEST_LLVM)
    }
}
