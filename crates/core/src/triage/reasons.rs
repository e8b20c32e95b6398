//! The reasons that LLVM gives, and the rule behind each.

use crate::rules::{self, Rule};

pub(super) const NO_DEFINITION: &str = "its definition is unavailable";
pub(super) const TOO_COSTLY: &str = "too costly to inline";

/// LLVM's words, and what they mean without the IR.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reason {
    pub words: &'static str,
    /// Empty where the words stand for many rules.
    rule: &'static str,
    /// LLVM has these words only for an `alwaysinline` call.
    pub is_forced: bool,
}

const fn reason(words: &'static str, rule: &'static str) -> Reason {
    Reason { words, rule, is_forced: false }
}

const fn forced(words: &'static str, rule: &'static str) -> Reason {
    Reason { words, rule, is_forced: true }
}

const REASONS: &[Reason] = &[
    reason(TOO_COSTLY, "too-costly"),
    reason(NO_DEFINITION, "no-definition"),
    reason("conflicting attributes", ""),
    reason("conflicting target features", ""),
    reason("noinline function attribute", "noinline-callee"),
    reason("noinline call site attribute", "noinline-call"),
    reason("interposable", "interposable-callee"),
    reason("optnone attribute", "optnone-caller"),
    reason("recursive", "recursive-callee"),
    forced("recursive call", "recursive-callee"),
    reason("recursive and allocates too much stack space", "recursive-large-frame"),
    reason("cost over benefit", "too-costly"),
    reason("deferred", "too-costly"),
    reason("nullptr definitions incompatible", "null-pointer-valid"),
    reason("unsplited coroutine call", "unsplit-coroutine"),
    reason("byval arguments without alloca address space", "byval-address-space"),
    reason("loader replaceable function attribute", "loader-replaceable"),
    reason("dynamic alloca", "dynamic-alloca"),
    reason("indirect branch", "indirect-branch"),
    forced("contains indirect branches", "indirect-branch"),
    reason("blockaddress used", "block-address"),
    reason("blockaddress used outside of callbr", "block-address"),
    reason("exposes returns twice", "returns-twice"),
    forced("exposes returns-twice attribute", "returns-twice"),
    reason("uninlinable intrinsic", "uninlinable-intrinsic"),
    forced("disallowed inlining of @llvm.localescape", "uninlinable-intrinsic"),
    forced("disallowed inlining of @llvm.icall.branch.funnel", "uninlinable-intrinsic"),
    reason("varargs", "varargs"),
    forced("contains VarArgs initialized with va_start", "varargs"),
    reason("noduplicate", "noduplicate-call"),
    reason("stacksize", "stack-size-limit"),
    reason("unsupported operand bundle", "operand-bundle"),
    reason("convergent call needs convergencectrl operand", "convergence-token"),
    reason("incompatible strictfp attributes", "strictfp-callee"),
    reason("incompatible GC", "gc-mismatch"),
    reason("incompatible personality", "personality-mismatch"),
    reason("catch in cleanup funclet", "catch-in-cleanup"),
    reason("SEH in cleanup funclet", "catch-in-cleanup"),
];

impl Reason {
    pub(super) fn find(words: &str) -> Option<Self> {
        REASONS.iter().copied().find(|reason| reason.words == words)
    }

    /// `None` for a conflict.
    pub(super) fn rule(self) -> Option<&'static Rule> {
        rules::find(self.rule)
    }

    pub(super) fn is_conflict(self) -> bool {
        self.rule.is_empty()
    }

    /// Whether the words follow from the IR by a rule, and not from cost or from a missing body.
    pub(super) fn is_by_rule(self) -> bool {
        self.words != NO_DEFINITION && self.rule != super::pages::TOO_COSTLY.id
    }
}

/// Whether two wordings, perhaps from two versions of LLVM, can mean one rule.
pub(super) fn agree(one: &str, other: &str) -> bool {
    one == other
        || Reason::find(one).zip(Reason::find(other)).is_some_and(|(one, other)| one.rule == other.rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reason_names_a_rule_or_is_a_conflict() {
        for reason in REASONS {
            assert_eq!(reason.rule().is_none(), reason.words.starts_with("conflicting"), "{}", reason.words);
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
