//! Where a run spent its work, in one type for every profiler.

mod profile;

pub use profile::{Call, Function, FunctionId, Measure, Place, Profile};
