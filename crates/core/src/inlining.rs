//! Finds the inlines that one build lost or gained against another.
//!
//! Each optimised module leaves a small record: its functions, the calls that stay in them, and the calls that were
//! inlined. Two records are enough to tell what changed. The IR of the newer build then says why.

mod bits;
mod blocks;
mod change;
mod explain;
pub(crate) mod gained;
mod inventory;
mod join;
mod key;
pub(crate) mod lost;
mod names;
mod packed;
mod record;
mod recording;
mod shifts;

pub use change::InliningChange;
pub use inventory::Inventory;
pub use packed::InliningRecord;
