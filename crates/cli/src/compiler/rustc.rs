//! IR from a command of rustc.
//!
//! `-C save-temps` gives each codegen unit before the passes and after all of them, LTO included.
//! `--emit=llvm-bc` would not do: it changes the number of units, and so what is inlined.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use inlinewhy_core::{CompileFlags, Driver, Lto};

use super::artifacts::{Artifact, Artifacts, Compiled};
use super::command::{Compilation, Rejected};
use super::product::{self, Product};
use super::reads::Reads;
use super::rerun::Rerun;
use super::{arguments, redirect, remarks, sandbox};
use crate::input::origin::Link;
use crate::input::save_temps::{RUSTC, RUSTC_THIN_LTO};
use crate::util::fs::{file_name, files_in, shown};
use crate::util::process;

pub const NOT_INCREMENTAL: &str = "The real build is incremental and this one is not, since reused code has no IR. \
                                   Their codegen units may differ.";
pub const LINKED_LATER: &str = "This library is built for LTO, so LLVM inlines again when a program is linked with \
                                it. Check that program for the last word.";

/// The options that write a file where the user says, or that print in place of compiling.
const OUTPUTS: [&str; 21] = [
    "-o ",
    "-o*",
    "--out-dir ",
    "--out-dir=*",
    "--emit ",
    "--emit=*",
    "--print ",
    "--print=*",
    "--error-format ",
    "--error-format=*",
    "--json ",
    "--json=*",
    "-Cremark=*",
    "-Zremark-dir=*",
    "-Ztemps-dir=*",
    "-Zdump-*",
    "-Znll-facts*",
    "-Zself-profile*",
    "-Zllvm-time-trace*",
    "-Zprofile-emit=*",
    "-Zprint-*",
];

/// rustc's arguments, with each `-C` or `-Z` option as one word, such as `-Cname=value`.
#[derive(Debug)]
pub struct Arguments(pub Vec<String>);

impl Arguments {
    pub fn new(words: &[String], folder: &Path) -> Result<Arguments> {
        let mut arguments: Vec<String> = Vec::new();
        let mut rest = arguments::expand(words, folder, arguments::lines)?.into_iter();
        while let Some(word) = rest.next() {
            let group: &str = if word.starts_with("-Z") { "-Z" } else { "-C" };
            let option: Option<String> = match word.as_str() {
                "-C" | "-Z" | "--codegen" => rest.next(),
                _ => word.strip_prefix(group).or(word.strip_prefix("--codegen=")).map(str::to_owned),
            };
            arguments.push(option.map_or(word, |option| {
                let (name, value): (&str, &str) = option.split_at(option.find('=').unwrap_or(option.len()));
                format!("{group}{}{value}", name.replace('_', "-"))
            }));
        }
        Ok(Arguments(arguments))
    }

