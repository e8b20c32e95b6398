//! Points a command's paths into the scratch folder, without knowing which of them it writes.
//!
//! An option that we have never heard of gets a copy of the file that it names. If it reads the file, nothing
//! changes, and if it writes it, the user's is spared.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use super::rerun::Rerun;
use crate::util::fs::start_of;

/// How the name ends of an option that takes a path, in clang, LLVM, lld and rustc.
const PATH_ENDINGS: [&str; 15] = [
    "-file",
    "-filename",
    "-dir",
    "-directory",
    "-path",
    "-output",
    "-export",
    "-log",
    "-filename-prefix",
    "-path-prefix",
    "-write-summary",
    "-summaries",
    "-dotcfg",
    "-dot-cfg-mssa",
    "-channel-base",
];
/// Options of those that only read, and for which a copy would not do or would be large.
const INPUTS: [&str; 14] = [
    "-resource-dir",
    "--embed-dir",
    "-working-directory",
    "-fdebug-compilation-dir",
    "-fcoverage-compilation-dir",
    "-ffile-compilation-dir",
    "-fmodule-file",
    "-fmodule-map-file",
    "-fmodules-embed-file",
    "-fmodules-user-build-path",
    "-fprebuilt-module-path",
    "-fprofile-instrument-use-path",
    "-mlink-bitcode-file",
    "-Ztranslate-remapped-path-to-local-path",
];

fn takes_path(name: &str) -> bool {
    name.starts_with('-')
        && PATH_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && !INPUTS.contains(&name)
}

/// For a compiler, which runs in the user's folder: the value of each option that is named like a path.
pub fn options(words: &[String], rerun: &Rerun<'_>) -> Result<Vec<String>> {
    let mut previous: &str = "";
    let mut redirected: Vec<String> = Vec::new();
    for word in words {
        redirected.push(match word.split_once('=') {
            _ if !word.starts_with('-') && takes_path(previous) => substitute(word, rerun)?,
            Some((name, value)) if takes_path(name) => format!("{name}={}", substitute(value, rerun)?),
            _ => word.clone(),
        });
        if word != "-mllvm" {
            previous = if word.contains('=') { "" } else { word };
        }
    }
    Ok(redirected)
}

/// For a linker, which runs in a folder of ours: every path but those of its code and its search folders.
pub fn link(words: &[String], rerun: &Rerun<'_>) -> Result<Vec<String>> {
    let mut previous: &str = "";
    let mut redirected: Vec<String> = Vec::new();
    for word in words {
        let (start, value): (&str, &str) = word.split_at(start_of_value(word));
        // An offload linker wraps each word for the device, as in `--device-linker=TRIPLE=-Map=FILE`.
        let own: Option<&str> =
            start.split('=').skip(usize::from(start.starts_with("--device-"))).find(|it| it.starts_with('-'));
        let option: &str = own.unwrap_or(previous);
        let is_output: bool = option == "-o" || takes_path(option) || takes_path(start.trim_end_matches('='));
        let is_searched: bool = ["-L", "-B", "--sysroot"].contains(&option) || option.ends_with("-path");
        let path: PathBuf = rerun.compilation.folder.join(value);
        let value: String = if value.is_empty() || value.starts_with('-') {
            value.to_owned()
        } else if path.is_dir() && is_searched || !is_output && is_code(&path) {
            path.display().to_string()
        } else if path.is_file() || value.contains(path::is_separator) || value == ".." {
            substitute(value, rerun)?
        } else {
            value.to_owned()
        };
        redirected.push(format!("{start}{value}"));
        previous = word.rsplit('=').next().filter(|last| last.starts_with('-')).unwrap_or_default();
    }
    Ok(redirected)
}

