//! What is known about one finding, as typed facts.

use super::identity::Digest;
use super::rank::Precedence;
use super::render::{MAX_LOCATIONS, Title, Words};
use super::{identity, must_inline};
use crate::heat::Reading;
use crate::program::call_site::Function;
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::types::{Cost, Label, Location, Name, Outcome, Severity};

/// A finding before it is put into words. There is one for each caller, callee and rule.
#[derive(Debug, Clone)]
pub(crate) struct Diagnosis {
    /// The cause. A required call is reported under `must-inline` instead.
    pub rule: &'static Rule,
    pub severity: Severity,
    pub outcome: Outcome,
    pub llvm_reason: Option<&'static str>,
    pub caller: Option<Name>,
    pub callee: Name,
    pub via: Vec<Name>,
    pub module: String,
    pub locations: Vec<Location>,
    pub sites: u32,
    pub group: Digest,
    pub fingerprint: Digest,
    pub remedies: Vec<Remedy>,
    pub details: Details,
    pub words: Words,
}

/// What the rules made of a call where it was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Status {
    Refused,
    /// Refused as it stands, but not once the callee's own calls are inlined.
    RefusedAtFirst,
    ForcedPastRule,
    Allowed,
}

/// The facts that only some findings have.
#[derive(Debug, Clone, Default)]
pub(crate) struct Details {
    /// Every rule that blocks the call, if the IR shows it.
    pub blockers: Option<Vec<&'static Rule>>,
    pub is_forced: bool,
    /// Whether the settings require the call to be inlined.
    pub is_required: bool,
    /// Whether the linker discards this copy of the caller.
    pub is_discarded: bool,
    pub is_minor: bool,
    /// How many of the calls are in a loop, where we know.
    pub in_loops: Option<u32>,
    /// The functions that get the same call in the same way, and have no finding of their own.
    pub other_callers: u32,
    /// For a call that a link resolves, the module of the callee.
    pub callee_module: Option<String>,
    /// For a call that none resolves, the module that has the body.
    pub defined_in: Option<String>,
    pub has_system_callee: bool,
    /// Whether a library's generic code calls a function of the user's.
    pub has_library_caller: bool,
    /// The LLVM that the finding is a forecast for.
    pub upgrade_to: Option<u32>,
    pub cost: Option<Cost>,
    pub has_low_threshold: bool,
    pub hint_suffices: bool,
    /// Whether the cause was found by ruling out all others.
    pub is_inferred: bool,
    /// Whether it is the caller that has to change.
    pub blames_caller: bool,
    /// The calls that were inlined into a function whose size may be the cause.
    pub inlined_calls: Option<u64>,
    /// LLVM's words from a log, when they do not tell the cause.
    pub unknown_reason: Option<String>,
    /// The remarks of a log that it accounts for.
    pub remarks: Option<u64>,
    pub hotness: Option<u64>,
    pub reading: Option<Reading>,
    /// The group of all the calls to its callee under its rule.
    pub callee_group: Option<Digest>,
    /// Whether the threshold is low because LLVM expects the call to be rare.
    pub is_taken_for_cold: bool,
    pub precedence: Precedence,
}

impl Diagnosis {
    /// A note, which is its own group, for the caller to complete.
    pub(crate) fn new(rule: &'static Rule, callee: &str, module: &str, id: Digest, words: Words) -> Self {
        Self {
            rule,
            severity: Severity::Note,
            outcome: Outcome::Unknown,
            llvm_reason: None,
            caller: None,
            callee: Name::new(callee),
            via: Vec::new(),
            module: module.to_owned(),
            locations: Vec::new(),
            sites: 0,
            group: id,
            fingerprint: id,
            remedies: Vec::new(),
            details: Details::default(),
            words,
        }
    }

    /// A note about a function, and about no call.
    pub(crate) fn about(function: &Function<'_>, rule: &'static Rule, title: String, label: Label) -> Self {
        let id: Digest = Digest::of(&[rule.id, &identity::of(function)]);
        let locations: Vec<Location> = label.location.iter().cloned().collect();
        let words: Words = Words::new(Title::Text(title), vec![label]);
        Self { locations, ..Self::new(rule, function.symbol(), function.unit.name, id, words) }
    }

    /// The rule that it is reported under.
    pub(crate) fn rule_id(&self) -> &'static str {
        if self.details.is_required { must_inline::RULE.id } else { self.rule.id }
    }

    /// Counts the call sites, and places the first [`MAX_LOCATIONS`] of them.
    pub(crate) fn locate<T>(&mut self, sites: &[T], locate: impl FnMut(&T) -> Option<Location>) {
        self.sites = sites.len() as u32;
        self.locations = sites.iter().take(MAX_LOCATIONS).filter_map(locate).collect();
        self.locations.dedup();
    }
}
