//! One page that needs no other file. Its script draws only what was asked for, from data that holds
//! each value once, so it stays quick with tens of thousands of findings.
//!
//! `html/script/data.js` describes that data.

mod code;
mod cost;
mod finding;
mod patch;
mod run;
mod values;

use std::io::{self, Write};
use std::mem;

use serde_json::Value;

use self::finding::{List, Rows};
pub use self::patch::patched_findings;
use self::values::{Values, inert};
use crate::text::InertJson;
use crate::{Report, Sources};

const PAGE: &str = include_str!("html/page.html");
const STYLE: &str = concat!(
    include_str!("html/style/theme.css"),
    include_str!("html/style/overview.css"),
    include_str!("html/style/filters.css"),
    include_str!("html/style/results.css"),
    include_str!("html/style/detail.css"),
);
/// The files share one scope. Each uses only those before it, and `main.js` alone starts anything.
const SCRIPT: &str = concat!(
    include_str!("html/script/data.js"),
    include_str!("html/script/dom.js"),
    include_str!("html/script/view.js"),
    include_str!("html/script/search.js"),
    include_str!("html/script/select.js"),
    include_str!("html/script/code.js"),
    include_str!("html/script/cost.js"),
    include_str!("html/script/heat.js"),
    include_str!("html/script/detail.js"),
    include_str!("html/script/results.js"),
    include_str!("html/script/filters.js"),
    include_str!("html/script/overview.js"),
    include_str!("html/script/keys.js"),
    include_str!("html/script/main.js"),
);

/// What the page says about the run, beyond its report.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The files and folders that the command was given.
    pub inputs: Vec<String>,
    /// The path of the baseline, or of the old side of a diff.
    pub baseline: Option<String>,
    /// Whether the report has only what changed, and so no known findings.
    pub is_diff: bool,
    /// Why the run is no pass whatever it found, apart from [`Report::errors`].
    pub failures: Vec<String>,
    /// See [`human::Options::how_to_explain`](crate::human::Options::how_to_explain).
    pub how_to_explain: Option<String>,
}

/// Writes a sorted report.
pub fn write(report: &Report, sources: &mut Sources, out: &mut dyn Write) -> io::Result<()> {
    write_with(report, sources, &Options::default(), out)
}

/// Like [`write()`], and names the run.
pub fn write_with(
    report: &Report,
    sources: &mut Sources,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (head, tail): (&str, &str) = PAGE.split_once("/* data */").unwrap_or((PAGE, ""));
    out.write_all(head.replace("/* style */", STYLE).as_bytes())?;
    write_data(report, sources, options, &mut InertJson(&mut *out))?;
    out.write_all(tail.replace("/* script */", SCRIPT).as_bytes())
}

fn write_data(
    report: &Report,
    sources: &mut Sources,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "{{\"run\":{},\n\"findings\":[", inert(run::of(report, sources, options)))?;
    let mut rows: Rows<'_> = Rows { sources, values: Values::default() };
    let mut separator: &str = "";
    let mut write = |row: Value| write!(out, "{}{}", mem::replace(&mut separator, ",\n"), inert(row));
    let patched: usize = patched_findings(report);
    for (index, finding) in report.findings.iter().enumerate() {
        write(rows.finding(List::New, finding, index < patched))?;
    }
    for finding in &report.known {
        write(rows.finding(List::Known, finding, false))?;
    }
    for earlier in &report.fixed {
        write(rows.earlier(earlier, None))?;
    }
    for unchecked in &report.unchecked {
        write(rows.earlier(&unchecked.earlier, Some(unchecked.reason)))?;
    }
    out.write_all(b"],\n\"values\":")?;
    rows.values.write(out)?;
    out.write_all(b"}")
}
