//! Reading, writing and naming files.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};
use tempfile::NamedTempFile;

/// How the name of a file starts until [`write_atomically`] has finished it.
pub const TEMPORARY_PREFIX: &str = ".inlinewhy-";

/// All of `source`, which is `expected` to have that many bytes, unless it has more than `limit`.
pub fn read_limited(source: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes: Vec<u8> = Vec::new();
    if expected <= limit {
        bytes.try_reserve_exact(expected as usize)?;
        source.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if expected.max(bytes.len() as u64) > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

/// Reads only a regular file: opening a pipe or a device can block or never end.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        metadata if metadata.is_file() => read_limited(File::open(path)?, metadata.len(), limit),
        _ => Err(io::Error::other("not a file")),
    }
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    read(path, limit).map(|bytes| decode(&bytes).into_owned()).map_err(|error| anyhow!(describe(&error)))
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn too_large(limit: u64) -> io::Error {
    let (size, unit): (u64, &str) = if limit < 1 << 30 { (limit >> 20, "MiB") } else { (limit >> 30, "GiB") };
    io::Error::other(format!("larger than the limit of {size} {unit}"))
}

/// Writes a file beside `path` and then renames it, so that `path` is never half written.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    write_beside(path, write)?.persist(path).map(drop).map_err(|error| error.error)
}

/// A file that can take the place of `path`, with its permissions. It goes when it is dropped.
pub fn write_beside(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    // Made as any other file is, so that the umask decides who may read it.
    let mut file: NamedTempFile = (tempfile::Builder::new().prefix(TEMPORARY_PREFIX))
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    buffered(file.as_file_mut(), write)?;
    Ok(file)
}

pub fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out: BufWriter<_> = BufWriter::with_capacity(64 << 10, out);
    write(&mut out)?;
    out.flush()
}

/// The path from the top, without `.` and `..`. It follows no link, and the file need not exist.
pub fn absolute(path: &Path) -> PathBuf {
    let mut whole: PathBuf = env::current_dir().unwrap_or_default();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            Component::CurDir => {}
            _ => whole.push(part),
        }
    }
    whole
}

/// The same for every path to one file: links are followed, as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    let existing = |above: &Path| {
        let real: PathBuf = fs::canonicalize(Path::new(".").join(above)).ok()?;
        Some(real.components().chain(path.strip_prefix(above).ok()?.components()).collect())
    };
    path.ancestors().find_map(existing).unwrap_or_else(|| absolute(path))
}

/// A path as a report shows it: relative when it is under the current folder.
pub fn shown(path: &Path) -> String {
    let path: PathBuf = resolved(path);
    path.strip_prefix(resolved(Path::new("."))).unwrap_or(&path).display().to_string()
}

/// Tells the versions of a file apart that is too large to read for that.
pub fn size_and_time(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata: fs::Metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// When a file last changed, or a little later, since its file system's clock ticks coarsely.
pub fn latest_change(metadata: &fs::Metadata) -> Option<SystemTime> {
    // No `touch` or `cp -p` can set back the time of the last status change.
    #[cfg(unix)]
    let since: Duration = {
        use std::os::unix::fs::MetadataExt;
        Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32)
    };
    #[cfg(not(unix))]
    let since: Duration = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let tick: Duration = Duration::from_millis(if since.subsec_nanos() == 0 { 2000 } else { 50 });
    SystemTime::UNIX_EPOCH.checked_add(since.checked_add(tick)?)
}

/// The files in a folder, by name.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known))
}

#[cfg(unix)]
pub fn is_pipe(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()))
}

#[cfg(not(unix))]
pub fn is_pipe(_: &Path) -> bool {
    false
}

/// The cause in the system's words, without its number.
pub fn describe(error: &io::Error) -> String {
    let mut text: String = error.to_string();
    if let Some(number) = text.find(" (os error") {
        text.truncate(number);
        text.make_ascii_lowercase();
    }
    text
}

/// Enough of a regular file to tell its format; nothing of any other.
pub fn start_of(path: &Path) -> Vec<u8> {
    let mut start: Vec<u8> = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    }
    start
}
