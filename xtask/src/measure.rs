//! Tasks that print figures.

pub mod bench;
pub mod precision;
