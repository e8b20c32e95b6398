//! Says what part of a profile a run matched, and refuses one of another program.

use anyhow::{Result, bail};
use inlinewhy_report::Report;

use crate::args::Extent;

/// Of a shard it cannot be told, nor when some input was not read. The files of a commit may well never have run.
pub fn ensure_fits(report: &Report, extent: Extent) -> Result<()> {
    let can_tell: bool = report.shard.is_none() && report.errors.is_empty() && extent != Extent::Part;
    let profile = report.coverage.profile.as_ref().filter(|_| can_tell);
    match profile.and_then(|it| it.objection(extent == Extent::Whole)) {
        Some(objection) => bail!(objection),
        None => Ok(()),
    }
}

/// A stored report has it already, and `merge` gives that of shards.
pub fn add_notice(report: &mut Report) {
    let Some(profile) = report.coverage.profile.as_ref().filter(|_| report.shard.is_none()) else { return };
    let notice: String = profile.notice();
    if !report.notices.contains(&notice) {
        report.notices.insert(0, notice);
    }
}
