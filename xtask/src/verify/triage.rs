//! Checks `triage` on what the real compilers print, and that its advice on cost works.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::verify::openmp;
use crate::{samples, toolchain};

const CLANGS: [u32; 4] = [15, 19, 22, 23];
/// Mach-O, since up to LLVM 21 only it can hold the strings of a bitstream record.
const FLAGS: &str = "--target=x86_64-apple-macos -O2 -gline-tables-only -c misses.c";
const REMARKS: &str = "-Rpass=inline -Rpass-missed=inline";
const C_RULES: [&str; 4] = ["interposable-callee", "missing-target-feature", "noinline-callee", "too-costly"];
const RUST: &str = r#"
#[target_feature(enable = "avx2")] #[inline] unsafe fn wide(x: u32) -> u32 { x + 2 }
#[inline(never)] pub fn kept(x: u32) -> u32 { x * 3 }
pub fn top(x: &[u32]) -> u32 { kept(x[1]) + unsafe { wide(x[0]) } }
"#;
const RUST_RULES: [&str; 3] = ["missing-target-feature", "no-definition", "noinline-callee"];
/// The most lines that the OpenMP log may take.
const SCREEN: usize = 50;

/// What to check.
#[derive(clap::Args)]
pub struct Args {
    /// Also build the crates of xtask/precision with remarks, which takes minutes
    #[arg(long)]
    crates: bool,
}

struct Scratch {
    inlinewhy: PathBuf,
    folder: TempDir,
}

/// Runs the checks.
pub fn run(args: &Args) -> Result<()> {
    let scratch: Scratch = Scratch { inlinewhy: toolchain::inlinewhy()?, folder: tempfile::tempdir()? };
    fs::copy(
        toolchain::root().join("crates/remarks/tests/data/misses.c"),
        scratch.folder.path().join("misses.c"),
    )?;
    fs::write(scratch.folder.path().join("lib.rs"), RUST)?;
    for llvm in CLANGS {
        scratch.clang(llvm).with_context(|| format!("clang-{llvm}"))?;
    }
    println!("clang {CLANGS:?}: text, YAML and bitstream agree, and each fix for cost works");
    scratch.linker().context("lld")?;
    scratch.rust().context("rustc")?;
    println!("opt, lld with LTO and ThinLTO, rustc 1.68, current rustc and cargo's JSON: all explained");
    scratch.openmp().context("the OpenMP case")?;
    if args.crates { scratch.crates() } else { Ok(()) }
}

impl Scratch {
    fn shell(&self, script: &str) -> Result<String> {
        let mut bash: Command = toolchain::command("bash")?;
        toolchain::stdout(bash.args(["-euo", "pipefail", "-c", script]).current_dir(&self.folder))
    }

    fn output(&self, arguments: &str) -> Result<Output> {
        let mut command: Command = Command::new(&self.inlinewhy);
        command.args(["triage", "--fail-on=never", "--isolated"]).args(arguments.split(' '));
        toolchain::run(command.current_dir(&self.folder))
    }

    fn report(&self, arguments: &str) -> Result<Value> {
        let report: Value =
            serde_json::from_slice(&self.output(&format!("{arguments} --all --format=json"))?.stdout)?;
        let remarks: &Value = &report["summary"]["remarks"];
        ensure!(remarks["unreadable"] == 0, "triage {arguments}: {}", remarks["unreadable_lines"]);
        Ok(report)
    }

    /// The findings under `rules`, which must all be there, with nothing left unexplained.
    fn findings(&self, arguments: &str, rules: &[&str]) -> Result<Vec<Value>> {
        let mut report: Value = self.report(arguments)?;
        ensure!(report["summary"]["remarks"]["needs_ir"] == 0, "triage {arguments} leaves remarks open");
        let mut findings: Vec<Value> = serde_json::from_value(report["findings"].take())?;
        findings.retain(|finding| rules.iter().any(|rule| finding["rule"] == *rule));
        for rule in rules {
            ensure!(
                findings.iter().any(|finding| finding["rule"] == *rule),
                "triage {arguments} has no {rule}"
            );
        }
        Ok(findings)
    }

    fn clang(&self, llvm: u32) -> Result<()> {
        let clang: String = format!("clang-{llvm} {FLAGS}");
        self.shell(&format!(
            "{clang} {REMARKS} -fcolor-diagnostics -fsave-optimization-record 2> log
             {clang} {REMARKS} -fsave-optimization-record=bitstream 2> /dev/null
             {clang} -emit-llvm -Xclang -disable-llvm-passes -o before.bc
             {clang} -emit-llvm -o after.bc"
        ))?;
        let mut text: Vec<Value> = Vec::new();
        for ir in ["before.bc", "after.bc"] {
            text = self.findings(&format!("log --ir {ir}"), &C_RULES)?;
            for record in ["misses.opt.yaml", "misses.opt.bitstream", "misses.o"] {
                ensure!(self.findings(&format!("{record} --ir {ir}"), &C_RULES)? == text, "{record} differs");
            }
        }
        let costly: &Value =
            text.iter().find(|finding| finding["rule"] == "too-costly").context("no cost")?;
        let fixes: Vec<&str> =
            (0..3).filter_map(|index| costly["fixes"][index]["message"].as_str()).collect();
        let [hint, threshold, force] = fixes[..] else { anyhow::bail!("the fixes for cost are {fixes:?}") };
        ensure!(hint.contains("extern inline,") && force.ends_with("((always_inline))"), "{fixes:?}");
        let flag: &str = threshold.trim_start_matches("build with ").split(',').next().unwrap_or_default();
        let marked = |mark: &str| {
            format!("sed 's/^int big/{mark} int big/' misses.c | {} -x c -", clang.replace(" misses.c", ""))
        };
        for fixed in
            [marked("extern inline"), format!("{clang} {flag}"), marked("__attribute__((always_inline))")]
        {
            let log: String = self.shell(&format!("{fixed} {REMARKS} -o fixed.o 2>&1"))?;
            ensure!(log.contains("'big' inlined into 'top'"), "`{fixed}` leaves the call");
        }
        Ok(())
    }

