//! Compares attributes by what they mean.

pub(crate) mod arguments;
pub(crate) mod canonical;
pub(crate) mod features;
pub(crate) mod implies;
