//! Finds the modules in a file, by its content.

mod objects;
mod offload;
mod parts;
mod textual;

use bytes::Bytes;

pub use self::parts::{Part, parts};
use crate::bitcode::{self, Unit};
use crate::error::excerpt;
use crate::limits::{self, MAX_CONTAINER_DEPTH, MAX_DECOMPRESSED_SIZE, MAX_FILE_SIZE, MAX_MODULE_SIZE};
use crate::{Error, Module, text};

/// How many bytes [`sniff`] should be given.
pub const SNIFF_LENGTH: usize = 4096;

/// What one file holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// Its modules, and the parts that are too damaged to tell, in the file's order.
    pub members: Vec<Member>,
    /// The files that a thin archive names, relative to its folder. They come from the input and may
    /// point anywhere.
    pub paths: Vec<std::path::PathBuf>,
}

/// A module that is found but not yet read. Clones share the file's bytes.
#[derive(Debug, Clone)]
pub struct Member {
    name: String,
    source: Source,
}

#[derive(Debug, Clone)]
enum Source {
    Bitcode(Unit),
    Text(Bytes),
    Damaged(Error),
}

impl Member {
    /// Where it is in the file, such as `a.o:.llvmbc`; empty if it is the whole file.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Member::name`] without the sections that only say where bitcode is kept: `a.o` for `a.o:.llvmbc`.
    #[must_use]
    pub fn label(&self) -> String {
        let steps = self.name.split(':').filter(|step| !step.is_empty() && !objects::SECTIONS.contains(step));
        steps.collect::<Vec<&str>>().join(":")
    }

    /// The GPU that its container names, such as `gfx90a`. The module itself may not say.
    #[must_use]
    pub fn gpu(&self) -> Option<&str> {
        self.name.rsplit(':').find_map(offload::gpu)
    }

    /// A member that was found in `part`, under the name that it has in the whole file. Its label, its
    /// GPU and its errors then take the part into account.
    #[must_use]
    pub fn within(self, part: &Part) -> Member {
        Member { name: joined(&part.name, &self.name), ..self }
    }

    /// The stored module without what contains it; `None` if it is damaged. Members with equal bytes
    /// give equal summaries, so a hash of them finds duplicates.
    #[must_use]
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.source {
            Source::Bitcode(unit) => Some(unit.bytes()),
            Source::Text(text) => Some(text),
            Source::Damaged(_) => None,
        }
    }

    /// Reads the module. An error names the member.
    pub fn read(&self) -> Result<Module, Error> {
        let module: Result<Module, Error> = match &self.source {
            Source::Bitcode(unit) => check_size(&unit.data).and_then(|()| unit.read()),
            Source::Text(text) => check_size(text).and_then(|()| text::read(text)),
            Source::Damaged(error) => Err(error.clone()),
        };
        match module {
            Ok(module) => Ok(Module { member: self.name.clone(), ..module }),
            Err(error) if self.name.is_empty() => Err(error),
            Err(error) => Err(Error::Member { name: self.name.clone(), cause: Box::new(error) }),
        }
    }
}

fn check_size(module: &[u8]) -> Result<(), Error> {
    limits::check("the module's size in bytes", module.len() as u64, MAX_MODULE_SIZE)
}

/// Whether a file that starts with these bytes may hold IR. If not, the rest need not be read.
#[must_use]
pub fn sniff(prefix: &[u8]) -> bool {
    let prefix: &[u8] = &prefix[..prefix.len().min(SNIFF_LENGTH)];
    if Format::of(prefix).is_some() {
        return true;
    }
    let text: Bytes = text::to_utf8(Bytes::copy_from_slice(prefix));
    let is_cut: bool = prefix.len() == SNIFF_LENGTH;
    // After a long comment, the cut may fall inside the first word.
    let end: usize = memchr::memrchr(b'\n', &text).filter(|_| is_cut).unwrap_or(text.len());
    text::starts_like_ir(&text[..end]).unwrap_or(is_cut)
}

