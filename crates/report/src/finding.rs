//! A finding as it is stored. These types mirror the core's, which stay free to change.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use inlinewhy_core as core;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::{MAX_NAME, short_name};

const NEW_RULE: &str = "The baseline was written by an inlinewhy without this rule, so this \
                        fails nothing until the baseline is renewed.";

/// One call, or one function, that someone may want to act on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The id of the rule.
    pub rule: String,
    /// Whether anyone should act.
    pub severity: Severity,
    /// What becomes of the call.
    pub outcome: Outcome,
    /// The reason in LLVM's own words.
    pub llvm_reason: Option<String>,
    /// The function that holds the call; `None` when the finding is about no call.
    pub caller: Option<Name>,
    /// The function called, or concerned.
    pub callee: Name,
    /// The functions that the call passes through, from the caller's side.
    #[serde(default)]
    pub via: Vec<Name>,
    /// The whole explanation: the title and the notes.
    pub message: String,
    /// The facts behind the message.
    #[serde(default)]
    pub evidence: BTreeMap<String, Value>,
    /// The call sites that have a location.
    #[serde(default)]
    pub locations: Vec<Location>,
    /// Checked fixes, the smallest first.
    #[serde(default)]
    pub fixes: Vec<Fix>,
    /// The same for findings that have one root cause.
    pub group: String,
    /// Identifies the finding across builds.
    pub fingerprint: String,
    /// The input that holds the call.
    #[serde(default)]
    pub module: String,
    /// The number of call sites, with or without a location.
    #[serde(default)]
    pub sites: u32,
    /// Ranks findings of one severity: higher is worse.
    #[serde(default)]
    pub harm: u32,
    /// One line that says what happens.
    #[serde(default)]
    pub title: String,
    /// Why, a sentence or two each.
    #[serde(default)]
    pub notes: Vec<String>,
    /// What to point at. The first label is the call.
    #[serde(default)]
    pub labels: Vec<Label>,
    /// Whether the baseline's writer lacked the rule, so that the finding may be an old one and fails nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_rule: bool,
    /// What a profile says of its calls, if there is one that can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heat: Option<core::Heat>,
}

/// Whether anyone should act.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Intended or harmless.
    #[default]
    Note,
    /// A call that stays, and that its author surely wanted gone.
    Warning,
    /// A broken promise, a crash or wrong code.
    Error,
}

/// What becomes of a call in the whole `-O2` pipeline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Refused here, and inlined further up.
    Resolves,
    /// It depends on cost, or on something that the IR does not show.
    #[default]
    Unknown,
    /// It remains a call.
    Stays,
    /// Inlined against a rule.
    Forced,
}

/// A function's name.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Name {
    /// As the IR spells it.
    pub symbol: String,
    /// Demangled, without hashes.
    pub name: String,
}

/// A place in a source file.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// As debug information spells it, often relative to `directory`.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In bytes from 1; 0 for the line as a whole.
    pub column: u32,
    /// The folder that the compiler ran in; may be empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub directory: String,
}

/// A remark on one function or call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Label {
    /// A phrase such as "has avx512f, and also lzcnt".
    pub text: String,
    /// Where it belongs in the user's source.
    pub location: Option<Location>,
    /// For a location without a column, the identifier to underline, on that line or soon after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word: Option<String>,
    /// One line of IR that stands in when the source cannot be shown.
    pub ir: String,
    /// The bytes of `ir` to underline.
    pub ir_span: Range<usize>,
}

/// A change that should remove the cause.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fix {
    /// What to do.
    pub message: String,
    /// False when it can change behaviour, such as by crashing on older processors.
    pub safe: bool,
    /// How we know that it works. A report from an older release does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<Checked>,
    /// What it does to which functions, when that is all of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<core::SourceChange>,
    /// Those changes in the source, when they can be made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// Why they cannot be made, if that was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_edit: Option<String>,
}

