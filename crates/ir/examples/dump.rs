//! Prints the summary of each file: `cargo run -p inlinewhy-ir --example dump -- [--code] [--quiet] FILE...`.
//!
//! `--code` prints every function in full instead. `--quiet` does the same work, and prints nothing.

use std::error::Error;
use std::io::{BufWriter, Write, stderr, stdout};
use std::process::ExitCode;

fn main() -> ExitCode {
    let has = |option: &str| std::env::args().any(|argument| argument == option);
    let mut status: ExitCode = ExitCode::SUCCESS;
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        if let Err(error) = dump(&path, has("--code"), has("--quiet")) {
            _ = writeln!(stderr(), "{path}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn dump(path: &str, code: bool, quiet: bool) -> Result<(), Box<dyn Error>> {
    let mut out: BufWriter<_> = BufWriter::new(stdout().lock());
    for module in inlinewhy_ir::read(std::fs::read(path)?)? {
        match (code, quiet) {
            (false, false) => write!(out, "{}", module.dump())?,
            (false, true) => {}
            (true, false) => write!(out, "{}", module.dump_code())?,
            (true, true) => {
                let mut defined = module.functions().filter(|(_, _, function)| function.body.is_some());
                defined.try_for_each(|(id, ..)| module.code(id).map(drop))?;
            }
        }
    }
    Ok(out.flush()?)
}