    /// The last value of a `-C` option, which is empty for a bare flag.
    pub fn codegen(&self, name: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|word| match word.strip_prefix("-C")?.strip_prefix(name)? {
            "" => Some(""),
            rest => rest.strip_prefix('='),
        })
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.codegen(name).is_some_and(|value| !matches!(value, "n" | "no" | "off" | "false"))
    }

    /// Every value of a long option, in either of its forms.
    pub fn values(&self, option: &str) -> Vec<&str> {
        let value = |(index, word): (usize, &'_ String)| match word.strip_prefix(option)? {
            "" => self.0.get(index + 1).map(String::as_str),
            _ => self.0[index][option.len()..].strip_prefix('='),
        };
        self.0.iter().enumerate().filter_map(value).collect()
    }

    /// `native` is no name in LLVM's tables; rustc has put the real one on every function.
    pub fn cpu(&self) -> Option<String> {
        self.codegen("target-cpu").filter(|cpu| *cpu != "native").map(str::to_owned)
    }

    /// `is_split` says that LLVM has inlined between the crate's codegen units.
    pub fn flags(&self, driver: Driver, is_split: bool) -> CompileFlags {
        let level = |word: &String| match word.as_str() {
            "-O" => Some("3".to_owned()),
            word => word.strip_prefix("-Copt-level=").map(str::to_owned),
        };
        let turns_off = |word: &&String| {
            ["-Zinline-llvm=no", "-Zinline-llvm=false", "-Cno-prepopulate-passes"].contains(&word.as_str())
        };
        let for_llvm = self.0.iter().filter_map(|word| word.strip_prefix("-Cllvm-args="));

        let mut flags: CompileFlags = CompileFlags::default();
        flags.driver = driver;
        flags.opt_level = self.0.iter().rev().find_map(level).or(Some("0".to_owned()));
        (flags.lto, flags.is_linked) = match self.codegen("lto") {
            Some("thin") => (Lto::Thin, is_split),
            _ if self.is_on("lto") => (Lto::Full, true),
            _ if self.is_on("linker-plugin-lto") => (Lto::Thin, false),
            _ if is_split => (Lto::WithinCrate, true),
            _ => (Lto::Off, false),
        };
        flags.no_inline = self.0.iter().rfind(turns_off).cloned();
        flags.llvm_options = for_llvm.flat_map(str::split_whitespace).map(str::to_owned).collect();
        flags
    }

    /// The same build, with locations in it, and from nothing that an earlier one left.
    pub fn with_locations(&self) -> Vec<String> {
        let mut arguments: Vec<String> = arguments::without(&self.0, &["-Cincremental=*"]);
        let is_off: bool = self.codegen("debuginfo").is_none_or(|level| matches!(level, "0" | "none"));
        if is_off && !arguments::has(&arguments, "-g") {
            arguments.push("-Cdebuginfo=1".to_owned());
        }
        arguments
    }
}

