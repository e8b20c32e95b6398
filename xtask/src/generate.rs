//! Tasks that write committed files.

pub mod corpus;
pub mod docs;
pub mod record;
pub mod tables;
