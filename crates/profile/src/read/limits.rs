//! The most that is read. Profiles are streamed, so memory follows their distinct names and calls, not their size.

/// The bytes of a text profile, once decompressed.
pub const MAX_TEXT: u64 = 16 << 30;
/// The bytes of one line.
pub const MAX_LINE: usize = 16 << 20;
/// Distinct functions. It is also the limit for distinct names of any kind.
pub const MAX_FUNCTIONS: usize = 2_000_000;
/// Distinct calls: a caller, a callee and a place. For `perf.data`, also distinct pairs of addresses.
pub const MAX_CALLS: usize = 4_000_000;
/// The bytes of all names and paths, each counted once for every function that has it.
pub const MAX_NAMES: usize = 1 << 30;
/// The memory for the records of a `perf.data` between two points at which perf has them in order. Also its header.
pub const MAX_UNSORTED: u64 = 1 << 30;
/// The programs and libraries that the processes of a `perf.data` have mapped, counted once for each process.
pub const MAX_MAPPINGS: usize = 4_000_000;
/// The bytes of the debug information of one program. With more, its functions and calls have no places.
pub const MAX_DEBUG_INFO: u64 = 1 << 30;
