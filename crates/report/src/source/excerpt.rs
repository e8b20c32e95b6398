//! Puts each label on a line of the user's source, or else on a line of IR.

use std::ops::Range;

use indexmap::IndexMap;

use super::span::Span;
use crate::human::prose;
use crate::{Finding, Label, Location, Sources};

/// The labelled lines of one file.
pub(crate) struct Excerpt {
    pub heading: String,
    pub lines: Vec<Line>,
}

/// A line as the file has it, not yet printable.
pub(crate) struct Line {
    /// `None` for IR.
    pub number: Option<u32>,
    pub text: String,
    pub marks: Vec<Mark>,
}

pub(crate) struct Mark {
    /// Bytes of the line, on character boundaries.
    pub span: Range<usize>,
    pub message: String,
    /// Whether it is the call.
    pub is_primary: bool,
}

/// At least one excerpt; the one with the call comes first.
pub(crate) fn of(finding: &Finding, sources: &mut Sources) -> Vec<Excerpt> {
    // By the name of the file; `None` is IR.
    let mut excerpts: IndexMap<Option<String>, Excerpt> = IndexMap::new();
    for (index, label) in finding.labels.iter().enumerate() {
        let word: Option<&str> = label.word.as_deref();
        let found: Option<Span> = label.location.as_ref().and_then(|at| sources.span(at, word, finding));
        // A whole line does not show which function is meant.
        let is_unnamed: bool = word.is_some() && found.as_ref().is_some_and(|span| span.is_whole_line);
        let message: String =
            prose(&if is_unnamed { label.with_subject() } else { label.text.clone() }, finding);
        let (file, number, text, span, heading) = match found {
            Some(span) => {
                let text: String = span.file.line(span.line).unwrap_or_default().to_owned();
                let heading: String = format!("{}:{}:{}", span.file.name(), span.line, span.bytes.start + 1);
                (Some(span.file.name().to_owned()), Some(span.line), text, span.bytes, heading)
            }
            None if label.ir.is_empty() => continue,
            None => (None, None, label.ir.clone(), ir_span(label), ir_heading(finding, index)),
        };
        let mark: Mark = Mark { span, message, is_primary: index == 0 };
        let lines: &mut Vec<Line> =
            &mut excerpts.entry(file).or_insert(Excerpt { heading, lines: Vec::new() }).lines;
        match lines.iter_mut().find(|line| line.number == number && line.text == text) {
            Some(line) => line.marks.push(mark),
            None => lines.push(Line { number, text, marks: vec![mark] }),
        }
    }
    let mut excerpts: Vec<Excerpt> = excerpts.into_values().collect();
    for excerpt in &mut excerpts {
        // IR has no line numbers; its caller's heading goes above the call, as in a module.
        excerpt.lines.sort_by_key(|line| (line.number, !defines_caller(line, finding)));
    }
    if excerpts.is_empty() {
        let heading: String = finding.locations.first().map_or(finding.module.clone(), Location::to_string);
        excerpts.push(Excerpt { heading, lines: Vec::new() });
    }
    excerpts
}

fn defines_caller(line: &Line, finding: &Finding) -> bool {
    let Some((caller, mark)) = finding.caller.as_ref().zip(line.marks.first()) else { return false };
    let name: &str = line.text[mark.span.clone()].trim_matches(['@', '"']);
    line.text.starts_with("define ") && (caller.symbol == name || caller.name.contains(name))
}

fn ir_heading(finding: &Finding, label: usize) -> String {
    match finding.labels[label].location.as_ref().or(finding.locations.first()) {
        Some(location) if label == 0 => format!("{location}, as IR from {}", finding.module),
        _ if label == 0 => format!("IR from {}", finding.module),
        _ => "IR".to_owned(),
    }
}

/// The whole line when a stored report has a span that does not fit it.
fn ir_span(label: &Label) -> Range<usize> {
    match label.ir.get(label.ir_span.clone()) {
        Some(text) if !text.is_empty() => label.ir_span.clone(),
        _ => 0..label.ir.len(),
    }
}
