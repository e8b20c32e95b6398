//! Applies every safe fix without the tool's own proof, and shows that nothing breaks. Also tries `--fix` and
//! `--diff` from end to end.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::Product;
use crate::generate::corpus;
use crate::sandbox::{Sandbox, findings};
use crate::toolchain;

/// A processor without AVX.
const OLD_PROCESSOR: &str = "qemu-x86_64 -cpu Nehalem";
/// The functions that other files can count on.
const EXPORTS: &str = r#"for object in $(find . -maxdepth 1 -name '*.o'); do
  llvm-nm-22 --defined-only "$object" | awk '$2 == "T" {print $3}'
done"#;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of cases, each with a case.json [default: corpus/ and xtask/data/fixes]
    folder: Option<PathBuf>,
    #[command(flatten)]
    product: Product,
}

/// A `case.json`.
#[derive(Deserialize)]
struct Manifest {
    /// The words of a compile command, or `["cargo"]`. What it links to `-o` is run too.
    build: Vec<String>,
    callee: Option<String>,
    caller: Option<String>,
    /// Whether `--fix --unsafe-fixes` removes a call that is asked about.
    #[serde(default)]
    editable: bool,
}

struct Case {
    folder: PathBuf,
    /// A script that makes what the `runs` read.
    setup: String,
    /// The arguments of each run of `inlinewhy`, and the command that follows them.
    runs: Vec<(String, String)>,
    build: String,
    program: Option<String>,
    is_editable: bool,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Edit {
    file: String,
    start: usize,
    end: usize,
    text: String,
}

pub fn run(args: &Args) -> Result<()> {
    let programs: PathBuf = args.product.folder()?;
    let own: PathBuf = toolchain::root().join("xtask/data/fixes");
    let mut cases: Vec<Case> = in_folder(&args.folder.as_ref().unwrap_or(&own).canonicalize()?)?;
    if args.folder.is_none() {
        cases.extend(corpus::cases(&corpus::Args::default())?.into_iter().filter_map(of_corpus));
    }
    let results: Vec<Result<usize>> = cases
        .par_iter()
        .map(|case| case.check(&programs).context(case.folder.display().to_string()))
        .collect();
    let applied: usize = results.iter().flatten().sum();
    println!("{applied} safe fixes were applied");
    super::count(results.into_iter().map(|result| result.map(drop)).collect(), "cases hold")?;
    ensure!(applied > 0, "no safe fix has edits");
    Ok(())
}

fn in_folder(folder: &Path) -> Result<Vec<Case>> {
    let shell: Sandbox = Sandbox::at(folder)?;
    let read = |folder: PathBuf| {
        let Manifest { build, callee, caller, editable } =
            serde_json::from_str(&shell.read_file(folder.join("case.json"))?)?;
        let question: String = (callee.map(|name| format!("--callee '{name}'")))
            .or(caller.map(|name| format!("--caller '{name}'")))
            .context("a case needs a callee or a caller")?;
        let is_linked: bool = !build.iter().any(|word| word == "-c");
        let program = build.windows(2).find(|pair| pair[0] == "-o" && is_linked).map(|pair| pair[1].clone());
        let (verbs, command, build): ([&str; 2], String, String) = match build.join(" ") {
            line if line == "cargo" => (["cargo"; 2], String::new(), "cargo build -q --release".to_owned()),
            line => (["explain", "check"], format!("-- {line}"), line),
        };
        let runs = [format!("{} {question}", verbs[0]), format!("{} --all", verbs[1])];
        let runs: Vec<(String, String)> = runs.map(|run| (run, command.clone())).into();
        Ok(Case { folder, setup: String::new(), runs, build, program, is_editable: editable })
    };
    shell.read_dir("")?.into_iter().filter(|path| path.join("case.json").is_file()).map(read).collect()
}

fn of_corpus(case: corpus::Case) -> Option<Case> {
    let lines: Vec<String> = case.twin?.original;
    let has_source = |line: &&String| {
        line.split(' ').any(|word| [".c", ".cpp", ".rs"].iter().any(|extension| word.ends_with(extension)))
    };
    let from_source =
        lines.iter().filter(has_source).map(|line| ("explain".to_owned(), format!("-- {line}")));
    Some(Case {
        folder: toolchain::root().join("corpus").join(&case.name),
        setup: case.build.join("\n"),
        runs: from_source.chain([(format!("{} --all", case.runs.first()?), String::new())]).collect(),
        build: lines.join("\n"),
        program: None,
        is_editable: false,
    })
}

impl Case {
    /// Returns the number of safe fixes.
    fn check(&self, programs: &Path) -> Result<usize> {
        let original: Sandbox = self.copy(programs)?;
        let mut safe: BTreeSet<Vec<Edit>> = BTreeSet::new();
        for run in &self.runs {
            let report: Value = serde_json::from_str(&ask(&original, run, "--format json")?)?;
            let fixes = findings(&report).iter().flat_map(|it| it["fixes"].as_array()).flatten();
            for fix in fixes.filter(|fix| fix["safe"] == true && fix["edits"].is_array()) {
                safe.insert(serde_json::from_value(fix["edits"].clone())?);
            }
        }
        if !safe.is_empty() {
            let before: Behaviour = self.behaviour(&original).context("without any fix")?;
            for edits in &safe {
                self.holds(edits, &before, programs).with_context(|| format!("with {edits:?}"))?;
            }
        }
        if self.is_editable {
            self.fix(programs)?;
        }
        Ok(safe.len())
    }

