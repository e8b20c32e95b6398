//! What the summary leaves out about a symbol.

use super::ConstantId;
use crate::{Error, Module, SymbolId, SymbolKind, TypeId, UnnamedAddr, Variable};

/// The facts about a symbol that folding depends on. Its linkage is in its [`Symbol`](crate::Symbol).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// The type of what it points to; for a function, its function type.
    pub value_type: TypeId,
    /// The address space of its address.
    pub address_space: u32,
    /// Whether it is a variable that is marked `constant`.
    pub constant: bool,
    /// Whether it is marked `thread_local`.
    pub thread_local: bool,
    /// Whether it is marked `externally_initialized`, so that its initialiser tells nothing.
    pub externally_initialized: bool,
    /// Whether its address is insignificant.
    pub unnamed_addr: UnnamedAddr,
    /// The binary logarithm of its alignment in bytes, if it states one.
    pub align_log2: Option<u8>,
}

impl Global {
    /// One that states nothing but its type.
    pub(crate) fn new(value_type: TypeId) -> Self {
        Self {
            value_type,
            address_space: 0,
            constant: false,
            thread_local: false,
            externally_initialized: false,
            unnamed_addr: UnnamedAddr::None,
            align_log2: None,
        }
    }
}

impl Module {
    /// The facts about a symbol of any kind. Decoded once, on demand.
    pub fn global(&self, symbol: SymbolId) -> Result<Global, Error> {
        self.decoded().globals.get(symbol, || self.code_source()?.global(self, symbol))
    }

    /// The initialiser of a variable, the target of an alias or the resolver of an ifunc. `None` for a
    /// function and for a declaration. Decoded once, on demand.
    pub fn initializer(&self, symbol: SymbolId) -> Result<Option<ConstantId>, Error> {
        if let SymbolKind::Function(_) | SymbolKind::Variable(Variable { defined: false, .. }) =
            self.symbol(symbol).kind
        {
            return Ok(None);
        }
        self.decoded().initializers.get(symbol, || self.code_source()?.initializer(self, symbol)).map(Some)
    }
}
