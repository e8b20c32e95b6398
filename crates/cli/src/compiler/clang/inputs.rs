//! Finds all that clang's compile jobs read.

use std::fs;
use std::path::{Path, PathBuf};

use super::Plan;
use super::jobs::Job;
use crate::compiler::modules;
use crate::compiler::reads::Reads;
use crate::util::fs::decode;

/// Options with which a job finds compiled modules that nothing names.
const MODULE_SEARCHES: [&str; 2] = ["-fmodules-cache-path=", "-fprebuilt-module-path="];

/// Has a front end list the files that it includes in `rule`.
pub fn listing_flags(rule: &str) -> [&str; 5] {
    ["-dependency-file", rule, "-MT", "ir", "-sys-header-deps"]
}

/// Where we say what a module of ours was built from.
pub fn record_of(module: &Path) -> PathBuf {
    module.with_extension("reads")
}

impl Plan<'_> {
    /// The file for the [`listing_flags`] of a job.
    pub(super) fn rule(&self, index: usize) -> String {
        self.file(index, "d")
    }

    /// What the jobs read, once the front end has run on each source.
    pub(super) fn reads(&self) -> Reads {
        let folder: &Path = &self.rerun.compilation.folder;
        let mut reads: Reads = Reads::default();
        reads.files.extend(self.configuration.iter().map(|file| folder.join(file)));
        reads.folders.insert(folder.to_owned());
        for index in self.sources() {
            match fs::read(self.rule(index)) {
                Ok(rule) => reads.add_rule(&decode(&rule), folder),
                Err(_) => reads.is_partial = true,
            }
            // Standard input.
            reads.is_partial |= self.rerun.owns(Path::new(self.jobs[index].input()));
        }
        self.jobs.iter().for_each(|job| self.add_named(job, &mut reads));
        reads.files.retain(|file| !self.rerun.owns(file));
        reads
    }

    /// Any word may name a file that the job reads, such as a profile, a plugin or a library of bitcode.
    fn add_named(&self, job: &Job, reads: &mut Reads) {
        let folder: &Path = &self.rerun.compilation.folder;
        reads.programs.insert(folder.join(&job.program));
        let mut previous: &str = "";
        for word in &job.arguments {
            let values = word.match_indices('=').map(|(at, _)| &word[at + 1..]).chain([word.as_str()]);
            reads.files.extend(values.map(|value| folder.join(value)).filter(|path| path.is_file()));
            reads.folders.extend(search_folder(previous, word).map(|path| folder.join(path)));
            reads.is_partial |= MODULE_SEARCHES.iter().any(|option| word.starts_with(option));
            // Nothing lists what the user's own module was built from.
            if let Some(module) =
                modules::imported(word).map(Path::new).filter(|it| !it.starts_with(self.scratch))
            {
                let record: Option<Vec<u8>> =
                    self.rerun.owns(module).then(|| fs::read(record_of(module)).ok()).flatten();
                reads.append(
                    record.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_else(Reads::partial),
                );
            }
            previous = word;
        }
    }
}

/// The folder in a word, if it is one in which the preprocessor looks.
fn search_folder<'w>(previous: &str, word: &'w str) -> Option<&'w str> {
    let takes_folder: bool = ["-I", "-F", "-iquote", "-idirafter"].contains(&previous)
        || previous.starts_with('-') && previous.ends_with("isystem");
    let joined = || ["-I", "-F", "-isystem", "--embed-dir="].iter().find_map(|it| word.strip_prefix(it));
    if takes_folder { Some(word) } else { joined() }
}
