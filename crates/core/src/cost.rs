//! What a call costs, and what LLVM will pay.

pub(crate) mod estimate;
pub(crate) mod model;
pub(crate) mod thresholds;
pub(crate) mod weighing;
