//! Why the threshold of a call is what it is.

use inlinewhy_cost::{Branch, BranchReason, Explanation, Step, StepKind};

use super::Account;
use crate::cost::model::CostModel;
use crate::cost::thresholds::{FOR_SIZE, HINTED, ORDINARY, Threshold};
use crate::program::call_site::CallSite;
use crate::source::location;
use crate::types::Location;
use crate::words::{count, list};

pub(super) fn explain(
    call: &CallSite<'_>,
    costs: &CostModel<'_>,
    reasons: &Explanation,
    account: &mut Account,
) {
    let mut before: Option<i32> = None;
    let changes = reasons.steps.iter().filter(|step| before.replace(step.threshold) != Some(step.threshold));
    let clauses: Vec<String> = changes.map(|step| clause(call, step)).collect();
    account.notes.extend(
        (clauses.len() > 1 || account.has_low_threshold || reasons.steps.iter().any(|it| it.flag.is_some()))
            .then(|| format!("The threshold {}.", clauses.join("; it "))),
    );

    let Ok(code) = costs.analyzer(call.caller.id).code(call.caller.node.id) else { return };
    let place = |branch: &Branch| location::nearest(&code.frames(call.caller.unit.module, branch.location?));
    let branches: &[Branch] = &reasons.cold_branches;
    let Some(rarest) = branches.iter().min_by(|one, other| one.probability.total_cmp(&other.probability))
    else {
        return;
    };
    let mut lines: Vec<String> = branches.iter().filter_map(place).map(|at| at.line.to_string()).collect();
    lines.dedup();
    let lines: String = match lines.len() {
        0 => String::new(),
        1 => format!(", on line {}", lines[0]),
        _ => format!(", on lines {}", list(&lines)),
    };
    account
        .notes
        .push(format!("It is cold because it lies behind {}{lines}.", count(branches.len() as u64, "test")));
    let text: String =
        format!("LLVM gives the way to the call {}, {}", percent(rarest.probability), ground(rarest.reason));
    account.marks.extend(place(rarest).map(|at: Location| (at, text)));
}

/// Continues "The threshold" or "it".
fn clause(call: &CallSite<'_>, step: &Step) -> String {
    let (caller, callee, value) = (call.caller, call.callee, step.threshold);
    let clause: String = match step.kind {
        StepKind::Base(_) if step.flag.is_some() => format!("starts at {value}"),
        StepKind::Base(level) => format!("starts at {value} for -O{level}"),
        StepKind::EndsInUnreachable => format!(
            "is {value} because the call is on a path that never returns, as to `exit` or a panic, where LLVM lets no code grow"
        ),
        StepKind::CallerMinSize => {
            format!("falls to {value} because {caller} is optimised for the least size (-Oz)")
        }
        StepKind::CallerOptSize => format!(
            "falls to {value} because {caller} is optimised for size, as under -Os or when it is cold"
        ),
        StepKind::Hint => format!("rises to {value} for the inline hint"),
        StepKind::HotByProfile { count } => {
            format!("becomes {value} because the profile shows the call hot, with {count} runs")
        }
        StepKind::HotCallSite { .. } => format!("rises to {value} because the call is deep in loops"),
        StepKind::ColdByProfile { count } => {
            format!("falls to {value} because the profile shows the call cold, with {count} runs")
        }
        StepKind::ColdCallSite { is_on_unwind_path: true, .. } => {
            format!(
                "falls to {value} because the call is cold: it runs only while unwinding from an exception or a panic"
            )
        }
        StepKind::ColdCallSite { frequency, .. } => {
            format!(
                "falls to {value} because the call is cold: LLVM expects it in {} of the calls of {caller}",
                percent(frequency)
            )
        }
        StepKind::HotCallee => format!("rises to {value} because the profile shows {callee} hot"),
        StepKind::ColdCallee { is_by_profile: true } => {
            format!("falls to {value} because the profile shows {callee} cold")
        }
        StepKind::ColdCallee { .. } => format!("falls to {value} because {callee} has the attribute `cold`"),
        StepKind::TargetAdjustment => format!("rises to {value} for arguments that are costly to pass"),
        StepKind::TargetMultiplier(factor) => format!("is multiplied by {factor} on this target, to {value}"),
        StepKind::SingleBlockBonus => format!("rises to {value} because {callee} has no branches"),
        StepKind::VectorBonus => format!("rises to {value} because {callee} works on vectors"),
        _ => format!("is set to {value} by an attribute"),
    };
    clause + &step.flag.map(|flag| format!(" (by -{})", flag.name())).unwrap_or_default()
}

fn ground(reason: BranchReason) -> &'static str {
    match reason {
        BranchReason::Weights => "by a likely or unlikely mark, or a profile",
        BranchReason::Unreachable => "since that way never returns",
        BranchReason::Unwind => "since only an exception or a panic takes it",
        BranchReason::ColdCall => "since that way calls a cold function",
        BranchReason::LoopExit | BranchReason::LoopCondition => "since it expects a loop to go on",
        BranchReason::PointerComparison => "since it expects pointers to differ, and not to be null",
        BranchReason::ZeroComparison => "since it expects a number not to be zero or negative",
        BranchReason::FloatComparison => "since it expects floats to differ",
        _ => "knowing nothing about this test",
    }
}

fn percent(share: f64) -> String {
    match share * 100.0 {
        ..0.1 => "under 0.1%".to_owned(),
        percent @ ..10.0 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// What the figure alone shows.
pub(super) fn from_figure(threshold: i64) -> Option<String> {
    let why: &str = match Threshold::recognize(threshold) {
        Some(known) if known.is_cold() => "The threshold is low because LLVM takes the call to be cold.",
        Some(known) if known.base == FOR_SIZE => {
            "The threshold is low because the caller is optimised for size."
        }
        Some(known) if known.base == HINTED => "The threshold already allows for the callee's inline hint.",
        _ if threshold == 0 => "The threshold is 0 on a path that never returns, as to `exit` or a panic.",
        _ if threshold < ORDINARY[0].into() => "The threshold is low, as it is when optimising for size.",
        _ => return None,
    };
    Some(why.to_owned())
}
