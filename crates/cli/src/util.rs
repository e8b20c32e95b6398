//! Plumbing that knows nothing of IR.

pub mod fs;
pub mod parallel;
pub mod process;
pub mod stderr;
