//! One line for each finding, as an editor's quickfix list reads it.

use std::io::{self, Write};

use crate::text::printable;
use crate::{Finding, Location, Report, Sources};

/// Writes `file:line:column: severity: message [rule]` for each finding of a sorted report.
pub fn write(report: &Report, sources: &mut Sources, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.findings {
        let (severity, rule): (&str, &str) = (finding.counted_severity().as_str(), &finding.rule);
        let line: String = format!("{}: {severity}: {} [{rule}]", place(finding, sources), message(finding));
        writeln!(out, "{}", printable(&line))?;
    }
    Ok(())
}

/// From the current folder, with columns in bytes. Without debug information, it is the input.
fn place(finding: &Finding, sources: &mut Sources) -> String {
    let Some((at, word)): Option<(&Location, Option<&str>)> = finding.main_place() else {
        return format!("{}:1:1", finding.file());
    };
    match sources.span(at, word, finding) {
        Some(span) => format!("{}:{}:{}", span.file.name(), span.line, span.bytes.start + 1),
        None => format!("{}:{}:{}", at.path().display(), at.line.max(1), at.column.max(1)),
    }
}

/// The title and the first note, which has the cause.
fn message(finding: &Finding) -> String {
    match finding.notes.first() {
        Some(cause) => format!("{}. {cause}", finding.headline()),
        None => finding.headline().to_owned(),
    }
}
