//! A finding's labelled lines, as the page quotes them.

use std::ops::Range;

use serde_json::{Value, json};

use crate::source::excerpt::{self, Line, Mark};
use crate::text::bytes_within;
use crate::{Finding, Sources};

/// The most columns of a line that are kept on each side of a mark.
const MAX_BESIDE_MARK: usize = 160;

/// The heading of each excerpt, followed by its lines.
pub(super) fn of(finding: &Finding, sources: &mut Sources) -> Vec<Value> {
    let mut parts: Vec<Value> = Vec::new();
    for excerpt in excerpt::of(finding, sources).iter().filter(|excerpt| !excerpt.lines.is_empty()) {
        parts.push(json!({"heading": excerpt.heading}));
        parts.extend(excerpt.lines.iter().flat_map(copies));
    }
    parts
}

/// A copy of the line for each range that is marked, so that no pointer has to cross a label.
fn copies(line: &Line) -> Vec<Value> {
    let mut marks: Vec<&Mark> = line.marks.iter().collect();
    marks.sort_by_key(|mark| (mark.span.start, mark.span.end));
    (marks.chunk_by(|a, b| a.span == b.span))
        .map(|marks| {
            json!({
                "number": line.number,
                "pieces": pieces(&line.text, marks[0].span.clone()),
                "labels": marks.iter().map(|mark| &*mark.message).collect::<Vec<&str>>(),
                "isCall": marks.iter().any(|mark| mark.is_primary),
            })
        })
        .collect()
}

/// The text before, in and after a span.
fn pieces(text: &str, span: Range<usize>) -> [String; 3] {
    let (before, after): (&str, &str) = (&text[..span.start], text[span.end..].trim_end());
    let first: usize = before.len() - bytes_within(before.chars().rev(), MAX_BESIDE_MARK);
    let last: usize = bytes_within(after.chars(), MAX_BESIDE_MARK);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    [[dots(first > 0), &before[first..]], [&text[span], ""], [&after[..last], dots(last < after.len())]]
        .map(|piece| without_tabs(&piece.concat()))
}

/// A tab would be spelled out, like any other control character.
pub(super) fn without_tabs(text: &str) -> String {
    text.replace('\t', "    ")
}
