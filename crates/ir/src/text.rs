//! Reads textual IR.
//!
//! A large file is cut into parts at lines that start a top-level entity. The parts are parsed in
//! parallel, each with tables of its own, and then linked in order. What the summary
//! leaves out is left to [`code`], for when it is asked for.

mod attributes;
mod body;
mod call;
mod code;
mod keywords;
mod lexer;
mod link;
mod metadata;
mod parser;
mod toplevel;
mod types;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rayon::prelude::*;

use self::keywords::Class;
use self::lexer::{Kind, Lexer, Token};
use self::parser::{Fault, Parser, Part};
use crate::{Error, Module};

/// About how many bytes one thread parses at a time.
const PART_SIZE: usize = 1 << 20;

/// Decodes a text file: UTF-8, or UTF-16 of either byte order, with or without a byte order mark.
/// What is not valid becomes U+FFFD. Line ends stay as they are.
#[must_use]
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    // A byte order mark overrides this choice.
    let unmarked: &'static Encoding = match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    };
    unmarked.decode(bytes).0
}

/// Whether text starts as IR does; `None` if it ends before that shows.
pub(crate) fn starts_like_ir(text: &[u8]) -> Option<bool> {
    if text.starts_with(b"; ModuleID = ") {
        return Some(true);
    }
    let mut lexer: Lexer<'_> = Lexer::new(text, 0);
    let [first, second, third]: [Token<'_>; 3] = std::array::from_fn(|_| lexer.next());
    if matches!(first.word(), b"define" | b"declare") {
        // Shell, make and TypeScript start with these words too, but name no `@function(`.
        let mut lexer: Lexer<'_> = Lexer::new(text, second.start);
        let mut previous: Kind = Kind::Word;
        for _ in 0..200 {
            let token: Token<'_> = lexer.next();
            match (previous, token.kind) {
                (_, Kind::End) => return None,
                (Kind::Global, kind) => return Some(kind == Kind::Punct(b'(')),
                (_, Kind::Invalid | Kind::Punct(b'=')) => break,
                _ => previous = token.kind,
            }
        }
        return Some(false);
    }
    let assigned: bool = second.kind == Kind::Punct(b'=');
    let is_ir: bool = match first.kind {
        Kind::Word => match first.text {
            b"source_filename" => assigned && third.kind == Kind::String,
            b"target" => matches!(second.word(), b"triple" | b"datalayout"),
            b"module" => second.word() == b"asm",
            b"attributes" => second.kind == Kind::Group,
            _ => return Some(false),
        },
        Kind::Global => assigned && keywords::class(third.word()) == Class::Header,
        Kind::Local => assigned && third.word() == b"type",
        Kind::Comdat => assigned && third.word() == b"comdat",
        Kind::Meta => {
            assigned && (matches!(third.kind, Kind::Meta | Kind::Punct(b'!')) || third.word() == b"distinct")
        }
        Kind::End => false,
        _ => return Some(false),
    };
    (is_ir || lexer.next().kind != Kind::End).then_some(is_ir)
}

/// The bytes as UTF-8 without a byte order mark, and without colours if they start with some.
pub(crate) fn to_utf8(bytes: Bytes) -> Bytes {
    let text: Bytes = match decode_text(&bytes) {
        Cow::Borrowed(text) => bytes.slice_ref(text.as_bytes()),
        Cow::Owned(text) => text.into(),
    };
    if starts_like_ir(&text) == Some(true) { text } else { without_colours(&text).unwrap_or(text) }
}

/// `None` if there are none. LLVM prints no escape character, but a highlighter does.
fn without_colours(text: &[u8]) -> Option<Bytes> {
    memchr::memmem::find(text, b"\x1B[").map(|_| anstream::adapter::strip_bytes(text).into_vec().into())
}

/// The strings of `@llvm.embedded.object` and its numbered twins, which LLVM prints before any function.
pub(crate) fn embedded_objects(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let globals: &[u8] = &text[..memchr::memmem::find(text, b"\ndefine ").unwrap_or(text.len())];
    memchr::memmem::find_iter(globals, b"\n@llvm.embedded.object").filter_map(move |newline| {
        let line: &[u8] = globals[newline + 1..].split(|&byte| byte == b'\n').next()?;
        Some(lexer::unescape(line.split(|&byte| byte == b'"').nth(1)?).into_owned())
    })
}

pub(crate) fn read(text: &Bytes) -> Result<Module, Error> {
    let read = |text: &Bytes| {
        parse(text, PART_SIZE)
            .and_then(|parts| link::link(text, parts))
            .map_err(|fault| fault.into_error(text))
    };
    // Only a failure pays for the search.
    read(text).or_else(|error| without_colours(text).map_or(Err(error), |plain| read(&plain)))
}

fn parse(text: &[u8], part_size: usize) -> Result<Vec<Part<'_>>, Fault> {
    let parse_range = |range: Range<usize>| Parser::new(&text[..range.end], range.start).parse();
    let ranges: Vec<Range<usize>> = split(text, part_size);
    if ranges.len() > 1 {
        // A cut can fall inside a string or a comment, so only a parse of the whole can blame the file.
        if let Ok(parts) = ranges.into_par_iter().map(parse_range).collect() {
            return Ok(parts);
        }
    }
    Ok(vec![parse_range(0..text.len())?])
}

fn split(text: &[u8], part_size: usize) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut start: usize = 0;
    while let Some(rest) = text.get(start + part_size..) {
        let starts_entity = |&newline: &usize| {
            let line: &[u8] = &rest[newline + 1..];
            line.starts_with(b"define ") || line.starts_with(b"declare ") || metadata::starts_node(line)
        };
        let Some(newline) = memchr::memchr_iter(b'\n', rest).find(starts_entity) else { break };
        let end: usize = start + part_size + newline + 1;
        ranges.push(start..end);
        start = end;
    }
    ranges.push(start..text.len());
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_split_gives_the_same_summary() {
        let cut_in_string = "@s = global [10 x i8] c\"\ndefine x \"\ndefine void @f() { ret void }\n";
        for source in [
            include_str!("../tests/data/program-19.ll"),
            include_str!("../tests/data/instructions.ll"),
            cut_in_string,
        ] {
            let text = Bytes::from(source);
            let dump = |size| link::link(&text, parse(&text, size).unwrap()).unwrap().dump().to_string();
            for size in [1, 100, 1000] {
                assert_eq!(dump(size), dump(PART_SIZE));
            }
        }
    }
}
