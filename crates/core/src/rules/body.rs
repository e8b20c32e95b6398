//! What the rules about a callee's body share: LLVM walks it in one way for a forced call, and in
//! another for an ordinary one.

use inlinewhy_ir::Operand;

use crate::explanation::{Cause, Explanation};
use crate::judge::{Objection, Step};
use crate::model::{Pair, Side};
use crate::program::Site;
use crate::program::facts::{Construct, Obstacle};

/// Whether LLVM asks only if the body can be inlined at all, and skips the cost analysis.
pub(super) fn is_forced(pair: &Pair<'_>) -> bool {
    pair.forced() || pair.flattened()
}

/// The first construct of a kind that LLVM meets. Only the forced walk enters dead blocks.
pub(super) fn find(pair: &Pair<'_>, wanted: impl Fn(Construct) -> bool) -> Option<Obstacle> {
    let obstacles: &[Obstacle] = &pair.callee.facts().obstacles;
    if obstacles.is_empty() {
        return None;
    }
    let found = obstacles.iter().copied().filter(|obstacle| wanted(obstacle.construct));
    found
        .filter_map(|obstacle| Some((position(pair, obstacle)?, obstacle)))
        .min_by_key(|&(step, _)| step)
        .map(|(_, obstacle)| obstacle)
}

fn position(pair: &Pair<'_>, obstacle: Obstacle) -> Option<Step> {
    if !is_forced(pair) {
        return Some(Step::Body(obstacle.visited?, obstacle.offset));
    }
    // The forced walk looks at the end of a block first.
    Some(Step::Body(obstacle.block.index() as u32, obstacle.offset.wrapping_add(1)))
}

/// The two walks word the same obstacle differently.
pub(super) fn object(
    pair: &Pair<'_>,
    obstacle: Obstacle,
    ordinary: &'static str,
    forced: &'static str,
) -> Objection {
    let step: Step = position(pair, obstacle).unwrap_or(Step::AfterBody);
    Objection::at(step, if is_forced(pair) { forced } else { ordinary })
        .certain_if(!may_be_dead(pair, obstacle) || keeps_parameters_in_memory(&pair.callee))
}

fn may_be_dead(pair: &Pair<'_>, obstacle: Obstacle) -> bool {
    let is_constant =
        |value: Operand| matches!(value, Operand::Integer(_) | Operand::Constant | Operand::Symbol(_));
    let is_tested = |position: u32| {
        pair.callee.facts().tested_parameters.as_ref().is_none_or(|tested| tested.contains(&position))
    };
    let mut arguments = (0..).zip(pair.program.arguments(pair.site));
    obstacle.conditional
        && !is_forced(pair)
        && arguments.any(|(position, argument)| is_constant(argument.value) && is_tested(position))
}

/// Clang stores each parameter in a stack slot, through which the cost analysis follows no constant.
fn keeps_parameters_in_memory(side: &Side<'_>) -> bool {
    side.unit.stage != crate::program::stage::Stage::Optimized
        && side
            .node
            .body
            .is_some_and(|body| u64::from(body.stack_accesses) * 5 > u64::from(body.instructions))
}

/// `does` says what the callee does, as in "calls itself".
pub(super) fn explain(pair: &Pair<'_>, wanted: impl Fn(Construct) -> bool, does: &str) -> Explanation {
    explain_at(pair, find(pair, wanted), does)
}

pub(super) fn explain_at(pair: &Pair<'_>, obstacle: Option<Obstacle>, does: &str) -> Explanation {
    let doubt = || {
        "That is behind a branch, and this call has a constant argument, which might make it dead.".to_owned()
    };
    let explanation: Explanation = Explanation::new(Cause::Callee, format!("{} {does}.", pair.callee))
        .note(obstacle.is_some_and(|obstacle| may_be_dead(pair, obstacle)).then(doubt));
    match obstacle.and_then(|obstacle| obstacle.call) {
        Some(call) => explanation.call(Site { function: pair.callee.id, call }, does),
        None => explanation.function(&pair.callee, &[], does),
    }
}
