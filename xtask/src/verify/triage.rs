//! Checks `triage` on what the real compilers print, and that its advice on cost works.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::openmp;
use crate::measure::precision;
use crate::sandbox::{Sandbox, findings, fixes};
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

/// Runs the checks.
pub fn run(args: &Args) -> Result<()> {
    let scratch: Sandbox = Sandbox::temporary()?.with_programs(&toolchain::debug_build()?)?;
    scratch.copy_in("crates/remarks/tests/data/misses.c")?;
    scratch.write("lib.rs", RUST)?;
    for llvm in CLANGS {
        clang(&scratch, llvm).with_context(|| format!("clang-{llvm}"))?;
    }
    println!("clang {CLANGS:?}: text, YAML and bitstream agree, and each fix for cost works");
    linker(&scratch).context("lld")?;
    rust(&scratch).context("rustc")?;
    println!("opt, lld with LTO and ThinLTO, rustc 1.68, current rustc and cargo's JSON: all explained");
    openmp(&scratch).context("the OpenMP case")?;
    if args.crates { crates(&scratch) } else { Ok(()) }
}

fn report(scratch: &Sandbox, arguments: &str) -> Result<Value> {
    let report: Value = scratch.report(&format!("triage {arguments} --all"))?;
    let remarks: &Value = &report["summary"]["remarks"];
    ensure!(remarks["unreadable"] == 0, "triage {arguments}: {}", remarks["unreadable_lines"]);
    Ok(report)
}

/// The findings under `rules`, which must all be there, with nothing left unexplained.
fn explained(scratch: &Sandbox, arguments: &str, rules: &[&str]) -> Result<Vec<Value>> {
    let report: Value = report(scratch, arguments)?;
    ensure!(report["summary"]["remarks"]["needs_ir"] == 0, "triage {arguments} leaves remarks open");
    let mut findings: Vec<Value> = findings(&report).to_vec();
    findings.retain(|finding| rules.iter().any(|rule| finding["rule"] == *rule));
    for rule in rules {
        ensure!(findings.iter().any(|finding| finding["rule"] == *rule), "triage {arguments} has no {rule}");
    }
    Ok(findings)
}

fn clang(scratch: &Sandbox, llvm: u32) -> Result<()> {
    let clang: String = format!("clang-{llvm} {FLAGS}");
    scratch.script(&format!(
        "{clang} {REMARKS} -fcolor-diagnostics -fsave-optimization-record 2> log
         {clang} {REMARKS} -fsave-optimization-record=bitstream 2> /dev/null
         {clang} -emit-llvm -Xclang -disable-llvm-passes -o before.bc
         {clang} -emit-llvm -o after.bc"
    ))?;
    let mut text: Vec<Value> = Vec::new();
    for ir in ["before.bc", "after.bc"] {
        text = explained(scratch, &format!("log --ir {ir}"), &C_RULES)?;
        for record in ["misses.opt.yaml", "misses.opt.bitstream", "misses.o"] {
            // Without optimised IR, a record's cost is only a lower bound.
            let is_compared = |finding: &&Value| ir == "after.bc" || finding["rule"] != "too-costly";
            let recorded: Vec<Value> = explained(scratch, &format!("{record} --ir {ir}"), &C_RULES)?;
            ensure!(
                recorded.iter().filter(is_compared).eq(text.iter().filter(is_compared)),
                "{record} differs"
            );
        }
    }
    let costly: &Value = text.iter().find(|finding| finding["rule"] == "too-costly").context("no cost")?;
    let fix = |words: &str| {
        fixes(costly).find(|fix| fix.contains(words)).with_context(|| format!("no fix has {words}"))
    };
    let [_, threshold, _]: [&str; 3] =
        [fix("extern inline,")?, fix("-inline-threshold=")?, fix("((always_inline))")?];
    let flag: &str = threshold.trim_start_matches("build with ").split(',').next().unwrap_or_default();
    let marked = |mark: &str| {
        format!("sed 's/^int big/{mark} int big/' misses.c | {} -x c -", clang.replace(" misses.c", ""))
    };
    for fixed in
        [marked("extern inline"), format!("{clang} {flag}"), marked("__attribute__((always_inline))")]
    {
        let log: String = scratch.script(&format!("{fixed} {REMARKS} -o fixed.o 2>&1"))?;
        ensure!(log.contains("'big' inlined into 'top'"), "`{fixed}` leaves the call");
    }
    Ok(())
}

