//! Spares the commands of a build whose inputs are as they were.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::{Cache, Key, hash};
use crate::compiler::Runner;
use crate::compiler::artifacts::Compiled;
use crate::compiler::command::Compilation;
use crate::compiler::modules::Modules;
use crate::compiler::reads::Reads;
use crate::util::process::Scratch;

/// What a command read, and what it gave if it was compiled.
#[derive(Serialize, Deserialize)]
struct Record<C> {
    /// The digest of what it read.
    state: u128,
    is_compiled: bool,
    compiled: C,
}

/// Runs the commands of one compilation database.
#[derive(Debug)]
pub struct Commands<'a> {
    cache: Option<&'a Cache>,
    inputs: Inputs,
    /// Stands for the commands of the C++ modules, and the folder from which sources are named.
    setting: u128,
}

impl<'a> Commands<'a> {
    pub fn new(cache: Option<&'a Cache>, modules: &Modules) -> Commands<'a> {
        let setting: u128 = hash((modules.setting(), std::env::current_dir().ok()));
        Commands { cache, inputs: Inputs::new(), setting }
    }

    /// The result of an earlier run, with its files in the cache.
    pub fn recall(&self, runner: &Runner, command: &Compilation, scratch: &Scratch) -> Option<Compiled> {
        let (cache, key): (&Cache, Key<'_>) = self.entry(runner, command, scratch)?;
        let mut compiled: Compiled = self.valid(cache, &key).filter(|record| record.is_compiled)?.compiled;
        if runner.edits().is_some_and(|edits| edits.digest_of(&compiled.reads.files).is_some()) {
            return None;
        }
        compiled.reads = Reads::default();
        move_files(&mut compiled, |name| cache.get_file(name)).map(|()| compiled)
    }

    pub fn compile(&self, runner: &Runner, command: &Compilation, scratch: &Scratch) -> Result<Compiled> {
        let entry: Option<(&Cache, Key<'_>)> = self.entry(runner, command, scratch);
        let mut compiled: Compiled = runner.compile(command, scratch)?;
        if let Some((cache, key)) = entry.filter(|_| compiled.failure.is_none() && runner.edits().is_none())
            && let Some(state) = self.steady_state(&compiled.reads)
            && move_files(&mut compiled, |path| cache.put_file(path)).is_some()
        {
            cache.put(&key, &Record { state, is_compiled: true, compiled: &compiled });
        }
        Ok(compiled)
    }

    /// Only a command without a record is preprocessed.
    pub fn includes(&self, runner: &Runner, command: &Compilation, scratch: &Scratch) -> Result<Reads> {
        let entry: Option<(&Cache, Key<'_>)> = self.entry(runner, command, scratch);
        if let Some(record) = entry.as_ref().and_then(|(cache, key)| self.valid(cache, key)) {
            return Ok(record.compiled.reads);
        }
        let compiled: Compiled =
            Compiled { reads: runner.includes(command, scratch)?, ..Compiled::default() };
        if let Some((cache, key)) = entry.filter(|_| runner.edits().is_none())
            && let Some(state) = self.steady_state(&compiled.reads)
        {
            cache.put(&key, &Record { state, is_compiled: false, compiled: &compiled });
        }
        Ok(compiled.reads)
    }

    fn entry<'c>(
        &self,
        runner: &Runner,
        command: &'c Compilation,
        scratch: &Scratch,
    ) -> Option<(&'a Cache, Key<'c>)> {
        let cache: &Cache = self.cache?;
        Some((
            cache,
            Key::Command { command, setting: hash((self.setting, runner.setting(command, scratch)?)) },
        ))
    }

    fn valid(&self, cache: &Cache, key: &Key<'_>) -> Option<Record<Compiled>> {
        let record: Record<Compiled> = cache.get(key)?;
        (self.inputs.state(&record.compiled.reads)?.digest == record.state).then_some(record)
    }

    fn steady_state(&self, reads: &Reads) -> Option<u128> {
        self.inputs.state(reads).filter(|state| self.inputs.is_steady(reads, state)).map(|state| state.digest)
    }
}

/// Gives all the files new paths, or none of them.
fn move_files(compiled: &mut Compiled, place: impl Fn(&PathBuf) -> Option<PathBuf>) -> Option<()> {
    let mut places: HashMap<PathBuf, PathBuf> = HashMap::new();
    for path in compiled.paths_mut() {
        if !places.contains_key(path) {
            places.insert(path.clone(), place(path)?);
        }
    }
    compiled.paths_mut().for_each(|path| *path = places[path].clone());
    Some(())
}