    /// The conflict is between two files, so the IR has to be linked to show it.
    fn linker(&self) -> Result<()> {
        self.shell(
            "mkdir lto thin records
             echo 'int wide(int x) { return x + 2; }' > wide.c
             echo 'int wide(int); int top(int x) { return wide(x); }' > top.c
             for kind in lto:full thin:thin; do
               clang-22 -O2 -g -fPIC -flto=${kind#*:} -c wide.c -mavx2 -o ${kind%:*}/wide.o
               clang-22 -O2 -g -fPIC -flto=${kind#*:} -c top.c -o ${kind%:*}/top.o
             done
             ld.lld-22 -shared -Bsymbolic lto/*.o -mllvm -pass-remarks-missed=inline -o a.so > lld.log 2>&1
             ld.lld-22 -shared -Bsymbolic thin/*.o --opt-remarks-filename records/a.opt.ld.yaml -o a.so
             llvm-link-22 lto/*.o | opt-22 -O2 -pass-remarks-missed=inline -disable-output 2> opt.log",
        )?;
        for arguments in ["lld.log --ir lto", "opt.log --ir lto", "records --ir thin"] {
            self.findings(arguments, &["missing-target-feature"])?;
        }
        Ok(())
    }

    fn rust(&self) -> Result<()> {
        let flags: &str = "-Cremark=inline -Cdebuginfo=1 -Ccodegen-units=1 --emit=llvm-bc";
        self.shell(&format!(
            "rustc-1.68 -O --crate-type=lib {flags} lib.rs -o old.bc 2> old.log
             rustc -O --crate-type=lib {flags} lib.rs -o new.bc --color=always 2> new.log
             RUSTC_BOOTSTRAP=1 rustc -O --crate-type=lib {flags} lib.rs -o nightly.bc -Zremark-dir=yaml
             printf '[package]\\nname = \"a\"\\nedition = \"2021\"\\n[lib]\\npath = \"lib.rs\"\\n[workspace]' > Cargo.toml
             RUSTFLAGS='{flags}' cargo build -qr --offline --target-dir target --message-format=json > cargo.log"
        ))?;
        for arguments in
            ["old.log --ir old.bc", "new.log --ir new.bc", "yaml --ir nightly.bc", "cargo.log --ir target"]
        {
            self.findings(arguments, &RUST_RULES)?;
        }
        Ok(())
    }

    fn openmp(&self) -> Result<()> {
        let before: PathBuf = openmp::before()?;
        let remarks: PathBuf = samples::cached("openmp-remarks.txt", |_, made| {
            let flags: [&str; 4] =
                ["-O2", "-pass-remarks=inline", "-pass-remarks-missed=inline", "-disable-output"];
            Ok(fs::write(
                made,
                toolchain::run(toolchain::command("opt-19")?.args(flags).arg(&before))?.stderr,
            )?)
        })?;
        let source: PathBuf = toolchain::root().join("corpus/openmp-teams-reduce/reductions.cpp");
        for (from, to) in [
            (&remarks, "log"),
            (&before, "before.bc"),
            (&openmp::after()?, "after.bc"),
            (&source, "reductions.cpp"),
        ] {
            fs::copy(from, self.folder.path().join(to))?;
        }
        let conflicts: usize = fs::read_to_string(&remarks)?.matches("conflicting attributes").count();
        for (ir, words) in [("before.bc", "Inferred"), ("after.bc", "1035")] {
            let cause: Value =
                self.report(&format!("log --ir {ir}"))?["summary"]["remarks"]["causes"][0].take();
            ensure!(
                cause["rule"] == "amdgpu-block-limit" && cause["remarks"] == conflicts,
                "with {ir}: {cause}"
            );
            let page: String = String::from_utf8(self.output(&format!("log --ir {ir}"))?.stdout)?;
            let lines: usize = page.lines().count();
            ensure!(
                lines <= SCREEN && page.contains(words) && page.contains("-amdgpu-inline-max-bb=0"),
                "{page}"
            );
            println!("OpenMP with {ir}: {conflicts} conflicts are the block limit, in {lines} lines");
        }
        Ok(())
    }

    fn crates(&self) -> Result<()> {
        let sources: &Path = &toolchain::root().join("xtask/precision");
        fs::copy(sources.join("manifest.toml"), self.folder.path().join("Cargo.toml"))?;
        fs::copy(sources.join("lib.rs"), self.folder.path().join("lib.rs"))?;
        let missed: String = self.shell(
            "RUSTFLAGS='-Cremark=inline --emit=llvm-bc' cargo build -r --target x86_64-unknown-linux-gnu \
               --target-dir crates 2> crates.log
             mkdir ir && cp crates/*/release/deps/*.bc ir
             grep -c 'inline (missed)' crates.log",
        )?;
        let missed: u64 = missed.trim().parse()?;
        let remarks: Value = self.report("crates.log --ir ir")?["summary"]["remarks"].take();
        let explained: u64 = remarks["explained"].as_u64().unwrap_or(0);
        println!("crates: {explained} of {missed} missed remarks explained");
        ensure!(remarks["missed"] == missed && explained * 100 >= missed * 98, "{remarks}");
        Ok(())
    }
}
