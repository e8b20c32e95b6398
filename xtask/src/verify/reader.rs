//! Checks the reader against real LLVM.

mod calls;
pub mod containers;
mod fixtures;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::{samples, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// Also rewrite the fixtures in crates/ir/tests/data
    #[arg(long)]
    bless: bool,
    /// Leave out the large modules
    #[arg(long)]
    quick: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let scratch: TempDir = tempfile::tempdir()?;
    all(vec![fixtures::check(scratch.path(), args.bless), containers::check(scratch.path())])?;
    if args.quick {
        return Ok(());
    }
    let templates: PathBuf = samples::cached("templates-debug.bc", |_, made| {
        let mut clang: Command = toolchain::command("clang-22")?;
        clang.args(["-std=c++20", "-O2", "-g", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o"]);
        toolchain::run(clang.arg(made).arg(toolchain::root().join("xtask/data/templates.cpp"))).map(drop)
    })?;
    let text: PathBuf = scratch.path().join("large.ll");
    for bitcode in [samples::libstd_bitcode()?, samples::sqlite_bitcode()?, templates] {
        disassemble(22, &bitcode, &text)?;
        agree(&bitcode, &text)?;
        let calls: usize = calls::check(&bitcode, &text)?;
        println!(
            "{}: bitcode and text agree, and `edges` lists the {calls} calls of llvm-dis",
            bitcode.display()
        );
    }
    Ok(())
}

/// LLVM 23 has no tools but clang here.
fn convert(llvm: u32, tool: &str, clang_flag: &str, from: &Path, to: &Path) -> Result<()> {
    let mut command: Command =
        toolchain::command(&format!("{}-{llvm}", if llvm == 23 { "clang" } else { tool }))?;
    if llvm == 23 {
        command.args([
            clang_flag,
            "--target=x86_64-linux-gnu",
            "-emit-llvm",
            "-w",
            "-Xclang",
            "-disable-llvm-passes",
            "-x",
            "ir",
        ]);
    }
    // From standard input, so that no path ends up in the output.
    toolchain::run(command.arg("-").arg("-o").arg(to).stdin(fs::File::open(from)?)).map(drop)
}

fn assemble(llvm: u32, text: &Path, bitcode: &Path) -> Result<()> {
    convert(llvm, "llvm-as", "-c", text, bitcode)
}

fn disassemble(llvm: u32, bitcode: &Path, text: &Path) -> Result<()> {
    convert(llvm, "llvm-dis", "-S", bitcode, text)
}

/// Fails with every failure, not only the first.
fn all(results: Vec<Result<()>>) -> Result<()> {
    let failures: Vec<String> =
        results.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    if failures.is_empty() { Ok(()) } else { bail!(failures.join("\n")) }
}

/// The summary of each module in a file.
fn dumps(path: &Path) -> Result<Vec<String>> {
    let modules: Vec<inlinewhy_ir::Module> =
        inlinewhy_ir::read(fs::read(path)?).with_context(|| path.display().to_string())?;
    Ok(modules.iter().map(|module| module.dump().to_string()).collect())
}

/// Fails, with the first difference, unless two files have the same summary.
fn agree(left: &Path, right: &Path) -> Result<()> {
    let (ours, theirs): (String, String) = (dumps(left)?.concat() + "end", dumps(right)?.concat() + "end");
    match ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => bail!("{} and {} differ:\n{ours}\n{theirs}", left.display(), right.display()),
        None => Ok(()),
    }
}
