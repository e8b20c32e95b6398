//! The loader dropped a fact that one of the rules needs.

use inlinewhy_ir::LostFact;

use super::shared::body;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Manual, Objection, Rule, Step, x86_call_abi,
};
use crate::program::{CallId, FunctionId, Program};

pub(crate) static RULE: Rule = Rule {
    id: "lost-fact",
    manual: Manual {
        summary: "The llvm-ir loader dropped a fact that a rule needs",
        what: "The `llvm-ir` crate drops operand bundles, the attributes of declarations, some attributes of \
            definitions, module flags and the targets of block addresses. When one of them could get a call \
            refused, the verdict is `unknown`. The default loader drops none.",
        why: "This is a limit of that loader, not a rule of LLVM.",
        versions: "All.",
        example: "",
        example_llvm: 19,
        fix: "Leave out `--loader llvm-ir`.",
        mirrors: "",
    },
    kind: Kind::NoData,
    check,
    explain,
    ..Rule::USUAL
};

/// A rule that may apply: where LLVM checks it, and what is missing.
struct Doubt {
    step: Step,
    missing: &'static str,
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    doubt(call).map(|doubt| Objection { step: doubt.step, reason: None, certain: false })
}

/// What we do not know, as a clause.
pub(crate) fn gap(call: &CallSite<'_>) -> Option<String> {
    doubt(call).map(|doubt| format!("the llvm-ir loader drops {}", doubt.missing))
}

/// Whether the call may have operand bundles that we cannot see.
pub(super) fn hides_bundles(call: &CallSite<'_>) -> bool {
    let inlinewhy_ir::Callee::Symbol(callee) = call.instruction.callee else { return false };
    lacks(call.program, call.id.function, LostFact::Bundles(callee))
}

/// Whether a call's callee may have target attributes that we cannot see, and that this LLVM compares.
pub(super) fn hides_target(call: &CallSite<'_>, inner: CallId) -> bool {
    call.llvm <= 21
        && call.program.named_callee(inner).is_some_and(|callee| {
            lacks(call.program, callee, LostFact::Target) && call.program.is_direct(inner, callee)
        })
}

fn lacks(program: &Program<'_>, function: FunctionId, fact: LostFact) -> bool {
    program.unit(function).module.lost(program.graph[function].id).any(|lost| lost == fact)
}

fn doubt(call: &CallSite<'_>) -> Option<Doubt> {
    if !call.caller.unit.module.has_losses() && !call.callee.unit.module.has_losses() {
        return None;
    }
    let (callee, forced): (Function<'_>, bool) = (call.callee, body::is_forced(call));
    let of_callee = |fact: LostFact| lacks(call.program, callee.id, fact);
    let of_either = |name: &'static str| {
        of_callee(LostFact::Attribute(name)) || lacks(call.program, call.caller.id, LostFact::Attribute(name))
    };
    let calls = |name: &'static str| {
        call.program
            .sites_in(callee.id)
            .filter_map(|site| call.program.named_callee(site))
            .any(|inner| lacks(call.program, inner, LostFact::Attribute(name)))
    };
    // Only the walk of a forced call is the same whichever blocks are reached.
    let hides_live_obstacle = || {
        of_callee(LostFact::CallBranchTargets)
            && callee.facts().obstacles.iter().any(|obstacle| obstacle.visited.is_none())
    };
    let (step, missing): (Step, &str) = if of_callee(LostFact::Attribute("presplitcoroutine")) {
        (Step::Coroutine, "`presplitcoroutine`")
    } else if !call.forced() && of_either("noprofile") {
        (Step::Attributes, "`noprofile`")
    } else if !call.forced() && call.llvm >= 19 && of_either("sanitize_numerical_stability") {
        (Step::Attributes, "`sanitize_numerical_stability`")
    } else if !forced && x86_call_abi::offender(call).is_some_and(|inner| hides_target(call, inner.site)) {
        (Step::Attributes, "the target features of declarations")
    } else if !forced && of_callee(LostFact::Interposition) {
        (Step::Interposable, "`dso_local` and the module flag SemanticInterposition")
    } else if of_callee(LostFact::BlockAddress) {
        (Step::AfterBody, "which block a `blockaddress` names")
    } else if !callee.has(Flags::RETURNS_TWICE) && calls("returns_twice") {
        (Step::AfterBody, "`returns_twice` on declarations")
    } else if !forced && !callee.has_sole_call() && calls("noduplicate") {
        (Step::AfterBody, "`noduplicate` on declarations")
    } else if !forced && of_callee(LostFact::InAlloca) {
        (Step::AfterBody, "`inalloca` on an alloca")
    } else if !forced && hides_live_obstacle() {
        (Step::AfterBody, "the indirect destinations of `callbr`")
    } else if hides_bundles(call) {
        (Step::Inlining(0), "operand bundles")
    } else {
        return None;
    };
    Some(Doubt { step, missing })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let gap: String = gap(call).unwrap_or_default();
    Explanation::new(
        Cause::Build,
        format!("A rule cannot be applied, because {gap}. The default loader keeps it."),
    )
    .fact("gap", &*gap)
}