/// Replaces some bytes of a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    /// From the current folder, if it is below that.
    pub file: String,
    /// The first byte, counted in the file as it is stored.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
    /// What takes their place.
    pub text: String,
}

impl Edit {
    /// Puts `text` in place of these bytes of `file`.
    #[must_use]
    pub fn new(file: &str, bytes: Range<usize>, text: String) -> Edit {
        Edit { file: file.to_owned(), start: bytes.start, end: bytes.end, text }
    }
}

/// How a [`Fix`] was checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Checked {
    /// The code was rebuilt with it, and the call went.
    Compiler,
    /// It was applied to the model of the program, and every rule was run again.
    Model,
    /// It is advice that was not tried.
    No,
}

impl From<core::Fix> for Fix {
    fn from(fix: core::Fix) -> Self {
        let checked: Checked = match fix.checked {
            core::Checked::Compiler => Checked::Compiler,
            core::Checked::Model => Checked::Model,
            core::Checked::No => Checked::No,
        };
        Self {
            message: fix.message,
            safe: fix.safe,
            checked: Some(checked),
            changes: fix.changes,
            edits: Vec::new(),
            no_edit: None,
        }
    }
}

impl Finding {
    /// The file that holds [`Finding::module`]: `libx.a` for `libx.a(a.o)`.
    #[must_use]
    pub fn file(&self) -> &str {
        file_of(&self.module)
    }

    /// The severity that it has for the exit status: that of a note when its rule is [new](Finding::new_rule).
    #[must_use]
    pub fn counted_severity(&self) -> Severity {
        if self.new_rule { Severity::Note } else { self.severity }
    }

    /// Whether it would be a note without the profile.
    #[must_use]
    pub fn is_only_hot(&self) -> bool {
        self.heat.is_some_and(|heat| heat.is_raised)
    }

    /// False when a profile has no sign of its calls.
    #[must_use]
    pub fn may_have_run(&self) -> bool {
        self.heat.is_none_or(|heat| heat.is_reached)
    }

    /// The notes, after the one that says that the rule is new.
    pub(crate) fn shown_notes(&self) -> impl Iterator<Item = &str> {
        self.new_rule.then_some(NEW_RULE).into_iter().chain(self.notes.iter().map(String::as_str))
    }

    /// The title, the notes and the fixes.
    pub(crate) fn paragraphs(&self) -> Vec<String> {
        let fixes = self.fixes.iter().map(|fix| format!("{} {}", fix.heading(), fix.message));
        [self.headline()].into_iter().chain(self.shown_notes()).map(str::to_owned).chain(fixes).collect()
    }

    /// The first call site, or without one a labelled function, with the word to underline there.
    pub(crate) fn main_place(&self) -> Option<(&Location, Option<&str>)> {
        let mut labelled = self.labels.iter().filter_map(|label| label.location.as_ref());
        let at: &Location =
            self.locations.first().or_else(|| labelled.next()).filter(|at| !at.file.is_empty())?;
        let label: Option<&Label> = self.labels.iter().find(|label| label.location.as_ref() == Some(at));
        Some((at, label.and_then(|label| label.word.as_deref())))
    }

    /// The title, or the whole message in a stored report that has none.
    #[must_use]
    pub fn headline(&self) -> &str {
        if self.title.is_empty() { &self.message } else { &self.title }
    }
}

pub(crate) fn file_of(module: &str) -> &str {
    module.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map_or(module, |(file, _)| file)
}

impl Fix {
    pub(crate) fn heading(&self) -> &'static str {
        if self.safe { "Help:" } else { "Help (unsafe):" }
    }
}

impl Label {
    /// The text after the name of the function that it is about, for where that name cannot be seen.
    pub(crate) fn with_subject(&self) -> String {
        let in_ir: Option<&str> = self.ir.get(self.ir_span.clone()).and_then(|name| name.strip_prefix('@'));
        match in_ir.or(self.word.as_deref()) {
            Some(name) => format!("`{}`: {}", short_name(name, MAX_NAME), self.text),
            None => self.text.clone(),
        }
    }
}

