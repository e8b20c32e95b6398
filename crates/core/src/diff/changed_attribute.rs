//! A function's attributes mean something else than they did.

use inlinewhy_ir::{Attribute, AttributeSetId, Module};
use rustc_hash::FxHashMap;

use super::meaning::Promises;
use super::spelling::{self, Effects, Fact, Facts, Position};
use super::{Comparison, features};
use crate::Finding;
use crate::diagnosis::describe::digest;
use crate::diagnosis::modules;
use crate::explanation::list;
use crate::model::Side;
use crate::profile::{Flags, Profile};
use crate::rules::Rule;

pub(crate) static RULE: Rule = Rule::without_check(
    "changed-function-attribute",
    "A function's features or attributes differ between two builds",
    "`diff` compares what the attributes mean, so a full feature list equals its delta form, and an attribute \
     equals its spelling in another LLVM. The change is a note, since it may be a fix. A call that it gets \
     refused has a warning of its own.",
    "None is needed if the change was meant.",
);

/// What the optimiser adds as it learns about a body. To gain one is no news.
const LEARNED: [&str; 13] = [
    "memory",
    "mustprogress",
    "nocallback",
    "nofree",
    "norecurse",
    "noreturn",
    "nosync",
    "nounwind",
    "willreturn",
    "speculatable",
    "cold",
    "nonlazybind",
    "min-legal-vector-width",
];
/// Attributes that have a flag, and yet decide no verdict or come and go in every pipeline.
const NO_RULE: Flags = Flags::INFERRED
    .union(Flags::CONVERGENT)
    .union(Flags::COROUTINE)
    .union(Flags::COLD)
    .union(Flags::OPT_SIZE)
    .union(Flags::MIN_SIZE)
    .union(Flags::INLINE_HINT);

/// How a function changed. Each item continues a sentence that starts with its name.
#[derive(Debug, Clone, Default)]
pub(super) struct Change {
    /// In what the rules read.
    pub decisive: Vec<String>,
    other: Vec<String>,
    features: Vec<String>,
}

impl Change {
    pub(super) fn between(old: &Side<'_>, new: &Side<'_>) -> Self {
        let mut change: Self =
            Self { features: features::change(old.profile, new.profile), ..Self::default() };
        for (sign, verb) in [('-', "lost"), ('+', "gained")] {
            let names: Vec<&str> =
                change.features.iter().filter_map(|name| name.strip_prefix(sign)).collect();
            let plural: &str = if names.len() == 1 { "" } else { "s" };
            change
                .decisive
                .extend((!names.is_empty()).then(|| format!("{verb} the feature{plural} {}", list(&names))));
        }
        if old.profile.denormals != new.profile.denormals {
            change.decisive.push("changed its denormal mode".to_owned());
        }
        let (before, after): (Facts, Facts) = (facts(old), facts(new));
        let promises: Promises<'_> =
            Promises { sets: &[&after], effects: Effects::allowed_by(&after), null_is_valid: false };
        for (name, fact) in before.iter().filter(|(name, fact)| !promises.imply_on_function(name, fact)) {
            let text: String = match after.get(name) {
                Some(now) => format!("went from `{}` to `{}`", fact.written, now.written),
                None => format!("lost `{}`", fact.written),
            };
            change.add(name, fact, text);
        }
        for (name, fact) in
            after.iter().filter(|(name, _)| !before.contains_key(*name) && !LEARNED.contains(&name.as_str()))
        {
            change.add(name, fact, format!("gained `{}`", fact.written));
        }
        change
    }

    fn add(&mut self, name: &str, fact: &Fact, text: String) {
        let bare: Attribute = Attribute { quoted: fact.quoted, ..crate::profile::keyword(name) };
        // Another name for the same processor changes no feature.
        let is_decisive: bool =
            !(Flags::of(&[bare]) - NO_RULE).is_empty() || name == "target-cpu" && !self.features.is_empty();
        if is_decisive { &mut self.decisive } else { &mut self.other }.push(text);
    }
}

fn set_of(side: &Side<'_>) -> AttributeSetId {
    let module: &Module = side.unit.module;
    side.function().map(|function| module.attributes.list(function.attributes).function).unwrap_or_default()
}

/// Without the attributes that are compared by what they resolve to.
fn facts(side: &Side<'_>) -> Facts {
    let mut facts: Facts = spelling::facts(side.unit.module, set_of(side), Position::Function);
    facts.retain(|name, _| name != "target-features" && !name.starts_with("denormal"));
    facts
}

pub(super) fn findings(comparison: &Comparison<'_>) -> Vec<Finding> {
    // Functions with one attribute set share a profile.
    let mut changes: FxHashMap<(*const Profile, *const Profile), Change> = FxHashMap::default();
    let mut findings: Vec<Finding> = Vec::new();
    for &(before, after) in &comparison.definitions {
        let (old, new): (Side<'_>, Side<'_>) = (comparison.old.side(before), comparison.new.side(after));
        let change: &Change =
            changes.entry((old.profile, new.profile)).or_insert_with(|| Change::between(&old, &new));
        if !change.decisive.is_empty() || !change.other.is_empty() && new.program.options.notes {
            findings.push(finding(&new, change));
        }
    }
    findings
}

fn finding(side: &Side<'_>, change: &Change) -> Finding {
    let is_minor: bool = change.decisive.is_empty();
    let what: String = list(if is_minor { &change.other } else { &change.decisive });
    let mut finding: Finding = modules::about(side, &RULE, format!("{side} {what}"), "changed");
    if is_minor {
        finding.notes.push("That decides no verdict.".to_owned());
    } else if !change.other.is_empty() {
        finding.notes.push(format!("It also {}.", list(&change.other)));
    }
    finding.group = digest(&[RULE.id, &what]);
    finding.fingerprint = digest(&[&finding.fingerprint, &what]);
    finding.is_minor = is_minor;
    finding.evidence.extend([
        ("change", "attribute".into()),
        ("features", change.features.clone().into()),
        ("changes", [&change.decisive[..], &change.other].concat().into()),
        ("minor", is_minor.into()),
    ]);
    finding
}
