//! Reads bitcode.
//!
//! One pass finds a module's blocks by their lengths. Then its tables are decoded, and then its
//! function bodies in parallel. Metadata is only indexed. The rest is left to [`code`], for when it is asked for.

mod attributes;
mod body;
mod code;
mod codes;
mod instruction;
mod metadata;
mod module;
mod names;
pub(crate) mod spelling;
mod stream;
mod symbols;
mod types;
mod values;
pub mod walk;

use std::ops::Range;

use bytes::Bytes;

use self::codes::{block, block_name, constant};
use self::module::{Outline, STRING_TABLE_FORMAT};
use self::stream::{BlockInfo, Cursor, Decoded, Reader, Record, Span};
use crate::limits::MAX_MODULES_PER_TABLE;
use crate::{Error, Module};

pub(crate) const MAGIC: &[u8] = b"BC\xC0\xDE";
const ENTER_BLOCK: u64 = 1;

/// One module of a bitcode file.
#[derive(Debug, Clone)]
pub(crate) struct Unit {
    /// The file from its magic number to its string table, which several modules may share.
    pub(crate) data: Bytes,
    identification: Option<Span>,
    module: Span,
    /// The string table; empty before LLVM 5.
    names: Range<usize>,
}

/// Finds the modules of the file that `data` starts with, and gives that file's length.
pub(crate) fn split(data: &Bytes) -> Result<(Vec<Unit>, usize), Error> {
    let mut cursor: Cursor<'_> = Cursor { data, bit: 32 };
    let mut units: Vec<Unit> = Vec::new();
    let mut identification: Option<Span> = None;
    let mut waiting: Vec<(Option<Span>, Span)> = Vec::new();
    let mut end: usize = MAGIC.len();
    // Padding and the next file's magic number both fail this test.
    while cursor.fixed(2) == ENTER_BLOCK {
        let span: Span = cursor.skip_block();
        let missing: u64 = (span.end / 8).saturating_sub(data.len() as u64);
        if missing > 0 && waiting.is_empty() && !units.is_empty() && !matches!(span.id, 8..=26) {
            break;
        } else if missing > 0 {
            let name: &str = block_name(span.id);
            return Err(Error::Truncated(format!(
                "the {name} block at bit {} lacks {missing} bytes",
                span.start
            )));
        }
        end = (span.end / 8) as usize;
        match span.id {
            block::IDENTIFICATION => identification = Some(span),
            block::MODULE if module::format(data, span).is_ok_and(|format| format < STRING_TABLE_FORMAT) => {
                // LLVM 3.8 is the first to identify itself.
                let identification: Option<Span> = Some(identification.take().ok_or(Error::TooOld)?);
                units.push(Unit { data: data.slice(..end), identification, module: span, names: 0..0 });
            }
            block::MODULE if waiting.len() as u64 == MAX_MODULES_PER_TABLE => {
                let what: &str = "the number of modules with one string table";
                return Err(Error::Limit { what, limit: MAX_MODULES_PER_TABLE });
            }
            block::MODULE => waiting.push((identification.take(), span)),
            block::STRING_TABLE => {
                let names: Range<usize> = string_table(data, span).map_err(|error| *error)?;
                for (identification, module) in waiting.drain(..) {
                    units.push(Unit {
                        data: data.slice(..end),
                        identification,
                        module,
                        names: names.clone(),
                    });
                }
            }
            _ => {}
        }
    }
    if units.is_empty() || !waiting.is_empty() || identification.is_some() {
        let lacking: &str = if waiting.is_empty() { "a module" } else { "the string table" };
        return Err(Error::Truncated(format!("the bitcode ends at byte {end}, without {lacking}")));
    }
    Ok((units, end))
}

fn string_table(data: &[u8], span: Span) -> Decoded<Range<usize>> {
    let mut record: Record = Record::default();
    BlockInfo::default().open(data, span)?.next_record(&mut record)?;
    Ok(record.blob)
}

impl Unit {
    /// From this module's first block to the string table, which differs for each module of a file.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.data[(self.identification.unwrap_or(self.module).start / 8) as usize..]
    }

    pub(crate) fn read(&self) -> Result<Module, Error> {
        let read = || module::read(&self.data, self.module, self.producer()?, &self.data[self.names.clone()]);
        read().map_err(|error| *error)
    }

    fn producer(&self) -> Decoded<Option<String>> {
        let Some(span) = self.identification else { return Ok(None) };
        let strings: Vec<Box<str>> = module::read_strings(BlockInfo::default().open(&self.data, span)?)?;
        Ok(strings.into_iter().next().map(String::from))
    }

    /// The constants that start with `magic`, in a module that has `@llvm.embedded.object`. Damage
    /// gives none, and is reported when the module is read.
    pub(crate) fn embedded_objects(&self, magic: &[u8]) -> Vec<Vec<u8>> {
        let mut objects: Vec<Vec<u8>> = Vec::new();
        let mut search = || -> Decoded<()> {
            let outline: Outline = Outline::read(&self.data, self.module)?;
            let mut record: Record = Record::default();
            for &span in outline.blocks.iter().filter(|span| span.id == block::CONSTANTS) {
                let mut reader: Reader<'_> = outline.info.open(&self.data, span)?;
                while let Some(code) = reader.next_record(&mut record)? {
                    let bytes = record.operands.iter().map(|&byte| byte as u8);
                    if matches!(code, constant::STRING | constant::C_STRING)
                        && bytes.clone().take(magic.len()).eq(magic.iter().copied())
                    {
                        objects.push(bytes.chain((code == constant::C_STRING).then_some(0)).collect());
                    }
                }
            }
            Ok(())
        };
        if memchr::memmem::find(&self.data[self.names.clone()], b"llvm.embedded.object").is_some() {
            _ = search();
        }
        objects
    }
}
