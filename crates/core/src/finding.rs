//! From a typed [`Diagnosis`](diagnosis::Diagnosis), on which everything is decided, to the public finding.

mod costly;
pub(crate) mod diagnosis;
pub(crate) mod fix;
pub(crate) mod heat;
pub(crate) mod identity;
pub(crate) mod labels;
pub(crate) mod must_inline;
pub(crate) mod rank;
pub(crate) mod render;
