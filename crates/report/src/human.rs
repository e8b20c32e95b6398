//! The report for people: one picture for each root cause.

mod drawing;
mod excerpt;

use std::collections::BTreeSet;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use self::excerpt::Excerpt;
use crate::text::{count, elide, printable, short_name, wrap};
use crate::{Finding, Group, Name, Report, Severity, Sources};

/// Longer names are shortened; JSON has them whole.
const MAX_NAME: usize = 72;
/// No flag or path is this long, so a longer word is a name and loses its middle.
const MAX_WORD: usize = 240;
/// How many of a group's other calls are listed.
const MAX_LISTED: usize = 4;
const FRAME: Style = AnsiColor::BrightBlack.on_default();

/// How to draw a report.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// Whether to use terminal colours.
    pub color: bool,
    /// The number of columns to fill.
    pub width: usize,
    /// Whether the findings of one root cause share a picture.
    pub grouped: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { color: false, width: 100, grouped: true }
    }
}

/// Draws a sorted report: its findings, its notices and a line of totals. Its errors are left to
/// the caller, since they belong on standard error.
pub fn write(
    report: &Report,
    sources: &mut Sources,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut page: Page<'_> = Page { out, color: options.color, width: options.width.max(40), gutter: 0 };
    let groups: Vec<Group<'_>> =
        if options.grouped { report.groups().collect() } else { report.singles().collect() };
    for group in &groups {
        page.group(group, sources)?;
    }
    for notice in &report.notices {
        page.hanging("", "Note:", AnsiColor::Cyan.on_default(), &printable(notice), page.width)?;
    }
    // With nothing read there is nothing to call clean.
    if report.summary.modules > report.summary.unoptimized_modules || !groups.is_empty() {
        writeln!(page.out, "{}", totals(report, &groups))?;
    }
    Ok(())
}

struct Page<'w> {
    out: &'w mut dyn Write,
    color: bool,
    width: usize,
    /// The columns left of the frame, which hold line numbers.
    gutter: usize,
}

impl Page<'_> {
    fn group(&mut self, group: &Group<'_>, sources: &mut Sources) -> io::Result<()> {
        let lead: &Finding = group.lead();
        let (word, color): (&str, AnsiColor) = match lead.severity {
            Severity::Error => ("Error", AnsiColor::Red),
            Severity::Warning => ("Warning", AnsiColor::Yellow),
            Severity::Note => ("Note", AnsiColor::Cyan),
        };
        let heading: String = format!("[{}] {word}:", printable(&lead.rule));
        let title: String = prose(if lead.title.is_empty() { &lead.message } else { &lead.title }, lead);
        let lines: Vec<String> = wrap(&format!("{heading} {title}"), self.width - 2);
        let painted: String = self.paint(color.on_default().bold(), &heading);
        writeln!(self.out, "{}", lines.join("\n  ").replacen(&heading, &painted, 1))?;

        let excerpts: Vec<Excerpt> = excerpt::of(lead, sources);
        let last_line: u32 = excerpts
            .iter()
            .flat_map(|excerpt| &excerpt.lines)
            .filter_map(|line| line.number)
            .max()
            .unwrap_or(0);
        self.gutter = last_line.to_string().len() + 2;
        for (index, excerpt) in excerpts.iter().enumerate() {
            self.excerpt(excerpt, if index == 0 { '╭' } else { '├' }, color)?;
        }
        for note in &lead.notes {
            self.paragraph("Note:", AnsiColor::Cyan, &prose(note, lead))?;
        }
        self.other_calls(group)?;
        for fix in &lead.fixes {
            let heading: &str = if fix.safe { "Help:" } else { "Help (unsafe):" };
            self.paragraph(heading, AnsiColor::Green, &prose(&fix.message, lead))?;
        }
        let foot: String = self.paint(FRAME, &format!("{}╯", "─".repeat(self.gutter)));
        writeln!(self.out, "{foot}\n")
    }

    fn excerpt(&mut self, excerpt: &Excerpt, corner: char, color: AnsiColor) -> io::Result<()> {
        let open: String = self.paint(FRAME, &format!("{:1$}{corner}─[", "", self.gutter));
        let close: String = self.paint(FRAME, "]");
        writeln!(self.out, "{open} {} {close}", elide(&printable(&excerpt.heading), MAX_WORD))?;
        let mut previous: Option<u32> = None;
        for line in &excerpt.lines {
            if previous.zip(line.number).is_some_and(|(previous, number)| number - previous > 1) {
                writeln!(self.out, "{}", self.paint(FRAME, &format!("{:1$}┆", "", self.gutter)))?;
            }
            previous = line.number;
            let mut number: String = line.number.map(|number| number.to_string()).unwrap_or_default();
            for row in drawing::annotate(line, self.inner_width(), self.color.then_some(color)) {
                writeln!(self.out, "{}{row}", self.margin(&std::mem::take(&mut number)))?;
            }
        }
        Ok(())
    }

    /// Counts the call sites, and lists the first few that the picture does not show.
    fn other_calls(&mut self, group: &Group<'_>) -> io::Result<()> {
        let lead: &Finding = group.lead();
        let calls: Vec<&Finding> =
            group.findings().iter().filter(|finding| finding.caller.is_some()).collect();
        let mut entries: Vec<String> = Vec::new();
        let summary: String = if calls.is_empty() {
            let modules: BTreeSet<&str> = group.findings().iter().map(|finding| &*finding.module).collect();
            entries.extend(group.findings()[1..].iter().map(|finding| {
                let place: String =
                    finding.locations.first().map_or(finding.module.clone(), ToString::to_string);
                if finding.labels.is_empty() {
                    place
                } else {
                    format!("{place}: {}", quoted(&finding.callee))
                }
            }));
            format!(
                "{} in {}",
                count(entries.len() as u64 + 1, "finding"),
                count(modules.len() as u64, "module")
            )
        } else {
            let callers: BTreeSet<_> = calls.iter().map(|finding| &finding.caller).collect();
            entries.extend(lead.locations.iter().skip(1).map(ToString::to_string));
            entries.extend(group.findings()[1..].iter().map(|finding| other_call(finding, lead)));
            format!("{} in {}", count(group.sites(), "call site"), count(callers.len() as u64, "function"))
        };
        if entries.is_empty() && group.sites() <= 1 {
            return Ok(());
        }
        let ending: &str = if entries.is_empty() { "." } else { ". The others:" };
        self.paragraph("Note:", AnsiColor::Cyan, &format!("{summary} share this cause{ending}"))?;
        let listed: usize = if entries.len() > MAX_LISTED { MAX_LISTED - 1 } else { entries.len() };
        let margin: String = self.margin("");
        for entry in &entries[..listed] {
            self.hanging(&margin, "      -", FRAME, &short_words(&printable(entry)), self.inner_width())?;
        }
        if listed < entries.len() {
            let rest: String = format!("and {} more, which `--format json` lists", entries.len() - listed);
            self.hanging(&margin, "      -", FRAME, &rest, self.inner_width())?;
        }
        Ok(())
    }

    fn paragraph(&mut self, heading: &str, color: AnsiColor, text: &str) -> io::Result<()> {
        self.hanging(&self.margin(""), heading, color.on_default(), text, self.inner_width())
    }

    /// Wraps `text` to the right of `heading`.
    fn hanging(
        &mut self,
        margin: &str,
        heading: &str,
        style: Style,
        text: &str,
        width: usize,
    ) -> io::Result<()> {
        let mut start: String = self.paint(style, heading);
        for line in wrap(text, width.saturating_sub(heading.len() + 1)) {
            writeln!(self.out, "{margin}{start} {line}")?;
            start = " ".repeat(heading.len());
        }
        Ok(())
    }

    fn margin(&self, number: &str) -> String {
        self.paint(FRAME, &format!("{number:>0$} │", self.gutter - 1)) + " "
    }

    fn inner_width(&self) -> usize {
        self.width - self.gutter - 2
    }

    fn paint(&self, style: Style, text: &str) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

