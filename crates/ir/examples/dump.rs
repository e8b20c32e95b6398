//! Prints the summary of each file: `cargo run -p inlinewhy-ir --example dump -- [--quiet] FILE...`.

use std::error::Error;
use std::io::{BufWriter, Write, stderr, stdout};
use std::process::ExitCode;

fn main() -> ExitCode {
    let quiet: bool = std::env::args().any(|argument| argument == "--quiet");
    let mut status: ExitCode = ExitCode::SUCCESS;
    for path in std::env::args().skip(1).filter(|argument| argument != "--quiet") {
        if let Err(error) = dump(&path, quiet) {
            _ = writeln!(stderr(), "{path}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn dump(path: &str, quiet: bool) -> Result<(), Box<dyn Error>> {
    let mut out: BufWriter<_> = BufWriter::new(stdout().lock());
    for module in inlinewhy_ir::read(std::fs::read(path)?)?.iter().filter(|_| !quiet) {
        write!(out, "{}", module.dump())?;
    }
    Ok(out.flush()?)
}
