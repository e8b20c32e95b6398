//! From source to IR and remarks: reruns the user's own build into a folder of ours. It judges nothing.

mod arguments;
pub mod artifacts;
pub mod cargo;
pub mod clang;
pub mod command;
pub mod database;
pub mod rustc;

use std::collections::HashMap;
use std::process::Output;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, anyhow, ensure};
use indicatif::ProgressBar;

use self::artifacts::Compiled;
use self::command::{Compilation, Family, Unusable};
use crate::context::Context;
use crate::util::parallel;
use crate::util::process::{self, Scratch};

/// Runs compile commands.
#[derive(Debug)]
pub struct Runner {
    context: Context,
    /// What each compiler says for `--version`.
    versions: Mutex<HashMap<String, String>>,
}

impl Runner {
    pub fn new(context: Context) -> Runner {
        context.start_threads(u64::MAX);
        Runner { context, versions: Mutex::default() }
    }

    /// Runs `work` on each command and its index, in parallel, and each in a scratch folder of its own.
    pub fn each<R: Send + Sync>(
        &self,
        compilations: &[Compilation],
        verb: &'static str,
        work: impl Fn(usize, &Compilation, Scratch) -> Result<R> + Sync,
    ) -> Vec<Result<R>> {
        let template: &str = "{prefix} [{bar:30}] {pos}/{len} {wide_msg}";
        let bar: ProgressBar = self.context.progress(compilations.len() as u64, template).with_prefix(verb);
        parallel::map(&Vec::from_iter(compilations.iter().enumerate()), |&(index, compilation)| {
            bar.set_message(inlinewhy_report::text::printable(&compilation.name).into_owned());
            let result = parallel::catch_panic(|| work(index, compilation, Scratch::new()?));
            bar.inc(1);
            result.unwrap_or_else(|bug| Err(anyhow!(bug)))
        })
    }

    /// The files that it gives last as long as `scratch`.
    pub fn compile(
        &self,
        compilation: &Compilation,
        scratch: &Scratch,
        with_remarks: bool,
    ) -> Result<Compiled> {
        match self.family(compilation, scratch)? {
            Family::Clang => clang::build(compilation, scratch, with_remarks),
            Family::Rustc => rustc::build(compilation, scratch, with_remarks),
        }
    }

    /// Asks each compiler once what it is.
    fn family(&self, compilation: &Compilation, scratch: &Scratch) -> Result<Family> {
        let Compilation { folder, program, .. } = compilation;
        ensure!(folder.is_dir(), "its folder, {}, does not exist", folder.display());
        let mut versions: MutexGuard<'_, _> = self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        if !versions.contains_key(program) {
            let output: Output = process::capture(compilation.compiler(scratch).arg("--version"))
                .with_context(|| Unusable(program.clone()))?;
            let text: String = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            versions.insert(program.clone(), text);
        }
        command::family_of(&versions[program]).with_context(|| Unusable(program.clone()))
    }
}
