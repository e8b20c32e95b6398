//! Makes text from users' files safe and short enough for a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Longer names are shortened; JSON has them whole.
pub(crate) const MAX_NAME: usize = 72;
/// GitHub's runner obeys a line that starts with `::` and one of these, and `##[` anywhere in a line.
#[rustfmt::skip]
const WORKFLOW_COMMANDS: [&str; 12] = [
    "error", "warning", "notice", "debug", "group", "endgroup", "echo", "add-", "remove-", "save-", "set-", "stop-",
];

/// Spells out every character that could drive a terminal or a CI runner, start a line or reorder text.
#[must_use]
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_spelled = |(at, character): (usize, char)| match character {
        '[' => text[..at].ends_with("##"),
        ':' => starts_command(text, at),
        _ => is_unprintable(character),
    };
    if !text.char_indices().any(is_spelled) {
        return Cow::Borrowed(text);
    }
    let mut safe: String = String::with_capacity(text.len() + 8);
    for (at, character) in text.char_indices() {
        match character {
            _ if !is_spelled((at, character)) => safe.push(character),
            '[' | ':' => safe.extend(character.escape_unicode()),
            _ => safe.extend(character.escape_default()),
        }
    }
    Cow::Owned(safe)
}

/// Wrapping can bring any word to the start of a line. A path such as `::error::Kind` counts too.
fn starts_command(text: &str, at: usize) -> bool {
    let names = |rest: &str, command: &str| {
        let Some((name, after)) = rest.split_at_checked(command.len()) else { return false };
        name.eq_ignore_ascii_case(command)
            && (command.ends_with('-') || after.is_empty() || after.starts_with([':', ' ']))
    };
    text[..at].chars().next_back().is_none_or(char::is_whitespace)
        && text[at..]
            .strip_prefix("::")
            .is_some_and(|rest| WORKFLOW_COMMANDS.iter().any(|it| names(rest, it)))
}

/// Takes serde_json's output, and escapes what that leaves for a terminal or a CI runner to obey. Such
/// bytes occur only in strings, and each run of a string's plain characters comes in one write.
pub(crate) struct InertJson<W>(pub(crate) W);

impl<W: Write> Write for InertJson<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        // Without an early exit, this becomes vector code.
        if !bytes.iter().fold(false, |found, &byte| found | (byte >= 0x7F) | (byte == b'#')) {
            return self.0.write_all(bytes);
        }
        let mut start: usize = 0;
        for (at, &byte) in bytes.iter().enumerate() {
            let first: usize = match byte {
                0x7F => at,
                0x80..=0x9F if bytes[..at].ends_with(&[0xC2]) => at - 1,
                b'[' if bytes[..at].ends_with(b"##") => at,
                _ => continue,
            };
            self.0.write_all(&bytes[start..first])?;
            write!(self.0, "\\u{byte:04x}")?;
            start = at + 1;
        }
        self.0.write_all(&bytes[start..])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// "1 call" or "12,000 calls".
#[must_use]
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", digits(number), if number == 1 { "" } else { "s" })
}

/// "12,000".
pub(crate) fn digits(number: u64) -> String {
    let mut digits: String = number.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    digits
}

/// A function's name in at most `limit` characters. Generic arguments go first, the innermost
/// before the others, and then the middle.
#[must_use]
pub fn short_name(name: &str, limit: usize) -> Cow<'_, str> {
    if name.chars().count() <= limit {
        return Cow::Borrowed(name);
    }
    // In Rust's `<T as Trait>::method`, the outermost brackets hold the subject.
    let shallowest: usize = usize::from(name.starts_with('<'));
    let mut short: String = String::new();
    for depth in (shallowest..=2).rev() {
        short = without_generics_below(name, depth).unwrap_or_else(|| name.to_owned());
        if short.chars().count() <= limit {
            break;
        }
    }
    Cow::Owned(elide(&short, limit).into_owned())
}

/// `None` when the brackets do not balance, as in `operator<`.
fn without_generics_below(name: &str, kept_depth: usize) -> Option<String> {
    let mut short: String = String::new();
    let mut depth: usize = 0;
    let mut previous: char = ' ';
    for character in name.chars() {
        if character == '>' && previous != '-' {
            depth = depth.checked_sub(1)?;
        }
        if depth <= kept_depth {
            short.push(character);
        }
        if character == '<' {
            if depth == kept_depth {
                short.push('…');
            }
            depth += 1;
        }
        previous = character;
    }
    (depth == 0).then_some(short)
}

