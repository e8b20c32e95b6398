//! The callee's stack frame, as LLVM's cost analysis adds it up for one call.

use inlinewhy_ir::{Alloca, Argument, BlockId, Operand};

use crate::program::body_facts;
use crate::program::body_facts::{Construct, Count, Obstacle};
use crate::program::call_site::CallSite;

/// LLVM's `MaxSimplifiedDynamicAllocaToInline`.
const MAX_FIXED_BY_ARGUMENT: u64 = 65536;

/// One alloca that the analysis reaches.
pub(crate) struct Growth {
    pub at: Obstacle,
    /// The bytes of the frame so far.
    pub total: u64,
    /// Whether LLVM refuses it as a dynamic alloca.
    pub dynamic: bool,
}

/// The callee's allocas, in the order of the analysis.
pub(crate) fn growth(call: &CallSite<'_>) -> Vec<Growth> {
    let allocas: &[Alloca] = call.callee.node.body.map_or(&[], |body| &body.allocas);
    let mut steps: Vec<(Obstacle, Option<u64>)> = Vec::new();
    for (index, alloca) in (0..).zip(allocas).filter(|(_, alloca)| body_facts::is_static(alloca)) {
        let count: u64 = match alloca.count {
            // Older releases leave a literal count out of their estimate.
            Operand::Integer(count) if call.llvm >= 23 => count.into(),
            _ => 1,
        };
        let at: Obstacle = Obstacle {
            construct: Construct::DynamicAlloca(Count::Literal),
            block: BlockId::default(),
            call: None,
            offset: body_facts::alloca_offset(alloca, index),
            visited: Some(0),
            conditional: false,
        };
        steps.push((
            at,
            Some(call.callee.unit.module.types.size(alloca.ty).unwrap_or(0).saturating_mul(count)),
        ));
    }
    let arguments: &[Argument] = call.program.arguments(call.id);
    let fixed_by_argument = |count: Count| {
        let Count::Parameter(parameter, element) = count else { return None };
        let Operand::Integer(count) = arguments.get(parameter as usize)?.value else { return None };
        Some(element.saturating_mul(count.into()))
    };
    let fixed: usize = steps.len();
    for &at in call.callee.facts().obstacles.iter().filter(|at| at.visited.is_some()) {
        if let Construct::DynamicAlloca(count) = at.construct {
            steps.push((at, fixed_by_argument(count)));
        }
    }
    if steps.len() > fixed {
        steps.sort_by_key(|(at, _)| (at.visited, at.offset));
    }
    let mut total: u64 = 0;
    let grow = |(at, bytes): (Obstacle, Option<u64>)| {
        total = total.saturating_add(bytes.unwrap_or(0));
        let by_argument: bool = matches!(at.construct, Construct::DynamicAlloca(Count::Parameter(..)));
        Growth { at, total, dynamic: bytes.is_none() || by_argument && total > MAX_FIXED_BY_ARGUMENT }
    };
    steps.into_iter().map(grow).collect()
}

/// The bytes of the whole frame.
pub(crate) fn size(call: &CallSite<'_>) -> u64 {
    growth(call).last().map_or(0, |last| last.total)
}
