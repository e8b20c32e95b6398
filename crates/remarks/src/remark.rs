//! What every form of remark is read into.

/// One thing found in an input. It borrows from the reader's buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// A remark of the inliner.
    Remark(Remark<'a>),
    /// Something that looks like one, and cannot be read.
    Unreadable {
        /// From 1. In a bitstream record, the number of the remark.
        line: u64,
        /// The line, or the record's message.
        text: &'a str,
    },
}

/// What the inliner decided about one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark<'a> {
    /// The function that held the call at the time, as the input spells it.
    pub caller: &'a str,
    /// The function called.
    pub callee: &'a str,
    /// The decision.
    pub decision: Decision<'a>,
    /// Where the call is written, which may be in a function that was inlined into the caller.
    pub location: Option<Location<'a>>,
    /// How often the call ran, when the build used a profile.
    pub hotness: Option<u64>,
    /// Whether another program's output ran into it, so that it has lost its location.
    pub is_garbled: bool,
    /// Whether it comes from an optimisation record, and not from what the compiler printed.
    pub is_from_record: bool,
    /// What the cost had to stay under, also for a call that was inlined.
    pub threshold: Option<i64>,
}

/// What became of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision<'a> {
    /// It was inlined.
    Inlined {
        /// `None` when it was forced.
        cost: Option<i64>,
    },
    /// It was allowed, but cost too much.
    TooCostly {
        /// In LLVM's units, 5 to an instruction.
        cost: i64,
        /// What the cost had to stay under.
        threshold: i64,
    },
    /// It was left for another reason.
    Refused {
        /// In LLVM's words, such as "conflicting attributes" or "its definition is unavailable".
        reason: &'a str,
    },
}

/// A place in a source file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// As the compiler spelled it.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
    /// In bytes from 1; 0 for the line as a whole.
    pub column: u32,
}

impl<'a> Location<'a> {
    /// `None` for the stand-ins that compilers print when they know no place.
    pub(crate) fn new(file: &'a str, line: u32, column: u32) -> Option<Self> {
        (line != 0 && !file.is_empty()).then_some(Self { file, line, column })
    }
}
