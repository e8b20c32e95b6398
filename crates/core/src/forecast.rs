//! Predicts what becomes of a call in the whole pipeline, on IR before inlining.
//!
//! LLVM inlines from the leaves of the call graph upwards. [`bottom_up`] follows it in that order and
//! estimates each function once its callees are in. [`follow_call`] then takes a refused call up through
//! the functions that it is inlined along with, and has it judged again in each.

pub(crate) mod bottom_up;
pub(crate) mod call_copy;
mod destinations;
pub(crate) mod follow_call;
