//! Why a file could not be read.

/// Why a file could not be read. The text is one line, and does not name the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is of some other kind.
    #[error("not LLVM bitcode or textual IR")]
    NotIr,
}
