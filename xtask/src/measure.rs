//! Tasks that print figures.

pub mod bench;
pub mod costs;
pub mod precision;
