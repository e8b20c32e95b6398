//! What a check reports.

mod heat;

use std::collections::BTreeMap;

pub use self::heat::{Heat, HeatSource, Matched, Share};

/// One call, or one function, that someone may want to act on. There is one for each caller,
/// callee and rule.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The id of the rule that LLVM meets first.
    pub rule: &'static str,
    /// Whether anyone should act.
    pub severity: Severity,
    /// What becomes of the call.
    pub outcome: Outcome,
    /// The reason in LLVM's own words, when it gives one.
    pub llvm_reason: Option<&'static str>,
    /// The function that holds the call in the end; `None` when the finding is about no call.
    pub caller: Option<Name>,
    /// The function called, or concerned.
    pub callee: Name,
    /// The functions that the call passes through, from the caller's side.
    pub via: Vec<Name>,
    /// One line that says what happens. Names are between backticks.
    pub title: String,
    /// Why, a sentence or two each.
    pub notes: Vec<String>,
    /// The facts behind the notes, for programs.
    pub evidence: BTreeMap<&'static str, Evidence>,
    /// The call sites, placed in the user's own code where the debug information allows.
    pub locations: Vec<Location>,
    /// The number of call sites, with or without a location.
    pub sites: u32,
    /// What to point at. The first label is the call.
    pub labels: Vec<Label>,
    /// The fixes, the smallest first.
    pub fixes: Vec<Fix>,
    /// The same for findings that have one root cause.
    pub group: String,
    /// Identifies the finding across builds: it survives moved lines and changed symbol hashes.
    pub fingerprint: String,
    /// Ranks findings of one severity: higher is worse. It adds up over a group.
    pub harm: u32,
    /// The name of the input that holds the call.
    pub module: String,
    /// Whether it is a note of [`diff`](crate::diff) that is of little interest.
    pub is_minor: bool,
    /// LLVM's words from a log, when the IR is needed to explain them. We may not know them at all.
    pub unknown_reason: Option<String>,
    /// The figures of the call that it points at, where cost decides.
    pub cost: Option<Cost>,
    /// What a profile says of its calls, if there is one that can tell.
    pub heat: Option<Heat>,
}

impl Finding {
    /// The whole explanation: the title and the notes.
    #[must_use]
    pub fn message(&self) -> String {
        let mut message: String = format!("{}.", self.title);
        for note in &self.notes {
            message.push(' ');
            message.push_str(note);
        }
        message
    }
}

/// Whether anyone should act.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Intended or harmless.
    Note,
    /// A call that stays, and that its author surely wanted gone.
    Warning,
    /// A broken promise, a crash or wrong code.
    Error,
}

impl Severity {
    /// The word that reports use.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What becomes of a call in the whole `-O2` pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// Refused here, and inlined further up.
    Resolves,
    /// It depends on cost, or on something that the IR does not show.
    Unknown,
    /// It remains a call.
    Stays,
    /// Inlined against a rule.
    Forced,
}

impl Outcome {
    /// The word that reports use.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Resolves => "resolves",
            Self::Unknown => "unknown",
            Self::Stays => "stays",
            Self::Forced => "forced",
        }
    }
}

/// A function's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Name {
    /// As the IR spells it.
    pub symbol: String,
    /// Demangled, without hashes.
    pub name: String,
}

/// A place in a source file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// As debug information spells it, often relative to `directory`.
    pub file: String,
    /// The folder that the compiler ran in; may be empty.
    pub directory: String,
    /// From 1.
    pub line: u32,
    /// In bytes from 1; 0 for the line as a whole.
    pub column: u32,
}

/// A remark on one function or call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// A phrase such as "has avx512f, and also lzcnt".
    pub text: String,
    /// Where it belongs in the user's source. `None` without debug information, and for system code.
    pub location: Option<Location>,
    /// For a location without a column, the identifier to underline, which is on that line or soon after.
    pub word: Option<String>,
    /// One line of IR that stands in when the source cannot be shown.
    pub ir: String,
    /// The bytes of `ir` to underline.
    pub ir_span: std::ops::Range<usize>,
}

/// A change that should remove the cause of a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What to do, in the terms of the function's language.
    pub message: String,
    /// False when it can change behaviour, such as by crashing on older processors. The message
    /// then says when it is right.
    pub safe: bool,
    /// How we know that it works.
    pub checked: Checked,
    /// The whole fix as changes to definitions; empty when it is more than that, or they cannot be found.
    pub changes: Vec<crate::source_change::SourceChange>,
}

/// How a [`Fix`] was checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Checked {
    /// The code was rebuilt with it, and the call went.
    Compiler,
    /// It was applied to the model of the program, and every rule was run again.
    Model,
    /// It is advice that was not tried.
    No,
}

/// One fact behind a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Evidence {
    Flag(bool),
    Number(u64),
    Text(String),
    List(Vec<String>),
}

impl From<bool> for Evidence {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<u64> for Evidence {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Evidence {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Vec<String>> for Evidence {
    fn from(list: Vec<String>) -> Self {
        Self::List(list)
    }
}

/// What LLVM weighs for one call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// What inlining adds; an instruction is 5.
    pub cost: i64,
    /// What the cost must stay below.
    pub threshold: i64,
    /// Who gave the figures.
    pub source: CostSource,
    /// Rows that add up to the cost; empty when the callee is not at hand.
    pub breakdown: Vec<CostRow>,
}

/// Who gave the figures of a [`Cost`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostSource {
    /// The compiler, in a remark.
    Compiler,
    /// Our model of it.
    Model,
}

/// A part of a [`Cost`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CostRow {
    /// The line of the callee, if it is for one.
    pub location: Option<Location>,
    /// Negative for a saving.
    pub cost: i64,
    /// What it is for.
    pub text: String,
}

/// The totals of a program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The modules.
    pub modules: u64,
    /// The functions that have a body.
    pub functions: u64,
    /// The calls to named functions, intrinsics aside.
    pub calls: u64,
    /// The modules that were built at `-O0` or `opt-level=0`.
    pub unoptimized_modules: u64,
    /// The calls that are sure to stay, by the id of their rule.
    pub stays: BTreeMap<&'static str, u64>,
    /// Sentences that a report shows once, such as which LLVM was assumed.
    pub notices: Vec<String>,
    /// What the code has of [`Options::hotness`](crate::Options::hotness).
    pub matched: Matched,
}
