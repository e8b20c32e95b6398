//! Findings as rustc's JSON diagnostics, which rust-analyzer and other tools read.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::source::edited::PlacedEdit;
use crate::source::span::Span;
use crate::text::{InertJson, printable};
use crate::{Finding, Location, Report, SourceFile, Sources};

/// Writes one diagnostic a line: for each finding of a sorted report, and then for each error. `wrap` may put
/// it into another message; it gets the finding, if there is one.
pub fn write(
    report: &Report,
    sources: &mut Sources,
    wrap: &dyn Fn(Value, Option<&Finding>) -> Value,
    out: &mut dyn Write,
) -> io::Result<()> {
    let findings = report.findings.iter().map(|finding| wrap(of_finding(finding, sources), Some(finding)));
    let errors = report.errors.iter().map(|error| {
        let mut diagnostic: Value = bare("error", &error.to_string());
        diagnostic["rendered"] = format!("error: {}\n", printable(&error.to_string())).into();
        wrap(diagnostic, None)
    });
    for diagnostic in findings.chain(errors) {
        serde_json::to_writer(InertJson(&mut *out), &diagnostic)?;
        writeln!(out)?;
    }
    Ok(())
}

fn bare(level: &str, message: &str) -> Value {
    json!({"message": message, "code": null, "level": level, "spans": [], "children": [], "rendered": null})
}

fn of_finding(finding: &Finding, sources: &mut Sources) -> Value {
    let level: &str = finding.counted_severity().as_str();
    let main: Option<&Location> = finding.main_place().map(|(at, _)| at);
    let labelled = finding
        .labels
        .iter()
        .filter_map(|it| Some((it.location.as_ref()?, it.word.as_deref(), Some(&*it.text))));
    let has_label = |at: &Location| finding.labels.iter().any(|label| label.location.as_ref() == Some(at));
    let others = finding.locations.iter().filter(|at| !has_label(at)).map(|at| (at, None, None));
    let spans = labelled.chain(others).filter_map(|(at, word, label)| {
        let is_primary: bool = Some(at) == main || finding.locations.contains(at);
        Some(span(&sources.span(at, word, finding)?, label, is_primary))
    });
    let spans: Vec<Value> = spans.collect();

    let notes = finding.shown_notes().map(|note| ("note", note.to_owned()));
    let fixes = finding.fixes.iter().map(|fix| ("help", fix.message.clone()));
    let mut lines: Vec<String> = vec![format!("{level}[{}]: {}", finding.rule, finding.headline())];
    lines.extend(main.map(|at| format!(" --> {at}")));
    lines.extend(notes.chain(fixes).map(|(level, text)| format!("  = {level}: {text}")));
    let notes = finding.shown_notes().map(|note| bare("note", note));
    let children: Vec<Value> = notes.chain(helps(finding, sources)).collect();
    json!({
        "$message_type": "diagnostic",
        "message": finding.headline(),
        "code": {"code": format!("inlinewhy::{}", finding.rule), "explanation": null},
        "level": level,
        "spans": spans,
        "children": children,
        "rendered": lines.iter().map(|line| printable(line).into_owned() + "\n").collect::<String>(),
    })
}

/// The fixes are alternatives, and rustfix applies all that are `MachineApplicable`. So only the first safe one is.
fn helps(finding: &Finding, sources: &mut Sources) -> Vec<Value> {
    let mut is_chosen: bool = false;
    let helps = finding.fixes.iter().map(|fix| {
        let edits: Vec<PlacedEdit<'_>> = sources.place_edits(fix);
        let applicability: &str = if fix.safe && !is_chosen { "MachineApplicable" } else { "MaybeIncorrect" };
        is_chosen |= fix.safe && !edits.is_empty();
        let mut help: Value = bare("help", &fix.message);
        help["spans"] = edits.iter().map(|edit| suggestion(edit, applicability)).collect();
        help
    });
    helps.collect()
}

fn suggestion(PlacedEdit { edit, file, start, end }: &PlacedEdit<'_>, applicability: &str) -> Value {
    let column = |before: &str| before.chars().count() + 1;
    let lines = (start.line..=end.line).map(|line| {
        let text: &str = file.line(line).unwrap_or_default();
        json!({
            "text": text,
            "highlight_start": column(if line == start.line { &start.before } else { "" }),
            "highlight_end": column(if line == end.line { &end.before } else { text }),
        })
    });
    json!({
        "file_name": file_name(file),
        "byte_start": edit.start,
        "byte_end": edit.end,
        "line_start": start.line,
        "line_end": end.line,
        "column_start": column(&start.before),
        "column_end": column(&end.before),
        "is_primary": true,
        "text": lines.collect::<Vec<Value>>(),
        "label": null,
        "suggested_replacement": edit.text,
        "suggestion_applicability": applicability,
        "expansion": null,
    })
}

fn file_name(file: &SourceFile) -> String {
    std::path::absolute(file.name()).map_or_else(|_| file.name().to_owned(), |it| it.display().to_string())
}

/// rustc counts columns in characters from 1.
fn span(Span { file, line, bytes, .. }: &Span, label: Option<&str>, is_primary: bool) -> Value {
    let text: &str = file.line(*line).unwrap_or_default();
    let [start, end]: [usize; 2] = [bytes.start, bytes.end].map(|offset| text[..offset].chars().count() + 1);
    json!({
        "file_name": file_name(file),
        "byte_start": file.offset_of(*line) + bytes.start,
        "byte_end": file.offset_of(*line) + bytes.end,
        "line_start": line,
        "line_end": line,
        "column_start": start,
        "column_end": end,
        "is_primary": is_primary,
        "text": [{"text": text, "highlight_start": start, "highlight_end": end}],
        "label": label,
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
