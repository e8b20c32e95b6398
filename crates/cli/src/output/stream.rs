//! Standard output and `--output`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, anyhow};
use inlinewhy_report::InputError;

use crate::args::OutputArgs;
use crate::util::fs::{buffered, describe, resolved, write_atomically};
use crate::util::stderr::print_error;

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

fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // A rename would replace a device or a pipe, where writing to it is meant.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
        || path.starts_with("/dev/fd")
        || path == Path::new("/dev/stdout")
    {
        return buffered(File::options().append(true).open(path)?, write);
    }
    write_atomically(&resolved(path), write)
}

/// One line on standard error for each input that failed.
pub fn print_input_errors(errors: &[InputError]) {
    for error in errors {
        print_error(&format!("{}: {}", error.path, error.message));
    }
}
