//! A module: its tables, and the facts about it as a whole.

use std::sync::OnceLock;

use super::{Attributes, CompileUnit, Function, Symbol, SymbolId, Types};
use crate::code::source::Decoded;
use crate::metadata::DebugInfo;

/// The summary of one LLVM module. Every id in it is valid for its tables.
#[derive(Debug)]
#[non_exhaustive]
pub struct Module {
    /// How the module was stored.
    pub encoding: Encoding,
    /// Where it was in its file; see [`Member::name`](crate::Member::name).
    pub member: String,
    /// What wrote it.
    pub producer: Producer,
    /// The target triple, or the empty string.
    pub triple: String,
    /// The data layout string, or the empty string.
    pub data_layout: String,
    /// The `source_filename`, or the empty string.
    pub source_filename: String,
    /// The module flags that have an integer value, such as `SemanticInterposition`.
    pub flags: Vec<(String, u64)>,
    /// The types.
    pub types: Types,
    /// The attribute sets and lists.
    pub attributes: Attributes,
    pub(crate) symbols: Vec<Symbol>,
    /// Sorted.
    pub(crate) losses: Vec<super::Loss>,
    pub(crate) debug: DebugInfo,
    pub(crate) decoded: OnceLock<Box<Decoded>>,
}

/// How a module was stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// Bitcode.
    Bitcode,
    /// Textual IR.
    Text,
}

/// What wrote a module.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Producer {
    /// Bitcode's identification string, such as `LLVM15.0.6-rust-1.68.2-stable`.
    pub identification: Option<String>,
    /// The strings of `!llvm.ident`, such as `rustc version 1.95.0 (...)`.
    pub idents: Vec<String>,
    /// LLVM's major version, from the identification string, or else from the compiler named in
    /// `!llvm.ident` or in a compile unit.
    pub llvm: Option<u32>,
}

impl Module {
    /// One function, variable, alias or ifunc.
    #[must_use]
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    /// Every symbol, in the order of their ids.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = (SymbolId, &Symbol)> {
        self.symbols.iter().enumerate().map(|(index, symbol)| (SymbolId(index as u32), symbol))
    }

    /// Every function, defined or declared.
    pub fn functions(&self) -> impl Iterator<Item = (SymbolId, &Symbol, &Function)> {
        self.symbols().filter_map(|(id, symbol)| Some((id, symbol, symbol.function()?)))
    }

    /// The value of an integer module flag.
    #[must_use]
    pub fn flag(&self, name: &str) -> Option<u64> {
        self.flags.iter().find(|(key, _)| key == name).map(|&(_, value)| value)
    }

    /// The address space of the stack, from the data layout.
    #[must_use]
    pub fn alloca_address_space(&self) -> Option<u32> {
        if self.data_layout.is_empty() {
            return None;
        }
        Some(self.data_layout.split('-').find_map(|part| part.strip_prefix('A')?.parse().ok()).unwrap_or(0))
    }

    /// The compile units of `!llvm.dbg.cu`. Decoded on demand.
    #[must_use]
    pub fn compile_units(&self) -> Vec<CompileUnit> {
        self.debug.compile_units()
    }
}
