//! Writes inlinewhy's findings for people and for programs.
//!
//! A [`Report`] holds all that a renderer needs and survives a round trip through JSON, so a stored
//! report can be shown, merged or compared without the IR that it came from. [`human`] draws one
//! for a terminal, quoting the files that [`Sources`] lets it read. [`html`], [`sarif`] and [`github`]
//! write the other formats.
//!
//! ```
//! use inlinewhy_report::{Report, Severity, Sources, human};
//!
//! // What `inlinewhy check --format json` writes, shortened.
//! let stored = r#"{"schema": 1, "findings": [{
//!     "rule": "missing-target-feature", "severity": "warning", "outcome": "stays",
//!     "caller": {"symbol": "kernel", "name": "kernel"}, "callee": {"symbol": "helper", "name": "helper"},
//!     "message": "`helper` stays a call in `kernel`", "group": "a", "fingerprint": "b"}]}"#;
//! let mut report = Report::from_json(stored)?;
//! report.sort();
//! assert_eq!(report.worst(), Some(Severity::Warning));
//!
//! let mut page = Vec::new();
//! human::write(&report, &mut Sources::default(), &human::Options::default(), &mut page)?;
//! assert!(page.starts_with(b"[missing-target-feature] Warning: `helper` stays a call in `kernel`"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod coverage;
pub mod edges;
mod finding;
mod fixing;
pub mod github;
mod group;
pub mod html;
pub mod human;
mod inlining;
mod merge;
mod remarks;
mod report;
mod rule_set;
pub mod rustc;
pub mod sarif;
pub mod short;
mod source;
pub mod text;

pub use baseline::{Baseline, Earlier};
pub use coverage::{Coverage, Gap, NameSearch, ProfileMatch, Unchecked};
pub use finding::{Checked, Edit, Finding, Fix, Label, Location, Name, Outcome, Severity};
pub use fixing::{Fixing, Unfixed};
pub use group::Group;
pub use inlinewhy_core::{Heat, HeatSource, Share};
pub use inlining::{EarlierInlining, Inlining, ModuleChange};
pub use merge::{Shard, ShardModule};
pub use remarks::{Cause, Example, Remarks};
pub use report::{InputError, ReadError, Report, SCHEMA, Summary};
pub use source::{SourceFile, Sources};
