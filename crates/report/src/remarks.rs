//! What `triage` adds to a report's summary.

use std::cmp::Reverse;

use inlinewhy_core::triage;
use serde::{Deserialize, Serialize};

use crate::Location;

/// The remarks of the logs that were read.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Remarks {
    /// Those that say a call was not inlined: the sum of `explained` and `needs_ir`.
    pub missed: u64,
    /// Missed remarks whose cause is known.
    pub explained: u64,
    /// Missed remarks that only the right IR can explain.
    pub needs_ir: u64,
    /// Those that say a call was inlined.
    pub inlined: u64,
    /// Lines that look like a remark and could not be read.
    pub unreadable: u64,
    /// The first few of those lines, each after its file and number.
    pub unreadable_lines: Vec<String>,
    /// The missed remarks by cause, the worst first.
    pub causes: Vec<Cause>,
}

/// The missed remarks that have one cause.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cause {
    /// The id of a rule.
    pub rule: String,
    /// The number of remarks.
    pub remarks: u64,
    /// The calls most worth a look.
    pub examples: Vec<Example>,
}

/// The calls of one root cause, in a line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Example {
    /// What is called, and from where.
    pub text: String,
    /// The place of the first call.
    pub location: Option<Location>,
    /// The number of remarks.
    pub remarks: u64,
}

impl From<&triage::Triage> for Remarks {
    fn from(triage: &triage::Triage) -> Remarks {
        let example = |example: &triage::Example| Example {
            text: example.text.clone(),
            location: example.location.clone().map(Location::from),
            remarks: example.remarks,
        };
        let cause = |cause: &triage::Cause| Cause {
            rule: cause.rule.to_owned(),
            remarks: cause.remarks,
            examples: cause.examples.iter().map(example).collect(),
        };
        Remarks {
            missed: triage.missed,
            explained: triage.explained,
            needs_ir: triage.needs_ir,
            inlined: triage.inlined,
            causes: triage.causes.iter().map(cause).collect(),
            ..Remarks::default()
        }
    }
}

impl Remarks {
    /// Adds the remarks of other logs.
    pub(crate) fn add(&mut self, other: &Remarks) {
        self.missed = self.missed.saturating_add(other.missed);
        self.explained = self.explained.saturating_add(other.explained);
        self.needs_ir = self.needs_ir.saturating_add(other.needs_ir);
        self.inlined = self.inlined.saturating_add(other.inlined);
        self.unreadable = self.unreadable.saturating_add(other.unreadable);
        self.unreadable_lines.extend_from_slice(&other.unreadable_lines);
        for cause in &other.causes {
            let Some(own) = self.causes.iter_mut().find(|own| own.rule == cause.rule) else {
                self.causes.push(cause.clone());
                continue;
            };
            let shown: usize = own.examples.len().max(cause.examples.len());
            own.remarks = own.remarks.saturating_add(cause.remarks);
            own.examples.extend_from_slice(&cause.examples);
            own.examples.sort_by_key(|example| Reverse(example.remarks));
            own.examples.truncate(shown);
        }
    }
}
