//! Reads LLVM's inlining remarks from logs, YAML and bitstream records.
//!
//! [`read`] tells the form from the content, and hands over one [`Remark`] at a time.
//!
//! ```
//! use inlinewhy_remarks::{Decision, Entry};
//!
//! let log = "a.c:9:3: remark: 'f' not inlined into 'g' because too costly to inline \
//!            (cost=240, threshold=225) [-Rpass-missed=inline]";
//! let mut costly = Vec::new();
//! inlinewhy_remarks::read(log.as_bytes(), &|_| None, &mut |entry| {
//!     if let Entry::Remark(remark) = entry
//!         && let Decision::TooCostly { cost, threshold } = remark.decision
//!     {
//!         costly.push((remark.callee.to_owned(), cost - threshold));
//!     }
//! })?;
//! assert_eq!(costly, [("f".to_owned(), 15)]);
//! # Ok::<(), inlinewhy_remarks::Error>(())
//! ```

mod bitstream;
pub mod limits;
mod lines;
mod log;
mod prefix;
mod record;
mod remark;
mod sentence;
mod yaml;

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use self::lines::Lines;
pub use self::remark::{Decision, Entry, Location, Remark};

const GZIP: &[u8] = b"\x1F\x8B";
const BITCODE: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
const MACH_O: [&[u8]; 2] = [b"\xCF\xFA\xED\xFE", b"\xCE\xFA\xED\xFE"];
const OTHER_OBJECTS: [&[u8]; 2] = [b"\x7FELF", b"!<arch>\n"];
/// How much of an input decides what it is.
const HEAD: u64 = 512;

/// The other half of a bitstream record that is split over two files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Companion<'a> {
    /// The object file that was compiled together with the record. Up to LLVM 21 it holds the strings.
    Object,
    /// The record that an object file names, by its path at the time of the build.
    Record(&'a str),
}

/// Why an input could not be read to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or decompressing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is bitcode or an object file without remarks.
    #[error("this is compiled code, not a log or an optimisation record")]
    Code,
    /// It is some other binary file.
    #[error("not a log or an optimisation record: it is binary, or UTF-16 without a byte order mark")]
    Binary,
    /// It passes one of the [`limits`].
    #[error("{0}")]
    TooLarge(String),
    /// It is a record, but damaged or incomplete.
    #[error("{0}")]
    Record(String),
}

/// Gives each inlining remark in `input` to `each`, in order. Other output is skipped.
///
/// `companion` supplies the contents of a second file, where a bitstream record needs one. What was
/// handed over before an error is sound.
pub fn read(
    input: impl Read,
    companion: &dyn Fn(Companion<'_>) -> Option<Vec<u8>>,
    each: &mut dyn FnMut(Entry<'_>),
) -> Result<(), Error> {
    let mut input = input;
    let head: Vec<u8> = head_of(&mut input)?;
    if !head.starts_with(GZIP) {
        return read_plain(&head, &mut input, companion, each);
    }
    let mut plain = limits::bounded(MultiGzDecoder::new(head.chain(input)), limits::MAX_DECOMPRESSED);
    read_plain(&head_of(&mut plain)?, &mut plain, companion, each)
}

fn head_of(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head: Vec<u8> = Vec::new();
    input.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

fn read_plain(
    head: &[u8],
    rest: &mut dyn Read,
    companion: &dyn Fn(Companion<'_>) -> Option<Vec<u8>>,
    each: &mut dyn FnMut(Entry<'_>),
) -> Result<(), Error> {
    let is = |signatures: &[&[u8]]| signatures.iter().any(|signature| head.starts_with(signature));
    if is(&BITCODE) || is(&OTHER_OBJECTS) {
        return Err(Error::Code);
    }
    if is(&[bitstream::MAGIC]) || is(&MACH_O) {
        let mut bytes: Vec<u8> = Vec::new();
        limits::bounded(head.chain(rest), limits::MAX_BITSTREAM).read_to_end(&mut bytes)?;
        return bitstream::read(&bytes, companion, each);
    }
    let mut text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(head.chain(rest));
    let head: Vec<u8> = head_of(&mut text)?;
    let mut found: bool = false;
    log::read(&mut Lines::new(&mut head.chain(text)), &mut |entry| {
        found = true;
        each(entry);
    })?;
    if !found && head.contains(&0) { Err(Error::Binary) } else { Ok(()) }
}

/// A line or a name, in which bytes that are not UTF-8 become U+FFFD.
fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}
