//! The most that is read. Logs and YAML are streamed, so their own size has no limit.

use std::io::{self, Read};

/// The bytes of one line.
pub const MAX_LINE: usize = 16 << 20;
/// The bytes that one gzip file may expand to.
pub const MAX_DECOMPRESSED: u64 = 4 << 30;
/// The bytes of a bitstream record or its object file. They are held whole, since the strings come last.
pub const MAX_BITSTREAM: u64 = 1 << 30;

/// A reader that fails once it has given more than `limit` bytes.
pub(crate) fn bounded<R: Read>(input: R, limit: u64) -> Bounded<R> {
    Bounded { input, limit, given: 0 }
}

pub(crate) struct Bounded<R> {
    input: R,
    limit: u64,
    given: u64,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length: usize = self.input.read(buffer)?;
        self.given += length as u64;
        if self.given > self.limit {
            return Err(io::Error::other(format!("holds more than the limit of {} GiB", self.limit >> 30)));
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_input_is_refused_and_one_at_the_limit_is_not() {
        assert!(io::copy(&mut bounded(io::repeat(0), 1 << 16), &mut io::sink()).is_err());
        assert_eq!(io::copy(&mut bounded(io::repeat(0).take(64), 64), &mut io::sink()).unwrap(), 64);
    }
}
