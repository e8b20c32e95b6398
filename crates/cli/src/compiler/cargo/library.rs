//! Gets IR for the `#[inline]` functions of a library, which its own build leaves to their users.
//!
//! `-C link-dead-code` has rustc emit every function that is not generic, but also changes their linkage
//! and so what is inlined. It therefore goes into a second run, which stops before the optimiser and
//! whose output the build never sees.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use serde::{Deserialize, Serialize};

use super::deferred::{Declarations, Function, Kind, Place};
use crate::compiler::arguments;
use crate::compiler::overlay::Overlay;
use crate::compiler::rustc::Arguments;
use crate::util::fs::{decode, write_atomically};

/// In the crate's folder of IR.
const FOLDER: &str = "library";
const SUMMARY: &str = "summary.json";
const IR: &str = "all.bc";
/// They point at each `pub` that other crates cannot use. Before Rust 1.79 only the first exists.
const LINTS: [&str; 2] = ["unreachable_pub", "unnameable_types"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Library {
    pub deferred: Vec<Function>,
    /// The IR of all that is not generic, or why there is none. `None` when no function called for it.
    pub ir: Option<Result<PathBuf, String>>,
}

impl Library {
    /// What [`examine`] left in a crate's folder.
    pub fn read(unit: &Path) -> Option<Library> {
        serde_json::from_slice(&fs::read(unit.join(FOLDER).join(SUMMARY)).ok()?).ok()
    }
}

/// Whether the command makes a library that other crates optimise with their own code.
pub fn is_optimized_library(arguments: &Arguments) -> bool {
    arguments.values("--crate-type").iter().any(|kind| matches!(*kind, "lib" | "rlib" | "dylib"))
        && arguments.codegen("opt-level").map_or(arguments::has(&arguments.0, "-O"), |level| level != "0")
}

/// Examines a library that has compiled. `rustc` makes a command from a folder to write in and arguments.
pub fn examine(
    arguments: &Arguments,
    sources: &[PathBuf],
    overlay: &Overlay,
    unit: &Path,
    rustc: impl Fn(&Path, Vec<String>) -> Result<Command>,
) -> Result<()> {
    let folder: PathBuf = unit.join(FOLDER);
    fs::create_dir(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut declarations: Declarations = Declarations::default();
    for source in sources {
        declarations.read(source, &decode(&fs::read(overlay.place_of(source)).unwrap_or_default()));
    }
    let mut library: Library = Library { deferred: declarations.functions(&HashSet::new()), ir: None };
    if library.deferred.iter().any(|function| function.is_public && function.kind == Kind::Inline) {
        let run = |lints: &[&str]| -> Result<(Output, Vec<Diagnostic>)> {
            let output: Output = rustc(&folder, emitting_all(arguments, &folder, lints))?.output()?;
            let lines = output.stderr.split(|&byte| byte == b'\n');
            let said: Vec<Diagnostic> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
            Ok((output, said))
        };
        let (mut output, mut said): (Output, Vec<Diagnostic>) = run(&LINTS)?;
        if !output.status.success() {
            (output, said) = run(&LINTS[..1])?;
        }
        library.deferred = declarations.functions(&hidden(&said, &std::env::current_dir()?));
        let error: Option<&Diagnostic> = said.iter().find(|it| it.level == DiagnosticLevel::Error);
        library.ir = Some(match output.status.success() {
            true => Ok(folder.join(IR)),
            false => Err(error.map_or(output.status.to_string(), |error| error.message.clone())),
        });
    }
    Ok(write_atomically(&folder.join(SUMMARY), |out| Ok(serde_json::to_writer(out, &library)?))?)
}

fn emitting_all(arguments: &Arguments, folder: &Path, lints: &[&str]) -> Vec<String> {
    let replaced: [&str; 16] = [
        "--emit ",
        "--emit=*",
        "--out-dir ",
        "--out-dir=*",
        "--crate-type ",
        "--crate-type=*",
        "--cap-lints ",
        "--cap-lints=*",
        "--remap-path-prefix ",
        "--remap-path-prefix=*",
        "-Clto*",
        "-Clinker-plugin-lto*",
        "-Ccodegen-units=*",
        "-Cremark=*",
        "-Zremark-dir=*",
        "-Csave-temps*",
    ];
    let mut words: Vec<String> = arguments::without(&arguments.with_locations(), &replaced);
    let ours: &str =
        "--crate-type=lib --cap-lints=allow -Ccodegen-units=1 -Clink-dead-code -Cno-prepopulate-passes";
    words.extend(ours.split(' ').map(str::to_owned));
    words.extend(lints.iter().map(|lint| format!("--force-warn={lint}")));
    // A path after `--emit` could hold a comma.
    words.retain(|word| !word.starts_with("-Cextra-filename="));
    words.extend(["--emit=llvm-bc".to_owned(), "-o".to_owned(), folder.join(IR).display().to_string()]);
    words
}

fn hidden(said: &[Diagnostic], folder: &Path) -> HashSet<Place> {
    let lints = said.iter().filter(|it| it.code.as_ref().is_some_and(|code| LINTS.contains(&&*code.code)));
    let spans = lints.flat_map(|lint| &lint.spans).filter(|span| span.is_primary);
    spans.map(|span| (folder.join(&span.file_name), span.line_start, span.column_start)).collect()
}
