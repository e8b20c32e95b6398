//! Checks the reader against real LLVM.

mod calls;
mod code;
pub mod containers;
mod fixtures;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use inlinewhy_ir::Module;

use super::all;
use crate::sandbox::Sandbox;
use crate::{samples, toolchain};

const CLANG_23: &str = "clang-23 --target=x86_64-linux-gnu -emit-llvm -w -x ir";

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
    code::check(&scratch)
}

/// Turns text into bitcode or back, as the name `to` says. LLVM 23 has no tools but clang here.
fn convert(scratch: &Sandbox, llvm: u32, from: &Path, to: &str) -> Result<PathBuf> {
    let (tool, flag): (&str, &str) = if to.ends_with(".bc") { ("llvm-as", "-c") } else { ("llvm-dis", "-S") };
    let program: String = if llvm == 23 {
        format!("{CLANG_23} -Xclang -disable-llvm-passes {flag}")
    } else {
        format!("{tool}-{llvm}")
    };
    // From standard input, so that no path ends up in the output.
    scratch.script(&format!("{program} - -o {to} < '{}'", from.display()))?;
    Ok(scratch.path(to))
}

/// The summary of each module in a file.
fn dumps(path: &Path) -> Result<Vec<String>> {
    Ok(samples::read(path)?.iter().map(|module| module.dump().to_string()).collect())
}

/// Fails, with the first difference, unless two files have the same summary and the same code. An error in
/// decoding is a difference, since it names a bit or a line.
fn agree(left: &Path, right: &Path) -> Result<()> {
    agree_on(left, right, |module| format!("{}{}", module.dump(), module.dump_code()))
}

fn agree_on(left: &Path, right: &Path, dump: fn(&Module) -> String) -> Result<()> {
    let whole =
        |path: &Path| samples::read(path).map(|modules| modules.iter().map(dump).collect::<String>() + "end");
    let (ours, theirs): (String, String) = (whole(left)?, whole(right)?);
    match ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => bail!("{} and {} differ:\n{ours}\n{theirs}", left.display(), right.display()),
        None => Ok(()),
    }
}
