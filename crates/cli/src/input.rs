//! Everything that is read from files: IR, logs, pass dumps and earlier reports.

#[cfg(feature = "llvm-ir")]
pub mod llvm_ir;
pub mod load;
pub mod logs;
pub mod origin;
pub mod pass_dump;
pub mod report;
pub mod save_temps;
pub mod split;
pub mod walk;
