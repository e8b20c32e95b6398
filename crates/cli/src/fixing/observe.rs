//! Builds the user's code with some edits, and gathers all that a proof looks at.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};

use anyhow::Result;
use inlinewhy_core::{Build, CallsInRun, Displaced, Question, demangle};
use inlinewhy_report::{Finding, Location, Report};

use super::Builder;
use super::choose::Target;
use super::texts::Edited;
use crate::compiler::overlay::Overlay;
use crate::compiler::product::Product;
use crate::output::report::Reporter;
use crate::pipeline::explain::Inquiry;
use crate::pipeline::run::Task;
use crate::pipeline::trial::{Trial, Watch};
use crate::util::fs::resolved;
use crate::util::process::Scratch;

/// What one build showed.
#[derive(Debug)]
pub struct Observation {
    /// What the user's command would report, before the settings.
    pub report: Report,
    pub roots: Vec<PathBuf>,
    /// What a check finds, after the settings.
    pub checked: Vec<Finding>,
    /// The report's findings, and with edits all the calls that are left to the targets' callees.
    pub calls: Vec<Finding>,
    pub products: Vec<Product>,
    /// With a profile, the calls that the edits have brought back into code that ran.
    pub displaced: Vec<Displaced>,
}

pub struct Observer<'a> {
    reporter: &'a Reporter<'a>,
    question: Option<&'a Question>,
    build: Builder<'a>,
    /// The names of the targets' callees.
    callees: HashSet<String>,
    /// The files of their calls, as debug information spells them.
    places: BTreeSet<PathBuf>,
    /// All that any fix would edit; `None` until the targets are known.
    files: Option<BTreeSet<PathBuf>>,
    /// Those without any edit; `None` without a profile.
    calls_in_run: Option<RwLock<CallsInRun>>,
    pub builds: u32,
}

impl<'a> Observer<'a> {
    pub fn new(
        reporter: &'a Reporter<'a>,
        question: Option<&'a Question>,
        build: Builder<'a>,
        has_profile: bool,
    ) -> Observer<'a> {
        Observer {
            reporter,
            question,
            build,
            callees: HashSet::new(),
            places: BTreeSet::new(),
            files: None,
            calls_in_run: has_profile.then(RwLock::default),
            builds: 0,
        }
    }

    /// The sources as they are.
    pub fn first(&mut self) -> Result<Observation> {
        self.with(&Edited::default())
    }

    pub fn aim_at(&mut self, targets: &[Target]) {
        let open = || targets.iter().filter(|target| !target.candidates.is_empty());
        // A fix for one finding may also remove the call of one that has no fix.
        self.callees = targets.iter().map(|target| function_name(&target.finding.callee.symbol)).collect();
        self.places = targets.iter().flat_map(|it| &it.finding.locations).map(Location::path).collect();
        let splices = open().flat_map(|target| &target.candidates).flat_map(|it| &it.splices);
        self.files = Some(splices.map(|splice| splice.file.clone()).collect());
    }

    pub fn with(&mut self, edited: &Edited) -> Result<Observation> {
        // The second look at the sources as they are builds only what the first left out.
        self.builds += u32::from(self.files.is_none() || !edited.new.is_empty());
        let scratch: Scratch = Scratch::new()?;
        let overlay: Overlay = Overlay::new(&edited.new, &scratch)?;
        let inquiry: Option<Inquiry> =
            self.question.map(|question| Inquiry::new(moved(question, &self.places, edited)));

        // An answer is no check, and neither has all the calls that matter.
        let beside: Mutex<(Vec<Finding>, Vec<Finding>, Vec<Displaced>)> = Mutex::default();
        let (callees, calls_in_run) = (&self.callees, self.calls_in_run.as_ref());
        let watch = |build: &Build<'_>| {
            let checked = if inquiry.is_some() { build.check() } else { Vec::new() };
            let calls = if edited.new.is_empty() { Vec::new() } else { calls_to(callees, build) };
            let displaced: Vec<Displaced> = match calls_in_run {
                Some(known) if edited.new.is_empty() => {
                    known.write().unwrap_or_else(PoisonError::into_inner).add(build);
                    Vec::new()
                }
                Some(known) => known.read().unwrap_or_else(PoisonError::into_inner).displaced_in(build),
                None => Vec::new(),
            };
            let mut beside = beside.lock().unwrap_or_else(PoisonError::into_inner);
            beside.2.extend(displaced);
            beside.0.extend(checked.into_iter().map(Finding::from));
            beside.1.extend(calls.into_iter().map(Finding::from));
        };
        let is_watched: bool = inquiry.is_some() || calls_in_run.is_some() || !edited.new.is_empty();
        let watch: Option<Watch<'_>> = is_watched.then_some(&watch);
        let trial: Trial<'_> = Trial::new(&overlay, watch);
        let ask = inquiry.as_ref().map(|inquiry| |build: &Build<'_>| inquiry.ask(build));
        let task: Task<'_> = Task {
            work: ask.as_ref().map(|ask| ask as _),
            is_question: inquiry.is_some(),
            trial: Some(&trial),
            ..Task::default()
        };
        let (report, roots): (Report, Vec<PathBuf>) = (self.build)(&task, self.files.as_ref())?;
        if let Some(inquiry) = inquiry.as_ref().filter(|_| self.files.is_none() && report.errors.is_empty()) {
            inquiry.ensure_answered()?;
        }

        let products: Vec<Product> = trial.into_products();
        let (mut checked, mut calls, mut displaced) =
            beside.into_inner().unwrap_or_else(PoisonError::into_inner);
        calls.extend_from_slice(&report.findings);
        if inquiry.is_none() {
            checked.clone_from(&report.findings);
        }
        let checked: Vec<Finding> = settled(checked, |report| self.reporter.filter(report, false));
        let calls: Vec<Finding> = settled(calls, |report| self.reporter.keep_each(report));
        // Threads finish in any order.
        displaced.sort_by(|one, other| (&one.callee, &one.holders).cmp(&(&other.callee, &other.holders)));
        Ok(Observation { report, roots, checked, calls, products, displaced })
    }
}

