//! The YAML that LLVM writes, a line at a time.
//!
//! Records run to gigabytes, mostly from other passes, and a YAML library would build every one of
//! them. LLVM's writer uses little of the language: one key to a line, and flow mappings for places.

use std::borrow::Cow;

use crate::record::{self, Record};
use crate::{Entry, Error, text};

/// No place is longer, however it is wrapped.
const MAX_PLACE: usize = 16 << 10;

/// The document being read.
#[derive(Default)]
pub(crate) struct Document {
    state: State,
    /// The line that opened it.
    number: u64,
    /// How many words a CI runner puts before each line.
    prefix_words: usize,
    record: Record,
    /// The remark's `DebugLoc` so far.
    place: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Closed,
    /// Its pass is not known yet.
    Opened,
    /// It is not the inliner's.
    Foreign,
    Header,
    Place,
    Arguments,
}

impl Document {
    /// The quick way past most lines of a record.
    #[inline]
    pub(crate) fn skips(&self, line: &[u8]) -> bool {
        self.state == State::Foreign
            && self.prefix_words == 0
            && (line.starts_with(b"  ") || is_header_key(line))
    }

    /// Starts a document, if the `--- !` at `at` is the header of one.
    pub(crate) fn opens(&mut self, line: &[u8], at: usize, number: u64) -> bool {
        let kind: &[u8] = line[at + "--- !".len()..].trim_ascii_end();
        self.state = match kind {
            b"Passed" | b"Missed" => State::Opened,
            _ if kind.starts_with(b"Analysis") || kind == b"Failure" => State::Foreign,
            _ => return false,
        };
        let prefix: &[u8] = line[..at].strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line[..at]);
        self.prefix_words = prefix.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count();
        self.number = number;
        self.record.start(kind == b"Passed");
        true
    }

    /// Reads a line of the open document. One that is none of its own closes it.
    pub(crate) fn takes(&mut self, line: &[u8], each: &mut dyn FnMut(Entry<'_>)) -> Result<bool, Error> {
        if self.state == State::Closed {
            return Ok(false);
        }
        let line: &[u8] = without_words(line, self.prefix_words).trim_ascii_end();
        let is_nested: bool = line.first().is_none_or(u8::is_ascii_whitespace) || line.starts_with(b"- ");
        if !is_nested && !is_header_key(line) && !line.starts_with(b"#") {
            self.close(each);
            return Ok(line == b"...");
        }
        let line: &[u8] = line.trim_ascii_start();
        match self.state {
            State::Closed | State::Foreign => {}
            State::Place => self.add_to_place(line),
            State::Arguments => {
                if let Some((key, value)) = line.strip_prefix(b"- ").and_then(key_and_value) {
                    self.record.argument(key, &scalar(&text(value)).0);
                }
            }
            State::Opened | State::Header => self.header(line)?,
        }
        Ok(true)
    }

    fn header(&mut self, line: &[u8]) -> Result<(), Error> {
        match key_and_value(line) {
            Some((b"Pass", pass)) if pass.first().is_some_and(u8::is_ascii_digit) => {
                return Err(Error::Record(
                    "the record keeps its strings in another file; save it with -fsave-optimization-record=yaml"
                        .to_owned(),
                ));
            }
            Some((b"Pass", pass)) => {
                let is_ours: bool = record::is_inliner(scalar(&text(pass)).0.as_bytes());
                self.state = if is_ours { State::Header } else { State::Foreign };
            }
            Some((b"DebugLoc", place)) if self.state == State::Header => {
                self.place.clear();
                self.add_to_place(place);
            }
            Some((b"Hotness", count)) => self.record.hotness = text(count).parse().ok(),
            Some((b"Args", _)) if self.state == State::Header => self.state = State::Arguments,
            _ => {}
        }
        Ok(())
    }

    /// The writer wraps a place after a long path.
    fn add_to_place(&mut self, line: &[u8]) {
        self.place.push_str(&text(line));
        if !line.ends_with(b"}") && self.place.len() < MAX_PLACE {
            self.state = State::Place;
            return;
        }
        self.state = State::Header;
        let Some((_, rest)) = self.place.split_once("File:") else { return };
        let (file, rest): (Cow<'_, str>, &str) = match rest.trim_start() {
            quoted if quoted.starts_with(['\'', '"']) => scalar(quoted),
            plain => {
                let end: usize = plain.rfind("Line:").unwrap_or(0);
                (plain[..end].trim_end_matches([' ', ',']).into(), &plain[end..])
            }
        };
        let number = |key: &str| -> Option<u32> {
            rest.split_once(key)?.1.split([',', '}']).next()?.trim().parse().ok()
        };
        (*file).clone_into(&mut self.record.file);
        (self.record.line, self.record.column) =
            (number("Line:").unwrap_or(0), number("Column:").unwrap_or(0));
    }

    pub(crate) fn close(&mut self, each: &mut dyn FnMut(Entry<'_>)) {
        if let State::Header | State::Place | State::Arguments = std::mem::take(&mut self.state) {
            self.record.finish(self.number, each);
        }
    }
}

fn is_header_key(line: &[u8]) -> bool {
    let keys: [&[u8]; 6] = [b"Pass:", b"Name:", b"DebugLoc:", b"Function:", b"Args:", b"Hotness:"];
    keys.iter().any(|key| line.starts_with(key))
}

fn without_words(mut line: &[u8], words: usize) -> &[u8] {
    for _ in 0..words {
        line = line.trim_ascii_start();
        let Some(end) = line.iter().position(u8::is_ascii_whitespace) else { return &[] };
        line = &line[end + 1..];
    }
    line
}

fn key_and_value(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon: usize = line.iter().position(|&byte| byte == b':')?;
    Some((&line[..colon], line[colon + 1..].trim_ascii_start()))
}

/// The value of the scalar at the start of `text`, and what follows it.
fn scalar(text: &str) -> (Cow<'_, str>, &str) {
    if let Some(inside) = text.strip_prefix('"') {
        return double_quoted(inside);
    }
    let Some(inside) = text.strip_prefix('\'') else {
        let comment: Option<usize> =
            memchr::memchr(b'#', text.as_bytes()).filter(|&at| text[..at].ends_with(' '));
        return (text[..comment.unwrap_or(text.len())].trim_end().into(), "");
    };
    let (bytes, mut end): (&[u8], usize) = (inside.as_bytes(), 0);
    while end < bytes.len() && (bytes[end] != b'\'' || bytes.get(end + 1) == Some(&b'\'')) {
        end += if bytes[end] == b'\'' { 2 } else { 1 };
    }
    let (value, rest): (&str, &str) = inside.split_at(end);
    (if value.contains('\'') { value.replace("''", "'").into() } else { value.into() }, rest)
}

fn double_quoted(inside: &str) -> (Cow<'_, str>, &str) {
    let mut value: String = String::new();
    let mut rest: std::str::Chars<'_> = inside.chars();
    while let Some(c) = rest.next().filter(|&c| c != '"') {
        if c != '\\' {
            value.push(c);
            continue;
        }
        let escape: char = rest.next().unwrap_or(c);
        let digits: usize = match escape {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => 0,
        };
        let code: String = rest.by_ref().take(digits).collect();
        value.push(match escape {
            _ if digits > 0 => (u32::from_str_radix(&code, 16).ok().and_then(char::from_u32))
                .unwrap_or(char::REPLACEMENT_CHARACTER),
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            'a' => '\x07',
            'b' => '\x08',
            'v' => '\x0B',
            'f' => '\x0C',
            'e' => '\x1B',
            'N' => '\u{85}',
            '_' => '\u{A0}',
            'L' => '\u{2028}',
            'P' => '\u{2029}',
            other => other,
        });
    }
    (value.into(), rest.as_str())
}
