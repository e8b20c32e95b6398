//! Tells a profile's format from its content, and hands it to that format's reader.

mod builder;
mod callgrind;
mod error;
pub mod limits;
mod lines;
mod sum;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub use self::error::Error;
use self::lines::{Line, Lines};
pub use self::sum::sum;
use crate::Profile;

const GZIP: &[u8] = b"\x1F\x8B";
/// How much of a file tells text from other things.
const HEAD: u64 = 512;

/// Reads the profile in a file or a pipe. An error does not name `path`.
pub fn read(path: &Path) -> Result<Profile, Error> {
    read_text(File::open(path)?)
}

/// Reads a profile in one of the text formats, which may be compressed with gzip.
///
/// ```
/// let text = "events: Ir\nfn=main\n3 20\ncfn=square\ncalls=5 1\n4 15\nfn=square\n1 15\n";
/// let profile = inlinewhy_profile::read_text(text.as_bytes())?;
/// assert_eq!((profile.total, profile.calls[0].count), (35, Some(5)));
/// # Ok::<(), inlinewhy_profile::Error>(())
/// ```
pub fn read_text(mut input: impl Read) -> Result<Profile, Error> {
    let head: Vec<u8> = head_of(&mut input)?;
    let mut whole = head.chain(input);
    if head.starts_with(GZIP) { read_plain(&mut MultiGzDecoder::new(whole)) } else { read_plain(&mut whole) }
}

fn head_of(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head: Vec<u8> = Vec::new();
    input.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

fn read_plain(input: &mut dyn Read) -> Result<Profile, Error> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let head: Vec<u8> = head_of(&mut text)?;
    if head.contains(&0) {
        return Err(Error::foreign("it is binary, or UTF-16 without a byte order mark"));
    }
    let mut whole = head.chain(text);
    let mut lines: Lines<'_> = Lines::new(&mut whole);
    let first: Line<'_> = lines.next()?.ok_or(Error::Empty)?;
    if !callgrind::starts(first.text) {
        return Err(Error::foreign("its first line belongs to none of them"));
    }
    lines.put_back();
    callgrind::read(&mut lines)
}
