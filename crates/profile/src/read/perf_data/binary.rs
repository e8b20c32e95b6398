//! Finds the file of a program or library as it was when it ran.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use addr2line::gimli::RunTimeEndian;
use object::{Object, ObjectSection, ObjectSegment, ReadCache};

use crate::GapCause;

/// A binary's file, of which only the parts asked for are read.
pub(super) type Elf<'c> = object::File<'c, &'c ReadCache<File>>;

/// Where else a binary may be.
pub(in crate::read) struct Search<'p> {
    /// Perf's build-id cache.
    pub cache: Option<&'p Path>,
    /// The folder of the profile, for one that was copied from another machine.
    pub beside: Option<&'p Path>,
    /// When the profile was written.
    pub recorded: Option<SystemTime>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Binary {
    pub path: Vec<u8>,
    /// Empty if the binary has none, or perf did not note it.
    pub build_id: Vec<u8>,
}

impl Binary {
    /// Hands the file that ran to `read`.
    pub fn open<T>(&self, search: &Search<'_>, read: impl FnOnce(&Elf<'_>) -> T) -> Result<T, GapCause> {
        let mut cause: GapCause = GapCause::Missing;
        for (index, path) in self.candidates(search).iter().enumerate() {
            let Some((data, metadata)) = plain_file(path) else { continue };
            let Ok(elf) = Elf::parse(&data) else { continue };
            if self.is(&elf, &metadata, search) {
                return Ok(read(&elf));
            }
            if index == 0 {
                cause = GapCause::Rebuilt;
            }
        }
        Err(cause)
    }

    /// Hands `read` the file that has the symbols and lines of `elf`: the one that it links to, or else itself.
    pub fn open_debug<T>(&self, elf: &Elf<'_>, search: &Search<'_>, read: impl FnOnce(&Elf<'_>) -> T) -> T {
        let link = elf.gnu_debuglink().ok().flatten().and_then(|(name, _)| str::from_utf8(name).ok());
        let Some((link, id)) = link.zip(elf.build_id().ok().flatten()) else { return read(elf) };
        let near = |path: PathBuf| [path.with_file_name(link), path.with_file_name(".debug").join(link)];
        for (data, _) in self.candidates(search).into_iter().flat_map(near).filter_map(|it| plain_file(&it)) {
            if let Some(debug) = Elf::parse(&data).ok().filter(|it| it.build_id() == Ok(Some(id))) {
                return read(&debug);
            }
        }
        read(elf)
    }

    fn candidates(&self, search: &Search<'_>) -> Vec<PathBuf> {
        #[cfg(unix)]
        let path: PathBuf = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&self.path).into();
        #[cfg(not(unix))]
        let path: PathBuf = String::from_utf8_lossy(&self.path).into_owned().into();
        // Only a build id shows that a file elsewhere is the same.
        let Some((first, rest)) = self.build_id.split_first() else { return vec![path] };
        let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
        let cached = search.cache.map(|cache| cache.join(format!(".build-id/{first:02x}/{rest}/elf")));
        let beside = search.beside.zip(path.file_name()).map(|(folder, name)| folder.join(name));
        [Some(path), cached, beside].into_iter().flatten().collect()
    }

    fn is(&self, elf: &Elf<'_>, metadata: &Metadata, search: &Search<'_>) -> bool {
        if self.build_id.is_empty() {
            return metadata
                .modified()
                .ok()
                .zip(search.recorded)
                .is_none_or(|(built, recorded)| built <= recorded);
        }
        // Perf keeps 20 bytes at most, and older ones pad a shorter id with zeros.
        let padded = |id: &[u8]| -> [u8; 20] { std::array::from_fn(|at| id.get(at).copied().unwrap_or(0)) };
        elf.build_id().ok().flatten().is_some_and(|id| padded(id) == padded(&self.build_id))
    }
}

/// Nothing else is opened, since a pipe would wait for ever.
fn plain_file(path: &Path) -> Option<(ReadCache<File>, Metadata)> {
    let metadata: Metadata = fs::metadata(path).ok().filter(Metadata::is_file)?;
    Some((ReadCache::new(File::open(path).ok()?), metadata))
}

/// Where the parts of a binary's file are loaded: the offset, size and address of each.
pub(super) struct Layout(Vec<(u64, u64, u64)>);

impl Layout {
    pub fn of(elf: &Elf<'_>) -> Self {
        Self(elf.segments().map(|it| (it.file_range().0, it.file_range().1, it.address())).collect())
    }

    /// The address by which symbols and debug information know an offset.
    pub fn address(&self, offset: u64) -> Option<u64> {
        self.0.iter().find_map(|&(start, size, address)| {
            address.checked_add(offset.checked_sub(start).filter(|&inside| inside < size)?)
        })
    }
}

pub(super) fn byte_order(elf: &Elf<'_>) -> RunTimeEndian {
    if elf.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big }
}

/// The bytes of a section, decompressed and taken from `budget`.
pub(super) fn section<'c>(elf: &Elf<'c>, name: &str, budget: &mut u64) -> Option<Cow<'c, [u8]>> {
    let section = elf.section_by_name(name)?;
    let size: u64 = section.compressed_file_range().ok()?.uncompressed_size;
    *budget = budget.checked_sub(size.max(section.size()))?;
    section.uncompressed_data().ok()
}
