//! The summary of a module, which every reader fills in the same way.

/// Defines an index into one of a module's tables.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The position in its table, for use in side tables.
            #[must_use]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use id;

mod attributes;
mod body;
mod debug;
mod internalize;
mod loss;
mod module;
mod symbol;
mod types;

pub use attributes::*;
pub use body::*;
pub use debug::*;
pub use loss::*;
pub use module::*;
pub use symbol::*;
pub use types::*;
