//! From source to IR and remarks: reruns the user's own build into a folder of ours. It judges nothing.

mod arguments;
pub mod artifacts;
pub mod cargo;
pub mod clang;
pub mod command;
pub mod database;
mod family;
pub mod modules;
pub mod overlay;
pub mod product;
pub mod reads;
mod redirect;
mod remarks;
mod rerun;
pub mod rustc;
mod sandbox;

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};
use indicatif::ProgressBar;

use self::artifacts::Compiled;
use self::command::{Compilation, Unusable};
use self::family::{Compiler, Family};
use self::overlay::Overlay;
use self::reads::Reads;
use self::rerun::Rerun;
use crate::context::Context;
use crate::util::parallel;
use crate::util::process::Scratch;

/// The variables that clang reads, beyond what its dry run on an empty C file shows.
const VARIABLES: [&str; 14] = [
    "CCC_OVERRIDE_OPTIONS",
    "CL",
    "_CL_",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "OBJC_INCLUDE_PATH",
    "OBJCPLUS_INCLUDE_PATH",
    "INCLUDE",
    "SDKROOT",
    "CUDA_PATH",
    "HIP_PATH",
    "HIP_DEVICE_LIB_PATH",
    "ROCM_PATH",
];

/// Runs compile commands.
#[derive(Debug)]
pub struct Runner {
    context: Context,
    /// For what all the commands use, such as clang's cache of modules.
    shared: Scratch,
    /// What each compiler turned out to be, or why it cannot be used.
    compilers: Mutex<HashMap<String, Result<Compiler, String>>>,
    /// Our own build of each C++ module, by where the user's build puts it.
    modules: HashMap<PathBuf, PathBuf>,
    /// See [`Rerun::overlay`].
    overlay: Option<Overlay>,
}

impl Runner {
    pub fn new(context: Context, overlay: Option<&Overlay>) -> Result<Runner> {
        context.start_threads(u64::MAX);
        Ok(Runner {
            context,
            shared: Scratch::new()?,
            compilers: Mutex::default(),
            modules: HashMap::new(),
            overlay: overlay.cloned(),
        })
    }

    /// The edits that the commands get, if there are any.
    pub fn edits(&self) -> Option<&Overlay> {
        self.overlay.as_ref().filter(|overlay| !overlay.is_empty())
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
    pub fn compile(&self, compilation: &Compilation, scratch: &Scratch) -> Result<Compiled> {
        match self.rerun(compilation, scratch)? {
            (rerun, Family::Clang(driver)) => clang::build(&rerun, driver),
            (rerun, Family::Rustc) => rustc::build(&rerun),
        }
    }

    /// What a command would read, found without compiling it.
    pub fn includes(&self, compilation: &Compilation, scratch: &Scratch) -> Result<Reads> {
        match self.rerun(compilation, scratch)? {
            (rerun, Family::Clang(driver)) => clang::included(&rerun, driver),
            (_, Family::Rustc) => Ok(Reads::partial()),
        }
    }

    /// What decides a command's result besides its own words and its [`Reads`].
    pub fn setting(&self, compilation: &Compilation, scratch: &Scratch) -> Option<impl Hash + use<>> {
        self.rerun(compilation, scratch).ok()?;
        let compilers: MutexGuard<'_, _> = self.compilers.lock().unwrap_or_else(PoisonError::into_inner);
        let identity: String = compilers.get(&compilation.compiler())?.as_ref().ok()?.identity.clone();
        drop(compilers);
        let variables: [Option<OsString>; VARIABLES.len()] = VARIABLES.map(std::env::var_os);
        Some((identity, compilation.expanded()?, variables, self.overlay.is_some()))
    }

    /// Asks each compiler once what it is.
    fn rerun<'a>(
        &'a self,
        compilation: &'a Compilation,
        scratch: &'a Scratch,
    ) -> Result<(Rerun<'a>, Family)> {
        let folder: &PathBuf = &compilation.folder;
        ensure!(folder.is_dir(), "its folder, {}, does not exist", folder.display());
        let rerun: Rerun<'a> = Rerun {
            compilation,
            scratch,
            shared: &self.shared,
            modules: &self.modules,
            overlay: self.overlay.as_ref(),
            sandboxes_compiler: true,
        };
        let mut compilers: MutexGuard<'_, _> = self.compilers.lock().unwrap_or_else(PoisonError::into_inner);
        let identify = || family::identify(rerun).map_err(|error| error.to_string());
        match compilers.entry(compilation.compiler()).or_insert_with(identify) {
            Ok(Compiler { family, is_sandboxed, .. }) => {
                Ok((Rerun { sandboxes_compiler: *is_sandboxed, ..rerun }, *family))
            }
            Err(cause) => Err(anyhow!(cause.clone()).context(Unusable(compilation.compiler()))),
        }
    }
}
