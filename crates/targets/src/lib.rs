//! Processor and feature tables of LLVM's back ends, measured for each version.
//!
//! A [`Target`] turns a function's attributes into the feature bits that LLVM gives it, and compares two
//! sets of bits as the inliner does.
//!
//! ```
//! use inlinewhy_targets::{Request, Target};
//!
//! let target = Target::new("x86_64-unknown-linux-gnu", 22)?;
//! let mut request = Request::default();
//! request.cpu = Some("x86-64");
//! let caller = target.resolve(&request)?;
//! request.features = Some("+avx2");
//! let callee = target.resolve(&request)?;
//! let missing = target.conflict(&caller.features, &callee.features).missing;
//! let names: Vec<&str> = target.roots(&missing).iter().map(|feature| target.name(feature)).collect();
//! assert_eq!(names, ["avx2"]);
//! # Ok::<(), inlinewhy_targets::NoData>(())
//! ```

mod backend;
mod builder;
mod set;
mod table;
mod target;
mod triple;

pub use set::{Feature, FeatureSet};
pub use target::{Conflict, NoData, Origin, Policy, Request, Subtarget, Target};
pub use triple::Arch;

/// The first LLVM release that has tables.
pub const OLDEST_LLVM: u32 = 15;
/// The last LLVM release that has tables.
pub const NEWEST_LLVM: u32 = 23;
