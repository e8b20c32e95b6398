//! What a profile of 100 MB adds to `check`, in each format. It runs only when it is named.

mod formats;
mod run;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::Cmd;

use self::formats::FORMATS;
use self::run::Run;
use super::{CHECK, inlinewhy, interleave};
use crate::sandbox::{Sandbox, findings};
use crate::{samples, toolchain};

pub const NAME: &str = "profile";
const MOST_SECONDS: f64 = 2.0;
const MOST_MEGABYTES: f64 = 200.0;

/// Lua's optimised modules in `ir`, and a program of them.
const BUILD: &str = r#"mkdir -p "$SAMPLE/ir" && cd "$SAMPLE/ir"
clang-22 -O2 -g -fno-omit-frame-pointer -emit-llvm -c "$LUA"/*.c
echo 'int main() {}' | clang-22 -O2 -Xclang -disable-llvm-passes *.bc -xc - -lm -o ../lua"#;

/// Prints a Markdown table.
pub fn run(shell: &Sandbox, runs: u32) -> Result<()> {
    let sources: PathBuf = samples::crate_folder("lua-src", "547.1.0")?.join("lua-5.4.7");
    let lua: PathBuf = samples::scripted("lua-built", &format!("LUA='{}'\n{BUILD}", sources.display()))?;
    let run: Run = Run::new(shell, [lua.join("lua"), toolchain::library(22)?])?;
    let scratch: tempfile::TempDir = tempfile::tempdir()?;
    let path: PathBuf = scratch.path().join("profile");
    let plain: Cmd = inlinewhy(shell, CHECK).arg("--no-cache").arg(lua.join("ir"));
    let ranked: Cmd = plain.clone().arg("--hotness").arg(&path);

    println!("\nLua's modules, with a generated profile of {} functions.\n", run.functions.len());
    println!("| Format | Size | Added time | Added memory | {MOST_SECONDS} s and {MOST_MEGABYTES} MB |");
    println!("|---|--:|--:|--:|---|");
    for (name, write) in FORMATS {
        let mut file: BufWriter<File> = BufWriter::new(File::create(&path)?);
        write(&run, &mut file)?;
        file.flush()?;
        let report: Value = serde_json::from_str(&ranked.clone().args(["--all", "--format=json"]).read()?)?;
        let has_share = |finding: &Value| finding["evidence"]["share"].as_f64().is_some_and(|it| it > 0.0);
        ensure!(findings(&report).iter().any(has_share), "{name}: the profile was joined to no call");
        let [without, with] = interleave(shell, [&plain, &ranked], runs)?;
        let (seconds, megabytes): (f64, f64) = ((with.0 - without.0) / 1000.0, with.1 - without.1);
        println!(
            "| {name} | {} MB | {seconds:.2} s | {megabytes:.0} MB | {} |",
            path.metadata()?.len() / 1_000_000,
            if seconds <= MOST_SECONDS && megabytes <= MOST_MEGABYTES { "met" } else { "**missed**" }
        );
    }
    Ok(())
}
