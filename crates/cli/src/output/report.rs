//! The last step of every command that makes a report: apply the settings, write it, and give the
//! exit status.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use cargo_metadata::Package;
use inlinewhy_report::{
    Baseline, EarlierInlining, Report, Severity, Sources, github, html, human, rustc, sarif, short, text,
};

use super::{Status, cargo_messages, edits, gaps, profile, source_roots, stream};
use crate::args::{Extent, FailOn, Format, RankingArgs, ReportArgs};
use crate::input;
use crate::pipeline::coverage::UNOPTIMIZED_MODULE;
use crate::settings::Settings;
use crate::util::stderr;

/// Made before the work starts, so that a mistake in the flags or the settings costs no time.
#[derive(Debug)]
pub struct Reporter<'a> {
    pub args: &'a ReportArgs,
    pub settings: Settings,
    baseline: Option<Baseline>,
    earlier: Option<Arc<EarlierInlining>>,
    top: Option<usize>,
    /// For the closing line.
    pub how_to_explain: &'static str,
    extent: Extent,
    /// Whether notes are shown only because a stored report has them, so that no new ones are wanted.
    pub has_only_stored_notes: bool,
    /// With these, rustc's diagnostics are wrapped as cargo's messages.
    pub cargo_packages: Option<Vec<Package>>,
    /// For a diff, which names its two sides itself.
    page: html::Options,
}

/// What a run has to show.
#[derive(Debug)]
pub struct Ending {
    /// On the sources as they now are, so it decides the exit status.
    pub report: Report,
    pub roots: Vec<PathBuf>,
    /// Is written in place of the report.
    pub patch: Option<Vec<u8>>,
    pub is_question: bool,
}

impl Ending {
    pub fn emit(mut self, reporter: &Reporter<'_>) -> Result<Status> {
        let Some(patch) = &self.patch else {
            return match self.is_question {
                true => reporter.emit_each(self.report, &self.roots),
                false => reporter.emit(self.report, &self.roots),
            };
        };
        reporter.args.output.write(|out| out.write_all(patch))?;
        if self.is_question {
            reporter.keep_each(&mut self.report);
        } else {
            gaps::add_unmatched_requirements(&mut self.report, reporter.extent);
            reporter.filter(&mut self.report, false);
        }
        Ok(reporter.conclude(&self.report))
    }
}

impl<'a> Reporter<'a> {
    pub fn new(args: &'a ReportArgs) -> Result<Reporter<'a>> {
        for root in &args.source_root {
            ensure!(root.is_dir(), "--source-root {}: no such folder", root.display());
        }
        let settings: Settings = match &args.config {
            Some(path) => Settings::read(path)?,
            None if args.isolated => Settings::default(),
            None => Settings::discover()?,
        };
        let earlier: Option<Report> = (args.baseline.as_deref().map(input::report::read).transpose())
            .map_err(|error| anyhow!("--baseline {}: {}", error.path, error.message))?;
        let how_to_explain: &str = "`inlinewhy explain` on the same input says why";
        Ok(Reporter {
            args,
            settings,
            baseline: earlier.as_ref().map(Baseline::of),
            earlier: earlier.as_ref().map(EarlierInlining::of).map(Arc::new),
            how_to_explain,
            top: None,
            extent: Extent::Files,
            has_only_stored_notes: false,
            cargo_packages: None,
            page: html::Options::default(),
        })
    }

    /// Makes the human report that on a corpus: the worst causes, and tables for the rest.
    pub fn ranked(self, ranking: &RankingArgs) -> Reporter<'a> {
        Reporter { top: Some(ranking.top), ..self }
    }

    /// What the baseline had inlined. `None` when nothing needs to know what is inlined now: there is no baseline,
    /// and the report cannot become one.
    pub fn earlier_inlining(&self) -> Option<Arc<EarlierInlining>> {
        self.earlier.clone().or_else(|| matches!(self.args.format, Format::Json).then(Arc::default))
    }

