//! Tells a profile's format from its content, and hands it to that format's reader.

mod builder;
mod callgrind;
mod error;
mod event;
mod folded;
pub mod limits;
mod lines;
mod perf_data;
mod perf_script;
mod sum;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub use self::error::Error;
use self::lines::Lines;
use self::perf_data::Search;
pub use self::sum::sum;
use crate::Profile;

const GZIP: &[u8] = b"\x1F\x8B";
/// How much of a file tells text from other things.
const HEAD: u64 = 512;

/// The reader of one text format.
type Format = fn(&mut Lines<'_>) -> Result<Profile, Error>;

/// Reads the profile in a file, or a text profile in a pipe. An error does not name `path`.
///
/// For `perf.data` it also reads the programs and libraries that the file names.
pub fn read(path: &Path) -> Result<Profile, Error> {
    read_with_cache(path, None)
}

/// Like [`read`], and finds a program that is gone or rebuilt in perf's build-id cache, which is usually `~/.debug`.
pub fn read_with_cache(path: &Path, cache: Option<&Path>) -> Result<Profile, Error> {
    if path.is_dir() {
        return Err(Error::foreign(
            "it is a folder. For `perf record --threads`, give the output of `perf script`",
        ));
    }
    let mut file: File = File::open(path)?;
    let head: Vec<u8> = head_of(&mut file)?;
    let metadata: Metadata = file.metadata()?;
    if !perf_data::starts(&head) || !metadata.is_file() {
        return read_text(head.chain(file));
    }
    let search = Search { cache, beside: path.parent(), recorded: metadata.modified().ok() };
    perf_data::read(file, &search)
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
    if perf_data::starts(&head) {
        return Err(Error::Unusable(
            "perf.data is read only from a plain file; save or decompress it first".into(),
        ));
    }
    if head.contains(&0) {
        return Err(Error::foreign("it is binary, or UTF-16 without a byte order mark"));
    }
    let mut whole = head.chain(text);
    let mut lines: Lines<'_> = Lines::new(&mut whole);
    let format: Format = format_of(&mut lines)?;
    lines.put_back();
    format(&mut lines)
}

/// Reads up to the first line that tells the format.
fn format_of(lines: &mut Lines<'_>) -> Result<Format, Error> {
    let mut has_comments: bool = false;
    while let Some(line) = lines.next()? {
        if callgrind::starts(line.text) {
            return Ok(callgrind::read);
        }
        if line.text.ends_with(callgrind::SIGNATURE) {
            return Err(Error::prefixed(line.number));
        }
        if !line.text.starts_with(b"#") {
            // With few fields, the line before a stack of `perf script` may end in a number too.
            let is_folded: bool = folded::starts(line.text) && !lines.ahead().starts_with(b"\t");
            return Ok(if is_folded { folded::read } else { perf_script::read });
        }
        has_comments = true;
    }
    Err(if has_comments { Error::cut("it has only comments") } else { Error::Empty })
}
