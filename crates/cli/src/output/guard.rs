//! Keeps a report from replacing an input or a source.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ArgMatches;

use crate::args::Format;
use crate::input::logs;
use crate::util::fs::{file_name, has_extension, resolved, start_of};

/// What compilers read. A header is named on no command line, so only its name gives it away.
const SOURCE_EXTENSIONS: [&str; 34] = [
    "C", "H", "S", "c", "c++", "cc", "ccm", "cl", "cmake", "cpp", "cppm", "cu", "cuh", "cxx", "cxxm", "def",
    "h", "h++", "hh", "hip", "hpp", "hxx", "i", "ii", "inc", "inl", "ipp", "ixx", "m", "mm", "rs", "s",
    "tcc", "zig",
];
const BUILD_FILES: [&str; 8] = [
    "CMakeLists.txt",
    "Cargo.lock",
    "Cargo.toml",
    "Makefile",
    "build.ninja",
    "compile_commands.json",
    "config.toml",
    "inlinewhy.toml",
];
/// The arguments whose values are only names, or are written to.
const NO_INPUTS: [&str; 7] = ["at", "output", "reproducer", "format", "color", "caller", "callee"];

/// Looks at every argument of the subcommand, so that one added later is covered too.
pub fn protect_inputs(subcommand: &str, matches: &ArgMatches) -> Result<()> {
    for flag in ["output", "reproducer"] {
        let Ok(Some(path)) = matches.try_get_one::<PathBuf>(flag) else { continue };
        if let Some(kind) = path.is_file().then(|| protected_as(path, flag, subcommand, matches)).flatten() {
            bail!("--{flag} {}: refusing to replace {kind}; choose another file", path.display());
        }
    }
    Ok(())
}

fn protected_as(path: &Path, flag: &str, subcommand: &str, matches: &ArgMatches) -> Option<&'static str> {
    let file: PathBuf = resolved(path);
    let is_renewal: bool =
        flag == "output" && matches!(matches.try_get_one("format"), Ok(Some(Format::Json)));
    let ids = matches.ids().map(clap::Id::as_str).filter(|id| !NO_INPUTS.contains(id));
    let values =
        ids.filter(|id| !(is_renewal && *id == "baseline")).flat_map(|id| matches.get_raw(id)).flatten();
    let inputs: Vec<PathBuf> = values.flat_map(paths_in).map(|path| resolved(&path)).collect();
    let is_in_input: bool = inputs.iter().any(|input| file.starts_with(input));
    if inputs.contains(&file) {
        Some("an input of this run")
    } else if [path, &file]
        .iter()
        .any(|it| has_extension(it, &SOURCE_EXTENSIONS) || BUILD_FILES.contains(&file_name(it)))
    {
        Some("a source or a build file")
    // An earlier reproducer is IR too.
    } else if (flag == "output" || is_in_input) && inlinewhy_ir::sniff(&start_of(&file)) {
        Some("compiled code")
    } else {
        (subcommand == "triage" && is_in_input && logs::has_remarks(&file)).then_some("a log of this run")
    }
}

/// The files that one word may name: also as `@FILE` or `--flag=FILE` in a compile command.
fn paths_in(word: &OsStr) -> Vec<PathBuf> {
    let text: &str = word.to_str().unwrap_or_default();
    let inner = text.split(['=', ',', '@']).filter(|part| !part.is_empty()).map(PathBuf::from);
    inner.chain([if text == "-" { "/dev/stdin".into() } else { word.into() }]).collect()
}
