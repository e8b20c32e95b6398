//! The places where the copies of one call end.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::program::call_site::Model;
use crate::program::control_flow::Frequency;
use crate::program::cpu_detection::{asks_processor, tests_features};
use crate::program::{CallId, FunctionId, Program};
use crate::rules::verdict::CallerClass;
use crate::types::Outcome;

/// The most calls that a path records. A longer one keeps the innermost, and the last.
const MAX_PATH: u32 = 48;

/// One place where a copy of a call ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct CallCopy {
    pub holder: FunctionId,
    pub end: End,
    /// The calls whose inlining brought it there, from the innermost.
    pub path: Arc<[CallId]>,
    /// How often those calls run, together.
    pub frequency: Option<Frequency>,
    /// The other functions that it stands for, where the call ends in the same way.
    pub other_holders: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum End {
    /// The rule still holds there.
    Blocked,
    /// No rule holds there, but the callee is too big.
    TooCostly,
    Inlined,
    /// It depends on whether this function is inlined.
    DependsOn(FunctionId),
    /// The code that holds it is deleted.
    Deleted,
    /// The limit on our own work was reached.
    NotFollowed,
}

impl End {
    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Blocked | Self::TooCostly => Outcome::Stays,
            Self::Inlined | Self::Deleted => Outcome::Resolves,
            Self::DependsOn(_) | Self::NotFollowed => Outcome::Unknown,
        }
    }
}

impl CallCopy {
    pub(crate) fn here(holder: FunctionId, end: End) -> Self {
        Self { holder, end, path: Arc::default(), frequency: None, other_holders: 0 }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct StepId(u32);

/// A call whose inlining takes the followed call one function up.
struct Step {
    site: CallId,
    previous: Option<StepId>,
    length: u32,
    frequency: Frequency,
}

/// Where a call ends, with the steps that lead there.
#[derive(Default)]
pub(super) struct Walk {
    steps: Vec<Step>,
    endings: Vec<(FunctionId, End, Option<StepId>)>,
    counted: OnceCell<Vec<CallCopy>>,
}

impl Walk {
    pub(super) fn step(&mut self, program: &Program<'_>, previous: Option<StepId>, site: CallId) -> StepId {
        let before: Option<&Step> = previous.map(|id| &self.steps[id.0 as usize]);
        let frequency: Frequency = program.frequency(site).within(before.map(|step| step.frequency));
        let (previous, length): (Option<StepId>, u32) = match before {
            Some(step) if step.length == MAX_PATH => (step.previous, MAX_PATH),
            _ => (previous, before.map_or(1, |step| step.length + 1)),
        };
        self.steps.push(Step { site, previous, length, frequency });
        StepId(self.steps.len() as u32 - 1)
    }

    pub(super) fn end(&mut self, holder: FunctionId, end: End, step: Option<StepId>) {
        self.endings.push((holder, end, step));
    }

    pub(super) fn endings(&self) -> impl ExactSizeIterator<Item = (FunctionId, End)> {
        self.endings.iter().map(|&(holder, end, _)| (holder, end))
    }

    pub(super) fn copies(&self) -> impl Iterator<Item = CallCopy> {
        self.endings.iter().map(|&(holder, end, last)| {
            let step = |id: Option<StepId>| Some(&self.steps[id?.0 as usize]);
            let mut path: Vec<CallId> =
                std::iter::successors(step(last), |it| step(it.previous)).map(|it| it.site).collect();
            path.reverse();
            let frequency: Option<Frequency> = step(last).map(|it| it.frequency);
            CallCopy { holder, end, path: path.into(), frequency, other_holders: 0 }
        })
    }

    /// One copy for all that agree in whatever a finding's rule and severity depend on.
    pub(super) fn counted(&self, model: &Model<'_>) -> &[CallCopy] {
        let program: &Program<'_> = model.program;
        self.counted.get_or_init(|| {
            let mut copies: Vec<CallCopy> = Vec::new();
            let mut index: FxHashMap<_, usize> = FxHashMap::default();
            for copy in self.copies() {
                let holders = || copy.path.iter().map(|site| site.function).chain([copy.holder]);
                let likeness = (
                    (std::mem::discriminant(&copy.end), copy.frequency),
                    CallerClass::of(&model.function(copy.holder)),
                    (holders().any(|it| asks_processor(program, it)), tests_features(program, holders())),
                    program.graph[copy.holder].referrer.is_some(),
                    program.calls_from(copy.holder).nth(1).is_some(),
                );
                match *index.entry(likeness).or_insert(copies.len()) {
                    slot if slot == copies.len() => copies.push(copy),
                    slot => copies[slot].other_holders += 1,
                }
            }
            copies
        })
    }
}
