//! The bitstream record.
//!
//! Remarks name their strings by index. Up to LLVM 21 a compiler puts those in the `__remarks` section
//! of a Mach-O object, and only tools write them into the record. From 22 they end the record.

use std::borrow::Cow;

use inlinewhy_ir::bitstream::{Step, walk};

use crate::record::{self, Record};
use crate::{Companion, Entry, Error, text};

pub(crate) const MAGIC: &[u8] = b"RMRK";

const NEWEST_CONTAINER: u64 = 1;
/// How many places in an object that look like the start of the section are tried.
const MAX_CANDIDATES: usize = 16;

mod block {
    pub(super) const META: u32 = 8;
    pub(super) const REMARK: u32 = 9;
}

mod code {
    pub(super) const CONTAINER: u32 = 1;
    pub(super) const STRINGS: u32 = 3;
    pub(super) const EXTERNAL_FILE: u32 = 4;
    pub(super) const HEADER: u32 = 5;
    pub(super) const LOCATION: u32 = 6;
    pub(super) const HOTNESS: u32 = 7;
    pub(super) const ARGUMENT_WITH_LOCATION: u32 = 8;
    pub(super) const ARGUMENT: u32 = 9;
}

mod kind {
    pub(super) const PASSED: u64 = 1;
    pub(super) const MISSED: u64 = 2;
}

/// What the meta blocks of a container say.
#[derive(Default)]
struct Meta<'a> {
    version: u64,
    strings: Option<&'a [u8]>,
    external_file: Option<&'a [u8]>,
}

/// Reads a record, a section that names one, or an object with such a section.
pub(crate) fn read(
    bytes: &[u8],
    companion: &dyn Fn(Companion<'_>) -> Option<Vec<u8>>,
    each: &mut dyn FnMut(Entry<'_>),
) -> Result<(), Error> {
    let own: Meta<'_> =
        if bytes.starts_with(MAGIC) { meta(bytes)? } else { section(bytes).ok_or(Error::Code)? };
    if let Some(path) = own.external_file {
        let path: Cow<'_, str> = text(path);
        let record: Vec<u8> = (companion(Companion::Record(&path))
            .filter(|record| record.starts_with(MAGIC)))
        .ok_or_else(|| Error::Record(format!("its remarks are in {path}, which cannot be read")))?;
        return remarks(&record, own.strings.or(meta(&record)?.strings), each);
    }
    let object: Option<Vec<u8>> = own.strings.is_none().then(|| companion(Companion::Object)).flatten();
    remarks(bytes, own.strings.or_else(|| section(object.as_ref()?)?.strings), each)
}

fn damaged(error: inlinewhy_ir::Error) -> Error {
    Error::Record(match error {
        inlinewhy_ir::Error::Bitcode { bit, message, .. } => {
            format!("the bitstream record is damaged at byte {}: {message}", bit / 8)
        }
        other => other.to_string(),
    })
}

fn meta(bytes: &[u8]) -> Result<Meta<'_>, Error> {
    let mut meta: Meta<'_> = Meta::default();
    walk(bytes, block::META, &mut |step| {
        match step {
            Step::Record(code::CONTAINER, &[version, ..], _) => meta.version = version,
            Step::Record(code::STRINGS, _, blob) => meta.strings = Some(blob),
            Step::Record(code::EXTERNAL_FILE, _, blob) => meta.external_file = Some(blob),
            _ => {}
        }
        // A section ends with this record, and what follows it in an object is no bitstream.
        meta.external_file.is_none()
    })
    .map_err(damaged)?;
    if meta.version > NEWEST_CONTAINER {
        return Err(Error::Record(format!(
            "the bitstream record has version {}, and the newest that inlinewhy reads is {NEWEST_CONTAINER}; \
             save it as YAML",
            meta.version
        )));
    }
    Ok(meta)
}

/// The remarks section of an object, which its signature gives away.
fn section(object: &[u8]) -> Option<Meta<'_>> {
    (memchr::memmem::find_iter(object, MAGIC).take(MAX_CANDIDATES))
        .find_map(|start| meta(&object[start..]).ok().filter(|meta| meta.external_file.is_some()))
}

fn remarks(bytes: &[u8], strings: Option<&[u8]>, each: &mut dyn FnMut(Entry<'_>)) -> Result<(), Error> {
    let table: Vec<&[u8]> = strings.iter().flat_map(|strings| strings.split(|&byte| byte == 0)).collect();
    let (mut record, mut is_ours, mut number): (Record, bool, u64) = (Record::default(), false, 0);
    let mut is_sound: bool = true;
    let mut take = |step: Step<'_, '_>| -> Option<()> {
        let string = |index: u64| table.get(usize::try_from(index).ok()?).copied();
        match step {
            Step::Record(code::HEADER, &[kind, _, pass, ..], _) => {
                number += 1;
                is_ours = record::is_inliner(string(pass)?) && matches!(kind, kind::PASSED | kind::MISSED);
                record.start(kind == kind::PASSED);
            }
            _ if !is_ours => {}
            Step::Record(code::LOCATION, &[file, line, column], _) => {
                (*text(string(file)?)).clone_into(&mut record.file);
                (record.line, record.column) = (line as u32, column as u32);
            }
            Step::Record(code::HOTNESS, &[hotness], _) => record.hotness = Some(hotness),
            Step::Record(code::ARGUMENT | code::ARGUMENT_WITH_LOCATION, &[key, value, ..], _) => {
                record.argument(string(key)?, &text(string(value)?));
            }
            Step::Record(..) => {}
            Step::End => {
                is_ours = false;
                record.finish(number, each);
            }
        }
        Some(())
    };
    walk(bytes, block::REMARK, &mut |step| {
        is_sound = take(step).is_some();
        is_sound
    })
    .map_err(damaged)?;
    let message: &str = match strings {
        _ if is_sound => return Ok(()),
        Some(_) => "a remark names a string that the table lacks; is the object file from another build?",
        None => {
            "the bitstream record has no strings. Up to LLVM 21 they are in the Mach-O object of the same name: \
             keep that beside it, or save the record as YAML"
        }
    };
    Err(Error::Record(message.to_owned()))
}
