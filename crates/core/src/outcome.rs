//! Predicts what becomes of a call in the whole pipeline, on IR before inlining.
//!
//! LLVM inlines from the leaves of the call graph upwards. [`settle`] follows it in that order and
//! estimates each function once its callees are in. [`lift`] then takes a refused call up through the
//! functions that it is inlined along with, and has it judged again in each.

pub(crate) mod cost;
pub(crate) mod lift;
pub(crate) mod settle;
