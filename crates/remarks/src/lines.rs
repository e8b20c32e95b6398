//! Splits a stream into lines without copying them.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use crate::Error;
use crate::limits::MAX_LINE;

const CHUNK: usize = 128 << 10;

pub(crate) struct Lines<'r> {
    input: &'r mut dyn Read,
    buffer: Vec<u8>,
    /// The bytes that are read and not yet given out.
    pending: Range<usize>,
    /// The number of line feeds passed.
    feeds: u64,
}

impl<'r> Lines<'r> {
    pub(crate) fn new(input: &'r mut dyn Read) -> Self {
        Self { input, buffer: vec![0; CHUNK], pending: 0..0, feeds: 0 }
    }

    /// The next line that is not empty, with its number. A carriage return ends a line too, since
    /// progress meters write over their own.
    #[inline]
    pub(crate) fn next(&mut self) -> Result<Option<(u64, &[u8])>, Error> {
        let mut searched: usize = 0;
        loop {
            let (start, number): (usize, u64) = (self.pending.start, self.feeds + 1);
            match memchr::memchr2(b'\n', b'\r', &self.buffer[start + searched..self.pending.end]) {
                Some(offset) => {
                    let end: usize = start + std::mem::take(&mut searched) + offset;
                    self.feeds += u64::from(self.buffer[end] == b'\n');
                    self.pending.start = end + 1;
                    if end > start {
                        return Ok(Some((number, &self.buffer[start..end])));
                    }
                }
                None => {
                    searched = self.pending.len();
                    if !self.fill()? {
                        let last: Range<usize> = std::mem::take(&mut self.pending);
                        return Ok((!last.is_empty()).then(|| (number, &self.buffer[last])));
                    }
                }
            }
        }
    }

    /// Reads more; false at the end of the input.
    #[cold]
    fn fill(&mut self) -> Result<bool, Error> {
        if self.pending.len() > MAX_LINE {
            let (line, limit): (u64, usize) = (self.feeds + 1, MAX_LINE >> 20);
            return Err(Error::TooLarge(format!("line {line} is longer than the limit of {limit} MiB")));
        }
        if self.pending.start > 0 {
            self.buffer.copy_within(self.pending.clone(), 0);
            self.pending = 0..self.pending.len();
        }
        if self.pending.end == self.buffer.len() {
            self.buffer.resize((self.buffer.len() * 2).min(MAX_LINE + 1), 0);
        }
        loop {
            match self.input.read(&mut self.buffer[self.pending.end..]) {
                Ok(length) => {
                    self.pending.end += length;
                    return Ok(length > 0);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}