    fn holds(&self, edits: &[Edit], before: &Behaviour, programs: &Path) -> Result<()> {
        let copy: Sandbox = self.copy(programs)?;
        for Edit { file, start, end, text } in edits.iter().rev() {
            ensure!(
                Path::new(file).is_relative() && !file.contains(".."),
                "it edits a file outside the case"
            );
            let mut bytes: Vec<u8> = copy.read_binary_file(file)?;
            bytes.splice(*start..*end, text.bytes());
            copy.write_file(file, bytes)?;
        }
        let after: Behaviour = self.behaviour(&copy)?;
        let lost: Vec<&String> = before.exports.difference(&after.exports).collect();
        ensure!(lost.is_empty(), "other files can no longer link to {lost:?}");
        ensure!(
            before.output == after.output,
            "the program gave {:?}, and now {:?}",
            before.output,
            after.output
        );
        Ok(())
    }

    /// The patch and `--fix` make the same change, which builds, and a second run makes none.
    fn fix(&self, programs: &Path) -> Result<()> {
        let copy: Sandbox = self.copy(programs)?;
        let question: &(String, String) = &self.runs[0];
        copy.script("git init -q && printf '%s\\n' target Cargo.lock > .git/info/exclude && git add -A")?;
        copy.write(".git/patch", &(ask(&copy, question, "--diff --unsafe-fixes")? + "\n"))?;
        copy.script("git diff --exit-code && git apply --cached .git/patch").context("--diff")?;
        for round in ["--fix", "a second --fix"] {
            ask(&copy, question, "--fix --unsafe-fixes")?;
            copy.script("git diff --exit-code").with_context(|| format!("{round} differs from the patch"))?;
        }
        copy.script(&self.build).map(drop)
    }

    fn copy(&self, programs: &Path) -> Result<Sandbox> {
        let copy: Sandbox = Sandbox::temporary()?.with_programs(programs)?;
        copy.cmd("cp").args(["-r", "--no-preserve=mode"]).arg(self.folder.join(".")).arg(".").run()?;
        copy.script(&self.setup)?;
        Ok(copy)
    }

    fn behaviour(&self, copy: &Sandbox) -> Result<Behaviour> {
        copy.script(&self.build)?;
        let run = |program: &String| copy.script(&format!("{OLD_PROCESSOR} ./{program} || echo status $?"));
        Ok(Behaviour {
            exports: copy.script(EXPORTS)?.lines().map(str::to_owned).collect(),
            output: self.program.as_ref().map(run).transpose()?,
        })
    }
}

/// What a safe fix must keep.
struct Behaviour {
    exports: BTreeSet<String>,
    output: Option<String>,
}

fn ask(copy: &Sandbox, (arguments, command): &(String, String), flags: &str) -> Result<String> {
    copy.script(&format!("inlinewhy {arguments} {flags} --quiet --fail-on=never --isolated {command}"))
}
