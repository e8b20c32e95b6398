//! Whether two builds have the same code around a call, so that only a pass can have changed its attributes.
//!
//! The optimiser infers most attributes from the caller, the callee and the caller's callers. An edit to any of
//! them, or another compiler, rightly gives other ones.

use std::mem::discriminant;

use inlinewhy_ir::{Block, Body, Module};

use super::Comparison;
use super::match_calls::{Match, family};
use crate::program::body_facts::keeps_variables_on_stack;
use crate::program::stage::Stage;
use crate::program::{CallId, FunctionId, Program};

impl Comparison<'_> {
    /// What changed besides the attributes of a call, as a clause; `None` if nothing did, or only passes ran.
    pub(super) fn other_change(&self, found: &Match) -> Option<&'static str> {
        let (old, new): (&Program<'_>, &Program<'_>) = (self.old.program, self.new.program);
        let (before, after): (FunctionId, FunctionId) = (found.old.function, found.new.function);
        let [was, is]: [&Module; 2] = [old.unit(before).module, new.unit(after).module];
        let (was_by, is_by): (&[String], &[String]) = (&was.producer.idents, &is.producer.idents);
        if !was_by.is_empty() && !is_by.is_empty() && was_by != is_by {
            return Some("the compiler changed");
        }
        let is_fresh = |body: &Body| keeps_variables_on_stack(body, 4);
        let has_been_optimized: bool = new.unit(after).stage == Stage::Optimized
            || is_fresh(old.body_of(found.old)) && !is_fresh(new.body_of(found.new));
        if self.is_one_step || old.unit(before).stage == Stage::BeforeInlining && has_been_optimized {
            return None;
        }
        // A pass that picks another variant of an intrinsic often folds the instructions around it too.
        let [one, other]: [Option<&str>; 2] = [(old, found.old), (new, found.new)]
            .map(|(it, site)| it.symbol(it.named_callee(site)?).strip_prefix("llvm."));
        let is_rebuilt: bool =
            one.zip(other).is_some_and(|(one, other)| one != other && !one.starts_with("mem"));
        if is_rebuilt && has_same_calls(old, before, new, after) {
            return None;
        }
        let is_same = |function: FunctionId| match self.successors[function.index()] {
            Some(successor) => has_same_shape(old, function, new, successor),
            None => old.graph[function].body.is_none(),
        };
        let has_same_arguments = || {
            let kinds = |program: &Program<'_>, site: CallId| {
                Vec::from_iter(program.arguments(site).iter().map(|it| discriminant(&it.value)))
            };
            let callee: Option<FunctionId> =
                old.named_callee(found.old).and_then(|it| self.successors[it.index()]);
            callee != new.named_callee(found.new) || kinds(old, found.old) == kinds(new, found.new)
        };
        let has_same_callers = || {
            !old.graph[before].symbol.linkage.is_local()
                || old.graph[before].callers == new.graph[after].callers
                    && old.calls_to(before).all(|edge| is_same(old.caller(edge)))
        };
        let has_same_callees = || old.calls_from(before).all(|edge| is_same(old.callee(edge)));
        (!(is_same(before) && has_same_arguments() && has_same_callers() && has_same_callees()))
            .then_some("the code around the call changed")
    }
}

fn has_same_shape(old: &Program<'_>, before: FunctionId, new: &Program<'_>, after: FunctionId) -> bool {
    let (Some(was), Some(is)) = (old.graph[before].body, new.graph[after].body) else {
        return old.graph[before].body.is_none() && new.graph[after].body.is_none();
    };
    let block = |block: &Block| (discriminant(&block.terminator), block.operations);
    was.instructions == is.instructions
        && was.blocks.iter().map(block).eq(is.blocks.iter().map(block))
        && has_same_calls(old, before, new, after)
}

fn has_same_calls(old: &Program<'_>, before: FunctionId, new: &Program<'_>, after: FunctionId) -> bool {
    let is_same_callee = |(one, other): (CallId, CallId)| {
        let [one, other]: [Option<&str>; 2] = [
            old.named_callee(one).map(|it| old.symbol(it)),
            new.named_callee(other).map(|it| new.symbol(it)),
        ];
        // A pass may make an indirect call direct, or pick another variant of its callee.
        one.zip(other).is_none_or(|(one, other)| one == other || family(one) == family(other))
    };
    old.sites_in(before).count() == new.sites_in(after).count()
        && old.sites_in(before).zip(new.sites_in(after)).all(is_same_callee)
}
