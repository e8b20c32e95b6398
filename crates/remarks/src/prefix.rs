//! What stands before the callee: a runner's and a tool's prefixes, and the location.

use crate::Location;

/// What compilers put between the location and the sentence.
const MARKERS: [&str; 6] =
    ["remark: ", "inline (missed): ", "inline (success): ", "inline: ", "note: ", "warning: "];
/// No path or prefix is longer, and so no more of a line is searched for a location.
const MAX_PREFIX: usize = 8 << 10;
/// What quoted source has, and no path.
const CODE: [char; 5] = [';', '^', '|', '{', '}'];

/// Splits the start of a line into the location and the callee, which may still have its quotes.
pub(crate) fn split(head: &str) -> (Option<Location<'_>>, &str) {
    let Some((before, line, column, rest)) = located(head) else { return (None, name_alone(head)) };
    (Location::new(file(before), line, column), without_markers(rest))
}

/// The last line and column, with what is on either side.
fn located(head: &str) -> Option<(&str, u32, u32, &str)> {
    let searched: &[u8] = &head.as_bytes()[..head.len().min(MAX_PREFIX)];
    // From the right, since a time of day looks like a line and a column.
    memchr::memrchr2_iter(b':', b',', searched).find_map(|middle| position(head, middle))
}

fn without_markers(mut rest: &str) -> &str {
    while let Some(shorter) = MARKERS.iter().find_map(|marker| rest.trim_start().strip_prefix(marker)) {
        rest = shorter;
    }
    rest.trim()
}

/// The symbol in quotes that ends `head`, unless a whole `FILE:LINE:COLUMN: remark: ` or a linker's form of
/// that stands before it. Clang writes that part in pieces, between which other compilers can write.
pub(crate) fn callee_after_noise(head: &str) -> Option<&str> {
    let (before, symbol): (&str, &str) = head.strip_suffix('\'')?.rsplit_once('\'')?;
    // A demangled name may have quotes of its own.
    if symbol.is_empty() || symbol.contains([' ', ':', '(', ')', '<', '>']) {
        return None;
    }
    let is_sound: bool = match located(before) {
        Some((front, .., rest)) => {
            let path: &str = file(front);
            without_markers(rest).is_empty() && !path.is_empty() && !path.contains(CODE)
        }
        // Flags can leave out the column, or the whole location.
        None => before.strip_suffix("remark: ").is_some_and(|front| {
            front.is_empty()
                || front.ends_with(' ') && !front.starts_with([':', ' ']) && !front.contains(CODE)
        }),
    };
    (!is_sound).then_some(symbol)
}

/// Reads `:7:16`, ` +7:16` or `(7,16)` around the separator at `middle`, with what is on either side.
fn position(head: &str, middle: usize) -> Option<(&str, u32, u32, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (left, right): (&str, &str) = (&head[..middle], &head[middle + 1..]);
    let (before, after): (&str, &str) = (left.trim_end_matches(is_digit), right.trim_start_matches(is_digit));
    let line: u32 = left[before.len()..].parse().ok()?;
    let column: u32 = right[..right.len() - after.len()].parse().ok()?;
    let (before, after): (&str, &str) = match head.as_bytes()[middle] {
        b',' => (before.strip_suffix('(')?, after.strip_prefix(')')?.trim_start()),
        _ => (before.strip_suffix(':').or_else(|| before.strip_suffix(" +"))?, after),
    };
    // What looks like a file is the hour of a time.
    if before.rsplit([' ', 'T', '[']).next().is_some_and(|hour| hour.len() <= 2 && hour.chars().all(is_digit))
    {
        return None;
    }
    let rest: &str = after.strip_prefix(": ").or_else(|| after.starts_with(" inline (").then_some(after))?;
    Some((before, line, column, rest))
}

/// The path at the end of `text`. It may hold spaces, so it is what is left once the prefixes are gone.
fn file(text: &str) -> &str {
    let start: usize =
        [": ", "| ", "\t"].iter().filter_map(|end| Some(text.rfind(end)? + end.len())).max().unwrap_or(0);
    let mut path: &str = &text[start..];
    loop {
        path = path.trim_start_matches([' ', '\u{FEFF}']);
        match without_prefix(path) {
            Some(rest) => path = rest,
            None => return path,
        }
    }
}

/// Takes off one `[12/80]`, `##[group]`, `3>` or timestamp.
fn without_prefix(text: &str) -> Option<&str> {
    if let Some(inside) = text.trim_start_matches('#').strip_prefix('[') {
        return inside
            .split_once(']')
            .map(|(_, rest)| rest)
            .filter(|rest| !rest.starts_with(['/', '\\', '.']));
    }
    let after_digits: &str = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if let Some(rest) = after_digits.strip_prefix('>') {
        return Some(rest);
    }
    let (word, rest): (&str, &str) = text.split_once(' ')?;
    let is_stamp: bool = word.contains(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || ":.,-+#TZOE".contains(c));
    is_stamp.then_some(rest)
}

/// The callee in a line without a location.
fn name_alone(head: &str) -> &str {
    let marked: Option<usize> =
        MARKERS.iter().filter_map(|marker| Some(head.rfind(marker)? + marker.len())).max();
    let quoted: Option<usize> = if head.starts_with('\'') { Some(0) } else { head.find(" '") };
    let last_word = || head.rfind(' ').unwrap_or(0);
    head[quoted.or(marked).unwrap_or_else(last_word)..].trim()
}
