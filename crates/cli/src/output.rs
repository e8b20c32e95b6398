//! Where results go, and the exit status.

mod cargo_messages;
pub mod edits;
pub mod gaps;
pub mod guard;
pub mod profile;
pub mod report;
mod source_roots;
pub mod stream;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}
