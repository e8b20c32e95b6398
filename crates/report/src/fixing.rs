//! What `--fix` did.

use serde::{Deserialize, Serialize};

use crate::{Finding, Share};

/// The fixes that a run made, and the findings that it had to leave.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fixing {
    /// The findings that are gone, each with the fix that did it. Their places are in the files as they were.
    pub applied: Vec<Finding>,
    /// The findings that were to be fixed, and stay.
    pub left: Vec<Unfixed>,
    /// The files that changed.
    pub files: Vec<String>,
    /// The call sites of the findings that are gone.
    pub calls_removed: u64,
    /// The bytes of machine code without the fixes; `None` when the build makes none, or nothing changed.
    pub code_bytes_before: Option<u64>,
    /// The same with them.
    pub code_bytes_after: Option<u64>,
    /// The bytes that the fixes for hot calls were allowed to add; `None` without such fixes.
    pub max_growth_bytes: Option<u64>,
    /// The estimated part of the run that the fixes save; `None` without a profile.
    pub share: Option<Share>,
    /// How often the code was built, the first time included.
    pub builds: u32,
}

/// A finding that was not fixed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Unfixed {
    /// See [`Finding::fingerprint`].
    pub fingerprint: String,
    /// See [`Finding::title`].
    pub title: String,
    /// Why, with a sentence for each fix that was tried.
    pub reasons: Vec<String>,
}

impl Unfixed {
    /// This finding, for these reasons.
    #[must_use]
    pub fn new(finding: &Finding, reasons: Vec<String>) -> Unfixed {
        Unfixed { fingerprint: finding.fingerprint.clone(), title: finding.headline().to_owned(), reasons }
    }
}
