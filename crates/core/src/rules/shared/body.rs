//! What the rules about a callee's body share: LLVM walks it in one way for a forced call, and in
//! another for an ordinary one.

use inlinewhy_ir::Operand;

use crate::program::CallId;
use crate::program::body_facts::{Construct, Obstacle, keeps_variables_on_stack};
use crate::program::call_site::{CallSite, Function};
use crate::program::stage::Stage;
use crate::rules::explanation::{Cause, Explanation};
use crate::rules::verdict::{Objection, Step};

/// Whether LLVM asks only if the body can be inlined at all, and skips the cost analysis.
pub(crate) fn is_forced(call: &CallSite<'_>) -> bool {
    call.forced() || call.flattened()
}

/// The first construct of a kind that LLVM meets. Only the forced walk enters dead blocks.
pub(crate) fn find(call: &CallSite<'_>, wanted: impl Fn(Construct) -> bool) -> Option<Obstacle> {
    let obstacles: &[Obstacle] = &call.callee.facts().obstacles;
    if obstacles.is_empty() {
        return None;
    }
    let found = obstacles.iter().copied().filter(|obstacle| wanted(obstacle.construct));
    found
        .filter_map(|obstacle| Some((position(call, obstacle)?, obstacle)))
        .min_by_key(|&(step, _)| step)
        .map(|(_, obstacle)| obstacle)
}

fn position(call: &CallSite<'_>, obstacle: Obstacle) -> Option<Step> {
    if !is_forced(call) {
        return Some(Step::Body(obstacle.visited?, obstacle.offset));
    }
    // The forced walk looks at the end of a block first.
    Some(Step::Body(obstacle.block.index() as u32, obstacle.offset.wrapping_add(1)))
}

/// The two walks word the same obstacle differently.
pub(crate) fn object(
    call: &CallSite<'_>,
    obstacle: Obstacle,
    ordinary: &'static str,
    forced: &'static str,
) -> Objection {
    let step: Step = position(call, obstacle).unwrap_or(Step::AfterBody);
    Objection::at(step, if is_forced(call) { forced } else { ordinary })
        .certain_if(!may_be_dead(call, obstacle) || keeps_parameters_in_memory(&call.callee))
}

fn is_constant(value: Operand) -> bool {
    matches!(value, Operand::Integer(_) | Operand::Constant | Operand::Symbol(_))
}

/// Whether an argument could make a value that the callee computes a constant.
pub(crate) fn may_fold(call: &CallSite<'_>) -> bool {
    call.program.arguments(call.id).iter().any(|argument| is_constant(argument.value))
        && !keeps_parameters_in_memory(&call.callee)
}

pub(super) fn may_be_dead(call: &CallSite<'_>, obstacle: Obstacle) -> bool {
    let is_tested = |position: u32| {
        call.callee.facts().tested_parameters.as_ref().is_none_or(|tested| tested.contains(&position))
    };
    let mut arguments = (0..).zip(call.program.arguments(call.id));
    obstacle.conditional
        && !is_forced(call)
        && arguments.any(|(position, argument)| is_constant(argument.value) && is_tested(position))
}

/// Clang stores each parameter in a stack slot, through which the cost analysis follows no constant.
fn keeps_parameters_in_memory(function: &Function<'_>) -> bool {
    function.unit.stage != Stage::Optimized
        && function.node.body.is_some_and(|body| keeps_variables_on_stack(body, 5))
}

/// `does` says what the callee does, as in "calls itself".
pub(crate) fn explain(call: &CallSite<'_>, wanted: impl Fn(Construct) -> bool, does: &str) -> Explanation {
    explain_at(call, find(call, wanted), does)
}

pub(crate) fn explain_at(call: &CallSite<'_>, obstacle: Option<Obstacle>, does: &str) -> Explanation {
    let doubt = || {
        "That is behind a branch, and this call has a constant argument, which might make it dead.".to_owned()
    };
    let explanation: Explanation = Explanation::new(Cause::Callee, format!("{} {does}.", call.callee)).note(
        obstacle
            .is_some_and(|it| may_be_dead(call, it) && super::doubts::analysis(call).is_none())
            .then(doubt),
    );
    match obstacle.and_then(|obstacle| obstacle.call) {
        Some(index) => explanation.call(CallId { function: call.callee.id, call: index }, does),
        None => explanation.function(&call.callee, &[], does),
    }
}
