//! Findings that share a root cause.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::{Finding, Report, Share};

/// The findings of one root cause.
#[derive(Debug, Clone, Copy)]
pub struct Group<'r> {
    /// Never empty.
    findings: &'r [Finding],
}

impl<'r> Group<'r> {
    /// The worst finding, which speaks for the group.
    #[must_use]
    pub fn lead(&self) -> &'r Finding {
        &self.findings[0]
    }

    /// Every finding, the lead first.
    #[must_use]
    pub fn findings(&self) -> &'r [Finding] {
        self.findings
    }

    /// The part of the run that inlining all its calls would save, by the profile.
    #[must_use]
    pub fn share(&self) -> Option<Share> {
        let shares = self.findings.iter().filter_map(|finding| Some(finding.heat?.share.fraction()));
        shares.reduce(|sum, share| sum + share).map(Share::new)
    }

    /// The number of call sites.
    #[must_use]
    pub fn sites(&self) -> u64 {
        self.findings.iter().map(|finding| u64::from(finding.sites)).sum()
    }
}

impl Report {
    /// The root causes of a report that has been through [`Report::sort`], the worst first.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        self.findings.chunk_by(|a, b| a.group == b.group).map(|findings| Group { findings })
    }

    /// Each finding as a group of its own.
    pub(crate) fn singles(&self) -> impl Iterator<Item = Group<'_>> {
        self.findings.chunks(1).map(|findings| Group { findings })
    }
}

/// Orders groups by their worst severity and then by their summed harm. What fails the run comes first, but what
/// a profile never reached comes last.
pub(crate) fn sort(findings: &mut Vec<Finding>) {
    findings.sort_by(|a, b| rank(a).cmp(&rank(b)));
    let mut groups: IndexMap<String, Vec<Finding>> = IndexMap::new();
    for finding in findings.drain(..) {
        groups.entry(finding.group.clone()).or_default().push(finding);
    }
    // The sort is stable, so groups that tie stay in the order of their leads.
    groups.sort_by_cached_key(|_, group| {
        let harm: u64 = group.iter().map(|finding| u64::from(finding.harm)).sum();
        Reverse((group[0].may_have_run(), group[0].counted_severity(), group[0].severity, harm))
    });
    findings.extend(groups.into_values().flatten());
}

fn rank(finding: &Finding) -> impl Ord {
    (
        Reverse((finding.may_have_run(), finding.counted_severity(), finding.severity, finding.harm)),
        (&finding.module, finding.locations.first()),
        (&finding.caller, &finding.callee, &finding.rule, &finding.fingerprint),
    )
}
