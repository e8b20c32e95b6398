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
pub(crate) mod byval_address_space;
pub(crate) mod call_through_alias;
pub(crate) mod call_through_ifunc;
pub(crate) mod catch_in_cleanup;
pub(crate) mod convergence_token;
pub(crate) mod deleted_call;
pub(crate) mod denormal_mode;
pub(crate) mod different_target_strings;
pub(crate) mod dynamic_alloca;
pub(crate) mod edges;
pub(crate) mod explanation;
pub(crate) mod gc_mismatch;
pub(crate) mod indirect_branch;
pub(crate) mod indirect_call;
pub(crate) mod inlined;
pub(crate) mod interposable_callee;
pub(crate) mod loader_replaceable;
pub(crate) mod lost_fact;
pub(crate) mod lost_target_features;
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
pub(crate) mod report;
pub(crate) mod return_address_signing;
pub(crate) mod returns_twice;
pub(crate) mod sanitizer_mismatch;
pub(crate) mod shared;
pub(crate) mod sme_state;
pub(crate) mod stack_size_limit;
pub(crate) mod strictfp_callee;
pub(crate) mod too_costly;
pub(crate) mod unequal_target_feature;
pub(crate) mod uninlinable_intrinsic;
pub(crate) mod unknown_target;
pub(crate) mod unsplit_coroutine;
pub(crate) mod varargs;
pub(crate) mod verdict;
pub(crate) mod x86_call_abi;
pub(crate) mod x86_call_abi_erased;

// With what most rules are written in, so that they take it from here.
use self::explanation::{Cause, Explanation, Hazard, Remedy};
use self::verdict::{Objection, Step};
use crate::program::CallId;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Function, TrialEdit};
use crate::program::front_end::Language;
use crate::types::Severity;

pub use crate::registry::{all, find};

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

/// One reason for a finding.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in reports and settings.
    pub id: &'static str,
    /// Its page of the manual.
    pub manual: Manual,
    pub(crate) kind: Kind,
    pub(crate) check: fn(&CallSite<'_>) -> Option<Objection>,
    /// Called only for a call that `check` objects to.
    pub(crate) explain: fn(&CallSite<'_>) -> Explanation,
    /// The damage done when `alwaysinline` overrides the objection.
    pub(crate) hazard: fn(&CallSite<'_>) -> Option<Hazard>,
    /// The words of LLVM that mean this rule and no other.
    pub(crate) says: &'static [&'static str],
    /// Those that it has only for an `alwaysinline` call.
    pub(crate) says_when_forced: &'static [&'static str],
    /// Whether its words are about the caller.
    pub(crate) blames_caller: bool,
    /// What a module needs, besides attributes, to show the refusal.
    pub(crate) needs: fn(&CallSite<'_>) -> Needs,
}

impl Rule {
    /// What a rule has unless it says otherwise.
    const USUAL: Self = Self::without_check("", "", "", "");

    /// A rule that is never run on a call, since its findings are made elsewhere.
    pub(crate) const fn without_check(
        id: &'static str,
        summary: &'static str,
        what: &'static str,
        fix: &'static str,
    ) -> Self {
        let why: &str = "This is a finding of inlinewhy, not a rule of LLVM.";
        Self {
            id,
            manual: Manual {
                summary,
                what,
                why,
                versions: "All.",
                example: "",
                example_llvm: 0,
                fix,
                mirrors: "",
            },
            kind: Kind::Inherent,
            check: |_| None,
            explain: report::explain_eligible,
            hazard: |_| None,
            says: &[],
            says_when_forced: &[],
            blames_caller: false,
            needs: |_| Needs::default(),
        }
    }
}

/// The parts of a reproducer that only some rules need.
#[derive(Default)]
pub(crate) struct Needs {
    /// A call inside the callee.
    pub inner_call: Option<CallId>,
    pub calling_conventions: bool,
    /// Inline assembly in the callee.
    pub assembly: bool,
    pub module_flag: Option<&'static str>,
    /// IR to use in place of the manual's example.
    pub example: Option<&'static str>,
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
    /// The same, except for a forced call, which is judged before those passes have run.
    ProvisionalUnlessForced,
    /// We lack the data to judge.
    NoData,
    /// It is no refusal: cost decides.
    Eligible,
}

impl Kind {
    pub(crate) fn depends_on_caller(self) -> bool {
        matches!(self, Self::Conflict | Self::Deliberate)
    }

    /// Whether the passes before the inliner may take the refusal of this call away.
    pub(crate) fn is_provisional(self, call: &CallSite<'_>) -> bool {
        self == Self::Provisional || self == Self::ProvisionalUnlessForced && !call.forced()
    }
}
