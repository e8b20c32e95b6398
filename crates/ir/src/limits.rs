//! The limits on input, each far above real use. Input past one is refused.

/// The largest file, in bytes.
pub const MAX_FILE_SIZE: u64 = 4 << 30;
/// The largest single module, in bytes.
pub const MAX_MODULE_SIZE: u64 = (2 << 30) - 1;
/// The most bytes that the compressed parts of one file may expand to.
pub const MAX_DECOMPRESSED_SIZE: u64 = 1 << 30;
/// How deeply containers may nest, as an offload binary in an object in an archive does.
pub const MAX_CONTAINER_DEPTH: u32 = 8;
/// The longest name of an archive's member, in bytes.
pub const MAX_MEMBER_NAME: u64 = 4096;
/// The most modules that may share one string table. A split LTO unit has two.
pub const MAX_MODULES_PER_TABLE: u64 = 1000;
/// How deeply one type may nest in textual IR. Named types do not count.
pub const MAX_TYPE_DEPTH: u32 = 200;
/// The most parameters of a function, or arguments of a call, that may have attributes.
pub const MAX_PARAMETERS: u32 = 1 << 16;
/// How many steps for each byte of a module may go to what is stored once and used in many places.
pub const MAX_EXPANSION: u64 = 16;
/// How many such steps any module may take, however small.
pub(crate) const MIN_EXPANSION: u64 = 1 << 24;
/// The most bytes of names and paths in one debug location. One with more is left out.
pub const MAX_LOCATION_TEXT: usize = 16 << 20;
/// The most scopes and `inlinedAt` steps of one debug location. A longer chain gives no location.
pub const MAX_LOCATION_STEPS: u32 = 10_000;
/// The most instructions of a function that [`Module::code`](crate::Module::code) decodes.
pub const MAX_INSTRUCTIONS: u64 = 1_000_000;
/// The most operands and characters in the metadata that is decoded with one function.
pub const MAX_ATTACHED_SIZE: u64 = 1 << 24;
/// How deeply a decoded constant may nest.
pub const MAX_CONSTANT_DEPTH: u32 = 128;
/// The widest integer constant that is decoded.
pub const MAX_INTEGER_BITS: u32 = 1 << 14;

/// Refuses an `amount` of `what` that is past its `limit`.
pub(crate) fn check(what: &'static str, amount: u64, limit: u64) -> Result<(), crate::Error> {
    if amount > limit { Err(crate::Error::Limit { what, limit }) } else { Ok(()) }
}
