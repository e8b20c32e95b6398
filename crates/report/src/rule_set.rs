//! Which rules the writer of a report had.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use inlinewhy_core::rules;
use serde::{Deserialize, Serialize};

/// The ids of the rules. The default is this version's, and borrowed, since every module gets a report.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RuleSet(Cow<'static, BTreeSet<String>>);

impl Default for RuleSet {
    fn default() -> RuleSet {
        static OWN: LazyLock<BTreeSet<String>> =
            LazyLock::new(|| rules::all().iter().map(|rule| rule.id.to_owned()).collect());
        RuleSet(Cow::Borrowed(&OWN))
    }
}

impl RuleSet {
    /// What a report that names no rules had. The list must never change.
    pub fn of_first_release() -> RuleSet {
        RuleSet(Cow::Owned(include_str!("first_release_rules.txt").lines().map(str::to_owned).collect()))
    }

    /// Whether `rule` is missing here, and `other` or this version has it. An id that no version is known
    /// to have, such as a library user's own, is not lacking: no new baseline would ever name it.
    pub fn lacks(&self, rule: &str, other: &RuleSet) -> bool {
        !self.0.contains(rule) && (other.0.contains(rule) || rules::find(rule).is_some())
    }

    /// Keeps the rules that `other` has too: only those were applied to the inputs of both.
    pub fn intersect(&mut self, other: &RuleSet) {
        if self != other {
            self.0.to_mut().retain(|rule| other.0.contains(rule));
        }
    }
}