/// Finds every module in the contents of one file, without reading any. Damage to one member does not
/// hide the others: it is the error of that member's [`Member::read`].
pub fn find(bytes: Vec<u8>) -> Result<Contents, Error> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    limits::check("the file's size in bytes", bytes.len() as u64, MAX_FILE_SIZE)?;
    let data: Bytes = bytes.into();
    let mut search: Search = Search { contents: Contents::default(), budget: 0, decompressed: 0 };
    let Some(format) = Format::of(&data) else {
        // Where its first lines tell, a large file of another kind is refused without being decoded.
        let is_foreign: bool = data.iter().take(SNIFF_LENGTH).any(|&byte| byte == b'\n') && !sniff(&data);
        let text: Option<Bytes> = (!is_foreign).then(|| text::to_utf8(data));
        search.text(&text.filter(|text| text::starts_like_ir(text) == Some(true)).ok_or(Error::NotIr)?);
        return Ok(search.contents);
    };
    search.allow(data.len());
    search.visit(&Place::default(), data);
    match (&search.contents.members[..], &search.contents.paths[..]) {
        ([], []) => Err(Error::NoBitcode(format.description())),
        ([Member { name, source: Source::Damaged(error) }], []) if name.is_empty() => Err(error.clone()),
        _ => Ok(search.contents),
    }
}

#[derive(Clone, Copy)]
enum Format {
    Bitcode,
    Wrapper,
    Archive,
    Object,
    Universal,
    Wasm,
    OffloadBinary,
    Bundle,
    CompressedBundle,
}

impl Format {
    fn of(data: &[u8]) -> Option<Self> {
        const MAGIC_NUMBERS: [(&[u8], Format); 9] = [
            (bitcode::MAGIC, Format::Bitcode),
            (b"\xDE\xC0\x17\x0B", Format::Wrapper),
            (b"!<arch>\n", Format::Archive),
            (b"!<thin>\n", Format::Archive),
            (b"<bigaf>\n", Format::Archive),
            (b"\0asm\x01\0\0\0", Format::Wasm),
            (offload::BINARY_MAGIC, Format::OffloadBinary),
            (offload::BUNDLE_MAGIC, Format::Bundle),
            (b"CCOB", Format::CompressedBundle),
        ];
        let known: Option<&(&[u8], Self)> = MAGIC_NUMBERS.iter().find(|(magic, _)| data.starts_with(magic));
        known.map(|&(_, format)| format).or_else(|| objects::format(data))
    }

    fn description(self) -> &'static str {
        match self {
            Self::Archive => "an archive",
            Self::OffloadBinary | Self::Bundle | Self::CompressedBundle => "an offload bundle",
            Self::Bitcode | Self::Wrapper | Self::Object | Self::Universal | Self::Wasm => "an object file",
        }
    }
}

/// Where some bytes are in the file.
#[derive(Default)]
struct Place {
    name: String,
    depth: u32,
}

impl Place {
    fn inner(&self, name: &[u8]) -> Self {
        const MAX_NAME_LENGTH: usize = 255;
        Self { name: joined(&self.name, &excerpt(name, MAX_NAME_LENGTH)), depth: self.depth + 1 }
    }
}

fn joined(outer: &str, inner: &str) -> String {
    let separator: &str = if outer.is_empty() || inner.is_empty() { "" } else { ":" };
    format!("{outer}{separator}{inner}")
}

struct Search {
    contents: Contents,
    /// How many more bytes may be visited. Parts that overlap would otherwise multiply at each depth.
    budget: u64,
    decompressed: u64,
}

impl Search {
    fn allow(&mut self, length: usize) {
        self.budget += length as u64 * u64::from(MAX_CONTAINER_DEPTH + 2);
    }

    fn spend(&mut self, data: &[u8]) -> Result<(), Error> {
        self.budget =
            self.budget.checked_sub(data.len() as u64).ok_or_else(|| damaged("file", "its parts overlap"))?;
        Ok(())
    }

