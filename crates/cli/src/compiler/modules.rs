//! Which commands of a build make and import each C++ module.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::command::Compilation;
use super::family::Family;
use super::{Runner, arguments, clang};
use crate::util::fs::{has_extension, resolved};

/// A module goes by the path of its compiled form.
#[derive(Debug, Default)]
pub struct Modules {
    /// What each command makes and imports.
    uses: Vec<Uses>,
    makers: HashMap<PathBuf, (Compilation, Uses)>,
}

#[derive(Debug, Clone)]
struct Uses {
    makes: Option<PathBuf>,
    imports: Vec<PathBuf>,
}

impl Uses {
    fn of(Compilation { arguments, folder, .. }: &Compilation) -> Uses {
        // A response file that cannot be read is reported when its command runs.
        let words: Vec<String> = arguments::expand(arguments, folder, arguments::split).unwrap_or_default();
        let output: Option<&Path> = arguments::value(&words, "-o").map(Path::new);
        let makes: Option<PathBuf> = match arguments::joined(&words, "-fmodule-output=") {
            _ if arguments::has(&words, "--precompile") => output.map(Path::to_path_buf),
            None if arguments::has(&words, "-fmodule-output") => {
                output.map(|path| path.with_extension("pcm"))
            }
            named => named.map(PathBuf::from),
        };
        let in_folder = |path: &Path| resolved(&folder.join(path));
        let makes: Option<PathBuf> = makes.as_deref().map(in_folder);
        let imports = words.iter().filter_map(|word| imported(word)).map(|path| in_folder(Path::new(path)));
        Uses { imports: imports.filter(|path| Some(path) != makes.as_ref()).collect(), makes }
    }
}

/// The end of a word, if it is the path of a compiled module that the command reads.
pub fn imported(word: &str) -> Option<&str> {
    match word.strip_prefix("-fmodule-file=") {
        Some(value) => Some(value.split_once('=').map_or(value, |(_name, path)| path)),
        None => Some(word).filter(|word| !word.starts_with('-') && has_extension(Path::new(word), &["pcm"])),
    }
}

impl Modules {
    pub fn of(compilations: &[Compilation]) -> Modules {
        let uses: Vec<Uses> = compilations.iter().map(Uses::of).collect();
        let maker = |(command, uses): (&Compilation, &Uses)| {
            Some((uses.makes.clone()?, (command.clone(), uses.clone())))
        };
        Modules { makers: compilations.iter().zip(&uses).filter_map(maker).collect(), uses }
    }

    /// Changes with the command of any module.
    pub fn setting(&self) -> impl Hash {
        let makers = self.makers.iter().map(|(module, (command, _))| (module, (command, command.expanded())));
        BTreeMap::from_iter(makers)
    }

    /// Picks the commands that import what a picked one makes, through any number of modules.
    pub fn add_importers(&self, is_picked: &mut [bool]) {
        let mut pending: Vec<usize> = (0..is_picked.len()).filter(|&index| is_picked[index]).collect();
        while let Some(maker) = pending.pop() {
            let Some(module) = &self.uses[maker].makes else { continue };
            for (index, uses) in self.uses.iter().enumerate() {
                if uses.imports.contains(module) && !std::mem::replace(&mut is_picked[index], true) {
                    pending.push(index);
                }
            }
        }
    }

    /// Builds what `importers` need, since the user's own modules may be older than their sources. Where that
    /// fails, an importer gets the user's file, and is refused if that is missing or stale.
    pub fn build_for(&self, importers: &[Compilation], runner: &mut Runner) {
        if self.makers.is_empty() {
            return;
        }
        let mut pending: Vec<PathBuf> = importers.iter().flat_map(|it| Uses::of(it).imports).collect();
        let mut needed: HashSet<&PathBuf> = HashSet::new();
        while let Some(module) = pending.pop() {
            if let Some((module, (_, uses))) = self.makers.get_key_value(&module)
                && needed.insert(module)
            {
                pending.extend(uses.imports.iter().cloned());
            }
        }
        loop {
            let is_ready =
                |module: &&PathBuf| !self.makers[*module].1.imports.iter().any(|it| needed.contains(it));
            let ready: Vec<&PathBuf> = needed.iter().copied().filter(is_ready).collect();
            if ready.is_empty() {
                return;
            }
            let commands: Vec<Compilation> = ready.iter().map(|&it| self.makers[it].0.clone()).collect();
            let built: Vec<Result<PathBuf>> =
                runner.each(&commands, "Building modules", |index, command, scratch| {
                    let (rerun, Family::Clang(driver)) = runner.rerun(command, &scratch)? else {
                        bail!("not clang")
                    };
                    let output: PathBuf = rerun.shared.path().join(format!("{}-{index}.pcm", needed.len()));
                    clang::build_module(&rerun, driver, &output).map(|()| output)
                });
            for (module, built) in ready.into_iter().zip(built) {
                needed.remove(module);
                runner.modules.extend(built.ok().map(|ours| (module.clone(), ours)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_picks_its_importers_and_theirs() {
        let commands = [
            "cc -c main.cc -fmodule-file=b=b.pcm",
            "cc --precompile b.cppm -fmodule-file=a=./a.pcm -o b.pcm",
            "cc -c a.cppm -fmodule-output=a.pcm",
            "cc -c other.cc -fmodule-file=c=c.pcm",
        ];
        let commands = commands.map(|text| Compilation::new(&arguments::of(text), Path::new(".")).unwrap());
        let mut is_picked = [false, false, true, false];
        Modules::of(&commands).add_importers(&mut is_picked);
        assert_eq!(is_picked, [true, true, true, false]);
    }
}