impl Observation {
    /// The report, without the commands that were built only because the edits affect them.
    pub fn report_within(mut self, first: &Observation) -> Report {
        let own: HashSet<&str> = first.products.iter().map(|product| &*product.name).collect();
        for name in self.products.iter().map(|product| &*product.name).filter(|name| !own.contains(name)) {
            let is_its = |module: &str| {
                module.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with(" ("))
            };
            self.report.findings.retain(|finding| !is_its(&finding.module));
        }
        self.report
    }
}

/// The same for a function and for the copies that LLVM makes of it, and whatever its linkage.
pub fn function_name(symbol: &str) -> String {
    // Only Rust's older symbols have dots of their own.
    let is_rust: bool = symbol.contains("17h");
    let stem: Option<&str> = if is_rust { symbol.split(".llvm.").next() } else { symbol.split('.').next() };
    demangle(stem.unwrap_or(symbol))
}

/// A check leaves out most calls that stay, so a warning can go while its call does not.
fn calls_to(callees: &HashSet<String>, build: &Build<'_>) -> Vec<inlinewhy_core::Finding> {
    let called: BTreeSet<&str> =
        build.programs().iter().flat_map(|program| program.edges()).map(|edge| edge.callee).collect();
    let explain = |symbol: &str| {
        let mut question: Question = Question::default();
        question.callee = Some(symbol.to_owned());
        build.explain(&question).findings
    };
    called.into_iter().filter(|symbol| callees.contains(&function_name(symbol))).flat_map(explain).collect()
}

/// The same question about the edited sources.
fn moved(question: &Question, places: &BTreeSet<PathBuf>, edited: &Edited) -> Question {
    let mut question: Question = question.clone();
    if let Some(at) = &mut question.at {
        let named: Option<&PathBuf> =
            places.iter().chain(edited.old.keys()).find(|it| it.ends_with(&at.file));
        at.line = edited.line_after(&resolved(named.map_or(Path::new(&at.file), |it| it)), at.line);
    }
    question
}

/// With the settings applied, and with those that the baseline knows.
fn settled(findings: Vec<Finding>, apply: impl Fn(&mut Report)) -> Vec<Finding> {
    let mut report: Report = Report::default();
    report.findings = findings;
    apply(&mut report);
    [report.findings, report.known].concat()
}
