//! What several rules have in common.

pub(crate) mod annotations;
pub(crate) mod body;
pub(crate) mod build_flags;
pub(crate) mod doubts;
pub(crate) mod feature_gap;
pub(crate) mod frame;
pub(crate) mod import_limit;
pub(crate) mod x86_registers;
