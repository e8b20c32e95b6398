//! The fields of one line of `perf script`. `-F` can leave out any of them, and a command's name may hold anything.

use crate::read::lines::{decimal, first_word, hexadecimal, without_offset};

/// The columns in which perf aligns these fields to the right, with the space before them.
const ADDRESS_WIDTH: usize = 17;
const PERIOD_WIDTH: usize = 11;
/// The lowest address of a 64-bit kernel.
const KERNEL: u64 = 0xFF00 << 48;

/// The line that starts a sample: `prog 5106 [001] 1118.42: 250000 cycles:u: 55843ba656c8 main+0x1c (/bin/prog)`.
#[derive(Default)]
pub(super) struct Head<'t> {
    pub has_time: bool,
    pub period: Option<u64>,
    pub event: Option<&'t [u8]>,
    /// From the address on, for a sample without a stack.
    pub frame: Option<&'t [u8]>,
}

pub(super) fn head(line: &[u8]) -> Head<'_> {
    let mut head: Head<'_> = Head::default();
    let (mut rest, mut follows_time): (&[u8], bool) = (line, false);
    while !rest.is_empty() {
        let (word, after): (&[u8], &[u8]) = first_word(rest);
        let width: usize = rest.len() - after.len();
        let is_address = || hexadecimal(word).is_some();
        if width >= ADDRESS_WIDTH && is_address() {
            // `-F +addr` puts the address of the data first.
            head.frame = Some(rest);
        } else if head.frame.is_some() {
            break;
        } else if head.has_time && head.event.is_some() {
            head.frame = is_address().then_some(rest);
            break;
        } else if let Some(field) = word.strip_suffix(b":") {
            follows_time = !head.has_time && is_time(field);
            if follows_time {
                head = Head { has_time: true, ..Head::default() };
            } else {
                head.event = Some(field);
            }
        } else if std::mem::take(&mut follows_time) || width >= PERIOD_WIDTH && rest.len() < line.len() {
            head.period = decimal(word);
        }
        rest = after;
    }
    head
}

fn is_time(field: &[u8]) -> bool {
    let point: Option<usize> = field.iter().position(|&byte| byte == b'.');
    point.is_some_and(|point| decimal(&field[..point]).and(decimal(&field[point + 1..])).is_some())
}

/// One entry of a stack: `11f0 main+0x40 (/bin/prog)`.
pub(super) struct Frame<'t> {
    pub address: u64,
    /// `None` when it is unknown, or the kernel's, whose names a program may use too.
    pub symbol: Option<&'t [u8]>,
    /// `None` unless it is a program or a library.
    pub object: Option<&'t [u8]>,
    pub is_inlined: bool,
}

pub(super) fn frame(text: &[u8]) -> Option<Frame<'_>> {
    let (address, rest): (&[u8], &[u8]) = first_word(text);
    let address: u64 = hexadecimal(address)?;
    let (symbol, object): (&[u8], Option<&[u8]>) = match object_start(rest) {
        Some(open) => {
            let close: usize = memchr::memrchr(b')', rest).filter(|&close| close > open)?;
            (&rest[..open], Some(&rest[open + 1..close]))
        }
        None => (rest, None),
    };
    let symbol: &[u8] = without_offset(symbol.trim_ascii());
    let is_kernel: bool = address >= KERNEL || object.is_some_and(|object| object.starts_with(b"[kernel"));
    let is_inlined: bool = object == Some(b"inlined");
    Some(Frame {
        address,
        symbol: Some(symbol).filter(|symbol| !is_kernel && !matches!(*symbol, b"" | b"[unknown]")),
        object: object.filter(|object| !is_kernel && !is_inlined && !object.starts_with(b"[")),
        is_inlined,
    })
}

/// Where the parentheses around the object open. A C++ name has parentheses too, but no space before its last pair.
fn object_start(text: &[u8]) -> Option<usize> {
    let is_apart = |&open: &usize| text[..open].ends_with(b" ");
    let mut depth: isize = 0;
    let mut is_balanced = |&at: &usize| {
        depth += if text[at] == b')' { 1 } else { -1 };
        depth == 0
    };
    let last_pair: Option<usize> = text
        .ends_with(b")")
        .then(|| memchr::memrchr2_iter(b'(', b')', text).find(&mut is_balanced))
        .flatten();
    // Further fields may follow it.
    let is_path = |&open: &usize| matches!(text.get(open + 1), Some(b'/' | b'['));
    last_pair.filter(is_apart).or_else(|| memchr::memrchr_iter(b'(', text).filter(is_apart).find(is_path))
}

/// What `-F +srcline` adds after a frame: `  sort.c:12 (inlined)`.
pub(super) struct Source<'t> {
    pub place: Option<(&'t [u8], u32)>,
    pub is_inlined: bool,
}

pub(super) fn source(line: &[u8]) -> Source<'_> {
    let place = || {
        let colon: usize = memchr::memrchr(b':', line)?;
        let number: u32 = decimal(first_word(&line[colon + 1..]).0)?.try_into().ok()?;
        let file: &[u8] = line[..colon].trim_ascii_start();
        (number > 0 && !matches!(file, b"" | b"??")).then_some((file, number))
    };
    Source { place: place(), is_inlined: line.ends_with(b" (inlined)") }
}
