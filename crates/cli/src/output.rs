//! Standard output, `--output` and standard error.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, anyhow};
use inlinewhy_report::InputError;
use inlinewhy_report::text::printable;
use tempfile::NamedTempFile;

use crate::args::OutputArgs;
use crate::inputs::describe;

/// The width of text that goes to no terminal.
const DEFAULT_WIDTH: usize = 100;
/// Longer lines are hard to read, however wide the terminal.
const MAX_WIDTH: usize = 120;

impl OutputArgs {
    /// Runs `write` on the destination. A reader that has gone away, such as `head`, is no error.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let result: io::Result<()> = match self.file() {
            Some(path) => write_file(path, write),
            None if self.use_color() => buffered(AutoStream::always(io::stdout().lock()), write),
            None => buffered(io::stdout().lock(), write),
        };
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let name: &Path = self.file().unwrap_or(Path::new("standard output"));
                Err(anyhow!("cannot write {}: {}", name.display(), describe(&error)))
            }
            _ => Ok(()),
        }
    }

    /// `--color`, then `NO_COLOR` and `CLICOLOR_FORCE`, then whether this is a terminal.
    pub fn use_color(&self) -> bool {
        match self.color {
            clap::ColorChoice::Always => true,
            clap::ColorChoice::Never => false,
            clap::ColorChoice::Auto => {
                self.file().is_none() && AutoStream::choice(&io::stdout()) != ColorChoice::Never
            }
        }
    }

    /// The number of columns to fill.
    pub fn width(&self) -> usize {
        match terminal_size::terminal_size_of(io::stdout()) {
            Some((terminal_size::Width(columns), _)) if self.file().is_none() => {
                MAX_WIDTH.min(columns.into())
            }
            _ => DEFAULT_WIDTH,
        }
    }

    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

/// Writes a file beside `path` and then renames it, so that `path` is never half written.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing: Option<fs::Metadata> = fs::metadata(path).ok();
    // A rename would replace a device or a pipe, where writing to it is meant.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file())
        || path.starts_with("/dev/fd")
        || path == Path::new("/dev/stdout")
    {
        return buffered(File::options().append(true).open(path)?, write);
    }
    let target: PathBuf = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Made as any other file is, so that the umask decides who may read it.
    let mut file: NamedTempFile = (tempfile::Builder::new().prefix(".inlinewhy-"))
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    buffered(file.as_file_mut(), write)?;
    file.persist(&target).map(drop).map_err(|error| error.error)
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out: BufWriter<_> = BufWriter::with_capacity(64 << 10, out);
    write(&mut out)?;
    out.flush()
}

/// One line on standard error.
pub fn print_error(message: &str) {
    print_status(&format!("error: {message}"));
}

/// One line on standard error for each input that failed.
pub fn print_input_errors(errors: &[InputError]) {
    for error in errors {
        print_error(&format!("{}: {}", error.path, error.message));
    }
}

/// One line on standard error, about the run and not part of its results.
pub fn print_status(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{}\n", printable(message)).as_bytes());
}
