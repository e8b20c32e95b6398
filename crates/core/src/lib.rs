//! Judges calls by LLVM's inlining rules, and finds the cause and the fix.
//!
//! Read a module with [`inlinewhy_ir::read`], make a [`Program`] of it, and ask for the bare verdict of
//! each call with [`Program::edges`], or for what someone should act on with [`Program::check`].
//!
//! ```
//! use inlinewhy_core::{Input, Options, Program, Verdict};
//!
//! let text = r#"
//!     target triple = "x86_64-unknown-linux-gnu"
//!     define void @helper() "target-features"="+fma" { ret void }
//!     define void @kernel() "target-features"="+avx2" {
//!       call void @helper()
//!       ret void
//!     }"#;
//! let modules = inlinewhy_ir::read(text.into()).unwrap();
//! let mut options = Options::default();
//! options.llvm = Some(22);
//! let program = Program::new(Input { name: "example.ll", module: &modules[0] }, &options);
//!
//! let edge = &program.edges()[0];
//! assert_eq!((edge.verdict, edge.llvm_reason), (Verdict::Refused, Some("conflicting attributes")));
//!
//! let finding = &program.check()[0];
//! assert_eq!(finding.title, "`helper` stays a call in `kernel`");
//! assert!(finding.message().contains("has fma"));
//! ```
//!
//! The crate touches no file, process or terminal.

mod build;
mod device;
mod diagnosis;
mod dialect;
mod diff;
mod difference;
mod dispatch;
mod edges;
mod explanation;
mod finding;
mod flow;
mod judge;
mod model;
mod names;
mod options;
mod outcome;
mod place;
mod profile;
mod program;
mod reproducer;
mod role;
pub mod rules;
mod summary;
pub mod triage;
mod x86_registers;

pub use build::{Build, Linking};
pub use diff::diff;
pub use edges::Edge;
pub use finding::{Evidence, Finding, Fix, Label, Location, Name, Outcome, Severity};
pub use judge::Verdict;
pub use names::demangle;
pub use options::{CallFilter, Options};
pub use program::stage::Stage;
pub use program::{Input, Program, Unit};
pub use summary::Summary;