impl Severity {
    /// The word that JSON uses.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

impl Location {
    /// The file, joined to its directory.
    #[must_use]
    pub fn path(&self) -> PathBuf {
        Path::new(&self.directory).join(&self.file)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (0, _) => write!(formatter, "{}", self.file),
            (line, 0) => write!(formatter, "{}:{line}", self.file),
            (line, column) => write!(formatter, "{}:{line}:{column}", self.file),
        }
    }
}

impl From<core::Finding> for Finding {
    fn from(finding: core::Finding) -> Finding {
        Finding {
            message: finding.message(),
            rule: finding.rule.to_owned(),
            severity: match finding.severity {
                core::Severity::Note => Severity::Note,
                core::Severity::Warning => Severity::Warning,
                core::Severity::Error => Severity::Error,
            },
            outcome: match finding.outcome {
                core::Outcome::Resolves => Outcome::Resolves,
                core::Outcome::Unknown => Outcome::Unknown,
                core::Outcome::Stays => Outcome::Stays,
                core::Outcome::Forced => Outcome::Forced,
            },
            llvm_reason: finding.llvm_reason.map(str::to_owned).or(finding.unknown_reason),
            caller: finding.caller.map(Name::from),
            callee: finding.callee.into(),
            via: finding.via.into_iter().map(Name::from).collect(),
            evidence: (finding.evidence.into_iter().map(|(key, fact)| (key, json(fact))))
                .chain(finding.cost.into_iter().flat_map(cost_keys))
                .chain(finding.heat.map(|heat| ("share", heat.share.fraction().into())))
                .map(|(key, fact)| (key.to_owned(), fact))
                .collect(),
            locations: finding.locations.into_iter().map(Location::from).collect(),
            fixes: finding.fixes.into_iter().map(Fix::from).collect(),
            group: finding.group,
            fingerprint: finding.fingerprint,
            module: finding.module,
            sites: finding.sites,
            harm: finding.harm,
            title: finding.title,
            notes: finding.notes,
            labels: finding.labels.into_iter().map(Label::from).collect(),
            new_rule: false,
            heat: finding.heat,
        }
    }
}

impl From<core::Name> for Name {
    fn from(name: core::Name) -> Name {
        Name { symbol: name.symbol, name: name.name }
    }
}

impl From<core::Location> for Location {
    fn from(at: core::Location) -> Location {
        Location { file: at.file, line: at.line, column: at.column, directory: at.directory }
    }
}

impl From<core::Label> for Label {
    fn from(label: core::Label) -> Label {
        let location: Option<Location> = label.location.map(Location::from);
        Label { text: label.text, location, word: label.word, ir: label.ir, ir_span: label.ir_span }
    }
}

fn json(fact: core::Evidence) -> Value {
    match fact {
        core::Evidence::Flag(flag) => flag.into(),
        core::Evidence::Number(number) => number.into(),
        core::Evidence::Text(text) => text.into(),
        core::Evidence::List(list) => list.into(),
    }
}

fn cost_keys(cost: core::Cost) -> impl Iterator<Item = (&'static str, Value)> {
    let row = |core::CostRow { location, cost, text, .. }: core::CostRow| {
        let (file, line): (Option<String>, Option<u32>) = location.map(|at| (at.file, at.line)).unzip();
        serde_json::json!({"file": file, "line": line, "cost": cost, "text": text})
    };
    let source: &str = if cost.source == core::CostSource::Compiler { "compiler" } else { "model" };
    let rows: Option<Value> =
        (!cost.breakdown.is_empty()).then(|| cost.breakdown.into_iter().map(row).collect());
    let figures =
        [("cost", cost.cost.into()), ("threshold", cost.threshold.into()), ("cost_source", source.into())];
    figures.into_iter().chain(rows.map(|rows| ("breakdown", rows)))
}
