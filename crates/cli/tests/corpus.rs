//! Replays each case of `corpus/`, without LLVM. `BLESS=1` rewrites the expected reports.

mod support;

use std::path::Path;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;
use serde_json::Value;
use support::{Folder, project_file};

#[derive(Deserialize)]
struct Case {
    runs: Vec<String>,
    finding: Option<ExpectedFinding>,
}

#[derive(Deserialize)]
struct ExpectedFinding {
    callee: String,
    outcome: String,
    #[serde(default)]
    mentions: Vec<String>,
}

fn main() {
    let corpus = project_file("corpus");
    let mut folders: Vec<_> = fs::read_dir(corpus)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    let trials = folders.into_iter().map(|folder| {
        Trial::test(folder.file_name().unwrap().display().to_string(), move || replay(&folder))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn replay(folder: &Path) -> Result<(), Failed> {
    let case: Case = toml::from_str(&fs::read_to_string(folder.join("case.toml"))?)?;
    let transcripts: Vec<String> = case.runs.iter().map(|run| transcript(folder, run)).collect();
    let (actual, path) = (transcripts.join("\n"), folder.join("expected.txt"));
    if env::var_os("BLESS").is_some() {
        fs::write(&path, &actual)?;
    }
    // Blessing cannot make a wrong answer pass: the manifest says what the answer is.
    if let Some(expected) = &case.finding {
        for run in case.runs.iter().filter(|run| run.starts_with("check ")) {
            check_finding(folder, run, expected).map_err(|fault| format!("{run}: {fault}\n{actual}"))?;
        }
    }
    let expected = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    if expected != actual {
        let diff = similar::TextDiff::from_lines(&expected, &actual).unified_diff().to_string();
        return Err(format!("{diff}\nIf this is right: BLESS=1 cargo test --test corpus").into());
    }
    Ok(())
}

fn transcript(folder: &Path, arguments: &str) -> String {
    let run = Folder::at(folder).run(arguments);
    format!("$ inlinewhy {arguments}\n{}[exit status {}]\n", run.text(), run.status)
}

fn check_finding(folder: &Path, run: &str, expected: &ExpectedFinding) -> Result<(), String> {
    let all = if run.contains("--all") { "" } else { "--all" };
    let output = Folder::at(folder).run(&format!("{run} {all} --format json"));
    let report: Value = output.json();
    let findings = report["findings"].as_array().unwrap();
    let resolves = expected.outcome == "resolves";
    if resolves && output.status != 0 {
        return Err("a false alarm".to_owned());
    }
    let is_right = |finding: &Value| {
        let prose = format!("{} {}", finding["message"], finding["fixes"]).to_lowercase();
        finding["callee"].to_string().contains(&expected.callee)
            && finding["outcome"] == expected.outcome
            && finding["fixes"][0].is_object() != resolves
            && expected.mentions.iter().all(|word| prose.contains(&word.to_lowercase()))
    };
    if findings.iter().any(is_right) {
        return Ok(());
    }
    Err(format!(
        "no `{}` finding on {} has a fix and names {:?}",
        expected.outcome, expected.callee, expected.mentions
    ))
}
