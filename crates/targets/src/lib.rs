//! Processor and feature tables of LLVM's back ends, measured for each version.
