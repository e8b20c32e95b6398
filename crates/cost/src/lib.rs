//! LLVM's inline cost and threshold for a call, as versions 15 to 23 work them out, without LLVM.
//!
//! Make an [`Analyzer`] of a module, name a call with [`Analyzer::site`], and ask for its figures with
//! [`Site::analyze`] or for their reasons too with [`Site::explain`]. Both take a [`WhatIf`].
//! [`Site::breakdown`] sorts a cost by source line, and [`remedies()`] finds what would be enough.
//!
//! ```
//! use inlinewhy_cost::{Analyzer, OptLevel, Settings, WhatIf};
//!
//! let text = r#"
//!     target triple = "x86_64-unknown-linux-gnu"
//!     define i32 @square(i32 %n) {
//!       %product = mul i32 %n, %n
//!       ret i32 %product
//!     }
//!     define i32 @caller(i32 %n) {
//!       %result = call i32 @square(i32 %n)
//!       ret i32 %result
//!     }"#;
//! let module = &inlinewhy_ir::read(text.into())?[0];
//! let (caller, ..) = module.functions().find(|(_, symbol, _)| &*symbol.name == "caller").unwrap();
//! let analyzer = Analyzer::new(module, Settings::new(22, OptLevel::O2));
//!
//! let analysis = analyzer.site(caller, 0).analyze(&WhatIf::default())?;
//! assert_eq!((analysis.cost, analysis.threshold), (-30, 337));
//!
//! let mut what_if = WhatIf::default();
//! what_if.constant_arguments.push((0, 7));
//! assert_eq!(analyzer.site(caller, 0).analyze(&what_if)?.cost, -35);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analyzer;
mod arguments;
mod attributes;
mod breakdown;
mod callees;
mod constant;
mod effort;
mod flow;
mod prepare;
mod profile;
mod remedies;
mod settings;
mod simplify;
mod site;
mod target;
mod threshold;
mod types;
mod view;
mod walk;

pub use analyzer::Analyzer;
pub use breakdown::{Line, Origin, Row};
pub use effort::{Effort, Saving};
pub use flow::MAX_LOOP_DEPTH;
pub use remedies::{Change, Outline, Remedy, remedies};
pub use settings::{Flag, Flags, OptLevel, Settings, UnknownLevel};
pub use site::Site;
pub use types::{
    Analysis, Branch, BranchReason, Charge, ChargeKind, Explanation, Frequency, NoFigure, Obstacle,
    ObstacleKind, Place, Step, StepKind, WhatIf,
};

/// LLVM keeps its figures in an `int`.
fn clamp(figure: i64) -> i32 {
    figure.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