    fn add(&mut self, name: &str, source: Source) {
        self.contents.members.push(Member { name: name.to_owned(), source });
    }

    fn visit(&mut self, place: &Place, data: Bytes) {
        if let Err(error) = self.try_visit(place, data) {
            self.add(&place.name, Source::Damaged(error));
        }
    }

    /// A linker joins sections of one name, so files may follow each other with padding between.
    fn try_visit(&mut self, place: &Place, mut data: Bytes) -> Result<(), Error> {
        limits::check("the nesting of containers", place.depth.into(), MAX_CONTAINER_DEPTH.into())?;
        self.spend(&data)?;
        let mut modules: usize = 0;
        while let Some(format) = Format::of(&data) {
            let length: usize = match format {
                Format::Bitcode => self.bitcode(place, &data, &mut modules)?,
                Format::Wrapper => {
                    let inner: Bytes = wrapped(&data).ok_or_else(|| cut("bitcode wrapper"))?;
                    self.bitcode(place, &inner, &mut modules)?;
                    inner.as_ptr_range().end.addr() - data.as_ptr().addr()
                }
                Format::Archive => return self.archive(place, &data),
                Format::Object => return self.object(place, &data),
                Format::Universal => return self.universal(place, &data),
                Format::Wasm => return self.wasm(place, &data).ok_or_else(|| cut("WebAssembly file")),
                Format::OffloadBinary => self.offload_binary(place, &data)?,
                Format::Bundle => self.bundle(place, &data).ok_or_else(|| cut("offload bundle"))?,
                Format::CompressedBundle => self.compressed_bundle(place, &data)?,
            };
            let padding: usize = data[length..].iter().take_while(|&&byte| byte == 0).count();
            data = data.slice(length + padding..);
        }
        Ok(())
    }

    fn bitcode(&mut self, place: &Place, data: &Bytes, modules: &mut usize) -> Result<usize, Error> {
        let (units, length): (Vec<Unit>, usize) = bitcode::split(data)?;
        for unit in units {
            *modules += 1;
            let label: String = if *modules == 1 { String::new() } else { format!("module {modules}") };
            let place: Place = place.inner(label.as_bytes());
            let objects: Vec<Vec<u8>> = unit.embedded_objects(offload::BINARY_MAGIC);
            self.add(&place.name, Source::Bitcode(unit));
            for object in objects {
                self.expand(object.len() as u64)?;
                self.visit(&place, object.into());
            }
        }
        Ok(length)
    }

    /// Accounts for bytes that are about to be made from the file's own.
    fn expand(&mut self, length: u64) -> Result<(), Error> {
        self.decompressed = self.decompressed.saturating_add(length);
        limits::check("the decompressed size in bytes", self.decompressed, MAX_DECOMPRESSED_SIZE)?;
        self.allow(length as usize);
        Ok(())
    }
}

/// The bitcode in Darwin's wrapper.
fn wrapped(data: &Bytes) -> Option<Bytes> {
    part(data, number::<4>(data, 8)?, number::<4>(data, 12)?)
        .filter(|inner| inner.starts_with(bitcode::MAGIC))
}

/// A little-endian number of `N` bytes.
fn number<const N: usize>(data: &[u8], offset: u64) -> Option<u64> {
    let bytes: &[u8; N] = data.get(usize::try_from(offset).ok()?..)?.first_chunk()?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

fn part(data: &Bytes, offset: u64, length: u64) -> Option<Bytes> {
    let end: u64 = offset.checked_add(length).filter(|&end| end <= data.len() as u64)?;
    Some(data.slice(offset as usize..end as usize))
}

fn damaged(format: &'static str, message: impl ToString) -> Error {
    Error::Container { format, message: message.to_string() }
}

fn cut(format: &'static str) -> Error {
    damaged(format, "it is cut short or damaged")
}