/// The conflict is between two files, so the IR has to be linked to show it.
fn linker(scratch: &Sandbox) -> Result<()> {
    scratch.script(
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
        explained(scratch, arguments, &["missing-target-feature"])?;
    }
    Ok(())
}

fn rust(scratch: &Sandbox) -> Result<()> {
    let flags: &str = "-Cremark=inline -Cdebuginfo=1 -Ccodegen-units=1 --emit=llvm-bc";
    scratch.script(&format!(
        "rustc-1.68 -O --crate-type=lib {flags} lib.rs -o old.bc 2> old.log
         rustc -O --crate-type=lib {flags} lib.rs -o new.bc --color=always 2> new.log
         RUSTC_BOOTSTRAP=1 rustc -O --crate-type=lib {flags} lib.rs -o nightly.bc -Zremark-dir=yaml
         printf '[package]\\nname = \"a\"\\nedition = \"2021\"\\n[lib]\\npath = \"lib.rs\"\\n[workspace]' > Cargo.toml
         RUSTFLAGS='{flags}' cargo build -qr --offline --target-dir target --message-format=json > cargo.log"
    ))?;
    for arguments in
        ["old.log --ir old.bc", "new.log --ir new.bc", "yaml --ir nightly.bc", "cargo.log --ir target"]
    {
        explained(scratch, arguments, &RUST_RULES)?;
    }
    Ok(())
}

fn openmp(scratch: &Sandbox) -> Result<()> {
    scratch.copy_file(openmp::before()?, "before.bc")?;
    scratch.copy_file(openmp::after()?, "after.bc")?;
    scratch.copy_in("corpus/openmp-teams-reduce/reductions.cpp")?;
    let script: &str =
        r#"opt-19 -O2 -pass-remarks{,-missed}=inline -disable-output ../openmp-before.bc 2> "$SAMPLE""#;
    scratch.copy_file(samples::scripted("openmp-remarks.txt", script)?, "log")?;
    let conflicts: usize = scratch.read_file("log")?.matches("conflicting attributes").count();
    for (ir, words) in [("before.bc", "Inferred"), ("after.bc", "1035")] {
        let cause: Value =
            report(scratch, &format!("log --ir {ir}"))?["summary"]["remarks"]["causes"][0].take();
        ensure!(cause["rule"] == "amdgpu-block-limit" && cause["remarks"] == conflicts, "with {ir}: {cause}");
        let page: String =
            scratch.script(&format!("inlinewhy triage --fail-on=never --isolated log --ir {ir}"))?;
        let lines: usize = page.lines().count();
        ensure!(
            lines <= SCREEN && page.contains(words) && page.contains("-amdgpu-inline-max-bb=0"),
            "{page}"
        );
        println!("OpenMP with {ir}: {conflicts} conflicts are the block limit, in {lines} lines");
    }
    Ok(())
}

fn crates(scratch: &Sandbox) -> Result<()> {
    precision::build::copy_sources(scratch)?;
    let missed: String = scratch.script(
        "RUSTFLAGS='-Cremark=inline --emit=llvm-bc' cargo build -r --target x86_64-unknown-linux-gnu \
           --target-dir crates 2> crates.log
         mkdir ir && cp crates/*/release/deps/*.bc ir
         grep -c 'inline (missed)' crates.log",
    )?;
    let missed: u64 = missed.trim().parse()?;
    let remarks: Value = report(scratch, "crates.log --ir ir")?["summary"]["remarks"].take();
    let explained: u64 = remarks["explained"].as_u64().unwrap_or(0);
    println!("crates: {explained} of {missed} missed remarks explained");
    ensure!(remarks["missed"] == missed && explained * 100 >= missed * 98, "{remarks}");
    Ok(())
}
