//! The page shows what the report holds.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::browser::{Browser, same};
use super::reports::{self, CALLS, MARKUP};
use crate::sandbox::{Sandbox, findings};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("(no text)")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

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

/// A share is shown and can order the list, and each kind of fix says what it is.
pub fn hotness(folder: &Sandbox, page: &Browser) -> Result<()> {
    let mut report: Value = reports::stored(folder, "work")?;
    let lead: String = text(&report["findings"][0]["callee"]["name"]).to_owned();
    let hot: &mut Value = &mut report["findings"][30];
    hot["evidence"]["share"] = 0.042.into();
    (hot["fixes"][0]["safe"], hot["fixes"][0]["checked"]) = (false.into(), "compiler".into());
    hot["fixes"][1]["checked"] = "no".into();
    let callee: String = text(&hot["callee"]["name"]).to_owned();
    report["findings"][9]["evidence"]["share"] = 0.001.into();
    report["notices"] = ["The profile has few samples."].into();
    reports::render(folder, "hot", &report.to_string())?;

    page.open("hot.html")?;
    page.shows("#asides", "The profile has few samples.")?;
    page.shows(".group:first-child .head", &lead)?;
    page.choose("#sort", "h")?;
    same("shares", page.texts(".head .share")?, ["4.2% of the run", "0.1% of the run"])?;
    page.click(".group:first-child .head", &callee)?;
    page.shows(".detail .share", "4.2% of the run")?;
    page.shows(".fix .tags", "Unsafe: can change behaviour Checked by a rebuild")?;
    page.shows(".fix .tags", "Safe Not tried")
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
    // A known finding is whole, with its source.
    page.open("nightly.html#list=known&callee=__kmpc_nvptx_teams_reduce_nowait_v2.internalized")?;
    page.shows(".detail mark", "#pragma omp target")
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