pub(super) fn build(rerun: &Rerun<'_>) -> Result<Compiled> {
    let (compilation, scratch): (&Compilation, _) = (rerun.compilation, rerun.scratch);
    let arguments: Arguments = Arguments::new(&compilation.arguments, &compilation.folder)?;
    let folder: PathBuf = scratch.path().join("out");
    fs::create_dir(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut words: Vec<String> = with_substitutes(redirected(&arguments, &folder), rerun)?;
    let source: Option<&String> =
        arguments.0.iter().find(|word| word.ends_with(".rs") && !word.starts_with('-'));
    let name: String = source.map_or("stdin".to_owned(), |source| shown(&compilation.folder.join(source)));
    if let Some(dash) = words.iter_mut().find(|word| *word == "-") {
        *dash = process::save_standard_input(scratch)?.display().to_string();
    }
    words.push(remarks::OF_RUSTC.to_owned());
    let mut product: Option<Product> = rerun.overlay.map(|_| Product::default());
    let result: Result<String> = match &mut product {
        Some(product) => run_to_the_end(rerun, words, product),
        None => run_up_to_the_link(rerun, words),
    }
    .map_err(remarks::drop_from);

    let files: Vec<PathBuf> = files_in(&folder);
    if let Some(product) = &mut product {
        files.iter().filter(|path| !file_name(path).contains(".rcgu.")).for_each(|it| product.add_file(it));
    }
    let is_split: bool = inlines_between_units(&files);
    let flags: CompileFlags = arguments.flags(Driver::Rustc, is_split);
    let mut build: Artifacts = saved(&files, &name, arguments.cpu(), &flags, is_split, result.is_ok());
    if let Ok(said) = &result {
        build.add_remarks(&remarks::save(&folder.join(remarks::FILE_NAME), said)?);
    }
    let notices = [("incremental", NOT_INCREMENTAL), ("linker-plugin-lto", LINKED_LATER)]
        .into_iter()
        .filter(|(option, _)| arguments.is_on(option))
        .map(|(_, notice)| notice.to_owned());
    Ok(Compiled {
        builds: vec![build],
        notices: notices.collect(),
        awaits_lto: false,
        reads: Reads::partial(),
        product,
        failure: result.err(),
    })
}

/// Stable rustc cannot be told not to link, and to ask for objects would change its codegen units. So it gets
/// a linker that does not exist, which it misses only once all the IR is written.
fn run_up_to_the_link(rerun: &Rerun<'_>, mut words: Vec<String>) -> Result<String> {
    const LINKER: &str = "no_linker_for_inlinewhy";
    words.push(format!("-Clinker={}", rerun.scratch.path().join(LINKER).display()));
    run(rerun, words).or_else(|error| said_before(&error, &[LINKER]).ok_or(error))
}

/// Builds with the overlay's edits, and links too.
fn run_to_the_end(rerun: &Rerun<'_>, mut words: Vec<String>, product: &mut Product) -> Result<String> {
    let mut compilation: Compilation = rerun.compilation.clone();
    if let Some(overlay) = rerun.overlay.filter(|overlay| !overlay.is_empty()) {
        let sources = words.iter().filter(|word| word.ends_with(".rs")).map(PathBuf::from);
        overlay.prepare_for_rustc(&compilation.folder, sources)?;
        compilation.folder = overlay.for_rustc(&compilation.folder, &mut words);
    }
    let rerun: &Rerun<'_> = &Rerun { compilation: &compilation, ..*rerun };
    let is_confined: bool = rerun.sandboxes_compiler && sandbox::is_settled();
    let said: String = if !is_confined && words.iter().any(|word| word.starts_with("-Clink-arg")) {
        product.link_failure = Some("its linker's arguments may name files to write".to_owned());
        run_up_to_the_link(rerun, words)?
    } else {
        run(rerun, words).or_else(|error| {
            product.link_failure = Some(error.to_string());
            said_before(&error, &["linking with `", "linker `"]).ok_or(error)
        })?
    };
    product.warnings.extend(product::warnings_in(&said));
    Ok(said)
}

fn run(rerun: &Rerun<'_>, words: Vec<String>) -> Result<String> {
    rerun.run_compiler(&rerun.shortened(words, 0, |word| format!("{word}\n"))?)
}

/// What rustc said before an error that has one of the `marks`, if there is one.
fn said_before(error: &anyhow::Error, marks: &[&str]) -> Option<String> {
    let said: &str = &error.downcast_ref::<Rejected>()?.said;
    let is_marked = |line: &str| line.starts_with("error") && marks.iter().any(|mark| line.contains(mark));
    let before: Vec<&str> = said.lines().take_while(|line| !is_marked(line)).collect();
    (before.len() < said.lines().count()).then(|| before.join("\n"))
}

/// Applies [`redirect::options`] to the unstable options, and to LLVM's.
fn with_substitutes(words: Vec<String>, rerun: &Rerun<'_>) -> Result<Vec<String>> {
    let (mut kept, mut for_llvm): (Vec<String>, Vec<String>) = Default::default();
    for word in words {
        match word.strip_prefix("-Cllvm-args=") {
            Some(options) => for_llvm.extend(options.split_whitespace().map(str::to_owned)),
            None if word.starts_with("-Z") => kept.extend(redirect::options(&[word], rerun)?),
            None => kept.push(word),
        }
    }
    kept.extend(redirect::options(&for_llvm, rerun)?.iter().map(|option| format!("-Cllvm-args={option}")));
    Ok(kept)
}

/// The command with all its outputs in `folder`. Their kinds stay, and so does having an `-o`, since both
/// decide the number of codegen units.
fn redirected(arguments: &Arguments, folder: &Path) -> Vec<String> {
    let mut words: Vec<String> = arguments::without(&arguments.with_locations(), &OUTPUTS);
    let mut kinds: Vec<&str> = (arguments.values("--emit").into_iter().flat_map(|list| list.split(',')))
        .map(|kind| kind.split('=').next().unwrap_or(kind))
        .filter(|kind| !matches!(*kind, "dep-info" | "metadata" | "mir"))
        .collect();
    if kinds.is_empty() {
        kinds.push("link");
    }
    words.extend(["-Csave-temps".to_owned(), format!("--emit={}", kinds.join(","))]);
    words.extend(match arguments::joined(&arguments.0, "-o") {
        Some(_) => ["-o".to_owned(), folder.join("output").display().to_string()],
        None => ["--out-dir".to_owned(), folder.display().to_string()],
    });
    words
}

/// The IR among the files that rustc saved. Of a failed build, only the IR before inlining is whole.
pub fn saved(
    files: &[PathBuf],
    name: &str,
    cpu: Option<String>,
    flags: &CompileFlags,
    is_linked: bool,
    has_succeeded: bool,
) -> Artifacts {
    let [mut before, after]: [Vec<Artifact>; 2] = RUSTC.map(|suffix| {
        let paths: Vec<&PathBuf> = files.iter().filter(|path| file_name(path).ends_with(suffix)).collect();
        let units: usize = paths.iter().filter(|path| file_name(path).contains("-cgu.")).count();
        let artifact = |(index, path): (usize, &PathBuf)| Artifact {
            name: if units > 1 { format!("{name} (codegen unit {index})") } else { name.to_owned() },
            path: path.clone(),
            cpu: cpu.clone(),
            flags: Some(flags.clone()),
            ..Artifact::default()
        };
        paths.into_iter().enumerate().map(artifact).collect()
    });
    before.iter_mut().flat_map(|it| &mut it.flags).for_each(|flags| flags.is_linked = false);
    let link: Link = if is_linked { Link::Crate } else { Link::None };
    Artifacts { before, after: if has_succeeded { after } else { Vec::new() }, link, ..Artifacts::default() }
}

pub fn inlines_between_units(files: &[PathBuf]) -> bool {
    files.iter().any(|path| file_name(path).ends_with(RUSTC_THIN_LTO))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(text: &str) -> Arguments {
        Arguments::new(&arguments::of(text), Path::new(".")).unwrap()
    }

    #[test]
    fn every_spelling_of_an_option_is_read() {
        let arguments =
            arguments("-C target_cpu=znver3 --codegen lto -Clinker-plugin-lto=no --cfg a --cfg=b");
        assert_eq!(arguments.cpu().as_deref(), Some("znver3"));
        assert!(
            arguments.is_on("lto") && !arguments.is_on("linker-plugin-lto") && !arguments.is_on("linker")
        );
        assert_eq!(arguments.values("--cfg"), ["a", "b"]);
    }

    #[test]
    fn the_flags_say_how_far_llvm_has_looked() {
        let lto = |text, is_split| {
            let flags = arguments(text).flags(Driver::Rustc, is_split);
            (flags.opt_level.unwrap(), flags.lto, flags.is_linked)
        };
        assert_eq!(lto("-C opt-level=s", true), ("s".into(), Lto::WithinCrate, true));
        assert_eq!(lto("-O -Clto", false), ("3".into(), Lto::Full, true));
        assert_eq!(lto("-Clto=off -Clinker-plugin-lto", false), ("0".into(), Lto::Thin, false));
    }

    #[test]
    fn no_output_stays_where_the_user_put_it() {
        let redirect = |text| redirected(&arguments(text), Path::new("S")).join(" ").replace('\\', "/");
        assert_eq!(
            redirect("a.rs -O --emit asm=a.s,dep-info=a.d -C incremental=inc -oa"),
            "a.rs -O -Cdebuginfo=1 -Csave-temps --emit=asm -o S/output"
        );
        assert_eq!(
            redirect("a.rs -g --emit=metadata --out-dir=o --print link-args=l -Z self_profile"),
            "a.rs -g -Csave-temps --emit=link --out-dir S"
        );
    }
}
