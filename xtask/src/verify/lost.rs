//! Checks lost and gained inlines on what real compilers build.

mod causes;
mod compilers;
mod projects;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Selection;
use crate::sandbox::Sandbox;

type Check = fn(&Sandbox) -> Result<()>;

pub const CHECKS: [(&str, Check); 5] = [
    ("causes", causes::check),
    ("c", projects::lua),
    ("rust", projects::roxmltree),
    ("compilers", compilers::lua),
    ("sqlite", compilers::sqlite),
];

pub fn run(selection: &Selection) -> Result<()> {
    selection.run(&CHECKS, |_, check, programs| {
        let mut folder: Sandbox = Sandbox::temporary()?.with_programs(programs)?;
        let cache = folder.path("cache");
        folder.set_var("INLINEWHY_CACHE_DIR", cache);
        check(&folder)
    })
}

/// The warnings on the folder `new`, on which `diff` and a baseline must agree.
fn warnings(folder: &Sandbox, old: &str, new: &str) -> Result<Vec<Value>> {
    folder.write("baseline.json", &folder.report(&format!("scan {old}"))?.to_string())?;
    let mut compared: Vec<Value> = folder.findings(&format!("diff {old} {new}"))?;
    compared.retain(|finding| finding["severity"] != "note");
    let scanned: Vec<Value> = folder.findings(&format!("scan {new} --baseline baseline.json"))?;
    ensure!(titles(&compared) == titles(&scanned), "diff: {compared:#?}, and scan: {scanned:#?}");
    Ok(compared)
}

fn titles(findings: &[Value]) -> Vec<&str> {
    findings.iter().filter_map(|finding| finding["title"].as_str()).collect()
}

/// The one warning must be that `callee` was lost, for this cause among others.
fn expect_loss(warnings: &[Value], callee: &str, cause: &str) -> Result<()> {
    let is_expected = |it: &Value| {
        it["rule"] == "lost-inline"
            && it["callee"]["name"].as_str().is_some_and(|name| name.contains(callee))
            && it["evidence"]["causes"].as_array().is_some_and(|all| all.contains(&cause.into()))
    };
    ensure!(
        matches!(warnings, [only] if is_expected(only)),
        "not one loss of {callee} by {cause}: {warnings:#?}"
    );
    Ok(())
}
