//! Compares a build that has edits with the one that has none.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use inlinewhy_core::{HeatSource, demangle};
use inlinewhy_report::{Finding, Location, Name, Outcome, Severity};

use super::observe::{Observation, function_name};
use super::texts::Edited;
use crate::compiler::product::{self, Product};
use crate::util::fs::resolved;

/// Findings by the name of their callee.
pub struct Calls<'a>(HashMap<String, Vec<&'a Finding>>);

impl<'a> Calls<'a> {
    pub fn new(findings: &'a [Finding]) -> Calls<'a> {
        let mut calls: HashMap<String, Vec<&Finding>> = HashMap::new();
        findings.iter().for_each(|it| calls.entry(function_name(&it.callee.symbol)).or_default().push(it));
        Calls(calls)
    }

    /// Whether a finding from before the edits has its call among these, for whatever cause.
    pub fn still_have(&self, old: &Finding, edited: &Edited) -> bool {
        self.like(old).any(|new| {
            let is_call: bool =
                matches!(new.outcome, Outcome::Stays | Outcome::Unknown) && old.caller.is_some();
            (is_call || new.rule == old.rule && new.outcome == old.outcome) && is_same_call(old, new, edited)
        })
    }

    fn like(&self, finding: &Finding) -> impl Iterator<Item = &'a Finding> {
        self.0.get(&function_name(&finding.callee.symbol)).into_iter().flatten().copied()
    }
}

/// Of two findings on one callee. An edit may move the call to another line, and into another caller.
fn is_same_call(old: &Finding, new: &Finding, edited: &Edited) -> bool {
    let holders = |finding: &Finding| -> HashSet<String> {
        finding.caller.iter().chain(&finding.via).map(|name: &Name| name.symbol.clone()).collect()
    };
    let place = |at: &Location| (resolved(&at.path()), at.line);
    let moved = |(file, line): (PathBuf, u32)| (edited.line_after(&file, line), file);
    let was: Vec<(u32, PathBuf)> = old.locations.iter().map(place).map(moved).collect();
    let is: Vec<(PathBuf, u32)> = new.locations.iter().map(place).collect();
    let pairs = || was.iter().flat_map(|was| is.iter().map(move |is| (was.1 == is.0, was.0 == is.1)));
    // Two programs may each have a caller and a callee of these names.
    let is_near: bool = old.module == new.module || pairs().next().is_none() || pairs().any(|it| it.0);
    old.caller.is_none()
        || pairs().any(|pair| pair == (true, true))
        || is_near && !holders(old).is_disjoint(&holders(new))
}

/// What the edits have made worse, if anything.
pub fn harm(before: &Observation, after: &Observation, edited: &Edited) -> Option<String> {
    (after.report.errors.first().map(|error| format!("{}: {}", error.path, error.message)))
        .or_else(|| broken_link(&before.products, &after.products))
        .or_else(|| compiler_warning(&before.products, &after.products))
        .or_else(|| own_warning(before, after, edited))
}

fn broken_link(before: &[Product], after: &[Product]) -> Option<String> {
    let never_linked = |name: &str| before.iter().any(|it| it.name == name && it.link_failure.is_some());
    let failure = after.iter().find_map(|it| it.link_failure.as_ref().filter(|_| !never_linked(&it.name)));
    failure.map(|why| format!("it no longer links: {why}")).or_else(|| {
        // A compilation database has no links, but its objects say what one would miss.
        let defined =
            |all: &[Product]| HashSet::<u64>::from_iter(all.iter().flat_map(|it| &it.defined).copied());
        let lost: HashSet<u64> = &defined(before) - &defined(after);
        after.iter().find_map(|it| {
            let symbol: &String = it.undefined.iter().find(|name| lost.contains(&product::digest(name)))?;
            Some(format!("it would no longer link: {} needs `{}`", it.name, demangle(symbol)))
        })
    })
}

fn compiler_warning(before: &[Product], after: &[Product]) -> Option<String> {
    let mut known: HashMap<&str, usize> = HashMap::new();
    before.iter().flat_map(|it| &it.warnings).for_each(|text| *known.entry(text).or_default() += 1);
    let is_new = |text: &&String| {
        known.get_mut(text.as_str()).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    };
    after.iter().flat_map(|it| &it.warnings).find(is_new).map(|text| format!("the compiler warns: {text}"))
}

fn own_warning(before: &Observation, after: &Observation, edited: &Edited) -> Option<String> {
    let known: Calls<'_> = Calls::new(&before.checked);
    let is_known = |new: &Finding| {
        known
            .like(new)
            .any(|old| old.rule == new.rule && old.severity >= new.severity && is_same_call(old, new, edited))
    };
    // An old profile knows no new call: its estimates have merely shifted. PGO's counts move with the code.
    let is_shift = |it: &Finding| it.is_only_hot() && it.heat.is_some_and(|it| it.source != HeatSource::Pgo);
    let is_new = |it: &&Finding| it.severity > Severity::Note && !is_shift(it) && !is_known(it);
    let new: &Finding = after.checked.iter().find(is_new)?;
    Some(format!("there is a new {}: {}", new.severity.as_str(), new.title))
}

/// The machine code of what a build links, or else of its objects.
pub fn code_bytes(products: &[Product]) -> Option<u64> {
    let sum = |bytes: fn(&Product) -> u64| products.iter().map(bytes).fold(0, u64::saturating_add);
    [sum(|it| it.linked_bytes), sum(|it| it.object_bytes)].into_iter().find(|&bytes| bytes > 0)
}
