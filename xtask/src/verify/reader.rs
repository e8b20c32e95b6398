//! Checks the reader against real LLVM.

mod calls;
pub mod containers;
mod fixtures;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::all;
use crate::sandbox::Sandbox;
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
    let scratch: Sandbox = Sandbox::temporary()?.with_programs(&toolchain::debug_build()?)?;
    all([fixtures::check(&scratch, args.bless), containers::check(&scratch)])?;
    if args.quick {
        return Ok(());
    }
    for bitcode in [samples::libstd_bitcode()?, samples::sqlite_bitcode()?, samples::templates("-g")?] {
        let text: PathBuf = convert(&scratch, 22, &bitcode, "large.ll")?;
        agree(&bitcode, &text)?;
        let calls: usize = calls::check(&scratch, &bitcode, &text)?;
        println!(
            "{}: bitcode and text agree, and `edges` lists the {calls} calls of llvm-dis",
            bitcode.display()
        );
    }
    Ok(())
}

/// Turns text into bitcode or back, as the name `to` says. LLVM 23 has no tools but clang here.
fn convert(scratch: &Sandbox, llvm: u32, from: &Path, to: &str) -> Result<PathBuf> {
    const CLANG: &str = "clang-23 --target=x86_64-linux-gnu -emit-llvm -w -Xclang -disable-llvm-passes -x ir";
    let (tool, flag): (&str, &str) = if to.ends_with(".bc") { ("llvm-as", "-c") } else { ("llvm-dis", "-S") };
    let program: String = if llvm == 23 { format!("{CLANG} {flag}") } else { format!("{tool}-{llvm}") };
    // From standard input, so that no path ends up in the output.
    scratch.script(&format!("{program} - -o {to} < '{}'", from.display()))?;
    Ok(scratch.path(to))
}

/// The summary of each module in a file.
fn dumps(path: &Path) -> Result<Vec<String>> {
    Ok(samples::read(path)?.iter().map(|module| module.dump().to_string()).collect())
}

/// Fails, with the first difference, unless two files have the same summary.
fn agree(left: &Path, right: &Path) -> Result<()> {
    let (ours, theirs): (String, String) = (dumps(left)?.concat() + "end", dumps(right)?.concat() + "end");
    match ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => bail!("{} and {} differ:\n{ours}\n{theirs}", left.display(), right.display()),
        None => Ok(()),
    }
}
