//! The list of all rules, which [`rules`](crate::rules) exports.

use std::sync::LazyLock;

use crate::check::device::{empty_virtual_set, missing_definition, redundant_features};
use crate::check::not_followed;
use crate::diff::{changed_attribute, dropped_attribute};
use crate::finding::must_inline;
use crate::inlining::{gained, lost};
use crate::rules;
use crate::rules::{Rule, indirect_call, lost_target_features, report, too_costly, x86_call_abi_erased};
use crate::triage::pages;

static NO_REFUSALS: &[&Rule] = &[
    &indirect_call::RULE,
    &lost_target_features::RULE,
    &x86_call_abi_erased::RULE,
    &report::ELIGIBLE,
    &must_inline::RULE,
    &report::UNMATCHED_REQUIREMENT,
    &report::UNOPTIMIZED_MODULE,
    &report::STRIPPED_IR,
    &not_followed::RULE,
    &lost::RULE,
    &gained::RULE,
    &dropped_attribute::RULE,
    &changed_attribute::RULE,
    &missing_definition::RULE,
    &empty_virtual_set::RULE,
    &redundant_features::RULE,
    &too_costly::RULE,
    &rules::inlined::RULE,
    &rules::deleted_call::RULE,
    &pages::RESOLVED_LATER,
    &pages::NEEDS_IR,
    &pages::UNEXPLAINED_CONFLICT,
];

/// Every rule, in the order that LLVM checks them, and then the findings that are no refusal.
#[must_use]
pub fn all() -> &'static [&'static Rule] {
    static ALL: LazyLock<Vec<&Rule>> =
        LazyLock::new(|| [rules::WITHOUT_BODY, rules::FOR_BODIES, NO_REFUSALS].concat());
    &ALL
}

/// The rule with this id.
#[must_use]
pub fn find(id: &str) -> Option<&'static Rule> {
    all().iter().copied().find(|rule| rule.id == id)
}
