//! Annotations for GitHub Actions: one for each root cause.

use std::io::{self, Write};

use crate::source::place::Place;
use crate::text::{count, host_message, printable};
use crate::{Finding, Group, Report, Severity, Sources, human};

/// GitHub shows this many of each level from one step, and drops the rest without a word.
const MAX_PER_LEVEL: usize = 10;

/// Writes the worst causes of a sorted report, its errors, its totals and how much was left out.
pub fn write(report: &Report, sources: &mut Sources, out: &mut dyn Write) -> io::Result<()> {
    // Half of the room for errors stays free for findings.
    let failures: usize = report.errors.len().min(MAX_PER_LEVEL / 2);
    for error in &report.errors[..failures] {
        writeln!(out, "::error title=inlinewhy::{}", data(&host_message(&[error.to_string()])))?;
    }
    let groups: Vec<Group<'_>> = report.groups().collect();
    let mut left_out: usize = report.errors.len() - failures;
    for (severity, level, room) in [
        (Severity::Error, "error", MAX_PER_LEVEL - failures),
        (Severity::Warning, "warning", MAX_PER_LEVEL),
        (Severity::Note, "notice", MAX_PER_LEVEL),
    ] {
        let mut of_level = groups.iter().filter(|group| group.lead().counted_severity() == severity);
        for group in of_level.by_ref().take(room) {
            annotate(group, level, sources, out)?;
        }
        left_out += of_level.count();
    }
    if left_out > 0 {
        let rest: String = count(left_out as u64, "more annotation");
        writeln!(out, "Left out {rest}, past GitHub's limit; --format sarif and --format html show more.")?;
    }
    if report.summary.modules > report.summary.unoptimized_modules || !groups.is_empty() {
        writeln!(out, "{}", human::totals(report, &groups))?;
    }
    Ok(())
}

fn annotate(group: &Group<'_>, level: &str, sources: &mut Sources, out: &mut dyn Write) -> io::Result<()> {
    let lead: &Finding = group.lead();
    let place: Place = Place::of_finding(lead, sources);
    let column: String = place.column.map(|column| format!(",col={column}")).unwrap_or_default();
    let mut lines: Vec<String> = lead.paragraphs();
    if group.sites() > 1 {
        lines.insert(1, format!("{} share this cause.", count(group.sites(), "call site")));
    }
    writeln!(
        out,
        "::{level} file={},line={}{column},title={}::{}",
        property(&place.path),
        place.line,
        property(&format!("inlinewhy ({})", lead.rule)),
        data(&host_message(&lines))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
