//! Splits textual IR into tokens.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or a primitive type.
    Word,
    /// An integer or floating-point literal.
    Number,
    /// `"text"`.
    String,
    /// `@name`.
    Global,
    /// `%name`.
    Local,
    /// `name:`, which is also how a metadata field starts.
    Label,
    /// `!name` or `!0`.
    Meta,
    /// `#0`, or a debug record such as `#dbg_value`.
    Group,
    /// `$name`.
    Comdat,
    Punct(u8),
    Invalid,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// Without its sigil, quotes or colon, but with its escapes.
    pub(super) text: &'a [u8],
    pub(super) start: usize,
    pub(super) quoted: bool,
    pub(super) starts_line: bool,
}

/// The name of a value, a block or a type. `%0` and `%"0"` differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(&'a [u8]),
}

impl<'a> Token<'a> {
    /// The text of a word, or nothing.
    #[inline]
    pub(super) fn word(&self) -> &'a [u8] {
        if self.kind == Kind::Word { self.text } else { &[] }
    }

    /// The value of an unsigned literal, such as `16` or `u0x10`.
    #[inline]
    pub(super) fn unsigned(&self) -> Option<u64> {
        match self.kind {
            Kind::Number => number(self.text),
            _ => u64::from_str_radix(str::from_utf8(self.word().strip_prefix(b"u0x")?).ok()?, 16).ok(),
        }
    }

    #[inline]
    pub(super) fn name(&self) -> Name<'a> {
        match number(self.text).and_then(|number| u32::try_from(number).ok()) {
            Some(number) if !self.quoted => Name::Number(number),
            _ => Name::Text(self.text),
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Lexer<'a> {
    pub(super) text: &'a [u8],
    pub(super) position: usize,
    /// No label starts before this offset, so a long run of tokens without spaces is scanned once.
    no_label_until: usize,
}

/// The bytes that keywords are made of.
static IN_WORD: [bool; 256] = alphanumeric_or(b"_");
/// The bytes that names and labels are made of.
static IN_NAME: [bool; 256] = alphanumeric_or(b"-$._\\");

const fn alphanumeric_or(others: &[u8]) -> [bool; 256] {
    let mut table: [bool; 256] = [false; 256];
    let mut index: usize = 0;
    while index < 128 {
        table[index] |= (index as u8).is_ascii_alphanumeric();
        if index < others.len() {
            table[others[index] as usize] = true;
        }
        index += 1;
    }
    table
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8], position: usize) -> Self {
        Self { text, position, no_label_until: 0 }
    }

    #[inline]
    pub(super) fn next(&mut self) -> Token<'a> {
        let text: &'a [u8] = self.text;
        let mut start: usize = self.position;
        let mut starts_line: bool = false;
        let first: u8 = loop {
            match text.get(start) {
                Some(b' ' | b'\t' | b'\r') => start += 1,
                Some(b'\n') => (start, starts_line) = (start + 1, true),
                Some(b';') => {
                    start = memchr::memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |n| start + n)
                }
                Some(b'/') if text.get(start + 1) == Some(&b'*') => {
                    let Some(length) = memchr::memmem::find(&text[start + 2..], b"*/") else { break b'/' };
                    start += length + 4;
                }
                Some(&byte) => break byte,
                None => {
                    self.position = text.len();
                    return Token {
                        kind: Kind::End,
                        text: &[],
                        start: text.len(),
                        quoted: false,
                        starts_line,
                    };
                }
            }
        };
        let after_spaces = || run_end(text, start + 1, |&byte| byte == b' ');
        let (mut kind, from): (Kind, usize) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => (Kind::Word, start),
            b'0'..=b'9' | b'-' => (Kind::Number, start),
            b'+' => (Kind::Number, start + 1),
            b'"' => (Kind::String, start),
            b'%' => (Kind::Local, start + 1),
            b'@' => (Kind::Global, start + 1),
            b'#' => (Kind::Group, after_spaces()),
            b'$' => (Kind::Comdat, start + 1),
            b'!' if in_name(text.get(start + 1)) => (Kind::Meta, start + 1),
            b'!' if text.get(after_spaces()).is_some_and(u8::is_ascii_digit) => (Kind::Meta, after_spaces()),
            _ => {
                let kind: Kind = match first {
                    b'=' | b',' | b'*' | b'!' | b'|' | b':' | b'^' => Kind::Punct(first),
                    b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => Kind::Punct(first),
                    _ => Kind::Invalid,
                };
                self.position = start + 1;
                return Token { kind, text: &text[start..=start], start, quoted: false, starts_line };
            }
        };
        let quoted: bool = text.get(from) == Some(&b'"');
        let mut end: usize = from;
        let mut content: &'a [u8] = &[];
        if !quoted {
            end += unquoted_length(kind, &text[from..]);
            if matches!(kind, Kind::Word | Kind::Number) && in_name(text.get(end)) {
                end = self.label_end(end).unwrap_or(end);
            }
            content = &text[from..end];
        } else if let Some(length) = memchr::memchr(b'"', &text[from + 1..]) {
            content = &text[from + 1..from + 1 + length];
            end = from + length + 2;
        } else {
            (kind, end) = (Kind::Invalid, text.len());
        }
        if text.get(end) == Some(&b':')
            && matches!(kind, Kind::Word | Kind::Number | Kind::String | Kind::Comdat)
        {
            if kind == Kind::Comdat {
                content = &text[start..end];
            }
            (kind, end) = (Kind::Label, end + 1);
        }
        self.position = end;
        Token { kind, text: content, start, quoted, starts_line }
    }

    /// Where the `:` is, if the bytes of a name lead to one. A label may hold what would end another token.
    #[cold]
    fn label_end(&mut self, from: usize) -> Option<usize> {
        if from < self.no_label_until {
            return None;
        }
        let end: usize = run_end(self.text, from, |byte| in_name(Some(byte)));
        if self.text.get(end) == Some(&b':') {
            return Some(end);
        }
        self.no_label_until = end;
        None
    }
}

