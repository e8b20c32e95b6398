//! Loads a file through the `llvm-ir` crate, which can exit, abort or crash on what it cannot read.
//!
//! The built-in reader screens the file, and a child process tries it, before this one loads it.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Output, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use inlinewhy_ir::{Encoding, Module};
use tempfile::NamedTempFile;

/// The LLVM that the crate is built against.
const LLVM: u32 = 19;
/// The first argument of a child process. The second is the file to try.
const TRIAL: &str = "--llvm-ir-trial";
/// The crate recurses on the depth of constants and types.
const STACK_BYTES: usize = 64 << 20;
const BITCODE_SIGNATURES: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

pub fn read(bytes: &[u8]) -> Result<Module, String> {
    let originals: Vec<Module> = inlinewhy_ir::read(bytes.to_vec()).map_err(|error| error.to_string())?;
    load(bytes, &originals)
        .map_err(|error| format!("the llvm-ir loader cannot read it: {error:#}; leave out --loader llvm-ir"))
}

fn load(bytes: &[u8], originals: &[Module]) -> Result<Module> {
    let original: &Module = screen(bytes, originals)?;
    let mut file: NamedTempFile = NamedTempFile::new().context("no temporary file")?;
    match original.encoding {
        Encoding::Text => file.write_all(inlinewhy_ir::decode_text(bytes).as_bytes())?,
        Encoding::Bitcode => file.write_all(bytes)?,
    }
    try_in_child(file.path())?;
    let mut module: Module = convert(file.path())?;
    module.rule_out_by(original);
    // These say which LLVM's rules apply, and are no part of the IR that the crate keeps.
    module.producer = original.producer.clone();
    module.encoding = original.encoding;
    module.source_filename.clone_from(&original.source_filename);
    Ok(module)
}

/// Refuses what is known to fail, in better words than the crate's.
fn screen<'m>(bytes: &[u8], originals: &'m [Module]) -> Result<&'m Module> {
    let is_plain = |module: &Module| match module.encoding {
        Encoding::Text => true,
        Encoding::Bitcode => BITCODE_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)),
    };
    let [original] = originals else { bail!("it takes one module a file, and this has {}", originals.len()) };
    ensure!(is_plain(original), "it takes only plain bitcode and textual IR, not objects or archives");
    if let Some(llvm) = original.producer.llvm.filter(|&llvm| llvm > LLVM) {
        bail!("LLVM {llvm} wrote it, and that loader stops at LLVM {LLVM}");
    }
    if let Some(part) = original.data_layout.split('-').find(|part| part.starts_with('G')) {
        bail!("it does not know `{part}` in the data layout, which AMDGPU and SPIR have");
    }
    Ok(original)
}

fn try_in_child(path: &Path) -> Result<()> {
    let mut command: Command = Command::new(std::env::current_exe()?);
    let output: Output =
        (command.arg(TRIAL).arg(path).stdin(Stdio::null()).env_remove("RUST_BACKTRACE").output())
            .context("no child process")?;
    if output.status.success() {
        return Ok(());
    }
    let said: String = String::from_utf8_lossy(&output.stderr).replace(&*path.to_string_lossy(), "line ");
    match said.lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(line) => bail!("{}", line.replace("line :", "line ").chars().take(200).collect::<String>()),
        None => bail!("it crashes on this file ({})", output.status),
    }
}

/// Does the work of a child process, if this is one.
pub fn run_trial() -> Option<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [flag, path] = &arguments[..] else { return None };
    (flag == TRIAL).then(|| {
        crate::util::parallel::silence_panics();
        let Err(error) = convert(Path::new(path)) else { return ExitCode::SUCCESS };
        let _ = writeln!(std::io::stderr(), "{error}");
        ExitCode::FAILURE
    })
}

/// Runs on a thread of its own, so that the trial and the real load have the same stack.
fn convert(path: &Path) -> Result<Module> {
    // Unlike `from_bc_path`, this returns most errors in bitcode rather than exit.
    let work = || ::llvm_ir::Module::from_ir_path(path).map(|module| Module::from_llvm_ir(&module));
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?.join() {
            Ok(result) => {
                result.map_err(|message| anyhow!("{}", message.trim_start_matches("Failed to parse IR: ")))
            }
            Err(panic) => {
                let cause: Option<&str> = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                bail!("it panics on this file ({})", cause.unwrap_or("no message"))
            }
        }
    })
}
