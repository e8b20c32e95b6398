//! Why a file could not be read.

/// Why a file could not be read. The text is one line, and does not name the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file is of some other kind.
    #[error("not LLVM bitcode or textual IR")]
    NotIr,
    /// The file is an object or an archive, but holds no bitcode.
    #[error("{0} without LLVM bitcode; build it with -flto or -fembed-bitcode, or run `cargo inlinewhy`")]
    NoBitcode(&'static str),
    /// The file ends too early.
    #[error("the file is cut short: {0}")]
    Truncated(String),
    /// The bitcode is older than LLVM 3.8.
    #[error("the bitcode is too old, from before LLVM 3.8; convert it with `opt OLD.bc -o NEW.bc`")]
    TooOld,
    /// Textual IR is damaged.
    #[error("invalid IR on line {line}: {message}")]
    #[non_exhaustive]
    Text {
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// Bitcode is damaged.
    #[error("invalid bitcode at bit {bit}, in the {block} block: {message}")]
    #[non_exhaustive]
    Bitcode {
        /// The offset from the start of the bitcode.
        bit: u64,
        /// The kind of block.
        block: &'static str,
        /// What is wrong there.
        message: String,
    },
    /// What holds the bitcode is damaged, or of a version that is not known.
    #[error("cannot read the {format}: {message}")]
    #[non_exhaustive]
    Container {
        /// The kind of container.
        format: &'static str,
        /// What is wrong with it.
        message: String,
    },
    /// One member of a container could not be read.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Member {
        /// See [`Member::name`](crate::Member::name).
        name: String,
        /// Why not.
        cause: Box<Error>,
    },
    /// The input is past one of the [`limits`](crate::limits).
    #[error("{what} is over the limit of {limit}")]
    #[non_exhaustive]
    Limit {
        /// What was measured.
        what: &'static str,
        /// The most that is accepted.
        limit: u64,
    },
    /// There are no instructions to decode, for this reason.
    #[error("no instructions: {0}")]
    NoCode(&'static str),
}

impl Error {
    /// Whether the file simply holds no IR, so that a walk over a folder skips it. Any other error
    /// means IR, or something that may hold IR, that could not be read.
    #[must_use]
    pub fn is_foreign(&self) -> bool {
        matches!(self, Self::Empty | Self::NotIr | Self::NoBitcode(_))
    }
}

/// A piece of the input, short and harmless enough for a one-line message.
pub(crate) fn excerpt(bytes: &[u8], length: usize) -> String {
    let text: String = crate::tables::lossy(&bytes[..bytes.len().min(length)])
        .chars()
        .map(|letter| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter })
        .collect();
    if bytes.len() > length { text + "..." } else { text }
}
