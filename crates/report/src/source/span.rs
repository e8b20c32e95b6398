//! From a location, and the word of its label, to a range of the user's source.

use std::ops::Range;
use std::rc::Rc;

use crate::{Finding, Location, SourceFile, Sources};

/// How far below a function's recorded line its name may be, past attributes and a return type.
const NAME_SEARCH_LINES: u32 = 6;

/// What to underline.
pub(crate) struct Span {
    pub file: Rc<SourceFile>,
    pub line: u32,
    /// Of that line, on character boundaries.
    pub bytes: Range<usize>,
    /// Neither a token nor a name was found.
    pub is_whole_line: bool,
}

impl Sources {
    /// Many projects have a `src/lib.rs`, so a file that was guessed must hold a function that the labels name.
    pub(crate) fn file_of(&mut self, at: &Location, finding: &Finding) -> Option<Rc<SourceFile>> {
        let file: Rc<SourceFile> = self.find(at, &finding.module)?;
        let mut names = (finding.labels.iter())
            .filter_map(|label| label.location.as_ref().zip(label.word.as_deref()))
            .filter(|(other, _)| other.file == at.file && other.column == 0)
            .peekable();
        let is_plausible: bool = names.peek().is_none()
            || names.any(|(other, word)| find_name(&file, other.line, word).is_some())
            || !Sources::has_moved(at);
        is_plausible.then_some(file)
    }

    /// Whether the finding's call has a place, in a file that was not found.
    pub(crate) fn lacks_call_of(&mut self, finding: &Finding) -> bool {
        let call: Option<&Location> = finding.labels.first().and_then(|label| label.location.as_ref());
        call.is_some_and(|at| self.file_of(at, finding).is_none())
    }

    /// `None` without the file, or when it has no such place, as after an edit.
    pub(crate) fn span(&mut self, at: &Location, word: Option<&str>, finding: &Finding) -> Option<Span> {
        let file: Rc<SourceFile> = self.file_of(at, finding)?;
        let text: &str = file.line(at.line)?;
        let exact: Option<(u32, Range<usize>)> = match at.column as usize {
            0 => word.and_then(|word| find_name(&file, at.line, word)),
            // Clang places the end of a pragma's work just past its last character.
            column if column == text.len() + 1 => None,
            column => Some((at.line, token_at(text, column - 1)?)),
        };
        let whole: Range<usize> = text.len() - text.trim_start().len()..text.trim_end().len();
        let is_whole_line: bool = exact.is_none();
        let (line, bytes): (u32, Range<usize>) = exact.unwrap_or((at.line, whole));
        (!bytes.is_empty()).then_some(Span { file, line, bytes, is_whole_line })
    }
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
