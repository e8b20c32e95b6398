//! Tasks that check the product against real tools.

pub mod conformance;
pub mod diff;
pub mod drivers;
pub mod manual;
pub mod nightly;
pub mod openmp;
pub mod reader;
pub mod real_modules;
pub mod reproducers;
pub mod scan;
pub mod triage;
pub mod twins;
