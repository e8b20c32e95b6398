//! The only module that knows ariadne. It draws the underlines and arrows of one line.
//!
//! The frame is ours, because ariadne numbers lines from the start of the text that it is given,
//! takes the heading's column from that text, and puts help before notes.

use std::cmp::Reverse;
use std::ops::Range;

use anstyle::AnsiColor;
use ariadne::{Color, Config, IndexType, Label, Report, ReportKind, Source};
use unicode_width::UnicodeWidthStr;

use crate::source::excerpt::{Line, Mark};
use crate::text::{bytes_within, printable, wrap};

/// Deeper indentation is cut to this, to leave room for the labels.
const MAX_INDENT: usize = 16;
/// A label is never wrapped narrower than this.
const MIN_MESSAGE_WIDTH: usize = 32;
/// Starts the second and later lines of a label. No printable text holds it.
const CONTINUATION: &str = "\0";

/// The rows for one line: its text, clipped to `width`, and then its labels.
pub(super) fn annotate(line: &Line, width: usize, color: Option<AnsiColor>) -> Vec<String> {
    let mut marks: Vec<&Mark> = line.marks.iter().collect();
    marks.sort_by_key(|mark| (mark.span.start, mark.span.end));
    let (text, spans): (String, Vec<Range<usize>>) = make_printable(&line.text, &marks);

    // Marks that are too far apart for one view of the line get a view each.
    let mut rows: Vec<String> = Vec::new();
    let mut first: usize = 0;
    while first < marks.len() {
        let view: Range<usize> = view_around(&text, &spans[first], width);
        let shown: usize = 1 + spans[first + 1..].iter().take_while(|span| span.end <= view.end).count();
        let prefix: &str = if text[..view.start].trim().is_empty() { "" } else { "…" };
        let suffix: &str = if view.end < text.len() { "…" } else { "" };
        let shift = |offset: usize| offset.min(view.end) - view.start + prefix.len();
        let placed: Vec<(Range<usize>, &Mark)> = (first..first + shown)
            .map(|index| (shift(spans[index].start)..shift(spans[index].end), marks[index]))
            .collect();
        rows.extend(draw(&format!("{prefix}{}{suffix}", &text[view.clone()]), placed, width, color));
        first += shown;
    }
    rows
}

/// Expands tabs and spells out control characters, moving the marks along.
fn make_printable(raw: &str, marks: &[&Mark]) -> (String, Vec<Range<usize>>) {
    let convert = |text: &str| printable(&text.replace('\t', "    ")).into_owned();
    let text: String = convert(raw).trim_end().to_owned();
    let moved = |offset: usize| convert(&raw[..offset]).len().min(text.len());
    let spans: Vec<Range<usize>> =
        marks.iter().map(|mark| moved(mark.span.start)..moved(mark.span.end)).collect();
    (text, spans)
}

/// The part of the line to show, so that `span` is in it and its label has room.
fn view_around(text: &str, span: &Range<usize>, width: usize) -> Range<usize> {
    let indent: usize = text.bytes().take(span.start).take_while(|&byte| byte == b' ').count();
    let mut start: usize = indent.saturating_sub(MAX_INDENT);
    if text[start..span.start].width() + MIN_MESSAGE_WIDTH > width {
        start = span.start - bytes_within(text[start..span.start].chars().rev(), width / 4);
    }
    start..start + bytes_within(text[start..].chars(), width - 2)
}

fn draw(
    text: &str,
    mut marks: Vec<(Range<usize>, &Mark)>,
    width: usize,
    color: Option<AnsiColor>,
) -> Vec<String> {
    // A long underline would push its label off the page.
    let room: usize = bytes_within(text.chars(), width.saturating_sub(MIN_MESSAGE_WIDTH));
    for (span, _) in &mut marks {
        let least: usize = span.start + bytes_within(text[span.start..].chars(), 12);
        span.end = span.end.min(room.max(least));
    }
    // From the right, so that no arrow crosses another.
    marks.sort_by_key(|(span, _)| Reverse(span.start + span.end));
    // Labels on the same text need arrows of their own.
    for index in 1..marks.len() {
        let previous: Range<usize> = marks[index - 1].0.clone();
        let span: &mut Range<usize> = &mut marks[index].0;
        if span.start == previous.start && span.end >= previous.end {
            let half: usize = text[previous].width().div_ceil(2);
            span.end = span.end.min(span.start + bytes_within(text[span.start..].chars(), half.max(2)));
        }
    }
    let message_column: usize = marks.iter().map(|(span, _)| text[..span.end].width()).max().unwrap_or(0) + 3;
    let message_width: usize = width.saturating_sub(message_column).max(MIN_MESSAGE_WIDTH - 3);
    let line_break: String = format!("\n{CONTINUATION}{:message_column$}", "");
    let labels = marks.iter().zip(0..).map(|((span, mark), order)| {
        let message: String = wrap(&mark.message, message_width).join(&line_break);
        let label: Label = Label::new(span.clone()).with_message(message).with_order(order);
        match color {
            None => label,
            Some(AnsiColor::Red) if mark.is_primary => label.with_color(Color::Red),
            Some(AnsiColor::Yellow) if mark.is_primary => label.with_color(Color::Yellow),
            Some(_) if mark.is_primary => label.with_color(Color::Cyan),
            Some(_) => label.with_color(Color::BrightBlue),
        }
    });
    // The labels keep their colours because they are added first; the frame stays plain, to be cut off.
    let report: Report<'_> = Report::build(ReportKind::Advice, 0..0)
        .with_labels(labels)
        .with_config(Config::new().with_color(false).with_index_type(IndexType::Byte))
        .finish();
    let mut drawn: Vec<u8> = Vec::new();
    // Writing to memory cannot fail.
    let _ = report.write(Source::from(text), &mut drawn);
    (String::from_utf8_lossy(&drawn).lines())
        .filter_map(|row| row.strip_prefix(CONTINUATION).or_else(|| Some(row.split_once("│ ")?.1)))
        .map(|row| row.trim_end().to_owned())
        .filter(|row| !row.is_empty())
        .collect()
}
