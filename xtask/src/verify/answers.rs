//! `cargo xtask answers`: holds `explain` to the real compiler, on a C, a C++ and a Rust project.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::Value;

use super::Product;
use crate::measure::costs::projects::{self, Project};
use crate::sandbox::{Sandbox, findings, fixes};

/// Of `xtask/data/cost-projects.toml`.
const PROJECTS: [&str; 3] = ["lua", "leveldb", "roxmltree"];
const LLVM: u32 = 22;
const FIXES_THAT_MUST_WORK: f64 = 0.95;

#[derive(clap::Args)]
pub struct Args {
    /// How many source files of each project to take, the largest first
    #[arg(long, default_value_t = usize::MAX)]
    files: usize,
    /// How many calls to try the first attribute or flag on
    #[arg(long, default_value_t = 100)]
    fixes: usize,
    #[command(flatten)]
    product: Product,
}

/// One source file, with our report and the compiler's own remarks.
struct Compiled {
    /// Ends before the output's flags.
    command: String,
    folder: String,
    is_rust: bool,
    report: Value,
    remarks: String,
    /// From the optimised IR, by caller and callee; the callee of an indirect call is empty.
    calls: BTreeSet<(String, String)>,
}

pub fn run(args: &Args) -> Result<()> {
    let scratch: Sandbox = Sandbox::temporary()?.with_programs(&args.product.folder()?)?;
    let all: Vec<Project> = projects::all()?;
    let mut samples: Vec<Vec<(&Compiled, &Value)>> = Vec::new();
    let compiled = PROJECTS
        .map(|name| compile(&scratch, all.iter().find(|it| it.name == name).context(name)?, args.files));
    let compiled: Vec<Vec<Compiled>> = compiled.into_iter().collect::<Result<_>>()?;
    let mut failures: Vec<Result<()>> = Vec::new();
    for (name, files) in PROJECTS.iter().zip(&compiled) {
        let unanswered: Vec<&(String, String)> = files.iter().flat_map(unanswered).collect();
        let costly = files.iter().flat_map(|file| findings(&file.report).iter().map(move |it| (file, it)));
        let costly: Vec<(&Compiled, &Value)> = costly.filter(|(_, it)| it["rule"] == "too-costly").collect();
        let said: Vec<_> =
            costly.iter().filter(|(_, it)| it["evidence"]["cost_source"] == "compiler").collect();
        let wrong: Vec<&Value> =
            said.iter().filter(|(file, it)| !is_in_remarks(file, it)).map(|(_, it)| &it["title"]).collect();
        let uneven: usize = costly.iter().filter(|(_, it)| !adds_up(&it["evidence"])).count();
        let pairs: usize = files.iter().map(|file| file.calls.len()).sum();
        println!(
            "{name}: {pairs} pairs of a caller and a callee, {} without a finding; {} too costly, {} with the compiler's \
             figures, {} unlike its remarks, {uneven} whose rows do not add up",
            unanswered.len(),
            costly.len(),
            said.len(),
            wrong.len()
        );
        failures.push((|| {
            ensure!(
                pairs > 0 && unanswered.is_empty(),
                "{name}: no finding for {:?}",
                &unanswered[..unanswered.len().min(5)]
            );
            ensure!(!said.is_empty() && wrong.is_empty() && uneven == 0, "{name}: wrong figures: {wrong:?}");
            Ok(())
        })());
        samples.push(costly.into_iter().filter(|(_, it)| first_option(it).is_some()).collect());
    }

    let mut random: fastrand::Rng = fastrand::Rng::with_seed(1);
    let share: usize = args.fixes.div_ceil(PROJECTS.len());
    let samples: Vec<(&Compiled, &Value)> =
        samples.into_iter().flat_map(|all| random.choose_multiple(all, share)).collect();
    let tried = samples.par_iter().map(|(file, finding)| is_removed(&scratch, file, finding));
    let removed: usize = tried.collect::<Result<Vec<bool>>>()?.into_iter().filter(|&it| it).count();
    println!("the first attribute or flag removed the call {removed} times in {}", samples.len());
    super::all(failures)?;
    ensure!(removed as f64 >= (samples.len() as f64 * FIXES_THAT_MUST_WORK).floor(), "too few fixes work");
    Ok(())
}

