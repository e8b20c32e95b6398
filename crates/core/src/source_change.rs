//! A fix as a change to one function's definition, from which an edit of the source can be made.

use serde::{Deserialize, Serialize};

/// One change to one function of the user's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceChange {
    /// The function.
    pub function: Definition,
    /// What to do to it.
    pub action: Action,
}

/// Where debug information says that a function is defined.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Definition {
    /// The file, often relative to `directory`.
    pub file: String,
    /// The folder that the compiler ran in; may be empty.
    pub directory: String,
    /// From 1.
    pub line: u32,
    /// Its short name there, such as `push`, `visit<int>`, `operator()` or `{closure#0}`.
    pub name: String,
    /// Its language.
    pub language: SourceLanguage,
}

/// The language of a [`Definition`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SourceLanguage {
    #[default]
    C,
    Cpp,
    Rust,
}

/// What a [`SourceChange`] does.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// `#[inline]` or `inline`; `extern inline` for a C function that is not `static`.
    Hint,
    /// `#[inline(always)]` or `always_inline`, in place of any other attribute on inlining.
    Force,
    /// `static`.
    MakeLocal,
    /// Adds target features, as the language spells them, to any that the function has.
    AddFeatures(Vec<String>),
    /// Takes these target features off, and the whole attribute if no other is left.
    RemoveFeatures(Vec<String>),
    /// Takes off an attribute or a keyword by its name in the source: `noinline` (also for `#[inline(never)]`),
    /// `cold`, `weak`, `optnone`, `target` (also for `#[target_feature]`), `target_clones` and so on.
    Remove(String),
}

impl SourceChange {
    /// This action on this function.
    #[must_use]
    pub fn new(function: Definition, action: Action) -> Self {
        Self { function, action }
    }
}
