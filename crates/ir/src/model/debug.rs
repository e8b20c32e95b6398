//! Debug information, decoded only when it is asked for.

id! {
    /// A debug location in one function; see [`Module::frames`](super::Module::frames).
    LocationId
}

/// One step of a debug location's `inlinedAt` chain.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The file of the location's scope.
    pub file: SourceFile,
    /// From 1; 0 when the compiler knows none.
    pub line: u32,
    /// In bytes from 1; 0 when the compiler knows none.
    pub column: u32,
    /// The source function that this place is in.
    pub function: Subprogram,
}

/// A source file, as debug information names it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFile {
    /// The name, often relative to `directory`.
    pub name: String,
    /// The folder that the compiler ran in; may be empty.
    pub directory: String,
}

/// A source function.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subprogram {
    /// The short name in the source, such as `{closure#0}`.
    pub name: String,
    /// The mangled name, when one is recorded.
    pub linkage_name: Option<String>,
    /// The file of its definition.
    pub file: SourceFile,
    /// The line of its definition.
    pub line: u32,
    /// Whether the compiler made it up.
    pub artificial: bool,
    /// The DWARF language code of its compile unit.
    pub language: Option<u32>,
}

/// A translation unit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompileUnit {
    /// The DWARF language code, such as 0x1c for Rust.
    pub language: Option<u32>,
    /// The compiler's name and version.
    pub producer: String,
    /// The main file.
    pub file: SourceFile,
    /// Whether it was built with optimisation on.
    pub optimized: bool,
}