fn compile(scratch: &Sandbox, project: &Project, most: usize) -> Result<Vec<Compiled>> {
    let folder: String = project.source()?.join(&project.folder).display().to_string();
    let sources: String = scratch.script(&format!("cd '{folder}'; ls -S {}", project.sources.join(" ")))?;
    let is_rust: bool = project.language() == "Rust";
    let compile = |(index, source): (usize, &str)| {
        let (compiler, remarks): (String, &str) = match project.language() {
            "Rust" => (
                "rustc -O -Cdebuginfo=1 -Ccodegen-units=1 --crate-type=lib --cap-lints=allow".into(),
                "-Cremark=inline",
            ),
            "C" => (format!("clang-{LLVM} -O2 -gline-tables-only -w -c"), "-Rpass-missed=inline"),
            _ => (format!("clang++-{LLVM} -O2 -gline-tables-only -w -c"), "-Rpass-missed=inline"),
        };
        let command: String = format!("{compiler} {} {source}", project.flags);
        let out: String = scratch.path(format!("{}-{index}", project.name)).display().to_string();
        let script: String = format!(
            "cd '{folder}'; inlinewhy explain --isolated --format json --fail-on never -- {command} -o '{out}.o' || true"
        );
        let report: Value = serde_json::from_str(&scratch.script(&script)?)?;
        // A file of data alone has nothing to check, and that is its only excuse.
        ensure!(report["errors"] == serde_json::json!([]), "{source}: {}", report["errors"]);
        let mut file: Compiled = Compiled {
            command,
            folder: folder.clone(),
            is_rust,
            report,
            remarks: String::new(),
            calls: BTreeSet::new(),
        };
        // rustc counts some costs differently when it emits text, so the remarks come from the command as it is.
        let command: String = format!("cd '{folder}'; {}", file.command);
        file.remarks = scratch.script(&format!("{command} {remarks} -o '{out}.o' 2>&1"))?;
        scratch.script(&format!("{command} {} -o '{out}.ll'", file.to_text()))?;
        file.calls = calls_in(&std::fs::read_to_string(format!("{out}.ll"))?);
        Ok(file)
    };
    Vec::from_iter(sources.lines().take(most).enumerate()).into_par_iter().map(compile).collect()
}

impl Compiled {
    fn to_text(&self) -> &'static str {
        if self.is_rust { "--emit=llvm-ir" } else { "-S -emit-llvm" }
    }
}

/// Reads LLVM's own text, so as not to rely on our reader.
fn calls_in(text: &str) -> BTreeSet<(String, String)> {
    let name = |word: &str| word.trim_start_matches('@').trim_matches('"').to_owned();
    // The callee is the first name that an argument list follows.
    let named = |line: &str| {
        let mut heads = line.match_indices('(').filter_map(|(at, _)| line[..at].rsplit(' ').next());
        heads
            .find(|word| word.starts_with(['@', '%']))
            .map(|word| if word.starts_with('@') { name(word) } else { String::new() })
    };
    let (mut caller, mut calls): (String, BTreeSet<(String, String)>) = Default::default();
    for line in text.lines() {
        let mut words = line.split_whitespace().take(4);
        if line.starts_with("define ") {
            caller = named(line).unwrap_or_default();
        } else if line.starts_with("  ")
            && words.any(|it| it == "call" || it == "invoke")
            && !line.contains(" asm ")
        {
            calls.extend(
                named(line).filter(|it| !it.starts_with("llvm.")).map(|callee| (caller.clone(), callee)),
            );
        }
    }
    calls
}

fn pair(finding: &Value) -> [&str; 2] {
    ["caller", "callee"].map(|role| finding[role]["symbol"].as_str().unwrap_or_default())
}

fn unanswered(file: &Compiled) -> Vec<&(String, String)> {
    let answered: HashSet<[&str; 2]> = findings(&file.report).iter().map(pair).collect();
    file.calls.iter().filter(|(caller, callee)| !answered.contains(&[caller.as_str(), callee])).collect()
}

fn is_in_remarks(file: &Compiled, finding: &Value) -> bool {
    let ([caller, callee], Value::Object(evidence)) = (pair(finding), &finding["evidence"]) else {
        return false;
    };
    let (cost, threshold): (&Value, &Value) = (&evidence["cost"], &evidence["threshold"]);
    file.remarks.contains(&format!(
        "'{callee}' not inlined into '{caller}' because too costly to inline (cost={cost}, threshold={threshold})"
    ))
}

fn adds_up(evidence: &Value) -> bool {
    let sum = |rows: &Vec<Value>| rows.iter().filter_map(|row| row["cost"].as_i64()).sum::<i64>();
    evidence["breakdown"].as_array().is_none_or(|rows| Some(sum(rows)) == evidence["cost"].as_i64())
}

/// The first fix that is an attribute or a flag, as the option that has LLVM do the same.
fn first_option(finding: &Value) -> Option<String> {
    let force = |attribute: &str| Some(format!("-force-attribute={}:{attribute}", pair(finding)[1]));
    fixes(finding).find_map(|fix| match fix.split_once("-inline-threshold=") {
        Some((_, rest)) => Some(format!("-inline-threshold={}", rest.split(',').next()?)),
        None if fix.contains("always") => force("alwaysinline"),
        None if fix.starts_with("mark `") => force("inlinehint"),
        None => None,
    })
}

fn is_removed(scratch: &Sandbox, file: &Compiled, finding: &Value) -> Result<bool> {
    let option: String = first_option(finding).context("no fix")?;
    let prefix: &str = if file.is_rust { "-Cllvm-args=" } else { "-mllvm " };
    let out: tempfile::TempDir = tempfile::tempdir()?;
    let ir: String = out.path().join("fixed.ll").display().to_string();
    scratch.script(&format!(
        "cd '{}'; {} {prefix}'{option}' {} -o '{ir}'",
        file.folder,
        file.command,
        file.to_text()
    ))?;
    let [caller, callee] = pair(finding).map(str::to_owned);
    let is_removed: bool = !calls_in(&std::fs::read_to_string(ir)?).contains(&(caller, callee));
    if !is_removed {
        println!("still there after {option}: {}", finding["title"]);
    }
    Ok(is_removed)
}
