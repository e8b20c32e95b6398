//! Checks that a `perf.data` is whole. Its parser allocates whatever a size in the file asks for, and takes the end
//! of a cut stream for the end of the run.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use linux_perf_data::Endianness;
use zstd_safe::{DCtx, InBuffer, OutBuffer};

use crate::read::error::Error;
use crate::read::limits::MAX_UNSORTED;

pub(super) const LITTLE_ENDIAN: &[u8] = b"PERFILE2";
pub(super) const BIG_ENDIAN: &[u8] = b"2ELIFREP";
const PIPE_HEADER: u64 = 16;
/// The feature that describes the events.
const EVENT_DESC: u64 = 12;
/// Kinds of record.
const FINISHED_ROUND: u64 = 68;
const AUXTRACE: u64 = 71;
const HEADER_FEATURE: u64 = 80;
const COMPRESSED: u64 = 81;
const COMPRESSED2: u64 = 83;
/// A record that waits to be sorted takes up to this many times its size.
const OVERHEAD: u64 = 4;

/// Whether perf could seek in its output.
pub(super) enum Mode {
    File,
    Pipe,
}

/// The value of up to eight bytes.
pub(super) fn number(bytes: &[u8], order: Endianness) -> u64 {
    let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
    match order {
        Endianness::BigEndian => bytes.iter().fold(0, push),
        Endianness::LittleEndian => bytes.iter().rev().fold(0, push),
    }
}

/// Leaves `input` at its start.
pub(super) fn check(input: &mut BufReader<File>) -> Result<Mode, Error> {
    let length: u64 = input.get_ref().metadata()?.len();
    let mut magic: [u8; 8] = [0; 8];
    input.rewind()?;
    input.read_exact(&mut magic)?;
    let order = if magic == BIG_ENDIAN { Endianness::BigEndian } else { Endianness::LittleEndian };
    let mut screen = Screen { input, order, length };
    let mode: Mode = if screen.number(8)? == PIPE_HEADER {
        screen.records(length.saturating_sub(PIPE_HEADER))?;
        Mode::Pipe
    } else {
        screen.sections()?;
        Mode::File
    };
    input.rewind()?;
    Ok(mode)
}

struct Screen<'i> {
    input: &'i mut BufReader<File>,
    order: Endianness,
    length: u64,
}

