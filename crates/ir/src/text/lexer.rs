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
}

/// The bytes that names, words and numbers are made of.
static IN_NAME: [bool; 256] = {
    let mut table: [bool; 256] = [false; 256];
    let mut byte: u8 = 0;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_' | b'\\');
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8], position: usize) -> Self {
        Self { text, position }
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
        let (mut kind, from): (Kind, usize) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => (Kind::Word, start),
            b'0'..=b'9' | b'-' => (Kind::Number, start),
            b'+' => (Kind::Number, start + 1),
            b'"' => (Kind::String, start),
            b'%' => (Kind::Local, start + 1),
            b'@' => (Kind::Global, start + 1),
            b'#' => (Kind::Group, start + 1),
            b'$' => (Kind::Comdat, start + 1),
            b'!' if text.get(start + 1).is_some_and(|&byte| IN_NAME[usize::from(byte)]) => {
                (Kind::Meta, start + 1)
            }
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
            while text
                .get(end)
                .is_some_and(|&byte| IN_NAME[usize::from(byte)] || (byte == b'+' && kind == Kind::Number))
            {
                end += 1;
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
