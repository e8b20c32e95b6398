//! The report for people: one picture for each root cause.

mod drawing;
mod others;
pub(crate) mod ranking;
pub(crate) mod remarks;

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::source::excerpt::{self, Excerpt};
use crate::text::{MAX_NAME, count, digits, elide, is_command, printable, short_name, wrap};
use crate::{Finding, Group, Report, Severity, Sources};

/// No flag or path is this long, so a longer word is a name and loses its middle.
const MAX_WORD: usize = 240;
pub(crate) const MISSING_SOURCE: &str = "Some sources were not found, so IR is shown. Say where they are with --source-root or --remap-path-prefix.";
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
    /// For a corpus: how many root causes to draw, and how many rows the tables after them have.
    pub top: Option<usize>,
    /// How to see the calls that stay, as the end of a sentence. With it, the closing line counts them.
    pub how_to_explain: Option<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options { color: false, width: 100, grouped: true, top: None, how_to_explain: None }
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
    let drawn =
        || groups.iter().filter(|group| !remarks::is_listed(group)).take(options.top.unwrap_or(usize::MAX));
    let mut previous: Option<&Finding> = None;
    for group in drawn() {
        let is_brief: bool =
            report.summary.remarks.is_some() && remarks::has_same_fixes(group.lead(), previous);
        page.group(group, sources, is_brief)?;
        writeln!(page.out, "{}\n", page.paint(FRAME, &format!("{}╯", "─".repeat(page.gutter))))?;
        previous = Some(group.lead());
    }
    if let Some(remarks) = &report.summary.remarks {
        page.remarks(remarks, groups.iter().any(|group| group.lead().severity == Severity::Note))?;
    }
    if let Some(top) = options.top {
        page.ranking(report, top)?;
    }
    let is_source_missing: bool = drawn().any(|group| sources.lacks_call_of(group.lead()));
    let unlisted: usize = options.top.map_or(0, |top| report.notices.len().saturating_sub(top));
    let rest: Option<String> =
        (unlisted > 0).then(|| format!("`--format json` has {}.", count(unlisted as u64, "more notice")));
    let notices = report.notices[..report.notices.len() - unlisted].iter().chain(&rest);
    for notice in notices.map(String::as_str).chain(is_source_missing.then_some(MISSING_SOURCE)) {
        page.hanging("", "Note:", AnsiColor::Cyan.on_default(), &printable(notice), page.width)?;
    }
    if let Some(line) = ranking::passed_over(report).filter(|_| options.top.is_some()) {
        writeln!(page.out, "{line}")?;
    }
    // With nothing read there is nothing to call clean.
    if report.summary.modules > report.summary.unoptimized_modules
        || !groups.is_empty()
        || report.shard.is_some()
    {
        let stays: Option<String> = options.how_to_explain.as_ref().and_then(|how| stays(report, how));
        writeln!(page.out, "{}{}", totals(report, &groups), stays.unwrap_or_default())?;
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
    fn group(&mut self, group: &Group<'_>, sources: &mut Sources, is_brief: bool) -> io::Result<()> {
        let lead: &Finding = group.lead();
        let (word, color): (&str, AnsiColor) = match lead.severity {
            Severity::Error => ("Error", AnsiColor::Red),
            Severity::Warning => ("Warning", AnsiColor::Yellow),
            Severity::Note => ("Note", AnsiColor::Cyan),
        };
        let heading: String = format!("[{}] {word}:", printable(&lead.rule));
        let title: String = prose(lead.headline(), lead);
        let lines: Vec<String> = wrap(&format!("{heading} {title}"), self.width - 2);
        let painted: String = self.paint(color.on_default().bold(), &heading);
        writeln!(self.out, "{}", lines.join("\n  ").replacen(&heading, &painted, 1))?;

        if is_brief {
            return self.brief(group);
        }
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
        for note in lead.shown_notes() {
            self.paragraph("Note:", AnsiColor::Cyan, &prose(note, lead))?;
        }
        if let Some(others) = others::of(group) {
            self.paragraph("Note:", AnsiColor::Cyan, &others.summary)?;
            for entry in &others.entries {
                self.hanging(&self.margin(""), "      -", FRAME, &short_words(entry), self.inner_width())?;
            }
        }
        for fix in &lead.fixes {
            self.paragraph(fix.heading(), AnsiColor::Green, &prose(&fix.message, lead))?;
        }
        Ok(())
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

/// A sentence of `finding`, made printable and with its long names shortened. Other code between
/// backticks is kept whole, because people copy it.
pub(crate) fn prose(text: &str, finding: &Finding) -> String {
    let is_name = |code: &str| {
        code.len() > MAX_WORD
            || (finding.caller.iter().chain([&finding.callee]).chain(&finding.via))
                .any(|name| name.name.contains(code) || name.symbol == code)
    };
    short_names(text, is_name)
}

/// Makes `text` printable, and shortens its long words and the code between backticks that `is_name`.
fn short_names(text: &str, is_name: impl Fn(&str) -> bool) -> String {
    let text: Cow<'_, str> = printable(text);
    let pieces = text.split('`').enumerate().map(|(index, piece)| match index % 2 {
        1 if is_command(piece) => piece.to_owned(),
        1 if piece.len() > MAX_NAME && is_name(piece) => short_name(piece, MAX_NAME).into_owned(),
        _ => short_words(piece),
    });
    pieces.collect::<Vec<String>>().join("`")
}

/// "text (3 calls)", or the text alone for one.
fn with_count(text: &str, number: u64, noun: &str) -> String {
    if number > 1 { format!("{text} ({})", count(number, noun)) } else { text.to_owned() }
}

fn short_words(text: &str) -> String {
    printable(text).split(' ').map(|word| elide(word, MAX_WORD)).collect::<Vec<_>>().join(" ")
}

/// The phrases whose number is not zero, between commas.
fn list<const N: usize>(phrases: [(u64, String); N]) -> Option<String> {
    phrases
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(_, phrase)| phrase)
        .reduce(|a, b| a + ", " + &b)
}

pub(crate) fn totals(report: &Report, groups: &[Group<'_>]) -> String {
    let new: &str = if report.summary.known.is_some() { "new " } else { "" };
    let (uncounted, counted): (Vec<&Finding>, Vec<&Finding>) =
        groups.iter().map(Group::lead).partition(|lead| lead.new_rule);
    let counts: Option<String> = list([Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        let number: u64 = counted.iter().filter(|lead| lead.severity == severity).count() as u64;
        (number, count(number, &format!("{new}{}", severity.as_str())))
    }));
    let mut line: String = counts.unwrap_or_else(|| format!("no {new}findings"));
    let asides: [(u64, &str); 4] = [
        (uncounted.len() as u64, "under rules newer than the baseline"),
        (report.summary.known.unwrap_or(0), "in the baseline"),
        (report.summary.fixed.unwrap_or(0), "fixed"),
        (report.summary.allowed, "allowed by the settings"),
    ];
    if let Some(asides) = list(asides.map(|(number, words)| (number, format!("{} {words}", digits(number)))))
    {
        line += &format!(" ({asides})");
    }
    if report.summary.modules == 0 {
        return format!("Found {line}.");
    }
    let (calls, modules): (u64, u64) = (report.summary.all_calls(), report.summary.modules);
    if report.summary.functions + calls == 0 && report.findings.is_empty() {
        return format!("Found no function to check in {}.", count(modules, "module"));
    }
    format!("Checked {} in {}: {line}.", count(calls, "call"), count(modules, "module"))
}

/// " 12 calls stay (9 too-costly, 3 no-definition): ...".
pub(crate) fn stays(report: &Report, how_to_explain: &str) -> Option<String> {
    const MAX_CAUSES: usize = 4;
    let mut causes: Vec<(&str, u64)> =
        report.summary.stays.iter().map(|(rule, &calls)| (&**rule, calls)).collect();
    causes.sort_by_key(|&(_, calls)| std::cmp::Reverse(calls));
    let sum =
        |causes: &[(&str, u64)]| causes.iter().fold(0, |sum: u64, (_, calls)| sum.saturating_add(*calls));
    let total: u64 = Some(sum(&causes)).filter(|&total| total > 0)?;
    if causes.len() > MAX_CAUSES {
        let rest: u64 = sum(&causes.split_off(MAX_CAUSES - 1));
        causes.push(("for other reasons", rest));
    }
    let causes: Vec<String> =
        causes.iter().map(|(rule, calls)| format!("{} {}", digits(*calls), printable(rule))).collect();
    let verb: &str = if total == 1 { "stays" } else { "stay" };
    Some(format!(" {} {verb} ({}); {how_to_explain}.", count(total, "call"), causes.join(", ")))
}
