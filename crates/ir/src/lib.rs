//! Reads LLVM bitcode and textual IR into a compact summary, without LLVM.
//!
//! [`read`] turns the bytes of a file into [`Module`]s. Bitcode and text give the same summary.
//! [`find`] does that in two steps, so that a caller can skip duplicates, go on past a damaged member
//! and follow a thin archive. [`sniff`] tells from a file's first bytes whether it is worth reading.
//! [`Module::code`] decodes one function in full, when it is asked to.
//!
//! ```
//! use inlinewhy_ir::Callee;
//!
//! // The bytes may also be those of a bitcode file, an object or an archive.
//! let text = "
//!     declare void @helper()
//!     define void @kernel() {
//!       call void @helper()
//!       ret void
//!     }";
//! let modules = inlinewhy_ir::read(text.into())?;
//!
//! let module = &modules[0];
//! let mut calls = Vec::new();
//! for (_, caller, function) in module.functions() {
//!     for call in function.body.iter().flat_map(|body| &body.calls) {
//!         if let Callee::Symbol(callee) = call.callee {
//!             calls.push((&*caller.name, &*module.symbol(callee).name));
//!         }
//!     }
//! }
//! assert_eq!(calls, [("kernel", "helper")]);
//! # Ok::<(), inlinewhy_ir::Error>(())
//! ```

mod bitcode;
mod builder;
pub mod code;
mod container;
mod dump;
mod error;
mod inlined;
mod layout;
pub mod limits;
#[cfg(feature = "llvm-ir")]
mod llvm_ir;
mod metadata;
mod model;
mod producer;
mod tables;
mod text;

#[doc(hidden)]
pub use bitcode::walk as bitstream;
pub use container::{Contents, Member, Part, SNIFF_LENGTH, find, parts, sniff};
pub use error::Error;
pub use inlined::InlinedCalls;
pub use model::{
    Alloca, Argument, AssemblyId, Attribute, AttributeList, AttributeListId, AttributeSetId, AttributeValue,
    Attributes, Block, BlockId, Body, Call, CallKind, Callee, CompileUnit, Encoding, Float, Frame, Function,
    Linkage, LocationId, Loss, LostFact, Module, Operand, Pad, Producer, SourceFile, Subprogram, Symbol,
    SymbolId, SymbolKind, Terminator, Type, TypeId, Types, UnnamedAddr, Variable, quote,
};
pub use text::decode_text;

/// Reads every module in the contents of one file, and fails if any is damaged.
pub fn read(bytes: Vec<u8>) -> Result<Vec<Module>, Error> {
    let contents: Contents = find(bytes)?;
    if !contents.paths.is_empty() {
        return Err(Error::Container {
            format: "thin archive",
            message: "its members are other files".to_owned(),
        });
    }
    contents.members.iter().map(Member::read).collect()
}
