//! The containers of device code: offload binaries, and bundles that may be compressed.

use std::io::{ErrorKind, Read};

use bytes::Bytes;

use super::{Place, Search, cut, damaged, number, part};
use crate::Error;

pub(super) const BINARY_MAGIC: &[u8] = b"\x10\xFF\x10\xAD";
pub(super) const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// Each of these gives the length of the container that `data` starts with.
impl Search {
    pub(super) fn offload_binary(&mut self, place: &Place, data: &Bytes) -> Result<usize, Error> {
        const FORMAT: &str = "offload binary";
        match number::<4>(data, 4) {
            Some(version @ (0 | 3..)) => Err(damaged(FORMAT, format!("version {version} is not known"))),
            version => self.offload_entries(place, data, version == Some(2)).ok_or_else(|| cut(FORMAT)),
        }
    }

    fn offload_entries(&mut self, place: &Place, data: &Bytes, version_2: bool) -> Option<usize> {
        const ENTRY_SIZE: u64 = 40;
        let binary: Bytes = part(data, 0, number::<8>(data, 8)?)?;
        let count: u64 = if version_2 { number::<8>(&binary, 24)? } else { 1 };
        let entries: Bytes = part(&binary, number::<8>(&binary, 16)?, count.checked_mul(ENTRY_SIZE)?)?;
        for entry in entries.chunks_exact(ENTRY_SIZE as usize) {
            let name: Vec<u8> = target_name(&binary, entry, version_2).unwrap_or_default();
            self.image(&place.inner(&name), part(&binary, number::<8>(entry, 24)?, number::<8>(entry, 32)?)?);
        }
        Some(binary.len())
    }

    pub(super) fn bundle(&mut self, place: &Place, data: &Bytes) -> Option<usize> {
        let mut at: u64 = BUNDLE_MAGIC.len() as u64 + 8;
        let mut end: u64 = at;
        for _ in 0..number::<8>(data, at - 8)? {
            let (offset, length): (u64, u64) = (number::<8>(data, at)?, number::<8>(data, at + 8)?);
            let id: Bytes = part(data, at + 24, number::<8>(data, at + 16)?)?;
            at += 24 + id.len() as u64;
            self.visit(&place.inner(&id), part(data, offset, length)?);
            end = end.max(at).max(offset + length);
        }
        Some(end as usize)
    }

    pub(super) fn compressed_bundle(&mut self, place: &Place, data: &Bytes) -> Result<usize, Error> {
        const FORMAT: &str = "compressed offload bundle";
        let (header, total, size): (u64, Option<u64>, Option<u64>) = match number::<2>(data, 4) {
            Some(1) => (20, Some(data.len() as u64), number::<4>(data, 8)),
            Some(2) => (24, number::<4>(data, 8), number::<4>(data, 12)),
            Some(3) | None => (32, number::<8>(data, 8), number::<8>(data, 16)),
            Some(version) => return Err(damaged(FORMAT, format!("version {version} is not known"))),
        };
        let packed: Option<Bytes> = total.and_then(|total| part(data, header, total.checked_sub(header)?));
        let (packed, size): (Bytes, u64) = packed.zip(size).ok_or_else(|| cut(FORMAT))?;
        self.expand(size)?;
        let mut unread: &[u8] = &packed;
        let decoder: Box<dyn Read + '_> = match number::<2>(data, 6) {
            Some(0) => Box::new(flate2::bufread::ZlibDecoder::new(&mut unread)),
            Some(1) => {
                Box::new(ruzstd::decoding::StreamingDecoder::new(&mut unread).map_err(|_| cut(FORMAT))?)
            }
            _ => return Err(damaged(FORMAT, "its compression method is not known")),
        };
        // The buffer grows with what really comes out, not with the stated size. Asking for one byte
        // more makes the decoder read its trailer.
        let mut bundle: Vec<u8> = Vec::new();
        match decoder.take(size + 1).read_to_end(&mut bundle) {
            Ok(length) if length as u64 == size => {}
            Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(damaged(FORMAT, error)),
            _ => return Err(cut(FORMAT)),
        }
        self.visit(&place.inner(b""), bundle.into());
        // Version 1 does not state its length, so it ends where its stream does.
        let following: usize = if number::<2>(data, 4) == Some(1) { unread.len() } else { 0 };
        Ok(header as usize + packed.len() - following)
    }
}

/// The triple and the architecture among an entry's strings.
fn target_name(binary: &[u8], entry: &[u8], version_2: bool) -> Option<Vec<u8>> {
    const MAX_STRINGS: u64 = 32;
    const MAX_STRING_LENGTH: usize = 255;
    let (table, stride): (u64, u64) = (number::<8>(entry, 8)?, if version_2 { 24 } else { 16 });
    let string = |index: u64, field: u64| -> Option<&[u8]> {
        let rest: &[u8] =
            binary.get(number::<8>(binary, table.checked_add(index * stride + field)?)? as usize..)?;
        rest[..rest.len().min(MAX_STRING_LENGTH)].split(|&byte| byte == 0).next()
    };
    let count: u64 = number::<8>(entry, 16)?.min(MAX_STRINGS);
    let value = |key: &str| string((0..count).find(|&index| string(index, 0) == Some(key.as_bytes()))?, 8);
    let parts: Vec<&[u8]> =
        ["triple", "arch"].into_iter().filter_map(value).filter(|part| !part.is_empty()).collect();
    Some(parts.join(&b'-'))
}

/// The processor in an offloading target such as `hip-amdgcn-amd-amdhsa--gfx90a`.
pub(super) fn gpu(target: &str) -> Option<&str> {
    let start: usize = [("amdgcn-amd-amdhsa-", "-gfx"), ("nvptx64-nvidia-cuda-", "-sm_")]
        .iter()
        .find_map(|(triple, prefix)| target.rfind(prefix).filter(|_| target.contains(triple)))?;
    // With a dot it is the name of a file in an archive.
    Some(&target[start + 1..]).filter(|name| !name.contains(['.', ' ']))
}
