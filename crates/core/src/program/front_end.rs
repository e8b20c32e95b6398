//! Which compiler wrote a module.

use inlinewhy_ir::Module;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Rust,
    /// Whatever clang compiles: C, C++, OpenCL, HIP, CUDA.
    Clang,
    /// IR that was written by hand or by a generator that we do not know.
    Ir,
}

impl Language {
    pub(crate) fn of(module: &Module) -> Self {
        match &module.producer.idents {
            _ if is_from_rustc(module) => Self::Rust,
            idents if idents.iter().any(|ident| ident.contains("clang")) => Self::Clang,
            _ if module.flag("wchar_size").is_some() => Self::Clang,
            _ => Self::Ir,
        }
    }
}

pub(crate) fn is_from_rustc(module: &Module) -> bool {
    module.producer.identification.as_ref().is_some_and(|producer| producer.contains("-rust-"))
        || module.producer.idents.iter().any(|ident| ident.starts_with("rustc"))
        || module.flag("RtLibUseGOT").is_some() && module.source_filename.contains("-cgu.")
}
