//! Lends the bitstream reader to the crate that reads remarks, which share the container.

use super::ENTER_BLOCK;
use super::codes::block;
use super::stream::{BlockInfo, Cursor, Decoded, Reader, Record, Span};
use crate::Error;

/// What [`walk`] finds.
#[derive(Debug, Clone, Copy)]
pub enum Step<'data, 'record> {
    /// A record's code, operands and blob.
    Record(u32, &'record [u64], &'data [u8]),
    /// The end of a block.
    End,
}

/// Visits the top-level blocks with the id `wanted`, until `visit` returns false.
pub fn walk<'data>(
    data: &'data [u8],
    wanted: u32,
    visit: &mut dyn FnMut(Step<'data, '_>) -> bool,
) -> Result<(), Error> {
    let mut cursor: Cursor<'_> = Cursor { data, bit: 32 };
    let (mut info, mut record): (BlockInfo, Record) = Default::default();
    let mut run = || -> Decoded<()> {
        while cursor.bit / 8 < data.len() as u64 {
            let (start, entry): (u64, u64) = (cursor.bit, cursor.fixed(2));
            let span: Span = cursor.skip_block();
            if entry != ENTER_BLOCK || span.end / 8 > data.len() as u64 {
                return Err(span.error(start, "a block is cut short"));
            } else if span.id == block::INFO {
                info = BlockInfo::read(data, span)?;
            } else if span.id == wanted {
                let mut reader: Reader<'_> = info.open(data, span)?;
                let mut is_open: bool = true;
                while is_open {
                    let code: Option<u32> = reader.next_record(&mut record)?;
                    let blob: &[u8] = data.get(std::mem::take(&mut record.blob)).unwrap_or_default();
                    if !visit(code.map_or(Step::End, |code| Step::Record(code, &record.operands, blob))) {
                        return Ok(());
                    }
                    is_open = code.is_some();
                }
            }
        }
        Ok(())
    };
    run().map_err(|error| *error)
}
