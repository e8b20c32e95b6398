//! Finds the remarks among the lines of a log: as sentences, inside JSON, or as YAML documents.

use std::borrow::Cow;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::lines::Lines;
use crate::sentence::{self, Reading};
use crate::yaml::Document;
use crate::{Entry, Error, text};

const ESCAPE: u8 = 0x1B;
const NO_BREAK_SPACE: &str = "\u{A0}";

pub(crate) fn read(lines: &mut Lines<'_>, each: &mut dyn FnMut(Entry<'_>)) -> Result<(), Error> {
    // Every wording has "inline", "Inline" or "inlining".
    let (inline, header): (Finder<'_>, Finder<'_>) = (Finder::new("nlin"), Finder::new("--- !"));
    let mut document: Document = Document::default();
    while let Some((number, line)) = lines.next()? {
        if document.skips(line) {
            continue;
        }
        let line: Cow<'_, [u8]> = plain(line);
        if document.takes(&line, each)?
            || header.find(&line).is_some_and(|at| document.opens(&line, at, number))
        {
            continue;
        }
        if inline.find(&line).is_some() {
            message(&text(&line), number, each);
        }
    }
    document.close(each);
    Ok(())
}

/// A line without colour codes, or the no-break spaces that copying it from a web page leaves.
fn plain(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(ESCAPE, NO_BREAK_SPACE.as_bytes()[1], line).is_none() {
        return line.into();
    }
    let text: String = anstream::adapter::strip_str(&text(line)).to_string();
    text.replace(NO_BREAK_SPACE, " ").into_bytes().into()
}

fn message(line: &str, number: u64, each: &mut dyn FnMut(Entry<'_>)) {
    let Some(start) = line.find("{\"") else { return sentences(line, number, each) };
    let Ok(json) = serde_json::from_str::<Value>(&line[start..]) else {
        if sentence::has_clang_tag(line) && !line.starts_with('{') {
            sentences(line, number, each);
        } else if sentence::is_suspect(line) {
            each(Entry::Unreadable { line: number, text: line });
        }
        return;
    };
    // Cargo wraps rustc's diagnostic, whose rendered form includes what the linker said.
    let keys: [&str; 5] = ["/message/rendered", "/message/message", "/rendered", "/message", "/log"];
    match keys.iter().find_map(|key| json.pointer(key)?.as_str()) {
        Some(text) => {
            let text: String = anstream::adapter::strip_str(text).to_string();
            text.lines().for_each(|line| sentences(line, number, each));
        }
        None if sentence::is_suspect(line) => each(Entry::Unreadable { line: number, text: line }),
        None => {}
    }
}

/// Compilers that run side by side can put several remarks on one line.
fn sentences(line: &str, number: u64, each: &mut dyn FnMut(Entry<'_>)) {
    if is_quoted_source(line) && !sentence::has_clang_tag(line) {
        return;
    }
    for part in line.split_inclusive("inline]") {
        match sentence::read(part) {
            Reading::Remark(remark) => each(Entry::Remark(remark)),
            Reading::Unreadable => each(Entry::Unreadable { line: number, text: part.trim() }),
            Reading::Other => {}
        }
    }
}

/// Whether a line is the compiler's echo of a source line, as in `  12 | code`.
fn is_quoted_source(line: &str) -> bool {
    let digits: &str = line.trim_start();
    let rest: &str = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < digits.len() && rest.starts_with(" | ")
}
