//! Puts a difference in target features into words: the fewest names, and where they come from.

use inlinewhy_targets::{Conflict, Feature, FeatureSet, Origin, Policy, Target};

use crate::program::call_site::{CallSite, Function, TrialEdit};
use crate::words::list;

impl CallSite<'_> {
    /// How the two feature sets differ, on a target whose hook compares them.
    pub(crate) fn feature_conflict(&self) -> Option<Conflict> {
        let target: &Target = self.target().filter(|target| target.policy() == Policy::Features)?;
        let (caller, callee): (&FeatureSet, &FeatureSet) =
            (self.caller.attributes.features()?, self.callee.attributes.features()?);
        (caller != callee).then(|| target.conflict(caller, callee)).filter(|conflict| !conflict.is_empty())
    }
}

/// Features that clang or rustc turn on together with another, though LLVM does not tie them to it.
const COMPANIONS: [(&str, &str); 5] =
    [("crc32", "sse4.2"), ("popcnt", "sse4.2"), ("xsave", "avx"), ("evex512", "avx512f"), ("mmx", "sse")];

/// A processor that brings more features than this is named in their place.
const MOST_NAMED: usize = 3;

/// Features that one function has and another lacks.
pub(crate) struct FeatureGap<'a> {
    /// Those that imply the rest: first what the function lists, then capabilities, then tuning.
    pub roots: Vec<Root>,
    pub owner: Function<'a>,
}

pub(crate) struct Root {
    pub name: &'static str,
    pub origin: Origin,
    pub tuning: bool,
    /// Whether it only came along with another of the features, so that the user never wrote it.
    companion: bool,
}

impl<'a> FeatureGap<'a> {
    pub(crate) fn new(owner: Function<'a>, features: &FeatureSet) -> Self {
        let root = |target: &Target, feature: Feature| Root {
            name: target.name(feature),
            origin: target.origin(&owner.attributes.request(), feature),
            tuning: target.is_tuning(feature),
            companion: COMPANIONS.iter().any(|&(name, leader)| {
                name == target.name(feature)
                    && target.feature(leader).is_some_and(|leader| features.contains(leader))
            }),
        };
        let mut roots: Vec<Root> = owner
            .attributes
            .target()
            .map(|target| target.roots(features).iter().map(|feature| root(target, feature)).collect())
            .unwrap_or_default();
        // A feature that implies many others, such as `avx2`, says more than one that stands alone.
        let reach =
            |name: &str| owner.attributes.target().map_or(0, |target| implied_among(target, name, features));
        roots.sort_by_cached_key(|root| {
            (
                root.tuning,
                !matches!(root.origin, Origin::List(_)),
                std::cmp::Reverse(reach(root.name)),
                root.name,
            )
        });
        Self { roots, owner }
    }

    /// What counts for inlining in `owner` and is not in `other`.
    pub(crate) fn between(owner: Function<'a>, other: Function<'_>) -> Self {
        let sets =
            owner.attributes.target().zip(owner.attributes.features().zip(other.attributes.features()));
        Self::new(
            owner,
            &sets.map(|(target, (own, other))| target.significant(&(*own - *other))).unwrap_or_default(),
        )
    }

    /// The capabilities; or the tuning features, when the difference is only in tuning.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        let only_tuning: bool = self.is_only_tuning();
        self.named().filter(|root| root.tuning == only_tuning).map(|root| root.name).collect()
    }

    /// What the attribute for [`Self::names`] does to a function: a compiler adds their companions.
    pub(crate) fn given_to(&self, function: &Function<'_>) -> TrialEdit {
        TrialEdit::append_features(function, self.roots.iter().map(|root| format!("+{}", root.name)))
    }

    fn named(&self) -> impl Iterator<Item = &Root> {
        self.roots.iter().filter(|root| !root.companion)
    }

    pub(crate) fn all_names(&self) -> Vec<String> {
        self.named().map(|root| root.name.to_owned()).collect()
    }

    pub(crate) fn is_only_tuning(&self) -> bool {
        self.roots.iter().all(|root| root.tuning)
    }

    /// Whether the function asks for all of them by name.
    pub(crate) fn is_listed(&self) -> bool {
        self.roots.iter().all(|root| matches!(root.origin, Origin::List(_)))
    }

    /// Such as `avx2 and fma (from "target-cpu"="haswell")`.
    pub(crate) fn with_origins(&self) -> String {
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for root in self.named() {
            let source: String = self.source(&root.origin);
            match groups.iter_mut().find(|(other, _)| *other == source) {
                Some((_, names)) => names.push(root.name),
                None => groups.push((source, vec![root.name])),
            }
        }
        groups
            .iter()
            .map(|(source, names)| format!("{} (from {source})", list(names)))
            .collect::<Vec<_>>()
            .join(", and ")
    }

    fn source(&self, origin: &Origin) -> String {
        let named = |attribute: &str| self.owner.attributes.text(attribute).is_some();
        match origin {
            Origin::List(_) => "\"target-features\"".to_owned(),
            Origin::Tune(cpu) if named("tune-cpu") => format!("\"tune-cpu\"=\"{cpu}\""),
            Origin::Cpu(cpu) | Origin::Tune(cpu) if named("target-cpu") => {
                format!("\"target-cpu\"=\"{cpu}\"")
            }
            Origin::Cpu(cpu) | Origin::Tune(cpu) => format!("the default processor, {cpu}"),
            Origin::SoftFloat => "\"use-soft-float\"".to_owned(),
            _ => "the back end's defaults".to_owned(),
        }
    }
}

/// The names, ready for a sentence.
impl std::fmt::Display for FeatureGap<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<&str> = self.names();
        match self.named().next().map(|root| &root.origin) {
            Some(Origin::Tune(cpu)) if self.is_only_tuning() => write!(formatter, "the tuning for {cpu}"),
            Some(Origin::Cpu(cpu)) if names.len() > MOST_NAMED => write!(formatter, "the features of {cpu}"),
            _ => formatter.write_str(&list(&names)),
        }
    }
}

/// How many members of `features` this one implies.
fn implied_among(target: &Target, name: &str, features: &FeatureSet) -> usize {
    let Some(feature) = target.feature(name) else { return 0 };
    let implies = |other: Feature| !target.roots(&[feature, other].into_iter().collect()).contains(other);
    features.iter().filter(|&other| implies(other)).count()
}
