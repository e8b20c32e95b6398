//! Why a profile cannot be used.

use std::io;

/// Why a profile cannot be used. Each displays as one line, to follow the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or decompressing failed.
    #[error(transparent)]
    Io(io::Error),
    /// It has no bytes, or only white space.
    #[error("the file is empty; the profiler may still be running, or may have been killed")]
    Empty,
    /// It is some other kind of file.
    #[error("not perf.data, the output of `perf script`, folded stacks or callgrind's output: {0}")]
    Foreign(String),
    /// It ends too early.
    #[error("the profile is cut short: {0}")]
    Cut(String),
    /// It breaks the rules of its format.
    #[error("the profile is damaged: {0}")]
    Damaged(String),
    /// It is sound, but does not say which functions ran.
    #[error("{0}")]
    Unusable(String),
    /// It passes one of the [`limits`](super::limits).
    #[error("{0}")]
    TooLarge(String),
    /// The profiles of a [`sum`](super::sum()) count different things.
    #[error("a profile of {0} cannot be added to one of {1}; give profiles of one kind")]
    Mixed(String, String),
}

impl Error {
    pub(super) fn foreign(why: &str) -> Self {
        Self::Foreign(why.to_owned())
    }

    pub(super) fn prefixed(line: u64) -> Self {
        Self::Damaged(format!(
            "line {line} has a prefix, such as a timestamp; give the file that the tool wrote"
        ))
    }

    pub(super) fn cut(how: &str) -> Self {
        Self::Cut(how.to_owned())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::cut("it ends in the middle of its data"),
            _ => Self::Io(error),
        }
    }
}
