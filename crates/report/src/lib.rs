//! Writes inlinewhy's findings for people and for programs.
//!
//! A [`Report`] holds all that a renderer needs and survives a round trip through JSON, so a stored
//! report can be shown, merged or compared without the IR that it came from. [`human`] draws one
//! for a terminal, quoting the files that [`Sources`] lets it read.

mod baseline;
pub mod edges;
mod finding;
mod group;
pub mod human;
mod remarks;
mod report;
mod sources;
pub mod text;

pub use baseline::{Baseline, Earlier};
pub use finding::{Finding, Fix, Label, Location, Name, Outcome, Severity};
pub use group::Group;
pub use remarks::{Cause, Example, Remarks};
pub use report::{InputError, ReadError, Report, SCHEMA, Summary};
pub use sources::{SourceFile, Sources};
