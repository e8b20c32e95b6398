//! Puts each label on a line of the user's source, or else on a line of IR.

use std::ops::Range;
use std::rc::Rc;

use super::prose;
use crate::{Finding, Label, Location, SourceFile, Sources};

/// How far below a function's recorded line its name may be, past attributes and a return type.
const NAME_SEARCH_LINES: u32 = 6;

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
    let mut excerpts: Vec<(Option<Rc<SourceFile>>, Excerpt)> = Vec::new();
    for (index, label) in finding.labels.iter().enumerate() {
        let in_source: Option<(Rc<SourceFile>, u32, Range<usize>)> = label.location.as_ref().and_then(|at| {
            let file: Rc<SourceFile> =
                sources.find(at, &finding.module).filter(|file| is_plausible(file, at, finding))?;
            let (number, span): (u32, Range<usize>) = locate(&file, at, label.word.as_deref())?;
            Some((file, number, span))
        });
        let (file, number, text, span, heading) = match in_source {
            Some((file, number, span)) => {
                let text: String = file.line(number).unwrap_or_default().to_owned();
                let heading: String = format!("{}:{number}:{}", file.name(), span.start + 1);
                (Some(file), Some(number), text, span, heading)
            }
            None if label.ir.is_empty() => continue,
            None => (None, None, label.ir.clone(), ir_span(label), ir_heading(finding, index)),
        };
        let same_file =
            |other: &Option<Rc<SourceFile>>| other.as_ref().map(Rc::as_ptr) == file.as_ref().map(Rc::as_ptr);
        let position: usize =
            excerpts.iter().position(|(other, _)| same_file(other)).unwrap_or(excerpts.len());
        if position == excerpts.len() {
            excerpts.push((file, Excerpt { heading, lines: Vec::new() }));
        }
        let mark: Mark = Mark { span, message: prose(&label.text, finding), is_primary: index == 0 };
        let lines: &mut Vec<Line> = &mut excerpts[position].1.lines;
        match lines.iter_mut().find(|line| line.number == number && line.text == text) {
            Some(line) => line.marks.push(mark),
            None => lines.push(Line { number, text, marks: vec![mark] }),
        }
    }
    let mut excerpts: Vec<Excerpt> = excerpts.into_iter().map(|(_, excerpt)| excerpt).collect();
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
    let call: Option<&Location> = finding.labels[label].location.as_ref().or(finding.locations.first());
    match call {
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

/// The line and the bytes to underline. `None` when the file has no such place, as after an edit.
fn locate(file: &SourceFile, at: &Location, word: Option<&str>) -> Option<(u32, Range<usize>)> {
    let line: &str = file.line(at.line)?;
    // Clang places the end of a pragma's work just past its last character, which is the line as a whole.
    if at.column > 0 && at.column as usize != line.len() + 1 {
        return Some((at.line, token_at(line, at.column as usize - 1)?));
    }
    let named: Option<(u32, Range<usize>)> =
        word.filter(|_| at.column == 0).and_then(|word| find_name(file, at.line, word));
    let whole: Range<usize> = line.len() - line.trim_start().len()..line.trim_end().len();
    named.or((!whole.is_empty()).then_some((at.line, whole)))
}

/// Many projects have a `src/lib.rs`, so a file that was guessed must hold a function that the labels name.
pub(crate) fn is_plausible(file: &SourceFile, at: &Location, finding: &Finding) -> bool {
    let mut names = (finding.labels.iter())
        .filter_map(|label| label.location.as_ref().zip(label.word.as_deref()))
        .filter(|(other, _)| other.file == at.file && other.column == 0)
        .peekable();
    names.peek().is_none()
        || names.any(|(other, word)| find_name(file, other.line, word).is_some())
        || !Sources::has_moved(at)
}

fn find_name(file: &SourceFile, first_line: u32, word: &str) -> Option<(u32, Range<usize>)> {
    (first_line..first_line.saturating_add(NAME_SEARCH_LINES))
        .find_map(|number| Some((number, find_word(file.line(number)?, word)?)))
        .filter(|(_, span)| !span.is_empty())
}

/// The identifier or `a::b` path that starts at a byte, or else the one character there.
fn token_at(line: &str, start: usize) -> Option<Range<usize>> {
    let start: usize = line.len() - line.get(start..)?.trim_start().len();
    let rest: &str = &line[start..];
    let path: &str = rest.split(|character| !is_identifier(character) && character != ':').next()?;
    let length: usize = match path.trim_end_matches(':').len() {
        0 => rest.chars().next()?.len_utf8(),
        length => length,
    };
    Some(start..start + length)
}

fn find_word(line: &str, word: &str) -> Option<Range<usize>> {
    // A Rust closure has no name, so its parameter list stands for it.
    if word == "|" {
        let mut bars = line.match_indices('|').map(|(offset, _)| offset);
        let first: usize = bars.next()?;
        return Some(first..bars.next().unwrap_or(first) + 1);
    }
    line.match_indices(word).map(|(start, _)| start..start + word.len()).find(|span| {
        let continues_left: bool =
            word.starts_with(is_identifier) && line[..span.start].ends_with(is_identifier);
        let continues_right: bool =
            word.ends_with(is_identifier) && line[span.end..].starts_with(is_identifier);
        !continues_left && !continues_right
    })
}

fn is_identifier(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}
