//! Counts a group's call sites, and lists the first few that its picture does not show.

use std::collections::HashSet;

use super::with_count;
use crate::text::{MAX_NAME, count, short_name};
use crate::{Finding, Group, Name};

const MAX_LISTED: usize = 3;

pub(super) struct Others {
    pub summary: String,
    pub entries: Vec<String>,
}

/// `None` when the picture shows all that there is.
pub(super) fn of(group: &Group<'_>) -> Option<Others> {
    let (lead, rest): (&Finding, &[Finding]) = group.findings().split_first()?;
    let is_calls: bool = lead.caller.is_some();
    let (noun, total): (&str, u64) =
        if is_calls { ("call site", group.sites()) } else { ("finding", group.findings().len() as u64) };
    if total <= 1 && rest.is_empty() {
        return None;
    }
    let places: HashSet<(&str, Option<&Name>)> =
        group.findings().iter().map(|finding| (&*finding.module, finding.caller.as_ref())).collect();
    let place_count: String = count(places.len() as u64, if is_calls { "function" } else { "module" });

    // Other functions say more than other lines of the same one. Instances of a generic read alike, and are merged.
    let findings =
        rest.iter().map(|other| (entry(other, lead), if is_calls { other.sites.into() } else { 1 }));
    let lines = lead.locations.iter().skip(1).filter(|_| is_calls).map(|location| (location.to_string(), 1));
    let mut listed: Vec<(String, u64)> = Vec::new();
    for (text, sites) in findings.chain(lines) {
        match listed.iter().position(|(other, _)| *other == text) {
            Some(index) => listed[index].1 += sites,
            None if listed.len() < MAX_LISTED => listed.push((text, sites)),
            None => break,
        }
    }
    let unlisted: u64 = total.saturating_sub(1 + listed.iter().map(|(_, sites)| sites).sum::<u64>());
    let mut entries: Vec<String> =
        listed.iter().map(|(text, sites)| with_count(text, *sites, noun)).collect();
    if unlisted > 0 && !entries.is_empty() {
        entries.push(format!("and {unlisted} more; `--format json` has them all"));
    }
    // A lost inline is one finding for all its callers.
    let places: String = if lead.is_inlining_change() { String::new() } else { format!(" in {place_count}") };
    let ending: &str = if entries.is_empty() { "." } else { ". The others:" };
    Some(Others { summary: format!("{}{places} share this cause{ending}", count(total, noun)), entries })
}

/// One line for a finding, without what it shares with the lead.
fn entry(finding: &Finding, lead: &Finding) -> String {
    let quoted = |name: &Name| format!("`{}`", short_name(&name.name, MAX_NAME));
    let what: String = match &finding.caller {
        Some(caller) if finding.callee.name == lead.callee.name => format!("in {}", quoted(caller)),
        Some(caller) if finding.caller != lead.caller => {
            format!("{} in {}", quoted(&finding.callee), quoted(caller))
        }
        _ => quoted(&finding.callee),
    };
    let what: String = match finding.heat.filter(|heat| heat.is_reached) {
        Some(heat) => format!("{what}, {} of the run", heat.share),
        None => what,
    };
    match finding.locations.first() {
        Some(location) if Some(location) != lead.locations.first() => format!("{location}: {what}"),
        _ if finding.module != lead.module => format!("{}: {what}", finding.module),
        _ => what,
    }
}
