//! `--loader`: which reader turns the bytes of a file into modules.

#[cfg(feature = "llvm-ir")]
pub mod llvm_ir;

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use inlinewhy_ir::Module;

/// The choice holds for every file of a run.
static CHOSEN: OnceLock<Loader> = OnceLock::new();

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Loader {
    #[default]
    Builtin,
    LlvmIr,
}

impl Loader {
    /// Makes this the loader of the run.
    pub fn choose(self) -> Result<()> {
        ensure!(
            self == Loader::Builtin || cfg!(feature = "llvm-ir"),
            "this build has no llvm-ir loader; install LLVM 19 (Debian: llvm-19-dev), and build inlinewhy with \
             `cargo install --path . --features llvm-ir`"
        );
        CHOSEN.get_or_init(|| self);
        Ok(())
    }
}

/// Why a file gave no modules.
#[derive(Debug)]
pub struct Failure {
    message: String,
    is_foreign: bool,
}

impl Failure {
    /// Whether the file simply holds no IR.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl From<inlinewhy_ir::Error> for Failure {
    fn from(error: inlinewhy_ir::Error) -> Self {
        Failure { message: error.to_string(), is_foreign: error.is_foreign() }
    }
}

/// Reads every module in the contents of one file.
pub fn read(bytes: Vec<u8>) -> Result<Vec<Module>, Failure> {
    #[cfg(feature = "llvm-ir")]
    if CHOSEN.get() == Some(&Loader::LlvmIr) {
        return llvm_ir::read(bytes);
    }
    Ok(inlinewhy_ir::read(bytes)?)
}
