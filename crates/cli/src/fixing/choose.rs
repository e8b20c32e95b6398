//! Which findings to fix, and which of their fixes may be tried.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;
use inlinewhy_core::{Action, Question, SourceChange, SourceLanguage, SourceLine};
use inlinewhy_report::{Finding, Fix, Outcome, Report, Severity};

use super::texts::{Originals, Splice};
use crate::output::report::Reporter;
use crate::util::fs::resolved;

/// A finding to fix.
#[derive(Debug)]
pub struct Target {
    pub finding: Finding,
    /// What is still to be tried, the smallest first.
    pub candidates: VecDeque<Candidate>,
    /// Why the other fixes were not taken.
    pub reasons: Vec<String>,
}

/// A fix that can be made.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub fix: Fix,
    pub splices: Vec<Splice>,
    /// The symbols of the functions that it also forces, since they would no longer be inlined.
    pub companions: Vec<String>,
}

/// Those that were asked about, or else the warnings and errors that the settings and the baseline leave.
pub fn findings(report: &Report, reporter: &Reporter<'_>, question: Option<&Question>) -> Vec<Finding> {
    let mut report: Report = report.clone();
    match question.filter(|question| question.is_narrow()) {
        Some(question) => {
            reporter.keep_each(&mut report);
            report
                .findings
                .retain(|finding| finding.severity > Severity::Note || is_meant(finding, question));
        }
        None => {
            reporter.filter(&mut report, false);
            report.findings.retain(|finding| finding.severity > Severity::Note);
        }
    }
    // The fix for a call that is inlined already would bring it back.
    report
        .findings
        .retain(|finding| finding.outcome != Outcome::Resolves || finding.severity > Severity::Note);
    report.findings
}

/// Inlining brings the callee's own calls to a caller and a line. If those counted, each run would
/// inline one level more.
fn is_meant(finding: &Finding, question: &Question) -> bool {
    let is_caller = |name: &str| {
        let mut holders = finding.via.last().into_iter();
        holders.all(|holder| holder.symbol == name || holder.name.contains(name))
    };
    let is_on_line = |at: &SourceLine| finding.locations.iter().any(|own| own.line == at.line);
    question.callee.is_some()
        || question.caller.as_deref().is_none_or(is_caller) && question.at.as_ref().is_none_or(is_on_line)
}

impl Target {
    pub fn new(finding: Finding, allows_unsafe: bool, originals: &Originals) -> Target {
        let (mut candidates, mut reasons): (VecDeque<Candidate>, Vec<String>) = Default::default();
        for fix in finding.fixes.iter().filter(|fix| !fix.edits.is_empty()) {
            match Candidate::new(fix, originals) {
                Ok(_) if !fix.safe && !allows_unsafe => {
                    reasons.push(format!("\"{}\" needs --unsafe-fixes", fix.message));
                }
                Ok(candidate) => candidates.push_back(candidate),
                Err(error) => reasons.push(format!("\"{}\" cannot be made: {error:#}", fix.message)),
            }
        }
        if candidates.is_empty() && reasons.is_empty() {
            let refusal: Option<&str> = finding.fixes.iter().find_map(|fix| fix.no_edit.as_deref());
            let by_hand: &str = if finding.fixes.is_empty() {
                "no fix is known"
            } else {
                "its fixes have to be made by hand"
            };
            reasons.push(refusal.unwrap_or(by_hand).to_owned());
        }
        Target { finding, candidates, reasons }
    }
}

impl Candidate {
    pub fn new(fix: &Fix, originals: &Originals) -> Result<Candidate> {
        let mut splices: Vec<Splice> = Vec::new();
        for edit in &fix.edits {
            let file: PathBuf = resolved(Path::new(&edit.file));
            let splice: Splice = Splice { file, start: edit.start, end: edit.end, text: edit.text.clone() };
            originals.admit(&splice)?;
            splices.push(splice);
        }
        splices.sort();
        Ok(Candidate { fix: fix.clone(), splices, companions: Vec::new() })
    }

    /// Takes on the fix for a call that it would bring back.
    pub fn add(&mut self, companion: &Candidate) {
        let (own, more): (&mut Fix, &Fix) = (&mut self.fix, &companion.fix);
        own.message = format!("{}; and, so that it stays inlined, {}", own.message, more.message);
        own.safe &= more.safe;
        own.changes.extend_from_slice(&more.changes);
        own.edits.extend_from_slice(&more.edits);
        own.edits.sort();
        self.splices.extend_from_slice(&companion.splices);
        self.splices.sort();
        self.companions.extend_from_slice(&companion.companions);
    }

    /// Several findings often have one fix, in different words.
    pub fn is_same(&self, other: &Candidate) -> bool {
        self.splices == other.splices
    }

    /// Whether only one of the two can be made.
    pub fn clashes_with(&self, other: &Candidate) -> bool {
        let overlaps = |own: &Splice| other.splices.iter().any(|theirs| own.overlaps(theirs));
        let is_rival = |own: &SourceChange| other.fix.changes.iter().any(|theirs| are_rivals(own, theirs));
        !self.is_same(other) && (self.splices.iter().any(overlaps) || self.fix.changes.iter().any(is_rival))
    }
}

/// Whether two changes would give one function the same kind of attribute twice.
fn are_rivals(one: &SourceChange, other: &SourceChange) -> bool {
    let (own, theirs) = (&one.function, &other.function);
    (&own.file, own.line) == (&theirs.file, theirs.line)
        && one.action != other.action
        && match (&one.action, &other.action) {
            (Action::Hint | Action::Force, Action::Hint | Action::Force) => true,
            // Rust adds up the attributes, and C takes only one.
            (Action::AddFeatures(some), Action::AddFeatures(more)) => {
                own.language != SourceLanguage::Rust || some.iter().any(|feature| more.contains(feature))
            }
            _ => false,
        }
}
