//! Judges calls by LLVM's inlining rules, and finds the cause and the fix.

mod finding;

pub use finding::*;
