//! The rules by which LLVM refuses to inline, and their manual.
//!
//! Each rule is one file with its check, its words and its manual page.
//!
//! ```
//! let rule = inlinewhy_core::rules::find("x86-call-abi").unwrap();
//! assert!(rule.manual.summary.contains("vector"));
//! ```

pub(crate) mod amdgpu_block_limit;
pub(crate) mod amdgpu_mode;
pub(crate) mod amdgpu_wave_size;
pub(crate) mod block_address;
mod body;
pub(crate) mod byval_address_space;
pub(crate) mod call_through_alias;
pub(crate) mod call_through_ifunc;
pub(crate) mod catch_in_cleanup;
pub(crate) mod convergence_token;
pub(crate) mod denormal_mode;
pub(crate) mod different_target_strings;
pub(crate) mod dynamic_alloca;
mod frame;
pub(crate) mod gc_mismatch;
pub(crate) mod indirect_branch;
pub(crate) mod interposable_callee;
pub(crate) mod loader_replaceable;
pub(crate) mod lost_fact;
pub(crate) mod mismatched_call_type;
pub(crate) mod missing_target_feature;
pub(crate) mod no_builtins;
pub(crate) mod no_definition;
pub(crate) mod noduplicate_call;
pub(crate) mod noinline_call;
pub(crate) mod noinline_callee;
pub(crate) mod null_pointer_valid;
pub(crate) mod operand_bundle;
pub(crate) mod optnone_caller;
pub(crate) mod personality_mismatch;
pub(crate) mod profiling_mismatch;
pub(crate) mod recursive_callee;
pub(crate) mod recursive_large_frame;
mod report;
pub(crate) mod return_address_signing;
pub(crate) mod returns_twice;
pub(crate) mod sanitizer_mismatch;
pub(crate) mod sme_state;
pub(crate) mod stack_size_limit;
pub(crate) mod strictfp_callee;
pub(crate) mod unequal_target_feature;
pub(crate) mod uninlinable_intrinsic;
pub(crate) mod unknown_target;
pub(crate) mod unsplit_coroutine;
pub(crate) mod varargs;
pub(crate) mod x86_call_abi;
pub(crate) mod x86_call_abi_erased;

use crate::explanation::{Explanation, Hazard};
use crate::judge::Objection;
use crate::model::Pair;

pub(crate) use report::{ELIGIBLE, MUST_INLINE, UNOPTIMIZED_MODULE};

/// Lists the rules of these files.
macro_rules! rules {
    ($(#[$doc:meta])* $list:ident: $($file:ident),+ $(,)?) => {
        $(#[$doc])*
        pub(crate) static $list: &[&Rule] = &[$(&$file::RULE),+];
    };
}

rules! {
    /// For calls where the inliner sees no body.
    WITHOUT_BODY: no_definition, call_through_ifunc, call_through_alias, mismatched_call_type,
}

rules! {
    /// For direct calls to a definition. Among rules of one step, the earlier is reported first.
    FOR_BODIES: unsplit_coroutine, byval_address_space, amdgpu_wave_size, missing_target_feature,
    unequal_target_feature, different_target_strings, x86_call_abi, amdgpu_mode, amdgpu_block_limit, sme_state,
    unknown_target, no_builtins, sanitizer_mismatch, profiling_mismatch, return_address_signing, denormal_mode,
    strictfp_callee, optnone_caller, null_pointer_valid, interposable_callee, noinline_callee, noinline_call,
    loader_replaceable, block_address, recursive_callee, returns_twice, dynamic_alloca, indirect_branch,
    uninlinable_intrinsic, varargs, recursive_large_frame, noduplicate_call, stack_size_limit, operand_bundle,
    convergence_token, gc_mismatch, personality_mismatch, catch_in_cleanup, lost_fact,
}

/// Every rule, in the order that LLVM checks them, and then the findings that are no refusal.
#[must_use]
pub fn all() -> &'static [&'static Rule] {
    static ALL: std::sync::LazyLock<Vec<&Rule>> = std::sync::LazyLock::new(|| {
        [WITHOUT_BODY, FOR_BODIES, report::ALL, crate::triage::pages::ALL].concat()
    });
    &ALL
}

/// The rule with this id.
#[must_use]
pub fn find(id: &str) -> Option<&'static Rule> {
    all().iter().copied().find(|rule| rule.id == id)
}

/// One reason for a finding.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in reports and settings.
    pub id: &'static str,
    /// Its page of the manual.
    pub manual: Manual,
    pub(crate) kind: Kind,
    pub(crate) check: fn(&Pair<'_>) -> Option<Objection>,
    /// Called only for a pair that `check` objects to.
    pub(crate) explain: fn(&Pair<'_>) -> Explanation,
    /// The damage done when `alwaysinline` overrides the objection.
    pub(crate) hazard: fn(&Pair<'_>) -> Option<Hazard>,
}

/// A rule's page of the manual.
#[derive(Debug)]
#[non_exhaustive]
pub struct Manual {
    /// One line.
    pub summary: &'static str,
    /// What the rule is.
    pub what: &'static str,
    /// Why LLVM has it.
    pub why: &'static str,
    /// The LLVM versions that have it.
    pub versions: &'static str,
    /// Textual IR in which the rule stops `caller` from inlining `callee`; empty for a finding that
    /// is no refusal.
    pub example: &'static str,
    /// The LLVM version under which the example shows it.
    pub example_llvm: u32,
    /// How to fix it.
    pub fix: &'static str,
    /// The function of LLVM that it mirrors; may be empty.
    pub mirrors: &'static str,
}

/// What a refusal says about the author's intent, and about other callers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The two functions differ, often by accident.
    Conflict,
    /// The caller or the difference was asked for.
    Deliberate,
    /// The two are too big together, and inlining only makes them bigger.
    Limit,
    /// It holds wherever the call is moved.
    Inherent,
    /// The same, but the passes before the inliner may take it away.
    Provisional,
    /// We lack the data to judge.
    NoData,
}

impl Kind {
    pub(crate) fn depends_on_caller(self) -> bool {
        matches!(self, Self::Conflict | Self::Deliberate)
    }
}

/// For a rule that a forced call cannot override, or overrides without harm.
fn harmless(_: &Pair<'_>) -> Option<Hazard> {
    None
}
