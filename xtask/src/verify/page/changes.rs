//! The page says what changed: since a baseline, between two builds, or by `--fix`.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde_json::Value;

use super::browser::{Browser, same};
use super::reports::{self, list, text};
use crate::sandbox::{Sandbox, findings};

fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Each list is counted in both units, and can be searched and grouped.
pub fn baseline(folder: &Sandbox, page: &Browser) -> Result<()> {
    let report: Value = reports::stored(folder, "nightly")?;
    page.open("nightly.html")?;
    page.shows("#run", "Inputs build Baseline last-night.json")?;
    page.shows("#asides", "could not be checked again")?;
    for (key, tab) in
        [("findings", "New"), ("known", "Known"), ("fixed", "Fixed"), ("unchecked", "Not checked again")]
    {
        let all: &[Value] = list(&report[key]);
        let last: &Value = all.last().with_context(|| format!("the report has no {key}"))?;
        let distinct = |key: &str| all.iter().map(|it| text(&it[key])).collect::<HashSet<&str>>().len();
        let causes: String = counted(distinct("group"), "root cause");
        page.shows(".tab", &format!("{tab} {} {causes}", counted(all.len(), "finding")))?;
        page.click(".tab", tab)?;
        page.shows(".tab[aria-pressed=true]", tab)?;
        same(&format!("{key} by cause"), page.texts(".head")?.len(), distinct("group"))?;
        page.choose("#by", "m")?;
        same(&format!("{key} by module"), page.texts(".head")?.len(), distinct("module"))?;
        page.go(-1)?;

        let case: &str = text(&last["module"]).split('/').nth(1).unwrap_or_default();
        page.search(&case[..12])?;
        let matches: usize = all.iter().filter(|it| text(&it["module"]).contains(&case[..12])).count();
        page.shows("#shown", &format!("{matches} of {} ", all.len()))?;
        page.click("#clear", "")?;
    }
    page.click(".tab", "Fixed")?;
    same("the fixed findings", page.texts(".head .severity")?, ["Fixed warning"; 2])?;
    // A known finding is whole, with its source.
    page.open("nightly.html#list=known&callee=__kmpc_nvptx_teams_reduce_nowait_v2.internalized")?;
    page.shows(".detail mark", "#pragma omp target")
}

/// A lost inline has its whole title, the line that added to its cost, and all its calls.
pub fn lost(folder: &Sandbox, page: &Browser) -> Result<()> {
    let report: Value = reports::stored(folder, "lost")?;
    let title: &str = text(&findings(&report).first().context("nothing was lost")?["title"]);
    page.open("lost.html")?;
    same("the verdict", page.texts("h1")?, ["1 new warning"])?;
    page.shows(".head", "slot was inlined everywhere, and now stays 3 calls")?;
    page.shows(".chain", "a caller sum")?;
    page.shows(".head", &title.replace('`', ""))?;
    same("the added lines", page.texts(".breakdown tr:has(.tag) .place")?, ["slot.c:4"])?;
    same("the calls, in order", page.texts(".sites li")?, ["slot.c:8:32", "slot.c:9:28", "slot.c:10:71"])
}

/// It names its two sides, and claims nothing of the findings that both have.
pub fn diff(_: &Sandbox, page: &Browser) -> Result<()> {
    page.open("gained.html")?;
    page.shows("#run", "Inputs lean Compared with grown")?;
    same("the lists", page.texts(".tab .name")?, ["New", "Fixed"])?;
    page.shows(".head", "slot is now inlined in place of 3 calls")
}

/// The findings are those of the new sources, so the page must say that it changed them.
pub fn fix(_: &Sandbox, page: &Browser) -> Result<()> {
    page.open("fixed.html")?;
    page.shows(".aside.good", "Fixed 3 findings. In a rebuild 3 calls went, and the code went from")?;
    same("the fixes", page.texts(".aside.good li")?.len(), 1)?;
    page.shows(".aside.good li", "In fixed.c: mark slot")
}
