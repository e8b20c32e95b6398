//! Splits a stream into lines without copying them.

use std::io::Read;

use super::error::Error;
use super::limits::{MAX_LINE, MAX_TEXT};

const CHUNK: u64 = 128 << 10;
const ESCAPE: u8 = 0x1B;

/// A line that is not blank, without colour codes or white space at its end.
#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    pub text: &'t [u8],
    pub number: u64,
    /// Whether a line feed ends it. Only the last one may have none.
    pub is_whole: bool,
}

impl Line<'_> {
    /// The error for a line that is not `expected`.
    #[cold]
    pub fn is_not(&self, expected: &str) -> Error {
        match self.is_whole {
            true => Error::Damaged(format!("line {} is not {expected}", self.number)),
            false => self.is_cut(),
        }
    }

    #[cold]
    pub fn is_cut(&self) -> Error {
        Error::Cut(format!("its last line, line {}, lacks its line feed", self.number))
    }
}

pub(super) struct Lines<'r> {
    input: &'r mut dyn Read,
    /// Whole lines, or the last one.
    buffer: Vec<u8>,
    /// What was read after them.
    rest: Vec<u8>,
    /// Where the last line given starts, and where the next one does.
    last: usize,
    next: usize,
    number: u64,
    size: u64,
}

impl<'r> Lines<'r> {
    pub fn new(input: &'r mut dyn Read) -> Self {
        Self { input, buffer: Vec::new(), rest: Vec::new(), last: 0, next: 0, number: 0, size: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Line<'_>>, Error> {
        loop {
            if self.next >= self.buffer.len() && !self.fill()? {
                return Ok(None);
            }
            let start: usize = self.next;
            let feed: Option<usize> = memchr::memchr(b'\n', &self.buffer[start..]);
            let end: usize = feed.map_or(self.buffer.len(), |offset| start + offset);
            (self.last, self.next, self.number) = (start, end + 1, self.number + 1);
            let length: usize = self.buffer[start..end].trim_ascii_end().len();
            if length > 0 {
                let text: &[u8] = &self.buffer[start..start + length];
                return Ok(Some(Line { text, number: self.number, is_whole: feed.is_some() }));
            }
        }
    }

    /// Has the line that was just given come again.
    pub fn put_back(&mut self) {
        (self.next, self.number) = (self.last, self.number - 1);
    }

    /// Some of the text after the line that was just given.
    pub fn ahead(&self) -> &[u8] {
        self.buffer.get(self.next..).unwrap_or_default()
    }

    /// Replaces the buffer with the lines that follow; false at the end of the input.
    #[cold]
    fn fill(&mut self) -> Result<bool, Error> {
        self.buffer.clear();
        self.buffer.append(&mut self.rest);
        self.next = 0;
        loop {
            let known: usize = self.buffer.len();
            let added: usize = self.input.take(CHUNK).read_to_end(&mut self.buffer)?;
            self.size += added as u64;
            if self.size > MAX_TEXT {
                return Err(Error::TooLarge(format!(
                    "it is larger than the limit of {} GiB",
                    MAX_TEXT >> 30
                )));
            }
            let new: &[u8] = &self.buffer[known..];
            if known + memchr::memchr(b'\n', new).unwrap_or(added) > MAX_LINE {
                let (line, limit): (u64, usize) = (self.number + 1, MAX_LINE >> 20);
                return Err(Error::TooLarge(format!("line {line} is longer than the limit of {limit} MiB")));
            }
            if let Some(feed) = memchr::memrchr(b'\n', new) {
                self.rest.extend(self.buffer.drain(known + feed + 1..));
                break;
            }
            if added == 0 {
                break;
            }
        }
        if memchr::memchr(ESCAPE, &self.buffer).is_some() {
            self.buffer = anstream::adapter::strip_bytes(&self.buffer).into_vec();
        }
        Ok(!self.buffer.is_empty() || !self.rest.is_empty())
    }
}

/// The value of a word that is all digits.
#[inline]
pub(super) fn decimal(word: &[u8]) -> Option<u64> {
    let digit = |value: u64, byte: &u8| {
        value.checked_mul(10)?.checked_add(byte.is_ascii_digit().then(|| u64::from(byte - b'0'))?)
    };
    word.iter().try_fold(0, digit).filter(|_| !word.is_empty())
}

/// The value of a word that is all hexadecimal digits.
#[inline]
pub(super) fn hexadecimal(word: &[u8]) -> Option<u64> {
    let digit = |value: u64, byte: &u8| Some(value << 4 | u64::from(char::from(*byte).to_digit(16)?));
    word.iter().try_fold(0, digit).filter(|_| (1..=16).contains(&word.len()))
}

/// `name` for `name+0x1c`.
pub(super) fn without_offset(symbol: &[u8]) -> &[u8] {
    let digits: usize = symbol.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    symbol[..symbol.len() - digits].strip_suffix(b"+0x").unwrap_or(symbol)
}

/// The first word of `text`, and what follows it.
#[inline]
pub(super) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text: &[u8] = text.trim_ascii_start();
    text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()))
}