    pub fn covering(self, extent: Extent) -> Reporter<'a> {
        Reporter { extent, ..self }
    }

    /// Makes the page that of a diff. A pass dump may come alone, as `old`.
    pub fn comparing(mut self, old: &Path, new: Option<&Path>) -> Reporter<'a> {
        self.page.is_diff = true;
        self.page.inputs = vec![new.unwrap_or(old).display().to_string()];
        self.page.baseline = new.map(|_| old.display().to_string());
        self
    }

    /// Filters and writes a report on `inputs`, which say where sources may be.
    pub fn emit(&self, mut report: Report, inputs: &[PathBuf]) -> Result<Status> {
        gaps::add_unmatched_requirements(&mut report, self.extent);
        self.filter(&mut report, self.args.all);
        self.write(report, inputs, true)
    }

    /// Writes every finding, each on its own, whatever the settings allow.
    pub fn emit_each(&self, mut report: Report, inputs: &[PathBuf]) -> Result<Status> {
        self.keep_each(&mut report);
        self.write(report, inputs, false)
    }

    /// Like [`Reporter::filter`], for the answers to a question.
    pub fn keep_each(&self, report: &mut Report) {
        source_roots::remap(report, &self.args.remap_path_prefix);
        self.settings.apply_levels(report);
        self.arrange(report);
    }

    /// Leaves what is to be shown, in its order.
    pub fn filter(&self, report: &mut Report, with_notes: bool) {
        let mut changes: Report = Report::default();
        self.earlier.iter().for_each(|earlier| report.mark_compared(earlier));
        changes.findings = report
            .take_inlining_findings(with_notes && !self.has_only_stored_notes || self.settings.needs_notes());
        self.select(&mut changes, with_notes);
        self.select(report, with_notes);
        report.findings.append(&mut changes.findings);
        // The findings of a shard are made again when it is merged, and counted then.
        report.summary.allowed += if report.shard.is_none() { changes.summary.allowed } else { 0 };
        self.arrange(report);
    }

    fn select(&self, report: &mut Report, with_notes: bool) {
        source_roots::remap(report, &self.args.remap_path_prefix);
        self.settings.apply_levels(report);
        report.findings.retain(|finding| {
            with_notes || finding.severity > Severity::Note || finding.rule == UNOPTIMIZED_MODULE
        });
        self.settings.drop_allowed(report);
        // It is said once, however many modules it is true of.
        for finding in report.findings.iter_mut().filter(|finding| finding.rule == UNOPTIMIZED_MODULE) {
            UNOPTIMIZED_MODULE.clone_into(&mut finding.group);
        }
    }

    /// Sorts the report, and sets aside what the baseline has.
    fn arrange(&self, report: &mut Report) {
        match &self.baseline {
            Some(baseline) => report.compare(baseline),
            None => report.sort(),
        }
        // What the baseline has beyond the part that was checked is not fixed.
        if self.extent == Extent::Part {
            report.unchecked.clear();
            report.fixed.clear();
            report.summary.fixed = report.summary.fixed.and(Some(0));
        }
    }

    /// Writes a report as it is.
    pub fn write(&self, mut report: Report, inputs: &[PathBuf], grouped: bool) -> Result<Status> {
        self.ensure_profile_fits(&report)?;
        profile::add_notice(&mut report);
        report.notices.extend(gaps::notice(&report, self.extent));
        if matches!(self.args.format, Format::Json | Format::Sarif | Format::Rustc) {
            self.add_edits(&mut report, inputs);
        } else if matches!(self.args.format, Format::Html) {
            let (patched, mut sources) = (html::patched_findings(&report), self.sources(&report, inputs));
            edits::fill(&mut report.findings[..patched], &mut sources);
        }
        let report: &Report = &report;
        let written: Result<()> = self.args.output.write(|out| match self.args.format {
            Format::Json => report.write_json(out),
            Format::Short => short::write(report, &mut self.sources(report, inputs), out),
            Format::Rustc => match &self.cargo_packages {
                Some(packages) => {
                    cargo_messages::write(report, &mut self.sources(report, inputs), packages, out)
                }
                None => {
                    rustc::write(report, &mut self.sources(report, inputs), &|diagnostic, _| diagnostic, out)
                }
            },
            Format::Html => {
                let mut options: html::Options = self.page.clone();
                if !options.is_diff {
                    options.inputs = inputs.iter().map(|path| path.display().to_string()).collect();
                    options.baseline = self.args.baseline.as_ref().map(|path| path.display().to_string());
                }
                options.failures = gaps::failures(report, self.extent);
                options.how_to_explain = grouped.then(|| self.how_to_explain.to_owned());
                html::write_with(report, &mut self.sources(report, inputs), &options, out)
            }
            Format::Sarif => sarif::write(report, &mut self.sources(report, inputs), out).map(|left_out| {
                if left_out > 0 {
                    let findings: String = text::count(left_out as u64, "finding");
                    stderr::print_status(&format!(
                        "note: left out {findings}, past GitHub's limits on SARIF"
                    ));
                }
            }),
            Format::Github if self.args.quiet && report.findings.is_empty() && report.errors.is_empty() => {
                Ok(())
            }
            Format::Github => github::write(report, &mut self.sources(report, inputs), out),
            Format::Human if self.args.quiet && report.findings.is_empty() => Ok(()),
            Format::Human => {
                let mut options: human::Options = human::Options::default();
                options.color = self.args.output.use_color();
                options.width = self.args.output.width();
                options.grouped = grouped;
                options.top = self.top;
                options.how_to_explain = grouped.then(|| self.how_to_explain.to_owned());
                human::write(report, &mut self.sources(report, inputs), &options, out)
            }
        });
        // These formats have no place for them.
        if matches!(self.args.format, Format::Short | Format::Rustc) && !self.args.quiet {
            report.notices.iter().for_each(|notice| stderr::print_status(&format!("note: {notice}")));
        }
        // Last, where they are seen.
        let status: Status = self.conclude(report);
        written.map(|()| status)
    }

    pub fn ensure_profile_fits(&self, report: &Report) -> Result<()> {
        profile::ensure_fits(report, self.extent)
    }

    /// Says what could not be checked, and gives the exit status.
    fn conclude(&self, report: &Report) -> Status {
        let failures: Vec<String> = gaps::failures(report, self.extent);
        stream::print_input_errors(&report.errors);
        failures.iter().for_each(|failure| stderr::print_error(failure));
        if failures.is_empty() { self.status(report) } else { Status::Failed }
    }

    /// Gives the fixes their edits, and returns the files as they were read for that.
    pub fn add_edits(&self, report: &mut Report, inputs: &[PathBuf]) -> edits::Originals {
        let mut sources: Sources = self.sources(report, inputs);
        edits::fill(&mut report.findings, &mut sources)
    }

    fn sources(&self, report: &Report, inputs: &[PathBuf]) -> Sources {
        let quotes_nothing: bool = report.findings.is_empty() && report.known.is_empty();
        if quotes_nothing { Sources::default() } else { source_roots::sources(self.args, inputs) }
    }

    fn status(&self, report: &Report) -> Status {
        let threshold: Option<Severity> = match self.args.fail_on {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Never => None,
        };
        if !report.errors.is_empty() {
            Status::Failed
        } else if threshold.is_some() && report.worst() >= threshold {
            Status::Findings
        } else {
            Status::Clean
        }
    }
}
