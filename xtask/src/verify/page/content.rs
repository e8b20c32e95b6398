//! The page shows what the report holds.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::browser::{Browser, same};
use super::reports::{self, CALLS, MARKUP, list, text};
use crate::sandbox::{Sandbox, findings};

/// The 20 kernels have one cause. Each row has its caller in full, and a click opens that row's finding below it.
pub fn rows(folder: &Sandbox, page: &Browser) -> Result<()> {
    let report: Value = reports::stored(folder, "kernels")?;
    let kernels: &[Value] = &findings(&report)[..20];
    page.open("kernels.html")?;
    let rows: Vec<String> = page.texts(".row")?;
    same("different rows", rows.iter().collect::<HashSet<_>>().len(), kernels.len())?;
    for (row, kernel) in rows.iter().zip(kernels) {
        let place: String = format!("reductions.cpp:{}:", kernel["locations"][0]["line"]);
        ensure!(row.contains(text(&kernel["caller"]["name"])) && row.contains(&place), "{row}");
    }
    let cut: usize = page.ask(
        "all('.row *, .head *, .bar *').filter((it) => it.clientWidth && \
         (it.scrollWidth > it.clientWidth + 1 || it.scrollHeight > it.clientHeight + 2)).length",
    )?;
    same("names that are cut", cut, 0)?;

    let caller: &str = text(&kernels[7]["caller"]["name"]);
    page.click(".row", caller)?;
    same("open findings", page.texts(".detail")?.len(), 1)?;
    page.shows(".row[aria-expanded=true]", caller)?;
    page.shows(".row[aria-expanded=true] + .detail .chain", caller)?;
    // The finding that closed was above it.
    page.has_in_view(".row[aria-expanded=true]")?;
    page.has_in_view(".detail .chain")
}

pub fn triage(folder: &Sandbox, page: &Browser) -> Result<()> {
    let remarks: &Value = &reports::stored(folder, "triage")?["summary"]["remarks"];
    page.open("triage.html")?;
    page.shows("h1", &format!("{} missed remarks", remarks["missed"]))?;
    let rows: Vec<String> = page.texts("#triage tbody tr")?;
    same("causes", rows.len(), list(&remarks["causes"]).len())?;
    for (row, cause) in rows.iter().zip(list(&remarks["causes"])) {
        ensure!(row.starts_with(&format!("{} {}", cause["remarks"], text(&cause["rule"]))), "{row}");
        for example in list(&cause["examples"]) {
            ensure!(row.contains(&text(&example["text"]).replace('`', "")), "{row}");
        }
    }
    page.shows("#triage", "too-costly")?;
    ensure!(!page.texts("body")?[0].to_lowercase().contains("no findings"), "a triage is called clean");
    Ok(())
}

/// The breakdown, the patch, the fixes' checks, every call site, the calls that stay and the closing line.
pub fn cost(folder: &Sandbox, page: &Browser) -> Result<()> {
    let report: Value = reports::stored(folder, "work")?;
    let many: &Value =
        findings(&report).iter().find(|it| it["caller"]["name"] == "many").context("no finding")?;
    let evidence: &Value = &many["evidence"];
    page.open(&format!("work.html#finding={}", text(&many["fingerprint"])))?;
    page.shows(
        ".detail",
        &format!("{} against a threshold of {}, by", evidence["cost"], evidence["threshold"]),
    )?;
    let costs: Vec<String> = list(&evidence["breakdown"]).iter().map(|row| row["cost"].to_string()).collect();
    same("the breakdown", page.texts(".breakdown tbody .figure")?, costs)?;
    same("its sum", page.texts(".breakdown tfoot .figure")?, [evidence["cost"].to_string()])?;
    page.shows(".breakdown .source", "work.c:4 sink(x);")?;

    same("fixes", page.texts(".fix")?.len(), list(&many["fixes"]).len())?;
    page.shows(".patch del", "static void work(int x) {")?;
    page.shows(".patch ins", "static inline __attribute__((always_inline)) void work(int x) {")?;
    page.shows(".fix .tags", "Safe Checked on inlinewhy's model")?;

    page.click(".sites + .more", "")?;
    let sites: Vec<String> = (0..CALLS).map(|index| format!("work.c:{}:3", index + 8)).collect();
    same("call sites", page.texts(".sites li")?, sites)?;

    same(
        "the closing line",
        page.texts("#closing")?,
        [folder.read_file("closing.txt")?.trim().replace('`', "")],
    )?;
    page.open("quiet.html")?;
    page.shows("h1", "No findings")?;
    page.shows("#stays tbody tr", &format!("{} too-costly", report["summary"]["stays"]["too-costly"]))
}

/// Each fix says whether it is safe, and how it was checked.
pub fn tags(folder: &Sandbox, page: &Browser) -> Result<()> {
    let mut report: Value = reports::stored(folder, "work")?;
    let fixes: &mut Value = &mut report["findings"][0]["fixes"];
    (fixes[0]["safe"], fixes[0]["checked"]) = (false.into(), "compiler".into());
    fixes[1]["checked"] = "no".into();
    reports::render(folder, "tags", &report.to_string())?;
    page.open("tags.html")?;
    page.shows(".fix:nth-child(1) .tags", "Unsafe: can change behaviour Checked by a rebuild")?;
    page.shows(".fix:nth-child(2) .tags", "Safe Not tried")
}

/// A run that missed something says so, and is not called clean.
pub fn gaps(_: &Sandbox, page: &Browser) -> Result<()> {
    page.open("shard.html")?;
    page.shows("h1", "in shard 1 of 2")?;
    page.shows(".tab", "Fixed Cannot be told")?;
    page.open("incomplete.html")?;
    page.shows("h1", "in what could be checked")?;
    page.shows("#asides", "This report is incomplete.")?;
    page.shows("#asides", "shard 2/2: missing")?;
    page.open("debug.html")?;
    page.shows("h1", "Nothing was checked")?;
    page.shows("#asides", "No input holds code built for optimisation")?;
    page.open("sourceless.html")?;
    page.shows("#asides", "--source-root")?;
    page.shows(".excerpt .file", "as IR from work.bc")?;
    page.open("work.html")?;
    ensure!(!page.texts("#asides")?.concat().contains("--source-root"), "a source that was found is missed");
    Ok(())
}

/// Names of functions and files, and what the address holds, stay text.
pub fn markup(_: &Sandbox, page: &Browser) -> Result<()> {
    let forged =
        || page.ask::<usize>("document.querySelectorAll('img, i:not(.track i), #asides li b').length");
    page.open("markup.html")?;
    for selector in [".head", ".bar", ".chain", ".excerpt"] {
        page.shows(selector, MARKUP)?;
    }
    page.shows(".bar", "a b<i>.ll")?;
    page.shows("#asides", "<b>cut.bc")?;
    page.click(".bar", MARKUP)?;
    page.shows("#filters", MARKUP)?;
    same("elements made of text", forged()?, 0)?;
    page.open("markup.html#rule=<img src=x>&severity=a b&by=constructor&sort=__proto__&list=x&finding=\"]")?;
    page.shows("#filters", "<img src=x>")?;
    page.shows("#results", "Nothing matches")?;
    same("elements made of the address", forged()?, 0)
}
