//! Collects edits by token, and leaves tidy white space around them.

use std::ops::Range;

use crate::Edit;
use crate::syntax::{Syntax, is_word_character};

const BLANKS: [char; 2] = [' ', '\t'];
const BOM: char = '\u{feff}';

#[derive(Debug)]
pub struct Patch<'a> {
    syntax: &'a Syntax,
    edits: Vec<Edit>,
    /// In bytes. What goes with each depends on its neighbours, so that is settled last.
    deletions: Vec<Range<usize>>,
}

impl<'a> Patch<'a> {
    pub fn new(syntax: &'a Syntax) -> Patch<'a> {
        Patch { syntax, edits: Vec::new(), deletions: Vec::new() }
    }

    pub fn replace(&mut self, bytes: Range<usize>, text: &str) {
        self.edits.push(Edit { bytes, text: text.to_owned() });
    }

    /// Puts words before a token, after any that were put there earlier.
    pub fn insert(&mut self, token: usize, words: &str) {
        let at: usize = self.syntax.tokens[token].bytes.start;
        let gap: &str = if self.syntax.text[..at].ends_with(is_word_character) { " " } else { "" };
        self.replace(at..at, &format!("{gap}{words} "));
    }

    /// Puts a line above a token that starts its own, and otherwise the words before it.
    pub fn insert_line(&mut self, token: usize, words: &str) {
        let at: usize = self.syntax.tokens[token].bytes.start;
        let line: Range<usize> = self.syntax.line_around(at);
        let indent: &str = self.syntax.text[line.start..at].trim_start_matches(BOM);
        if !indent.trim_matches(BLANKS).is_empty() {
            return self.insert(token, words);
        }
        // The last line may have no ending, so the nearest one counts.
        let above: &str = &self.syntax.text[..line.end];
        let is_crlf: bool = above.rfind('\n').is_some_and(|end| above[..end].ends_with('\r'));
        self.replace(at..at, &format!("{words}{}{indent}", if is_crlf { "\r\n" } else { "\n" }));
    }

    /// Takes out tokens, and their line if nothing else is on it.
    pub fn delete(&mut self, tokens: &Range<usize>) {
        self.deletions.push(self.syntax.bytes(tokens));
    }

    pub fn finish(mut self) -> Vec<Edit> {
        let text: &str = &self.syntax.text;
        self.deletions.sort_by_key(|bytes| bytes.start);
        self.deletions.dedup_by(|next, last| {
            let joins: bool =
                text.get(last.end..next.start).is_none_or(|gap| gap.trim_matches(BLANKS).is_empty());
            if joins {
                last.end = last.end.max(next.end);
            }
            joins
        });
        self.edits.extend(self.deletions.iter().map(|bytes| with_blanks(text, bytes)));
        self.edits.sort_by_key(|edit| edit.bytes.start);
        self.edits.dedup_by(|next, last| {
            let joins: bool = next.bytes.start <= last.bytes.end;
            if joins {
                last.bytes.end = last.bytes.end.max(next.bytes.end);
                last.text += &next.text;
            }
            joins
        });
        self.edits
    }
}

fn with_blanks(text: &str, bytes: &Range<usize>) -> Edit {
    let before: &str = text[..bytes.start].trim_end_matches(BLANKS);
    let after: &str = text[bytes.end..].trim_start_matches(BLANKS);
    let (start, end): (usize, usize) = (before.len(), text.len() - after.len());
    let ending: Option<usize> =
        ["\r\n", "\n"].iter().find(|ending| after.starts_with(**ending)).map(|it| it.len());
    let starts_line: bool = before.is_empty() || before.ends_with(['\n', BOM]);
    let (bytes, text): (Range<usize>, &str) = match ending {
        Some(length) if starts_line => (start..end + length, ""),
        Some(_) => (start..end, ""),
        None if starts_line => (bytes.start..end, ""),
        None if after.starts_with([';', ')', ',']) => (start..end, ""),
        None if start < bytes.start => (bytes.start..end, ""),
        None if end > bytes.end => (bytes.clone(), ""),
        None => (bytes.clone(), " "),
    };
    Edit { bytes, text: text.to_owned() }
}