#[inline(always)]
fn in_name(byte: Option<&u8>) -> bool {
    byte.is_some_and(|&byte| IN_NAME[usize::from(byte)])
}

/// Where the bytes that pass the test end.
#[inline(always)]
fn run_end(text: &[u8], mut at: usize, test: impl Fn(&u8) -> bool) -> usize {
    while text.get(at).is_some_and(&test) {
        at += 1;
    }
    at
}

/// A token ends where its own spelling does, so `i16-1` and `8x` are two each.
#[inline(always)]
fn unquoted_length(kind: Kind, text: &[u8]) -> usize {
    match (kind, text) {
        (Kind::Word, [b'i' | b'b', b'0'..=b'9', ..]) => run_end(text, 2, u8::is_ascii_digit),
        (Kind::Word, [b'.', ..]) => run_end(text, 1, |&byte| byte == b'.'),
        (Kind::Word, _) => run_end(text, 1, |&byte| IN_WORD[usize::from(byte)]),
        (Kind::Number, _) => number_length(text),
        (Kind::Local | Kind::Global | Kind::Group | Kind::Meta, [b'0'..=b'9', ..]) => {
            run_end(text, 1, u8::is_ascii_digit)
        }
        _ => run_end(text, 0, |byte| in_name(Some(byte))),
    }
}

#[inline(always)]
fn number_length(text: &[u8]) -> usize {
    let start: usize = usize::from(text.first() == Some(&b'-'));
    let digits: usize = run_end(text, start, u8::is_ascii_digit);
    let (end, exponent): (usize, u8) = match (&text[start..digits], &text[digits..]) {
        // As in `-inf`.
        ([], _) => return run_end(text, start, u8::is_ascii_alphanumeric),
        // A letter after `0x` names the type of a float.
        (b"0", [b'x', b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'f', ..]) => {
            (run_end(text, digits + 2, |byte| byte.is_ascii_hexdigit() || *byte == b'.'), b'p')
        }
        (_, [b'.', ..]) => (run_end(text, digits + 1, u8::is_ascii_digit), b'e'),
        _ => return digits,
    };
    match &text[end..] {
        [letter, b'0'..=b'9', ..] | [letter, b'+' | b'-', b'0'..=b'9', ..]
            if letter.eq_ignore_ascii_case(&exponent) =>
        {
            run_end(text, end + 2, u8::is_ascii_digit)
        }
        _ => end,
    }
}

/// An unsigned decimal number.
#[inline]
pub(super) fn number(digits: &[u8]) -> Option<u64> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0_u64, |value, &digit| {
        digit.is_ascii_digit().then_some(())?;
        value.checked_mul(10)?.checked_add(u64::from(digit - b'0'))
    })
}

/// Undoes `\XX` and `\\`.
pub(super) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let hex = |index: usize| char::from(*text.get(index)?).to_digit(16);
    let mut bytes: Vec<u8> = Vec::with_capacity(text.len());
    let mut index: usize = 0;
    while let Some(&byte) = text.get(index) {
        let (byte, length): (u8, usize) = match (byte, hex(index + 1), hex(index + 2)) {
            (b'\\', Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
            (b'\\', ..) if text.get(index + 1) == Some(&b'\\') => (b'\\', 2),
            _ => (byte, 1),
        };
        bytes.push(byte);
        index += length;
    }
    Cow::Owned(bytes)
}
