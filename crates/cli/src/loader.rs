//! `--loader`: which reader turns the bytes of a file into modules.

#[cfg(feature = "llvm-ir")]
pub mod llvm_ir;

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use inlinewhy_ir::{Member, Module};

/// The choice holds for every file of a run.
static CHOSEN: OnceLock<Loader> = OnceLock::new();

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Loader {
    #[default]
    Builtin,
    LlvmIr,
}

impl Loader {
    /// The loader of the run.
    pub fn chosen() -> Loader {
        CHOSEN.get().copied().unwrap_or_default()
    }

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

/// Reads one module. Only the built-in loader can do without the bytes of the `whole_file`.
pub fn read(member: &Member, whole_file: Option<&[u8]>) -> Result<Module, String> {
    match whole_file {
        #[cfg(feature = "llvm-ir")]
        Some(bytes) => llvm_ir::read(bytes),
        _ => member.read().map_err(|error| error.to_string()),
    }
}
