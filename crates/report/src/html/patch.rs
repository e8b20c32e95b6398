//! The edits of a fix, as the lines that they remove and add.

use std::collections::HashSet;

use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use super::code::without_tabs;
use crate::source::edited::PlacedEdit;
use crate::{Fix, Report, SourceFile, Sources};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT_LINES: u32 = 1;
/// Each file that is edited has to be parsed, with its headers.
const MAX_PATCHED_FILES: usize = 50;
const MAX_PATCHED_FINDINGS: usize = 2000;

/// For how many of a report's first findings the page shows the [edits](Fix::edits), which are slow to make.
#[must_use]
pub fn patched_findings(report: &Report) -> usize {
    let mut files: HashSet<(&str, &str)> = HashSet::new();
    (report.findings.iter().take(MAX_PATCHED_FINDINGS))
        .take_while(|finding| {
            let functions = finding.fixes.iter().flat_map(|fix| &fix.changes).map(|change| &change.function);
            let had_room: bool = files.len() <= MAX_PATCHED_FILES;
            files.extend(functions.map(|function| (&*function.directory, &*function.file)));
            had_room
        })
        .count()
}

/// One hunk for each run of edits whose context would touch.
pub(super) fn of(fix: &Fix, sources: &mut Sources) -> Vec<Value> {
    let are_near = |a: &PlacedEdit<'_>, b: &PlacedEdit<'_>| {
        a.edit.file == b.edit.file && b.start.line <= a.end.line + 2 * CONTEXT_LINES + 1
    };
    sources.place_edits(fix).chunk_by(are_near).map(hunk).collect::<Option<_>>().unwrap_or_default()
}

/// `None` when the edits overlap or are out of order.
fn hunk(edits: &[PlacedEdit<'_>]) -> Option<Value> {
    let file: &SourceFile = &edits.first()?.file;
    let first_line: u32 = edits.first()?.start.line.saturating_sub(CONTEXT_LINES).max(1);
    let (start, old): (usize, &str) =
        (file.offset_of(first_line), file.lines(first_line..=edits.last()?.end.line + CONTEXT_LINES));
    let (mut new, mut copied): (String, usize) = (String::new(), 0);
    for PlacedEdit { edit, start: from, end: to, .. } in edits {
        new += old.get(copied..(file.offset_of(from.line) + from.before.len()).checked_sub(start)?)?;
        new += &edit.text;
        copied = (file.offset_of(to.line) + to.before.len()).checked_sub(start)?;
    }
    new += old.get(copied..)?;
    let diff: TextDiff<'_, '_, '_, str> = TextDiff::from_lines(old, &new);
    let lines = diff.iter_all_changes().map(|change| {
        let sign: &str = match change.tag() {
            ChangeTag::Equal => " ",
            ChangeTag::Delete => "-",
            ChangeTag::Insert => "+",
        };
        let number: Option<usize> = change.old_index().map(|index| index + first_line as usize);
        json!({"sign": sign, "number": number, "text": without_tabs(change.value().trim_end())})
    });
    Some(json!({"file": file.name(), "lines": lines.collect::<Vec<Value>>()}))
}
