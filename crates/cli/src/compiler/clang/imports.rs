//! The compiled modules that a job reads. From version 19, clang takes one that is older than its source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::jobs::Job;
use crate::compiler::modules;
use crate::compiler::rerun::Rerun;
use crate::util::fs::{resolved, shown};

const CACHE: &str = "-fmodules-cache-path=";

/// Has the job read the modules that we built, and keep those that it builds itself with the other commands'.
pub fn use_our_modules(job: &mut Job, rerun: &Rerun<'_>) {
    for word in &mut job.arguments {
        if word.starts_with(CACHE) {
            *word = format!("{CACHE}{}", rerun.shared.path().join("modules").display());
        } else if let Some(theirs) = modules::imported(word)
            && let Some(ours) = rerun.modules.get(&resolved(&rerun.compilation.folder.join(theirs)))
        {
            word.replace_range(word.len() - theirs.len().., &ours.display().to_string());
        }
    }
}

/// The flag with which the front end says which modules it reads, if the job can read any of the user's.
pub fn listing_flag(job: &Job) -> Option<&'static str> {
    let imports =
        |word: &String| modules::imported(word).is_some() || word.starts_with("-fprebuilt-module-path=");
    job.arguments.iter().any(imports).then_some("-Rmodule-import")
}

/// `said` is from the front end, with the [`listing_flag`].
pub fn refuse_stale_modules(job: &Job, said: &str, rerun: &Rerun<'_>) -> Result<()> {
    let folder: &Path = &rerun.compilation.folder;
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let remarks = said.lines().filter_map(|line| line.split_once("remark: importing module "));
    let read = remarks.filter_map(|(_, rest)| Some(rest.split_once(" from '")?.1.rsplit_once('\'')?.0));
    let read: BTreeSet<PathBuf> =
        read.chain(modules::imported(job.input())).map(|it| folder.join(it)).collect();
    for module in read.into_iter().filter(|module| !rerun.owns(module)) {
        let question: Vec<String> =
            vec!["-cc1".into(), "-module-file-info".into(), module.display().to_string()];
        let answer: String = rerun.ask_job(&job.program, question)?;
        let sources = answer.lines().filter_map(|line| line.trim_start().strip_prefix("Input file: "));
        let mut sources = sources.map(|source| folder.join(source.split(" [").next().unwrap_or(source)));
        if let Some(source) = sources.find(|source: &PathBuf| modified(source) > modified(&module)) {
            bail!(
                "it imports {}, which is older than {}; build that module first",
                shown(&module),
                shown(&source)
            );
        }
    }
    Ok(())
}
