//! All findings of a build: those in its IR, and those that only its remarks show.

use crate::build::Build;
use crate::check::library_callers;
use crate::finding::diagnosis::Diagnosis;
use crate::finding::{heat, render};
use crate::triage;
use crate::types::Finding;

impl Build<'_> {
    /// What [`Program::check`](crate::Program::check) finds, with what only the build as a whole shows.
    #[must_use]
    pub fn check(&self) -> Vec<Finding> {
        let mut diagnoses: Vec<Diagnosis> = self.diagnoses();
        triage::add_block_limits(self, &mut diagnoses);
        heat::conclude(&mut diagnoses, self.options.notes);
        render::ranked(library_callers::merge(diagnoses))
    }
}
