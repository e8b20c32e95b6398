//! Where a run spent its work, in one type for every profiler.
//!
//! The feature `read` adds the readers, which tell the format from the content.

mod profile;
#[cfg(feature = "read")]
mod read;

pub use profile::{Call, Function, FunctionId, Gap, GapCause, Measure, Place, Profile};
#[cfg(feature = "read")]
pub use read::{Error, limits, read, read_text, read_with_cache, sum};
