//! The reasons that LLVM gives, gathered from the rules.

use std::sync::LazyLock;

use crate::rules;
use crate::rules::verdict::CONFLICTS;
use crate::rules::{Kind, Rule, no_definition, recursive_callee, too_costly};

pub(super) static NO_DEFINITION: &str = no_definition::RULE.says[0];

/// LLVM's words, and what they mean without the IR.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reason {
    pub words: &'static str,
    /// `None` where the words stand for many rules.
    pub rule: Option<&'static Rule>,
    /// LLVM has these words only for an `alwaysinline` call.
    pub is_forced: bool,
    /// What the words mean, where the rule's summary does not say it.
    pub meaning: Option<&'static str>,
}

const CYCLE: &str =
    "The call is recursive: it came from inlining this same callee, so inlining it would never end";
const NO_BODY: &str = "The call names no function that has a body";

/// The reasons that no rule's check gives, since they arise while the inliner works. The last three are
/// for a program that asks LLVM about a call which its own passes skip.
static WHILE_INLINING: [(&str, &Rule, &str); 5] = [
    ("inline history", &recursive_callee::RULE, CYCLE),
    ("recursive call during flattening", &recursive_callee::RULE, CYCLE),
    ("indirect call", &no_definition::RULE, NO_BODY),
    ("external or indirect", &no_definition::RULE, NO_BODY),
    ("We don't inline callbr yet.", &no_definition::RULE, NO_BODY),
];

static REASONS: LazyLock<Vec<Reason>> = LazyLock::new(|| {
    let mut reasons: Vec<Reason> =
        CONFLICTS.map(|words| Reason { words, rule: None, is_forced: false, meaning: None }).into();
    for rule in [rules::WITHOUT_BODY, rules::FOR_BODIES, &[&too_costly::RULE]].concat() {
        for (list, is_forced) in [(rule.says, false), (rule.says_when_forced, true)] {
            reasons.extend(list.iter().map(|words| Reason {
                words,
                rule: Some(rule),
                is_forced,
                meaning: None,
            }));
        }
    }
    for (words, rule, meaning) in WHILE_INLINING {
        reasons.push(Reason { words, rule: Some(rule), is_forced: false, meaning: Some(meaning) });
    }
    reasons
});

impl Reason {
    pub(super) fn find(words: &str) -> Option<Self> {
        REASONS.iter().copied().find(|reason| reason.words == words)
    }

    pub(super) fn is_conflict(self) -> bool {
        self.rule.is_none()
    }

    /// Whether the words follow from the IR by a rule, and not from cost or from a missing body.
    pub(super) fn is_by_rule(self) -> bool {
        self.words != NO_DEFINITION && self.rule.is_none_or(|rule| rule.kind != Kind::Eligible)
    }
}

/// Whether two wordings, perhaps from two versions of LLVM, can mean one rule.
pub(super) fn agree(one: &str, other: &str) -> bool {
    let rule = |words: &str| Reason::find(words).map(|reason| reason.rule.map(|rule| rule.id));
    one == other || rule(one).is_some() && rule(one) == rule(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What InlineCost.cpp, InlineFunction.cpp, InlineAdvisor.cpp and AlwaysInliner.cpp of LLVM 15 to 23
    /// give for a call that is not inlined.
    #[test]
    fn every_reason_in_the_source_of_llvm_is_known() {
        for words in include_str!("../../tests/reasons.txt").lines() {
            assert!(Reason::find(words).is_some(), "{words}");
        }
    }

    #[test]
    fn every_reason_that_llvm_gave_for_a_probe_is_known() {
        let table = include_str!("../../tests/verdicts/verdicts.tsv");
        let cells = table.lines().filter_map(|line| line.split('\t').nth(4));
        for cell in cells.filter(|cell| !["inlined", "no remark", "invalid IR", "crash"].contains(cell)) {
            assert!(Reason::find(cell).is_some() || cell.starts_with("too costly"), "{cell}");
        }
    }
}
