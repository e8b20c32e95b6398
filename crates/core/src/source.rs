//! The user's side of a function: where it is written, in which language, and as what.

pub(crate) mod caller_kind;
pub(crate) mod language;
pub(crate) mod location;
pub(crate) mod written;