/// One line for a call, without what it shares with the lead.
fn other_call(finding: &Finding, lead: &Finding) -> String {
    let mut entry: String = match &finding.caller {
        Some(caller) if finding.callee.name == lead.callee.name => format!("in {}", quoted(caller)),
        Some(caller) if finding.caller != lead.caller => {
            format!("{} in {}", quoted(&finding.callee), quoted(caller))
        }
        _ => quoted(&finding.callee),
    };
    match finding.locations.first() {
        Some(location) => entry = format!("{location}: {entry}"),
        None if finding.module != lead.module => entry = format!("{}: {entry}", finding.module),
        None => {}
    }
    if finding.sites > 1 {
        entry += &format!(" ({})", count(finding.sites.into(), "site"));
    }
    entry
}

fn quoted(name: &Name) -> String {
    format!("`{}`", short_name(&name.name, MAX_NAME))
}

/// A sentence of `finding`, made printable and with its long names shortened. Other code between
/// backticks is kept whole, because people copy it.
fn prose(text: &str, finding: &Finding) -> String {
    let is_name = |code: &str| {
        code.len() > MAX_WORD
            || (finding.caller.iter().chain([&finding.callee]).chain(&finding.via))
                .any(|name| name.name.contains(code) || name.symbol == code)
    };
    let pieces: Vec<_> = (text.split('`').enumerate())
        .map(|(index, piece)| {
            if index % 2 == 1 && piece.len() > MAX_NAME && is_name(piece) {
                short_name(piece, MAX_NAME)
            } else {
                piece.into()
            }
        })
        .collect();
    short_words(&printable(&pieces.join("`")))
}

fn short_words(text: &str) -> String {
    text.split(' ').map(|word| elide(word, MAX_WORD)).collect::<Vec<_>>().join(" ")
}

fn totals(report: &Report, groups: &[Group<'_>]) -> String {
    let counts: Vec<String> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .map(|severity| (severity, groups.iter().filter(|group| group.lead().severity == severity).count()))
        .filter(|&(_, number)| number > 0)
        .map(|(severity, number)| count(number as u64, severity.as_str()))
        .collect();
    let mut line: String = if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
    if report.summary.allowed > 0 {
        line += &format!(" ({} allowed by the settings)", report.summary.allowed);
    }
    if report.summary.modules == 0 {
        return format!("Found {line}.");
    }
    let (calls, modules): (u64, u64) = (report.summary.calls, report.summary.modules);
    format!("Checked {} in {}: {line}.", count(calls, "call"), count(modules, "module"))
}