/// Where the path would be in a word such as `PATH`, `--option=PATH` or `-LPATH`.
fn start_of_value(word: &str) -> usize {
    let last: usize = word.rfind('=').filter(|_| word.starts_with('-')).map_or(0, |equals| equals + 1);
    let rest: &str = &word[last..];
    let is_joined: bool = ["-L", "-B", "-T"].iter().any(|option| rest.starts_with(option))
        || rest.starts_with("-o") && rest.contains(path::is_separator);
    last + if is_joined { 2 } else { 0 }
}

/// Whether it is an object, a library or bitcode.
fn is_code(path: &Path) -> bool {
    let start: Vec<u8> = start_of(path);
    !start.is_empty() && inlinewhy_ir::sniff(&start)
}

/// A path of ours, which holds a copy of the user's file, or an empty folder for theirs.
fn substitute(value: &str, rerun: &Rerun<'_>) -> Result<String> {
    let theirs: PathBuf = rerun.compilation.folder.join(value);
    if value.is_empty() || rerun.owns(&theirs) {
        return Ok(value.to_owned());
    }
    let mut ours: PathBuf = tempfile::tempdir_in(rerun.scratch.path())?.keep();
    if !theirs.is_dir() {
        ours.extend(theirs.file_name());
    }
    if theirs.is_file() {
        fs::copy(&theirs, &ours).with_context(|| format!("cannot copy {value}"))?;
    }
    Ok(ours.display().to_string())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::compiler::arguments;
    use crate::compiler::command::Compilation;
    use crate::util::process::Scratch;

    /// The words afterwards, with `TOP` for the user's folder, and `<TEXT>` for a path of ours.
    fn after(redirect: fn(&[String], &Rerun<'_>) -> Result<Vec<String>>, words: &str) -> String {
        let (folder, scratch) = (tempfile::tempdir().unwrap(), Scratch::new().unwrap());
        fs::create_dir(folder.path().join("gfx90a")).unwrap();
        fs::write(folder.path().join("a.o"), b"BC\xC0\xDE").unwrap();
        fs::write(folder.path().join("mine"), "kept").unwrap();
        let compilation = &Compilation::new(&["cc".to_owned()], folder.path()).unwrap();
        let modules = &Default::default();
        let rerun = Rerun {
            compilation,
            scratch: &scratch,
            shared: &scratch,
            modules,
            overlay: None,
            sandboxes_compiler: true,
        };
        let show = |word: String| match word.find(scratch.path().to_str().unwrap()) {
            Some(at) => format!("{}<{}>", &word[..at], fs::read_to_string(&word[at..]).unwrap_or_default()),
            None => word.replace(folder.path().to_str().unwrap(), "TOP"),
        };
        redirect(&arguments::of(words), &rerun).unwrap().into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_unknown_option_gets_a_copy() {
        assert_eq!(
            after(
                options,
                "-new-file mine -new-dir=gfx90a -mllvm -new-output -mllvm new -fno-temp-file -x c mine"
            ),
            "-new-file <kept> -new-dir=<> -mllvm -new-output -mllvm <> -fno-temp-file -x c mine"
        );
        let inputs = "-resource-dir gfx90a -fmodule-file=m=a.o -D a-file=mine -include mine";
        assert_eq!(after(options, inputs), inputs);
    }

    #[test]
    fn a_linker_gets_only_code_and_search_folders_in_place() {
        assert_eq!(
            after(
                link,
                "a.o -Lgfx90a -L gfx90a --device-linker=a.o --device-linker=gpu=-Lgfx90a --arch=gfx90a -lm"
            ),
            "TOP/a.o -LTOP/gfx90a -L TOP/gfx90a --device-linker=TOP/a.o --device-linker=gpu=-LTOP/gfx90a --arch=gfx90a -lm"
        );
        assert_eq!(
            after(
                link,
                "-Map mine --device-linker=-Map=mine --new=/no/file --cache=./gfx90a -plugin-opt=obj-path=a.o"
            ),
            "-Map <kept> --device-linker=-Map=<kept> --new=<> --cache=<> -plugin-opt=obj-path=<>"
        );
    }
}
