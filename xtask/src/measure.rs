//! Tasks that print figures.

pub mod bench;
pub mod costs;
pub mod hotness;
pub mod precision;