impl Screen<'_> {
    fn number(&mut self, size: usize) -> Result<u64, Error> {
        let mut bytes: [u8; 8] = [0; 8];
        self.input.read_exact(&mut bytes[..size])?;
        Ok(number(&bytes[..size], self.order))
    }

    /// The offset and size of a part of the file.
    fn section(&mut self) -> Result<(u64, u64), Error> {
        let (offset, size): (u64, u64) = (self.number(8)?, self.number(8)?);
        match offset.saturating_add(size) {
            end if end > self.length => {
                Err(Error::Cut(format!("it has {} of at least {end} bytes", self.length)))
            }
            _ => Ok((offset, size)),
        }
    }

    fn sections(&mut self) -> Result<(), Error> {
        let (_attribute_size, _attributes) = (self.number(8)?, self.section()?);
        let ((start, size), _event_types) = (self.section()?, self.section()?);
        if size == 0 {
            return Err(Error::cut("`perf record` has not finished, or was killed"));
        }
        let features: [u64; 4] = [self.number(8)?, self.number(8)?, self.number(8)?, self.number(8)?];
        self.input.seek(SeekFrom::Start(start + size))?;
        let (mut events, mut held): (Option<(u64, u64)>, u64) = (None, 0);
        for feature in (0..256).filter(|feature| features[*feature as usize / 64] >> (feature % 64) & 1 == 1)
        {
            let section: (u64, u64) = self.section()?;
            held = within_memory(held + section.1)?;
            events = events.or((feature == EVENT_DESC).then_some(section));
        }
        let other = || Error::Unusable("it does not describe its events as Linux's perf does".to_owned());
        let (offset, length): (u64, u64) = events.ok_or_else(other)?;
        let mut description: Vec<u8> = vec![0; length as usize];
        self.input.seek(SeekFrom::Start(offset))?;
        self.input.read_exact(&mut description)?;
        self.events(&description)?;
        self.input.seek(SeekFrom::Start(start))?;
        self.records(size)
    }

    /// The counts in the description of the events must fit in it.
    fn events(&self, description: &[u8]) -> Result<(), Error> {
        let field = |at: u64| Some(number(description.get(at.try_into().ok()?..)?.get(..4)?, self.order));
        let end = || {
            let attribute: u64 = field(4)?;
            (0..field(0)?).try_fold(8, |at: u64, _| {
                let (ids, name): (u64, u64) = (field(at + attribute)?, field(at + attribute + 4)?);
                Some(at + attribute + 8 + name + 8 * ids)
            })
        };
        let fits: bool = end().is_some_and(|end| end <= description.len() as u64);
        if fits { Ok(()) } else { Err(damaged("the list of its events is longer than its section")) }
    }

    fn records(&mut self, mut left: u64) -> Result<(), Error> {
        let (mut body, mut unsorted): (Vec<u8>, u64) = (Vec::new(), 0);
        let mut zstd: Option<DCtx<'_>> = None;
        while left > 0 {
            let (kind, _flags, size) = (self.number(4)?, self.number(2)?, self.number(2)?);
            let rest: u64 = size.checked_sub(8).ok_or_else(|| damaged("a record has no size"))?;
            body.resize(rest as usize, 0);
            self.input.read_exact(&mut body)?;
            let (first, after): (&[u8], &[u8]) = body.split_at(body.len().min(8));
            let first: u64 = number(first, self.order);
            let (mut stored, mut expanded): (u64, u64) = (size, size);
            match kind {
                FINISHED_ROUND => unsorted = 0,
                HEADER_FEATURE if first == EVENT_DESC => self.events(after)?,
                AUXTRACE => {
                    stored = size.saturating_add(first);
                    expanded = stored;
                    self.input.seek_relative(first.min(left) as i64)?;
                }
                COMPRESSED => expanded = expanded_size(zstd.get_or_insert_default(), &body)?,
                COMPRESSED2 => {
                    let data: &[u8] = after.get(..first as usize).unwrap_or(after);
                    expanded = expanded_size(zstd.get_or_insert_default(), data)?;
                }
                _ => {}
            }
            left = left.checked_sub(stored).ok_or_else(|| Error::cut("it ends in the middle of a record"))?;
            unsorted = within_memory(unsorted.saturating_add(expanded.saturating_mul(OVERHEAD)))?;
        }
        Ok(())
    }
}

fn expanded_size(zstd: &mut DCtx<'_>, data: &[u8]) -> Result<u64, Error> {
    let (mut input, mut size): (InBuffer<'_>, u64) = (InBuffer::around(data), 0);
    let mut buffer: [u8; 16 << 10] = [0; 16 << 10];
    loop {
        let mut output = OutBuffer::around(&mut buffer[..]);
        zstd.decompress_stream(&mut output, &mut input)
            .map_err(|_| damaged("a record does not decompress"))?;
        size = within_memory(size + output.pos() as u64)?;
        if output.pos() < output.capacity() && input.pos() == data.len() {
            return Ok(size);
        }
    }
}

fn within_memory(bytes: u64) -> Result<u64, Error> {
    if bytes <= MAX_UNSORTED {
        return Ok(bytes);
    }
    let limit: u64 = MAX_UNSORTED >> 30;
    Err(Error::TooLarge(format!(
        "it needs more than the limit of {limit} GiB at once; give the output of `perf script`"
    )))
}

fn damaged(how: &str) -> Error {
    Error::Damaged(how.to_owned())
}
