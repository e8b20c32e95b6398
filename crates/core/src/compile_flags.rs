//! What a compiler's command says about inlining, and its IR does not.

use serde::{Deserialize, Serialize};

/// The parts of a command that bear on inlining.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CompileFlags {
    /// The program that the user runs, whose flags a fix must use.
    pub driver: Driver,
    /// What follows `-O` or `opt-level=`.
    pub opt_level: Option<String>,
    /// The link-time optimisation that is on.
    pub lto: Lto,
    /// Whether this IR has been through that link.
    pub is_linked: bool,
    /// The flag that turns inlining off, such as `-fno-inline-functions`.
    pub no_inline: Option<String>,
    /// What LLVM itself is given, such as `-inline-threshold=500`, in order.
    pub llvm_options: Vec<String>,
}

/// The program that runs LLVM.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Driver {
    #[default]
    Clang,
    ClangCl,
    Rustc,
    Cargo,
}

/// How far LLVM can see beyond one module.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lto {
    /// Not at all.
    #[default]
    Off,
    /// rustc's default: ThinLTO between the codegen units of one crate.
    WithinCrate,
    /// ThinLTO, which imports small functions.
    Thin,
    /// One module for the whole program.
    Full,
}

impl CompileFlags {
    /// The value of one of LLVM's options, by its name without dashes.
    pub(crate) fn llvm_option(&self, name: &str) -> Option<&str> {
        let mut options = self.llvm_options.iter().rev();
        options.find_map(|option| option.trim_start_matches('-').strip_prefix(name)?.strip_prefix('='))
    }
}