/// Drops the middle of text that has more than `limit` characters.
#[must_use]
pub fn elide(text: &str, limit: usize) -> Cow<'_, str> {
    let length: usize = text.chars().count();
    if length <= limit {
        return Cow::Borrowed(text);
    }
    let tail: usize = limit / 2;
    let head: usize = limit.saturating_sub(tail + 1);
    Cow::Owned(text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect())
}

/// Printable paragraphs as one message for a code host. GitHub cuts one at 4,096 characters.
pub(crate) fn host_message(paragraphs: &[String]) -> String {
    let paragraphs: Vec<Cow<'_, str>> = paragraphs.iter().map(|paragraph| printable(paragraph)).collect();
    elide(&paragraphs.join("\n"), 4000).into_owned()
}

/// The longest prefix of `characters` that fits in `columns`, in bytes.
pub(crate) fn bytes_within(characters: impl Iterator<Item = char>, columns: usize) -> usize {
    let mut used: usize = 0;
    characters
        .take_while(|character| {
            used += character.width().unwrap_or(1).max(1);
            used <= columns
        })
        .map(char::len_utf8)
        .sum()
}

/// Whether some code is a command or a part of one. No function's name has a word that is an option.
pub(crate) fn is_command(code: &str) -> bool {
    let is_option =
        |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    code.split(' ').any(is_option)
}

/// Breaks prose into lines of at most `width` columns. Code between backticks or square brackets stays on one
/// line when it fits. So that they can be pasted, a word, a command and a setting do even when they do not.
#[must_use]
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for phrase in phrases(text) {
        let is_copied: bool =
            phrase.split('`').skip(1).step_by(2).any(|code| is_command(code) || code.contains('='));
        let is_broken: bool = phrase.width() > width && !is_copied;
        for word in phrase.split(|character: char| is_broken && character == ' ') {
            match lines.last_mut() {
                _ if word.is_empty() => {}
                Some(line) if line.width() + 1 + word.width() <= width => {
                    line.push(' ');
                    line.push_str(word);
                }
                _ => lines.push(word.to_owned()),
            }
        }
    }
    lines
}

/// Splits at the spaces that are not between backticks or square brackets.
fn phrases(text: &str) -> impl Iterator<Item = &str> {
    let (mut in_code, mut in_brackets): (bool, bool) = (false, false);
    text.split(move |character: char| {
        in_code ^= character == '`';
        in_brackets = !in_code && character == '[' || in_brackets && character != ']';
        character == ' ' && !in_code && !in_brackets
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
    }

    #[test]
    fn workflow_commands_are_spelled_out_and_paths_are_not() {
        assert_eq!(printable("a ::Error::b ##[c]"), r"a \u{3a}:Error::b ##\u{5b}c]");
        let code = "#[inline] std::error::Error ::errors::f ::core::f";
        assert_eq!(printable(code), code);
    }

    #[test]
    fn inert_json_has_the_same_value() {
        let (text, mut json) = ("##[a] \u{7f}\u{9b}ě", Vec::new());
        serde_json::to_writer(InertJson(&mut json), text).unwrap();
        assert_eq!(str::from_utf8(&json).unwrap(), r###""##\u005ba] \u007f\u009bě""###);
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), text);
    }

    #[test]
    fn counts_have_commas_and_plurals() {
        let counts = [0, 1, 999, 1000, 123_456, 1_234_567].map(|number| count(number, "call"));
        assert_eq!(
            counts,
            ["0 calls", "1 call", "999 calls", "1,000 calls", "123,456 calls", "1,234,567 calls"]
        );
    }

    #[test]
    fn long_names_lose_their_generics_first() {
        let name = "std::vector<std::pair<int, long>, std::allocator<int>>::push_back()";
        assert_eq!(short_name(name, 60), "std::vector<std::pair<…>, std::allocator<…>>::push_back()");
        assert_eq!(short_name(name, 30), "std::vector<…>::push_back()");
        assert_eq!(
            short_name("<Map<Iter<u8>, fn() -> u8> as Iterator>::fold", 30),
            "<Map<…> as Iterator>::fold"
        );
        assert_eq!(short_name("operator<(Left const&, Right const&)", 21), "operator<(…ht const&)");
    }

    #[test]
    fn code_is_not_broken_while_it_fits_and_a_command_never() {
        assert_eq!(wrap("put `a = b` on it", 9), ["put", "`a = b`", "on it"]);
        assert_eq!(wrap("put #[a = b] on", 9), ["put", "#[a = b]", "on"]);
        assert_eq!(wrap("`aaa bbb ccc`", 9), ["`aaa bbb", "ccc`"]);
        assert_eq!(wrap("run `cc -c 'a  [.c'` now", 9), ["run", "`cc -c 'a  [.c'`", "now"]);
    }
}
