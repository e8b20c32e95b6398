//! One page that needs no other file. Its script draws only what is on screen, from data that holds
//! each string once, so it stays quick with tens of thousands of findings.

use std::io::{self, Write};

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::source::excerpt::{self, Excerpt, Line};
use crate::text::{InertJson, bytes_within, elide, printable};
use crate::{Finding, Group, Name, Report, Sources, human};

const PAGE: &str = include_str!("html/page.html");
const STYLE: &str = include_str!("html/page.css");
const SCRIPT: &str = include_str!("html/page.js");
/// Longer text loses its middle.
const MAX_TEXT: usize = 2000;
/// The most columns of a line that are kept on each side of a mark.
const MAX_BESIDE_MARK: usize = 160;
const MAX_LOCATIONS: usize = 20;

/// What the page says about the run, beyond its report.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The files and folders that the command was given.
    pub inputs: Vec<String>,
    /// The path of the baseline.
    pub baseline: Option<String>,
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
    let groups: Vec<Group<'_>> = report.groups().collect();
    let mut strings: Strings = Strings::default();
    out.write_all(b"{\"findings\":[")?;
    let findings =
        groups.iter().enumerate().flat_map(|(at, group)| group.findings().iter().map(move |it| (at, it)));
    for (index, (group, finding)) in findings.enumerate() {
        write!(out, "{}{}", if index == 0 { "" } else { ",\n" }, row(finding, group, &mut strings, sources))?;
    }
    let fixed =
        report.fixed.iter().map(|fixed| format!("{} ({}, in {})", fixed.title, fixed.rule, fixed.module));
    let run: Value = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "summary": report.summary,
        "inputs": options.inputs.iter().map(|text| strings.id(text)).collect::<Vec<usize>>(),
        "baseline": options.baseline.as_deref().map(|text| strings.id(text)),
        "totals": human::totals(report, &groups),
        "errors": report.errors.iter().map(|error| strings.id(&error.to_string())).collect::<Vec<usize>>(),
        "fixed": fixed.map(|text| strings.id(&text)).collect::<Vec<usize>>(),
        "notices": report.notices.iter().map(|text| strings.id(text)).collect::<Vec<usize>>(),
    });
    let texts: Value = strings.0.iter().map(|text| elide(&printable(text), MAX_TEXT).into_owned()).collect();
    write!(InertJson(&mut *out), "],\n\"run\":{},\n\"strings\":{}}}", inert(&run), inert(&texts))?;
    out.write_all(tail.replace("/* script */", SCRIPT).as_bytes())
}

/// JSON that cannot end its script element, or open a comment in it.
fn inert(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

/// Numbers only. `findingOf` in the script names the columns.
fn row(finding: &Finding, group: usize, strings: &mut Strings, sources: &mut Sources) -> Value {
    let mut name = |name: &Name| strings.id(&name.name);
    let chain: Vec<usize> =
        finding.caller.iter().chain(&finding.via).chain([&finding.callee]).map(&mut name).collect();
    let excerpts: Vec<Excerpt> = excerpt::of(finding, sources);
    let excerpts: Vec<Value> = (excerpts.iter().filter(|excerpt| !excerpt.lines.is_empty()))
        .map(|excerpt| {
            let lines: Vec<Value> = excerpt.lines.iter().flat_map(|line| marks(line, strings)).collect();
            json!([strings.id(&excerpt.heading), lines])
        })
        .collect();
    let locations = finding.locations.iter().take(MAX_LOCATIONS);
    json!([
        group,
        finding.severity as u8,
        strings.id(&finding.rule),
        strings.id(finding.headline()),
        strings.id(&finding.module),
        finding.sites,
        finding.outcome as u8,
        chain,
        locations.map(|at| strings.id(&at.to_string())).collect::<Vec<usize>>(),
        finding.shown_notes().map(|note| strings.id(note)).collect::<Vec<usize>>(),
        finding
            .fixes
            .iter()
            .map(|fix| [strings.id(&fix.message), fix.safe.into()])
            .collect::<Vec<[usize; 2]>>(),
        excerpts,
        u8::from(finding.new_rule),
    ])
}

/// For each mark: the line's number, the text before, in and after the mark, its message, and whether it is the call.
fn marks(line: &Line, strings: &mut Strings) -> Vec<Value> {
    let text: &str = &line.text;
    (line.marks.iter())
        .map(|mark| {
            let (before, after): (&str, &str) = (&text[..mark.span.start], &text[mark.span.end..]);
            let first: usize = before.len() - bytes_within(before.chars().rev(), MAX_BESIDE_MARK);
            let last: usize = bytes_within(after.chars(), MAX_BESIDE_MARK);
            let dots = |is_cut: bool| if is_cut { "…" } else { "" };
            let mut id = |text: &str| strings.id(&text.replace('\t', "    "));
            json!([
                line.number.unwrap_or(0),
                id(&[dots(first > 0), &before[first..]].concat()),
                id(&text[mark.span.clone()]),
                id(&[&after[..last], dots(last < after.len())].concat()),
                id(&mark.message),
                u8::from(mark.is_primary),
            ])
        })
        .collect()
}

/// Each text once, numbered in the order of first use.
#[derive(Default)]
struct Strings(IndexSet<String>);

impl Strings {
    fn id(&mut self, text: &str) -> usize {
        self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.to_owned()).0)
    }
}
