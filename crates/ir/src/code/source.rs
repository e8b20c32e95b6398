//! What each reader offers for decoding in full, and what a module keeps of the results.

use std::sync::OnceLock;

use super::builder::Builder;
use super::constant::ConstantSet;
use super::nodes::Tuples;
use super::{Code, ConstantId, Global, ProfileSummary};
use crate::metadata::NodeId;
use crate::{Error, Module, SymbolId};

/// A module's undecoded bytes. `module` is the summary that was read from them.
pub(crate) trait CodeSource {
    fn code(&self, builder: Builder<'_>) -> Result<Code, Error>;
    fn global(&self, module: &Module, symbol: SymbolId) -> Result<Global, Error>;
    /// Asked only of a defined variable, an alias or an ifunc.
    fn initializer(&self, module: &Module, symbol: SymbolId) -> Result<ConstantId, Error>;
    /// The operands of `!llvm.module.flags`.
    fn flags(&self) -> Vec<NodeId>;
    /// The metadata outside functions.
    fn module_tuples<'a>(&'a self, module: &'a Module) -> Result<Box<dyn Tuples + 'a>, Error>;
}

/// What has been decoded of a module, apart from its functions.
#[derive(Debug)]
pub(crate) struct Decoded {
    pub(super) constants: ConstantSet,
    pub(super) globals: BySymbol<Global>,
    pub(super) initializers: BySymbol<ConstantId>,
    pub(super) profile_summary: OnceLock<Option<ProfileSummary>>,
}

/// An answer for each symbol, worked out when it is first wanted.
#[derive(Debug)]
pub(super) struct BySymbol<T>(Box<[Answer<T>]>);

type Answer<T> = OnceLock<Result<T, Box<Error>>>;

impl<T: Copy> BySymbol<T> {
    fn new(symbols: usize) -> Self {
        Self((0..symbols).map(|_| OnceLock::new()).collect())
    }

    pub(super) fn get(
        &self,
        symbol: SymbolId,
        decode: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.0[symbol.index()].get_or_init(|| decode().map_err(Box::new)).clone().map_err(|error| *error)
    }
}

impl Module {
    pub(super) fn decoded(&self) -> &Decoded {
        self.decoded.get_or_init(|| {
            Box::new(Decoded {
                constants: ConstantSet::default(),
                globals: BySymbol::new(self.symbols.len()),
                initializers: BySymbol::new(self.symbols.len()),
                profile_summary: OnceLock::new(),
            })
        })
    }

    pub(super) fn code_source(&self) -> Result<&dyn CodeSource, Error> {
        self.debug.source.code().ok_or(Error::NoCode("the module's loader keeps no instructions"))
    }
}

/// Why an instruction or a constant is refused. The reader knows where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Invalid {
    Malformed(&'static str),
    /// What was measured, and the most that is accepted.
    Limit(&'static str, u64),
}

impl Invalid {
    pub(crate) fn into_error(self, locate: impl FnOnce(&'static str) -> Error) -> Error {
        match self {
            Self::Malformed(message) => locate(message),
            Self::Limit(what, limit) => Error::Limit { what, limit },
        }
    }
}
