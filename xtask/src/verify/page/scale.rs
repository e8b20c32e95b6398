//! A page of very many findings draws few of them. The times are printed, and judge nothing.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::browser::Browser;
use super::reports;
use crate::sandbox::{Sandbox, findings};

const FINDINGS: usize = 50_000;
const MAX_ELEMENTS: usize = 5000;

pub fn check(folder: &Sandbox, page: &Browser) -> Result<()> {
    let report: Value = reports::stored(folder, "nightly")?;
    let real: &[Value] = findings(&report);
    let templates: Vec<String> = real.iter().map(template).collect();
    let copy = |index: usize| {
        (templates[index % templates.len()].replace("$INDEX", &index.to_string()))
            .replace("$GROUP", &(index % 8000).to_string())
            .replace("$MODULE", &(index % 997).to_string())
    };
    let copies: String = (0..FINDINGS).map(copy).collect::<Vec<String>>().join(",");
    reports::render(folder, "many", &format!(r#"{{"schema":1,"findings":[{copies}]}}"#))?;

    let is_small = |when: &str| {
        let elements: usize = page.ask("document.querySelectorAll('*').length")?;
        ensure!(elements < MAX_ELEMENTS, "{elements} elements {when}");
        Ok(())
    };
    page.open("many.html")?;
    let drawn: f64 = page.ask("performance.getEntriesByType('navigation')[0].loadEventEnd")?;
    page.shows("#shown", "50,000 findings, with 8,000 root causes")?;
    is_small("at first")?;
    page.choose("#by", "ru")?;
    page.click(".head", "")?;
    is_small("in a group of thousands")?;
    page.ask::<()>(
        "window.keyTimes = [];
         addEventListener('input', () => (window.keyStart = performance.now()), true);
         addEventListener('input', () => void (box('#results'), keyTimes.push(performance.now() - keyStart)))",
    )?;
    page.search("_49999_")?;
    page.shows("#shown", "1 of 50,000 findings")?;
    let slowest: f64 = page.ask("Math.max(...keyTimes)")?;

    page.open("many.html#finding=f49999")?;
    page.has_in_view(".row[aria-expanded=true]")?;
    page.shows(".row[aria-expanded=true]", "kernel_49999_")?;
    is_small("at the address of a late finding")?;
    let megabytes: u64 = folder.path("many.html").metadata()?.len() / 1_000_000;
    println!(
        "{FINDINGS} findings in {megabytes} MB: drawn after {drawn:.0} ms; the slowest key of a search took {slowest:.0} ms"
    );
    Ok(())
}

/// A real finding, with gaps for what differs between its copies. It keeps one label, since a debug build reads JSON slowly.
fn template(real: &Value) -> String {
    let name: &str = "kernel_$INDEX_";
    let finding: Value = json!({
        "rule": real["rule"], "severity": real["severity"], "outcome": real["outcome"], "sites": 1,
        "caller": {"symbol": name, "name": name}, "callee": real["callee"],
        "title": format!("A call stays in `{name}`"), "message": "", "labels": [real["labels"][0]],
        "group": "$GROUP", "fingerprint": "f$INDEX", "module": "build/$MODULE.bc",
    });
    finding.to_string()
}
