//! What would be enough to have some calls inlined, each change tried in the model on all of them.

mod constants;
mod outline;

use std::ops::RangeInclusive;

use inlinewhy_ir::BlockId;

use crate::breakdown::Line;
use crate::settings::Flag;
use crate::site::{Resolved, Site};
use crate::types::{Analysis, Branch, BranchReason, Explanation, NoFigure, StepKind, WhatIf};

/// No `-inline-threshold` above this is tried.
const MAX_THRESHOLD: i32 = 1 << 20;

/// A change after which the model inlines every call that was asked about.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Remedy {
    /// What to change.
    pub change: Change,
    /// The figures afterwards, of the call with the least to spare.
    pub after: Analysis,
}

/// A change to a callee, to its callers or to the command.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// Give the callee `inlinehint`, as `inline` and `#[inline]` do.
    Hint,
    /// Make the callee local. Its module has no other use of it, but other modules may.
    InternalLinkage,
    /// Take `cold` off the callee.
    NotCold,
    /// Mark the way to the call likely at these branches. There is a list for each site, in their order.
    Likely(Vec<Vec<Branch>>),
    /// Pass a constant for the parameter at this position. It was tried with every value that the callee
    /// compares the parameter with, and with others.
    ConstantArgument(u32),
    /// Move one arm of a branch of the callee into a function that is not inlined.
    Outline(Outline),
    /// Pass `-inline-threshold` with at least this value.
    Threshold(i32),
}

/// The blocks that only one way of a branch leads to.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// For [`WhatIf::outlined_blocks`].
    pub blocks: Vec<BlockId>,
    /// The line of the branch.
    pub branch: Option<Line>,
    /// The first and the last of its lines, in the file of the branch.
    pub lines: Option<RangeInclusive<u32>>,
    /// What it costs now.
    pub cost: i32,
    /// How often LLVM expects it to run for each call of the callee.
    pub frequency: f64,
}

/// The changes that are each enough for all of these calls, in the order of [`Change`]. There are none if
/// all are inlined already. A change to the callee is tried only if they have the same one.
///
/// It walks the callee a bounded number of times for each distinct site.
pub fn remedies(sites: &[Site<'_>]) -> Result<Vec<Remedy>, NoFigure> {
    let trial: Trial<'_> = Trial { sites: sites.iter().map(Site::resolve).collect::<Result<_, _>>()? };
    let before: Vec<Analysis> =
        sites.iter().map(|site| site.analyze(&WhatIf::default())).collect::<Result<_, _>>()?;
    let refused = sites.iter().zip(&before).filter(|(_, analysis)| !analysis.is_inlined());
    let Some((worst, _)) = refused.min_by_key(|(_, analysis)| analysis.margin()) else {
        return Ok(Vec::new());
    };
    let first: &Resolved<'_> = &trial.sites[0];
    let has_one_callee: bool =
        trial.sites.iter().all(|it| it.callee == first.callee && std::ptr::eq(it.home, first.home));

    let none: WhatIf = WhatIf::default();
    let mut found: Vec<Option<Remedy>> = Vec::new();
    if has_one_callee {
        found.push(trial.of(Change::Hint, &WhatIf { has_hint: true, ..none.clone() }));
        if !first.is_callee_local() && first.is_sole_use() {
            found.push(
                trial.of(Change::InternalLinkage, &WhatIf { is_sole_call: Some(true), ..none.clone() }),
            );
        }
        found.push(trial.of(Change::NotCold, &WhatIf { is_callee_not_cold: true, ..none.clone() }));
    }
    found.push(trial.likely());
    if has_one_callee {
        found.extend(trial.constant_arguments()?.into_iter().map(Some));
        found.push(trial.outline(&worst.explain(&none)?)?);
    }
    found.push(trial.threshold());
    Ok(found.into_iter().flatten().collect())
}

/// At least one site.
struct Trial<'a> {
    sites: Vec<Resolved<'a>>,
}

/// The one with the least to spare, if all are inlined.
fn tightest(mut analyses: impl Iterator<Item = Result<Analysis, NoFigure>>) -> Option<Analysis> {
    analyses.try_fold(None, |least: Option<Analysis>, next| {
        let next: Analysis = next.ok().filter(Analysis::is_inlined)?;
        Some(least.filter(|least| least.margin() <= next.margin()).or(Some(next)))
    })?
}

impl Trial<'_> {
    fn after(&self, what_if: &WhatIf) -> Option<Analysis> {
        tightest(self.sites.iter().map(|it| it.site.analyze(what_if)))
    }

    fn of(&self, change: Change, what_if: &WhatIf) -> Option<Remedy> {
        Some(Remedy { change, after: self.after(what_if)? })
    }

    fn likely(&self) -> Option<Remedy> {
        let after: Analysis = self.after(&WhatIf { is_likely: true, ..WhatIf::default() })?;
        let branches: Vec<Vec<Branch>> = self.sites.iter().map(branches_to_mark).collect::<Option<_>>()?;
        Some(Remedy { change: Change::Likely(branches), after })
    }

    fn threshold(&self) -> Option<Remedy> {
        let after = |value: i32| self.after(&WhatIf { threshold: Some(value), ..WhatIf::default() });
        let (mut too_low, mut enough): (i32, (i32, Analysis)) = (-1, (MAX_THRESHOLD, after(MAX_THRESHOLD)?));
        while too_low + 1 < enough.0 {
            let middle: i32 = too_low.midpoint(enough.0);
            match after(middle) {
                Some(analysis) => enough = (middle, analysis),
                None => too_low = middle,
            }
        }
        Some(Remedy { change: Change::Threshold(enough.0), after: enough.1 })
    }
}

/// The fewest branches that lift a call out of the cold, from the entry on.
fn branches_to_mark(site: &Resolved<'_>) -> Option<Vec<Branch>> {
    /// What `__builtin_expect` makes of a branch.
    const LIKELY: f64 = 2000.0 / 2001.0;
    let explanation: Explanation = site.site.explain(&WhatIf::default()).ok()?;
    let cold = explanation.steps.iter().find_map(|step| match step.kind {
        StepKind::ColdCallSite { frequency, .. } => Some(frequency),
        _ => None,
    });
    let Some(mut frequency) = cold.filter(|_| !explanation.analysis.is_inlined()) else {
        return Some(Vec::new());
    };
    let mut branches: Vec<(usize, Branch)> = explanation.cold_branches.into_iter().enumerate().collect();
    // No mark outweighs these.
    branches.retain(|(_, branch)| !matches!(branch.reason, BranchReason::Unreachable | BranchReason::Unwind));
    branches.sort_by(|(_, left), (_, right)| left.probability.total_cmp(&right.probability));
    let limit: f64 = site.site.analyzer.flag(Flag::ColdCallSitePercent) as f64 / 100.0;
    let last: usize = branches.iter().position(|(_, branch)| {
        frequency *= LIKELY / branch.probability;
        frequency > limit
    })?;
    branches.truncate(last + 1);
    branches.sort_by_key(|&(position, _)| position);
    Some(branches.into_iter().map(|(_, branch)| branch).collect())
}
