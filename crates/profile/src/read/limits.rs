//! The most that is read. Profiles are streamed, so memory follows their distinct names and calls, not their size.

/// The bytes of a text profile, once decompressed.
pub const MAX_TEXT: u64 = 16 << 30;
/// The bytes of one line.
pub const MAX_LINE: usize = 16 << 20;
/// Distinct functions. It is also the limit for distinct names of any kind.
pub const MAX_FUNCTIONS: usize = 2_000_000;
/// Distinct calls: a caller, a callee and a place.
pub const MAX_CALLS: usize = 4_000_000;
/// The bytes of all names and paths, each counted once for every function and call that has it.
pub const MAX_NAMES: usize = 1 << 30;
