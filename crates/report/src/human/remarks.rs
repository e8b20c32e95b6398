//! The table of causes that ends a triage.

use std::io;

use anstyle::{AnsiColor, Style};
use inlinewhy_core::rules;

use super::{FRAME, Page, prose, short_names, short_words, with_count};
use crate::text::{count, digits, elide, printable};
use crate::{Example, Finding, Group, Remarks};

/// The longest location that an example shows whole.
const MAX_PLACE: usize = 40;
const NEEDS_IR: &str = "needs-ir";

/// Whether a group has its line in the table, and no picture: without IR there is nothing to draw.
pub(super) fn is_listed(group: &Group<'_>) -> bool {
    group.lead().rule == NEEDS_IR
}

/// Whether one change cures this finding and the one drawn before it, so that it needs no picture of its own.
pub(super) fn has_same_fixes(finding: &Finding, previous: Option<&Finding>) -> bool {
    previous.is_some_and(|previous| {
        previous.rule == finding.rule && previous.fixes == finding.fixes && !finding.fixes.is_empty()
    })
}

impl Page<'_> {
    /// What follows the title of a group that has the same fixes as the one above.
    pub(super) fn brief(&mut self, group: &Group<'_>) -> io::Result<()> {
        let lead: &Finding = group.lead();
        let place: String = lead.locations.first().map(|at| format!(", as at {at}")).unwrap_or_default();
        let sites: String =
            format!("{}{place}. The fix is the same as above.", count(group.sites(), "call site"));
        for note in lead.shown_notes().take(2 + usize::from(lead.new_rule)).chain([&*sites]) {
            self.paragraph("Note:", AnsiColor::Cyan, &prose(note, lead))?;
        }
        Ok(())
    }

    pub(super) fn remarks(&mut self, remarks: &Remarks, shows_notes: bool) -> io::Result<()> {
        if let Some(heading) = heading(remarks) {
            writeln!(self.out, "{}", self.paint(Style::new().bold(), &heading))?;
        }
        let column: usize = digits(remarks.missed).len() + 1;
        for cause in &remarks.causes {
            let heading: String = format!("{:>column$} {}", digits(cause.remarks), printable(&cause.rule));
            let summary: &str = rules::find(&cause.rule).map_or("", |rule| rule.manual.summary);
            let room: usize = self.width.saturating_sub(heading.len() + 2).max(8);
            writeln!(self.out, "{heading}  {}", self.paint(FRAME, &elide(summary, room)))?;
            let margin: String = " ".repeat(column + 1);
            for example in &cause.examples {
                self.hanging(&margin, "-", FRAME, &line(example), self.width.saturating_sub(margin.len()))?;
            }
        }
        if !shows_notes
            && remarks.causes.iter().any(|cause| cause.rule != NEEDS_IR && !cause.examples.is_empty())
        {
            writeln!(self.out, "{}", self.paint(FRAME, "--all explains each of these, with its fixes."))?;
        }
        if let Some(text) = unreadable(remarks) {
            self.hanging("", "Note:", AnsiColor::Cyan.on_default(), &text, self.width)?;
            for line in &remarks.unreadable_lines {
                writeln!(self.out, "      {}", printable(line))?;
            }
        }
        Ok(())
    }
}

/// What stands above the table, if any remark was read.
pub(crate) fn heading(remarks: &Remarks) -> Option<String> {
    let rest: String = match remarks.needs_ir {
        _ if remarks.missed == 0 => format!("; {} inlined.", count(remarks.inlined, "call")),
        0 => ", all explained:".to_owned(),
        open => format!(", {} explained and {} in need of IR:", digits(remarks.explained), digits(open)),
    };
    (remarks.missed > 0 || remarks.inlined > 0).then(|| count(remarks.missed, "missed remark") + &rest)
}

/// What stands above the lines that could not be read, if there are any.
pub(crate) fn unreadable(remarks: &Remarks) -> Option<String> {
    let verb: &str = if remarks.unreadable == 1 { "looks" } else { "look" };
    let lines: String = count(remarks.unreadable, "line");
    (remarks.unreadable > 0).then(|| format!("{lines} {verb} like an inlining remark and could not be read:"))
}

fn line(example: &Example) -> String {
    let place: String = example.location.as_ref().map(|at| tail(&at.to_string()) + ": ").unwrap_or_default();
    short_words(&place) + &short_names(&with_count(&example.text, example.remarks, "remark"), |_| true)
}

/// As many of a path's last parts as fit.
fn tail(path: &str) -> String {
    let starts = || path.match_indices(['/', '\\']).map(|(at, _)| at);
    match starts().find(|at| path.len() - at < MAX_PLACE).or_else(|| starts().next_back()) {
        Some(at) if path.len() > MAX_PLACE => format!("…{}", &path[at..]),
        _ => path.to_owned(),
    }
}
