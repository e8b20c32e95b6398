//! What a profile adds to a report.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A part of a run, from 0 to 1. It displays as a percentage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Share(u32);

impl Share {
    const WHOLE: f64 = 1e9;

    /// Anything outside 0 to 1 becomes the nearer of them.
    #[must_use]
    pub fn new(fraction: f64) -> Self {
        Self((fraction.clamp(0.0, 1.0) * Self::WHOLE).round() as u32)
    }

    /// From 0 to 1.
    #[must_use]
    pub fn fraction(self) -> f64 {
        f64::from(self.0) / Self::WHOLE
    }

    pub(crate) fn billionths(self) -> u32 {
        self.0
    }

    pub(crate) fn is_negligible(self) -> bool {
        self.fraction() < 0.0001
    }
}

impl From<f64> for Share {
    fn from(fraction: f64) -> Self {
        Self::new(fraction)
    }
}

impl From<Share> for f64 {
    fn from(share: Share) -> Self {
        share.fraction()
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fraction() * 100.0 {
            _ if self.is_negligible() => write!(formatter, "under 0.01%"),
            percent @ ..0.995 => write!(formatter, "{percent:.2}%"),
            percent @ ..9.95 => write!(formatter, "{percent:.1}%"),
            percent => write!(formatter, "{percent:.0}%"),
        }
    }
}

/// What a profile says of the calls of a finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Heat {
    /// The estimated part of the run that inlining them would save.
    pub share: Share,
    /// What the estimate rests on.
    pub source: HeatSource,
    /// How often they ran. Samples do not tell.
    pub calls: Option<u64>,
    /// Whether the profile has any sign of them.
    pub is_reached: bool,
    /// Whether they are worth inlining, by [`Options::hot_threshold`](crate::Options::hot_threshold).
    pub is_hot: bool,
    /// Whether that alone makes the finding a warning.
    pub is_raised: bool,
    /// The estimated bytes of code that inlining all the module's calls to the callee would add.
    pub growth: u64,
}

/// What a [`Heat`] rests on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HeatSource {
    /// Counted calls and instructions.
    Counts,
    /// Samples, from which the number of calls is a guess.
    #[default]
    Samples,
    /// The counts that profile-guided optimisation left in the IR.
    Pgo,
}

/// The functions of a profile that some code has, by their positions in it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Matched {
    /// Those that it defines.
    pub defined: BTreeSet<u32>,
    /// Those that it defines or calls, and that show the profile to be of the same program.
    pub ties: BTreeSet<u32>,
    /// Whether the code defines `main`, and so is no mere library.
    pub has_main: bool,
}

impl Matched {
    /// Adds what other code has of the same profile.
    pub fn add(&mut self, other: &Matched) {
        self.defined.extend(&other.defined);
        self.ties.extend(&other.ties);
        self.has_main |= other.has_main;
    }
}
