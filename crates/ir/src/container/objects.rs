//! Object files and archives.

use std::path::PathBuf;

use bytes::Bytes;
use object::read::archive::{ArchiveFile, ArchiveMember};
use object::read::macho::{FatArch, MachOFatFile};
use object::{FileKind, Object, ObjectSection};

use super::{Format, Place, Search, Source, cut, damaged, number, offload, part};
use crate::Error;
use crate::limits::{self, MAX_MEMBER_NAME};

/// These say where bitcode is kept, and nothing about which module it is.
pub(super) const SECTIONS: [&str; 5] =
    [".llvmbc", ".llvm.lto", "__bitcode", "__offloading", ".llvm.offloading"];

pub(super) fn format(data: &[u8]) -> Option<Format> {
    match FileKind::parse(data).ok()? {
        // A Java class starts alike, with a version of 45 or more in place of the count.
        FileKind::MachOFat32 | FileKind::MachOFat64 => {
            (data[4..8] < [0, 0, 0, 45][..]).then_some(Format::Universal)
        }
        // Two bytes are a weak magic number, but an object also has no optional header.
        FileKind::Coff => (number::<2>(data, 16) == Some(0)).then_some(Format::Object),
        FileKind::CoffBig | FileKind::Elf32 | FileKind::Elf64 | FileKind::MachO32 | FileKind::MachO64 => {
            Some(Format::Object)
        }
        _ => None,
    }
}

/// Other sections may hold bitcode too, as data that a program carries; that is not its own code.
pub(super) fn holds_bitcode(section: &[u8]) -> bool {
    SECTIONS.iter().any(|name| name.as_bytes() == section)
        || section.starts_with(b".llvm.offloading")
        || section.starts_with(offload::BUNDLE_MAGIC)
}

impl Search {
    pub(super) fn object(&mut self, place: &Place, data: &Bytes) -> Result<(), Error> {
        let file: object::File<'_> = object::File::parse(&data[..])
            .map_err(|error| damaged("object file", format!("{error}; is it cut short?")))?;
        for section in file.sections() {
            let Some(name) = section.name_bytes().ok().filter(|name| holds_bitcode(name)) else { continue };
            let place: Place = place.inner(name.strip_prefix(offload::BUNDLE_MAGIC).unwrap_or(name));
            match section.data() {
                Ok(contents) => self.visit(&place, data.slice_ref(contents)),
                Err(_) => self.add(&place.name, Source::Damaged(cut("section"))),
            }
        }
        Ok(())
    }

    pub(super) fn archive(&mut self, place: &Place, data: &Bytes) -> Result<(), Error> {
        let archive: ArchiveFile<'_> =
            ArchiveFile::parse(&data[..]).map_err(|error| damaged("archive", error))?;
        for member in archive.members() {
            let member: ArchiveMember<'_> = member.map_err(|error| damaged("archive", error))?;
            // Many members may share one entry of the table of long names.
            limits::check("the length of a member's name", member.name().len() as u64, MAX_MEMBER_NAME)?;
            if member.is_thin() {
                self.contents.paths.push(path(member.name()));
                continue;
            }
            let place: Place = place.inner(member.name());
            match member.data(&data[..]) {
                Ok(contents) => self.visit(&place, data.slice_ref(contents)),
                Err(_) => {
                    self.add(&place.name, Source::Damaged(cut("archive")));
                    break;
                }
            }
        }
        Ok(())
    }

    /// A Mach-O file with one slice for each architecture.
    pub(super) fn universal(&mut self, place: &Place, data: &Bytes) -> Result<(), Error> {
        if data[3] == 0xBE {
            self.slices::<object::macho::FatArch32>(place, data)
        } else {
            self.slices::<object::macho::FatArch64>(place, data)
        }
    }

    fn slices<Slice: FatArch>(&mut self, place: &Place, data: &Bytes) -> Result<(), Error> {
        let file: MachOFatFile<'_, Slice> =
            MachOFatFile::parse(&data[..]).map_err(|error| damaged("universal binary", error))?;
        for slice in file.arches() {
            let (offset, length): (u64, u64) = slice.file_range();
            let contents: Bytes = part(data, offset, length).ok_or_else(|| cut("universal binary"))?;
            self.visit(
                &place.inner(format!("{:?}", slice.architecture()).to_lowercase().as_bytes()),
                contents,
            );
        }
        Ok(())
    }

    /// Only the list of sections is read, so no WebAssembly feature is too new.
    pub(super) fn wasm(&mut self, place: &Place, data: &Bytes) -> Option<()> {
        const CUSTOM_SECTION: u8 = 0;
        let mut rest: &[u8] = &data[8..];
        while let Some(&id) = rest.split_off_first() {
            let mut section: &[u8] = wasm_bytes(&mut rest)?;
            if id == CUSTOM_SECTION {
                let name: &[u8] = wasm_bytes(&mut section)?;
                if holds_bitcode(name) {
                    self.visit(&place.inner(name), data.slice_ref(section));
                }
            }
        }
        Some(())
    }
}

/// Takes a LEB128 length and that many bytes.
fn wasm_bytes<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut reader: object::Bytes<'a> = object::Bytes(rest);
    let length: usize = reader.read_uleb128().ok()?.try_into().ok()?;
    *rest = reader.0;
    rest.split_off(..length)
}

#[cfg(unix)]
fn path(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn path(name: &[u8]) -> PathBuf {
    crate::tables::lossy(name).into_string().into()
}
