//! Reads LLVM bitcode and textual IR into a compact summary, without LLVM.
//!
//! [`read`] turns the bytes of a file into [`Module`]s. Bitcode and text give the same summary.

#[allow(dead_code)]
mod bitcode;
mod builder;
mod dump;
mod error;
mod layout;
pub mod limits;
mod metadata;
mod model;
mod producer;
mod tables;
mod text;

pub use error::Error;
pub use model::*;
pub use text::decode_text;

/// Reads every module in the contents of one file.
pub fn read(bytes: Vec<u8>) -> Result<Vec<Module>, Error> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    if bytes.starts_with(bitcode::MAGIC) {
        return bitcode::split(&bytes.into())?.0.iter().map(bitcode::Unit::read).collect();
    }
    Ok(vec![text::read(bytes.into())?])
}
