//! Finds out what kind of compiler a command runs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Result, bail};

use super::clang::{self, Driver};
use super::command::Compilation;
use super::rerun::Rerun;
use super::sandbox;
use crate::util::fs::{file_name, size_and_time};

/// What `--version` says, in lower case, of the drivers that are built on clang.
const CLANG_MARKS: [&str; 4] = ["clang", "installeddir:", "oneapi", "emscripten"];
/// The compilers on LLVM that we cannot drive: a word of the first line of `--version`, and the flags for bitcode.
const OTHERS: [(&str, &str); 5] = [
    ("flang", "-c -emit-llvm"),
    ("ldc", "--output-bc"),
    ("ispc", "--emit-llvm"),
    ("swift", "-emit-bc"),
    ("zig", "-femit-llvm-bc"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Clang(Driver),
    Rustc,
}

#[derive(Debug)]
pub struct Compiler {
    pub family: Family,
    pub is_sandboxed: bool,
    /// Changes when the program or its settings do.
    pub identity: String,
}

pub fn identify(rerun: Rerun<'_>) -> Result<Compiler> {
    let Compilation { program, environment, folder, .. } = rerun.compilation;
    let search_path: Option<&str> = environment.iter().rfind(|it| it.0 == "PATH").map(|it| it.1.as_str());
    let search_path: Option<OsString> = search_path.map(Into::into).or_else(|| env::var_os("PATH"));
    let file: Option<PathBuf> = which::which_in(program, search_path, folder).ok();
    let mut rerun: Rerun<'_> =
        Rerun { sandboxes_compiler: file.as_deref().is_some_and(sandbox::suits), ..rerun };
    let mut identity: String = format!("{:?}", file.as_deref().and_then(size_and_time));
    let mut probe = |rerun: &Rerun<'_>| {
        let (driver, said): (Driver, String) = clang::probe(rerun)?;
        identity += &said;
        Ok(driver)
    };
    // This saves a process: the probe is needed anyway, and only clang passes it.
    if file_name(Path::new(program)).contains("clang")
        && let Ok(driver) = probe(&rerun)
    {
        return Ok(Compiler {
            family: Family::Clang(driver),
            is_sandboxed: rerun.sandboxes_compiler,
            identity,
        });
    }
    let question: [String; 1] = ["--version".to_owned()];
    let mut answer: Output = rerun.ask_compiler(&question)?;
    // A launcher that cannot even start the compiler in the sandbox, such as a snap's, runs outside it.
    if !answer.status.success() && std::mem::take(&mut rerun.sandboxes_compiler) {
        answer = rerun.ask_compiler(&question)?;
    }
    let version: String = String::from_utf8_lossy(&[answer.stdout, answer.stderr].concat()).into_owned();
    let family: Family = family_of(&version, || probe(&rerun))?;
    Ok(Compiler { family, is_sandboxed: rerun.sandboxes_compiler, identity })
}

fn family_of(version: &str, probe: impl FnOnce() -> Result<Driver>) -> Result<Family> {
    let first: &str = version.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let lower: String = version.to_lowercase();
    // What follows the version's number may be the address of any repository.
    let title: &str = first.split(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default();
    let is_named =
        |name: &str| title.split(|it: char| !it.is_alphabetic()).any(|it| it.eq_ignore_ascii_case(name));
    let says: String = if first.is_empty() { String::new() } else { format!(" (it says \"{first}\")") };
    if lower.starts_with("rustc ") {
        Ok(Family::Rustc)
    } else if lower.starts_with("cargo ") {
        bail!("for a cargo project, run `cargo inlinewhy`")
    } else if let Some((_, flags)) = OTHERS.iter().find(|(name, _)| is_named(name)) {
        bail!(
            "it is based on LLVM, but its commands cannot be rerun. Add `{flags}` to the command, and run \
             `inlinewhy check` on the bitcode that it writes"
        )
    } else if CLANG_MARKS.iter().any(|mark| lower.contains(mark)) {
        probe().map(Family::Clang)
    } else if lower.contains("llvm") {
        bail!(
            "it is based on LLVM{says}, but its commands cannot be rerun. Have it write LLVM bitcode or IR, and \
             run `inlinewhy check` on that"
        )
    } else {
        bail!(
            "not a compiler based on LLVM{says}. inlinewhy explains LLVM's inliner, so build with \
             clang or rustc; for CMake, configure another folder with CC=clang CXX=clang++"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family(version: &str) -> Result<Family> {
        family_of(version, || Ok(Driver::Gcc))
    }

    #[test]
    fn compilers_are_known_by_what_they_say() {
        for version in [
            "Apple clang version 17.0.0",
            "HIP version: 6.2\nAMD clang version 18.0.0",
            "clang version 17.0.0 (swift/llvm-project 1234)\nInstalledDir: /opt/flang/bin",
        ] {
            assert_eq!(family(version).unwrap(), Family::Clang(Driver::Gcc));
        }
        assert_eq!(family("rustc 1.68.2").unwrap(), Family::Rustc);
        let refusal = family("cc (Debian 12.2.0-3) 12.2.0\nCopyright").unwrap_err().to_string();
        assert!(
            refusal.starts_with("not a compiler based on LLVM (it says \"cc (Debian 12.2.0-3) 12.2.0\")")
        );
    }

    #[test]
    fn other_compilers_on_llvm_are_told_how_to_write_bitcode() {
        for (version, advice) in [
            ("LDC - the LLVM D compiler (1.30.0):", "`--output-bc`"),
            (
                "Intel(r) Implicit SPMD Program Compiler (Intel(r) ISPC), 1.25.3 (LLVM 18.1.8)",
                "`--emit-llvm`",
            ),
            ("Debian flang-new version 19.1.7\nInstalledDir: /usr/lib/llvm-19/bin", "`-c -emit-llvm`"),
            ("Apple Swift version 5.9 (swiftlang-5.9.0.128.108 clang-1500.0.40.1)", "`-emit-bc`"),
            ("Crystal 1.6.0\n\nLLVM: 14.0.6", "Have it write LLVM bitcode"),
        ] {
            assert!(family(version).unwrap_err().to_string().contains(advice), "{version}");
        }
    }
}
