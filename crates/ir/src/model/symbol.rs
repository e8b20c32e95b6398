//! Functions, variables, aliases and ifuncs.

use super::{AttributeListId, Body, TypeId};

id! {
    /// A symbol of a module.
    SymbolId
}

/// A global value.
#[derive(Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// The name without `@`, quotes or escapes. An unnamed symbol has the number that text gives it.
    pub name: Box<str>,
    /// The linkage.
    pub linkage: Linkage,
    /// Marked `dso_local`, or implicitly so through its linkage or visibility.
    pub dso_local: bool,
    /// What it is.
    pub kind: SymbolKind,
}

impl Symbol {
    /// The function, if it is one.
    #[must_use]
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            SymbolKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether the name is in LLVM's own `llvm.` name space.
    #[must_use]
    pub fn is_intrinsic(&self) -> bool {
        self.name.starts_with("llvm.")
    }
}

/// What a symbol is.
#[derive(Debug)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A function.
    Function(Function),
    /// A global variable.
    Variable(Variable),
    /// Another name for a symbol, seen through casts.
    Alias(Option<SymbolId>),
    /// A function that this resolver picks at load time.
    IFunc(Option<SymbolId>),
}

/// A function, defined or declared.
#[derive(Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its function type.
    pub ty: TypeId,
    /// Its function, return and parameter attributes.
    pub attributes: AttributeListId,
    /// LLVM's number for the calling convention: 0 for C, 91 for `amdgpu_kernel`, and so on.
    pub calling_convention: u32,
    /// The personality function, seen through casts.
    pub personality: Option<SymbolId>,
    /// The name of the garbage collector.
    pub gc: Option<Box<str>>,
    /// Whether the address is insignificant, locally or everywhere.
    pub unnamed_addr: UnnamedAddr,
    /// The body; `None` for a declaration.
    pub body: Option<Box<Body>>,
}

impl Function {
    /// A declaration with no other properties.
    pub(crate) fn new(ty: TypeId, attributes: AttributeListId, calling_convention: u32) -> Self {
        let unnamed_addr: UnnamedAddr = UnnamedAddr::None;
        Self { ty, attributes, calling_convention, personality: None, gc: None, unnamed_addr, body: None }
    }
}

/// What a function promises about its address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnnamedAddr {
    /// Nothing.
    None,
    /// `local_unnamed_addr`, which the optimiser infers and front ends do not write.
    Local,
    /// `unnamed_addr`.
    Global,
}

/// A global variable.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Whether it has an initialiser.
    pub defined: bool,
    /// The symbols that the initialiser names at any depth, sorted and each once.
    pub references: Box<[SymbolId]>,
}

/// LLVM's linkage types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Linkage {
    External,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Appending,
    Internal,
    Private,
    ExternWeak,
    Common,
}

impl Linkage {
    /// Whether other modules cannot name the symbol.
    #[must_use]
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    pub(crate) fn of_keyword(word: &[u8]) -> Option<Self> {
        use Linkage::*;
        let visible = [
            External,
            AvailableExternally,
            LinkOnce,
            LinkOnceOdr,
            Weak,
            WeakOdr,
            Appending,
            ExternWeak,
            Common,
        ];
        visible.into_iter().chain([Internal, Private]).find(|linkage| linkage.keyword().as_bytes() == word)
    }

    /// The keyword in textual IR.
    #[must_use]
    pub fn keyword(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::AvailableExternally => "available_externally",
            Self::LinkOnce => "linkonce",
            Self::LinkOnceOdr => "linkonce_odr",
            Self::Weak => "weak",
            Self::WeakOdr => "weak_odr",
            Self::Appending => "appending",
            Self::Internal => "internal",
            Self::Private => "private",
            Self::ExternWeak => "extern_weak",
            Self::Common => "common",
        }
    }
}
