//! Splits a large file into the parts that may hold bitcode, from its headers alone.

use std::fs::File;
use std::ops::Range;

use object::read::archive::{ArchiveFile, ArchiveMember};
use object::{Object, ObjectSection, ReadCache};

use super::objects::holds_bitcode;
use super::{Place, offload};

/// Bytes of a file that can be given to [`find`](super::find) on their own.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What goes before the names of its members, with a colon between.
    pub name: String,
    /// Where it is in the file.
    pub range: Range<u64>,
}

/// The members of an archive, or the sections of an object that are meant for bitcode, so that the file
/// need not be in memory at once. `None` for a file that must be read whole: any other, or a damaged one.
#[must_use]
pub fn parts(file: &File) -> Option<Vec<Part>> {
    let length: u64 = file.metadata().ok()?.len();
    let data: ReadCache<&File> = ReadCache::new(file);
    let part = |name: &[u8], (start, size): (u64, u64)| {
        let end: u64 = start.checked_add(size).filter(|&end| end <= length)?;
        Some(Part { name: Place::default().inner(name).name, range: start..end })
    };
    if let Ok(archive) = ArchiveFile::parse(&data) {
        let member_part = |member: object::Result<ArchiveMember<'_>>| {
            member.ok().filter(|member| !member.is_thin()).and_then(|it| part(it.name(), it.file_range()))
        };
        return archive.members().map(member_part).collect();
    }
    let object: object::File<'_, &ReadCache<&File>> = object::File::parse(&data).ok()?;
    (object.sections())
        .filter_map(|section| {
            let name: &[u8] = section.name_bytes().ok().filter(|name| holds_bitcode(name))?;
            Some(part(name.strip_prefix(offload::BUNDLE_MAGIC).unwrap_or(name), section.file_range()?))
        })
        .collect()
}
