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

// A module imports only from those above it, which `tests/layers.rs` enforces.
mod words;

mod source_change;

mod types;

mod symbol;

mod log;

mod compile_flags;

mod hotness;

mod options;

mod program;

mod source;

mod question;

mod cost;

mod heat;

pub mod rules;

mod forecast;

mod finding;

mod check;

mod build;

pub mod triage;

mod answer;

mod findings;

mod displaced;

mod diff;

mod inlining;

mod registry;

pub use answer::Answer;
pub use build::{Build, Linking};
pub use compile_flags::{CompileFlags, Driver, Lto};
pub use diff::{diff, diff_builds};
pub use displaced::{CallsInRun, Displaced};
pub use hotness::Hotness;
pub use inlinewhy_cost::{Analysis, NoFigure, OptLevel};
pub use inlining::{InliningChange, InliningRecord, Inventory};
pub use options::{CallFilter, Options};
pub use program::Program;
pub use program::input::{Input, Unit};
pub use program::stage::Stage;
pub use question::{Question, SourceLine};
pub use rules::edges::Edge;
pub use rules::verdict::Verdict;
pub use source_change::{Action, Definition, SourceChange, SourceLanguage};
pub use symbol::demangle;
pub use types::{
    Checked, Cost, CostRow, CostSource, Evidence, Finding, Fix, Heat, HeatSource, Label, Location, Matched,
    Name, Outcome, Severity, Share, Summary,
};
