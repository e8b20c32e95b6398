//! What cargo runs for `cargo inlinewhy`. It only starts `inlinewhy cargo`, so the tool is built and
//! installed once.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let name: String = format!("inlinewhy{}", env::consts::EXE_SUFFIX);
    let beside: Option<PathBuf> = env::current_exe().ok().map(|own| own.with_file_name(&name));
    let program: PathBuf = beside.filter(|path| path.is_file()).unwrap_or_else(|| name.into());
    // Cargo passes the subcommand's name first.
    let mut arguments = env::args_os().skip(1).peekable();
    let _: Option<OsString> = arguments.next_if(|first| first == "inlinewhy");
    hand_over(Command::new(&program).arg("cargo").args(arguments)).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: cannot run {}: {error}", program.display());
        ExitCode::from(2)
    })
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(ExitCode::from(command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(2)))
}
