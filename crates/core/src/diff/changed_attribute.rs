//! A function's attributes mean something else than they did.

use inlinewhy_ir::{Attribute, AttributeSetId, Module};
use rustc_hash::FxHashMap;

use super::Comparison;
use super::attributes::canonical::{Effects, Fact, Facts, Position};
use super::attributes::implies::Promises;
use super::attributes::{canonical, features};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::labels;
use crate::program::attributes::{Flags, FunctionAttributes, keyword};
use crate::program::call_site::Function;
use crate::rules::Rule;
use crate::words::list;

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
    pub(super) fn between(old: &Function<'_>, new: &Function<'_>) -> Self {
        let mut change: Self =
            Self { features: features::change(old.attributes, new.attributes), ..Self::default() };
        for (sign, verb) in [('-', "lost"), ('+', "gained")] {
            let names: Vec<&str> =
                change.features.iter().filter_map(|name| name.strip_prefix(sign)).collect();
            let plural: &str = if names.len() == 1 { "" } else { "s" };
            change
                .decisive
                .extend((!names.is_empty()).then(|| format!("{verb} the feature{plural} {}", list(&names))));
        }
        if old.attributes.denormals != new.attributes.denormals {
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
        let bare: Attribute = Attribute { quoted: fact.quoted, ..keyword(name) };
        // Another name for the same processor changes no feature.
        let is_decisive: bool =
            !(Flags::of(&[bare]) - NO_RULE).is_empty() || name == "target-cpu" && !self.features.is_empty();
        if is_decisive { &mut self.decisive } else { &mut self.other }.push(text);
    }
}

fn set_of(function: &Function<'_>) -> AttributeSetId {
    let module: &Module = function.unit.module;
    function.ir().map(|function| module.attributes.list(function.attributes).function).unwrap_or_default()
}

/// Without the attributes that are compared by what they resolve to.
fn facts(function: &Function<'_>) -> Facts {
    let mut facts: Facts = canonical::facts(function.unit.module, set_of(function), Position::Function);
    facts.retain(|name, _| name != "target-features" && !name.starts_with("denormal"));
    facts
}

pub(super) fn diagnoses(comparison: &Comparison<'_>) -> Vec<Diagnosis> {
    // Functions with one attribute set share its decoded form.
    let mut changes: FxHashMap<(*const FunctionAttributes, *const FunctionAttributes), Change> =
        FxHashMap::default();
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    for &(before, after) in &comparison.definitions {
        let (old, new): (Function<'_>, Function<'_>) =
            (comparison.old.function(before), comparison.new.function(after));
        let change: &Change =
            changes.entry((old.attributes, new.attributes)).or_insert_with(|| Change::between(&old, &new));
        if !change.decisive.is_empty() || !change.other.is_empty() && new.program.options.notes {
            diagnoses.push(diagnosis(&new, change));
        }
    }
    diagnoses
}

fn diagnosis(function: &Function<'_>, change: &Change) -> Diagnosis {
    let is_minor: bool = change.decisive.is_empty();
    let what: String = list(if is_minor { &change.other } else { &change.decisive });
    let mut diagnosis: Diagnosis = Diagnosis::about(
        function,
        &RULE,
        format!("{function} {what}"),
        labels::of_function(function, &[], "changed"),
    );
    if is_minor {
        diagnosis.words.note("That decides no verdict.");
    } else if !change.other.is_empty() {
        diagnosis.words.note(format!("It also {}.", list(&change.other)));
    }
    diagnosis.group = Digest::of(&[RULE.id, &what]);
    diagnosis.fingerprint = diagnosis.fingerprint.and(&[&what]);
    diagnosis.details.is_minor = is_minor;
    diagnosis.words.facts([
        ("change", "attribute".into()),
        ("features", change.features.clone().into()),
        ("changes", [&change.decisive[..], &change.other].concat().into()),
        ("minor", is_minor.into()),
    ]);
    diagnosis
}
