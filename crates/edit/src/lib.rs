//! Turns a fix into edits of Rust, C or C++ source. It reads and writes no file.
//!
//! ```
//! use inlinewhy_core::{Action, Definition, SourceLanguage};
//! use inlinewhy_edit::Source;
//!
//! let text = b"static int twice(int x) { return 2 * x; }\n";
//! let mut function = Definition::default();
//! (function.name, function.line) = ("twice".to_owned(), 1);
//!
//! let edits = Source::parse(text, SourceLanguage::C)?.edits(&function, &[Action::Hint])?;
//! assert_eq!((edits[0].bytes.clone(), &*edits[0].text), (7..7, "inline "));
//! # Ok::<(), inlinewhy_edit::Refusal>(())
//! ```

mod attributes;
mod c;
mod patch;
mod request;
mod rust;
mod syntax;

use std::ops::Range;

use inlinewhy_core::{Action, Definition, SourceLanguage};

pub use crate::c::macros::includes;
use crate::patch::Patch;
use crate::request::Request;
use crate::syntax::Syntax;

/// A larger file is not parsed.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// One file, parsed once for any number of changes.
#[derive(Debug)]
pub struct Source {
    syntax: Syntax,
    index: Index,
}

#[derive(Debug)]
enum Index {
    C(c::Index),
    Rust(rust::Index),
}

/// Replaces some bytes of the file as it was given.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// Empty for an insertion.
    pub bytes: Range<usize>,
    /// What takes their place.
    pub text: String,
}

/// Why there is no edit. Each reads as a clause about the function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("it, or the attribute, comes from a macro")]
    FromMacro,
    #[error("its definition is not on the line that the compiler recorded")]
    NotFound,
    #[error("several definitions on its line could be meant")]
    Ambiguous,
    #[error("its definition is written that way already")]
    AlreadySo,
    /// The language, or stable Rust, has no way to say it.
    #[error("{0}")]
    Impossible(&'static str),
    #[error("its definition could not be parsed")]
    Unparsable,
    #[error("its file is too large to parse")]
    TooLarge,
}

impl Source {
    /// Parses a file in any encoding that extends ASCII. Syntax errors elsewhere do not hide a function.
    pub fn parse(bytes: &[u8], language: SourceLanguage) -> Result<Source, Refusal> {
        let syntax: Syntax = Syntax::parse(bytes, language)?;
        let index: Index = match language {
            SourceLanguage::Rust => Index::Rust(rust::Index::of(&syntax)),
            _ => Index::C(c::Index::of(&syntax, language == SourceLanguage::Cpp)),
        };
        Ok(Source { syntax, index })
    }

    /// Learns from a header that the file [includes], since a macro can stand for `static` or an attribute.
    /// Where a macro stays unknown, an edit is one that is right whatever it means, or is refused.
    pub fn add_header(&mut self, bytes: &[u8]) {
        if let Index::C(index) = &mut self.index {
            index.macros.add_header(bytes);
        }
    }

    /// The edits that do all of `actions` to one function. They are sorted, and neither overlap nor touch.
    pub fn edits(&self, function: &Definition, actions: &[Action]) -> Result<Vec<Edit>, Refusal> {
        let request: Request<'_> = Request::of(actions)?;
        let mut patch: Patch<'_> = Patch::new(&self.syntax);
        match &self.index {
            Index::C(index) => c::edit(&self.syntax, index, function, &request, &mut patch)?,
            Index::Rust(index) => rust::edit(&self.syntax, index, function, &request, &mut patch)?,
        }
        Some(patch.finish()).filter(|edits| !edits.is_empty()).ok_or(Refusal::AlreadySo)
    }
}
