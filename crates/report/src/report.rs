//! The document that every command but `edges` writes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::rule_set::RuleSet;
use crate::{Coverage, Earlier, Finding, Fixing, Inlining, Severity, Shard, Unchecked};

/// The version of the JSON. It changes only when a key goes or changes its meaning.
pub const SCHEMA: u64 = 1;

/// The result of one run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    schema: Schema,
    /// One for each caller, callee and rule.
    pub findings: Vec<Finding>,
    /// The inputs that could not be read or built.
    #[serde(default)]
    pub errors: Vec<InputError>,
    /// Sentences about the run as a whole, such as what it assumed.
    #[serde(default)]
    pub notices: Vec<String>,
    /// How much was checked.
    #[serde(default)]
    pub summary: Summary,
    /// The findings that the baseline has too. They are kept so that this report can be the next baseline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known: Vec<Finding>,
    /// The baseline's findings that are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Earlier>,
    /// The baseline's findings whose code was not checked again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unchecked>,
    /// What the run looked at.
    #[serde(default, skip_serializing_if = "Coverage::is_empty")]
    pub coverage: Coverage,
    /// What its modules have inlined, for a later run to be compared with.
    #[serde(default, skip_serializing_if = "Inlining::is_empty")]
    pub inlining: Inlining,
    /// Present after `--fix`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixing: Option<Fixing>,
    /// Present when it covers one shard of a corpus.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether it was merged without all of its parts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    /// The rules that its writer had.
    #[serde(default = "RuleSet::of_first_release")]
    pub(crate) rules: RuleSet,
}

/// An input that could not be read or built.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
#[error("{path}: {message}")]
#[non_exhaustive]
pub struct InputError {
    /// The input, as it was named.
    pub path: String,
    /// The cause.
    pub message: String,
}

/// How much was checked.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Summary {
    /// Modules read.
    pub modules: u64,
    /// Functions in them.
    pub functions: u64,
    /// Calls judged.
    pub calls: u64,
    /// Modules built without optimisation, in which nothing can be judged.
    pub unoptimized_modules: u64,
    /// Modules that were not checked again, being identical to an earlier one.
    pub duplicate_modules: u64,
    /// Files in the folders that hold no IR.
    pub files_without_bitcode: u64,
    /// Findings that the settings allow, and that the report leaves out.
    pub allowed: u64,
    /// The calls that are sure to stay, by rule.
    pub stays: BTreeMap<String, u64>,
    /// What `triage` read; `None` for other commands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remarks: Option<crate::Remarks>,
    /// The length of [`Report::known`]; `None` without a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<u64>,
    /// The length of [`Report::fixed`]; `None` without a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed: Option<u64>,
}

/// Why some text is not a report that this version can use.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It comes from a later version of inlinewhy.
    #[error("the report has schema {0}, and this inlinewhy reads up to schema {SCHEMA}; upgrade inlinewhy")]
    NewerSchema(u64),
    /// It is not JSON, or lacks a key that every report has.
    #[error("not an inlinewhy JSON report: {0}")]
    Malformed(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Schema(u64);

impl Default for Schema {
    fn default() -> Schema {
        Schema(SCHEMA)
    }
}

impl Report {
    /// Reads a stored report. Unknown keys are ignored.
    pub fn from_json(text: &str) -> Result<Report, ReadError> {
        // A newer schema may have any shape, so its number is read before anything else.
        #[derive(Deserialize)]
        struct Header {
            schema: u64,
        }
        let malformed = |error: serde_json::Error| ReadError::Malformed(error.to_string());
        let header: Header = serde_json::from_str(text).map_err(malformed)?;
        if header.schema > SCHEMA {
            return Err(ReadError::NewerSchema(header.schema));
        }
        serde_json::from_str(text).map_err(malformed)
    }

    /// Writes the report as one JSON document.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(crate::text::InertJson(&mut *out), self)?;
        writeln!(out)
    }

    /// Adds the contents of a report on other inputs.
    pub fn append(&mut self, other: Report) {
        self.findings.extend(other.findings);
        self.known.extend(other.known);
        self.errors.extend(other.errors);
        self.notices.extend(other.notices);
        self.summary.add(&other.summary);
        self.rules.intersect(&other.rules);
        self.coverage.append(other.coverage);
        self.inlining.append(other.inlining);
    }

    /// Puts the report in its one order, whatever order its parts came in: the worst group first,
    /// and the worst finding first within a group. Repeated errors and notices go.
    pub fn sort(&mut self) {
        crate::group::sort(&mut self.findings);
        crate::group::sort(&mut self.known);
        self.errors.sort();
        self.errors.dedup();
        self.notices.sort();
        self.notices.dedup();
    }

    /// The severity that decides whether the run fails: the worst [`Finding::counted_severity`].
    #[must_use]
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(Finding::counted_severity).max()
    }
}

impl Summary {
    /// With the indirect ones, so that the calls that stay never outnumber those that were checked.
    pub(crate) fn all_calls(&self) -> u64 {
        self.calls.saturating_add(self.stays.get("indirect-call").copied().unwrap_or(0))
    }

    /// Whether there are modules, and all were built without optimisation.
    #[must_use]
    pub fn is_all_unoptimized(&self) -> bool {
        self.modules > 0 && self.unoptimized_modules == self.modules
    }

    pub(crate) fn combine(&mut self, other: &Summary, operation: fn(u64, u64) -> u64) {
        self.modules = operation(self.modules, other.modules);
        self.functions = operation(self.functions, other.functions);
        self.calls = operation(self.calls, other.calls);
        self.unoptimized_modules = operation(self.unoptimized_modules, other.unoptimized_modules);
        self.duplicate_modules = operation(self.duplicate_modules, other.duplicate_modules);
        self.files_without_bitcode = operation(self.files_without_bitcode, other.files_without_bitcode);
        self.allowed = operation(self.allowed, other.allowed);
        for (rule, &calls) in &other.stays {
            let own: &mut u64 = self.stays.entry(rule.clone()).or_default();
            *own = operation(*own, calls);
        }
        self.stays.retain(|_, calls| *calls > 0);
    }

    fn add(&mut self, other: &Summary) {
        self.combine(other, u64::saturating_add);
        if let Some(remarks) = &other.remarks {
            self.remarks.get_or_insert_default().add(remarks);
        }
    }
}

impl InputError {
    /// An error about the input named `path`.
    pub fn new(path: impl Into<String>, message: impl ToString) -> InputError {
        InputError { path: path.into(), message: message.to_string() }
    }
}
