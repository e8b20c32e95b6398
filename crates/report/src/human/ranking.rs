//! The tables that end the report on a corpus: where the findings are, and what was fixed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io;

use anstyle::{AnsiColor, Style};

use super::{Page, list};
use crate::text::{count, digits, elide, printable, short_name};
use crate::{Finding, Report, Severity, Share};

/// The columns that the figures of a row take.
const FIGURES_WIDTH: usize = 34;

#[derive(Default)]
struct Row<'r> {
    worst: Severity,
    causes: HashSet<&'r str>,
    sites: u64,
    may_have_run: bool,
    share: f64,
}

impl Page<'_> {
    /// `top` rows for each of rule, callee and module. One cause needs no ranking.
    pub(super) fn ranking(&mut self, report: &Report, top: usize) -> io::Result<()> {
        let causes: usize = report.groups().count();
        if causes > top {
            let rest: String = count((causes - top) as u64, "more root cause");
            writeln!(self.out, "{rest}: raise --top, or see them all with --format html.\n")?;
        }
        if causes > 1 && top > 0 {
            self.table(report, "rule", top, |finding| &finding.rule)?;
            self.table(report, "callee", top, |finding| &finding.callee.name)?;
            self.table(report, "module", top, |finding| &finding.module)?;
        }
        if !report.fixed.is_empty() && top > 0 {
            writeln!(self.out, "{}", self.paint(AnsiColor::Green.on_default().bold(), "Fixed"))?;
            for fixed in report.fixed.iter().take(top) {
                let line: String = format!("[{}] {}", fixed.rule, fixed.title);
                writeln!(self.out, "  {}", elide(&printable(&line), self.width - 2))?;
            }
            self.and_more(report.fixed.len(), top)?;
        }
        Ok(())
    }

    fn table(&mut self, report: &Report, by: &str, top: usize, key: fn(&Finding) -> &str) -> io::Result<()> {
        let mut rows: BTreeMap<&str, Row<'_>> = BTreeMap::new();
        for finding in &report.findings {
            let row: &mut Row<'_> = rows.entry(key(finding)).or_default();
            row.worst = row.worst.max(finding.severity);
            row.causes.insert(&finding.group);
            row.sites += u64::from(finding.sites);
            row.may_have_run |= finding.may_have_run();
            row.share += finding.heat.map_or(0.0, |heat| heat.share.fraction());
        }
        let mut rows: Vec<(&str, Row<'_>)> = rows.into_iter().collect();
        rows.sort_by_key(|(_, row)| {
            Reverse((row.may_have_run, row.worst, Share::new(row.share), row.sites, row.causes.len()))
        });
        let has_heat: bool = report.findings.iter().any(|finding| finding.heat.is_some());
        let saving = |text: &str| if has_heat { format!("{text:>11}  ") } else { String::new() };
        let limit: usize = self.width.saturating_sub(FIGURES_WIDTH + saving("").len()).max(20);
        let heading: String =
            saving("would save") + &format!("{:>10}  {:>6}  {:<7}  By {by}", "call sites", "causes", "worst");
        writeln!(self.out, "{}", self.paint(Style::new().bold(), &heading))?;
        for (name, row) in rows.iter().take(top) {
            let name: String = short_name(&printable(name), limit).into_owned();
            let (sites, causes): (String, String) = (digits(row.sites), digits(row.causes.len() as u64));
            let share: String = saving(&Share::new(row.share).to_string());
            writeln!(self.out, "{share}{sites:>10}  {causes:>6}  {:<7}  {name}", row.worst.as_str())?;
        }
        self.and_more(rows.len(), top)
    }

    fn and_more(&mut self, total: usize, shown: usize) -> io::Result<()> {
        if total > shown {
            writeln!(self.out, "  and {} more", digits((total - shown) as u64))?;
        }
        writeln!(self.out)
    }
}

/// What the scan passed over, if anything.
pub(crate) fn passed_over(report: &Report) -> Option<String> {
    let parts: [(u64, &str, &str); 3] = [
        (report.summary.files_without_bitcode, "file", " without bitcode"),
        (report.summary.duplicate_modules, "duplicate module", ""),
        (report.summary.unoptimized_modules, "unoptimised module", ""),
    ];
    let parts: String = list(parts.map(|(number, noun, rest)| (number, count(number, noun) + rest)))?;
    Some(format!("Passed over {parts}."))
}
