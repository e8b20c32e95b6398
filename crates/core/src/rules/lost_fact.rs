//! The loader dropped a fact that one of the rules needs.

use inlinewhy_ir::LostFact;

use super::{Kind, Manual, Rule, body, harmless, x86_call_abi};
use crate::explanation::{Cause, Explanation};
use crate::judge::{Objection, Step};
use crate::model::{Pair, Side};
use crate::profile::Flags;
use crate::program::{FunctionId, Program, Site};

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
    hazard: harmless,
};

/// A rule that may apply: where LLVM checks it, and what is missing.
struct Doubt {
    step: Step,
    missing: &'static str,
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    doubt(pair).map(|doubt| Objection { step: doubt.step, reason: None, certain: false })
}

/// What we do not know, as a clause.
pub(crate) fn gap(pair: &Pair<'_>) -> Option<String> {
    doubt(pair).map(|doubt| format!("the llvm-ir loader drops {}", doubt.missing))
}

/// Whether the call may have operand bundles that we cannot see.
pub(super) fn hides_bundles(pair: &Pair<'_>) -> bool {
    let inlinewhy_ir::Callee::Symbol(callee) = pair.call.callee else { return false };
    lacks(pair.program, pair.site.function, LostFact::Bundles(callee))
}

/// Whether a call's callee may have target attributes that we cannot see, and that this LLVM compares.
pub(super) fn hides_target(pair: &Pair<'_>, inner: Site) -> bool {
    pair.llvm <= 21
        && pair.program.named_callee(inner).is_some_and(|callee| {
            lacks(pair.program, callee, LostFact::Target) && pair.program.is_direct(inner, callee)
        })
}

fn lacks(program: &Program<'_>, function: FunctionId, fact: LostFact) -> bool {
    program.unit(function).module.lost(program.graph[function].id).any(|lost| lost == fact)
}

fn doubt(pair: &Pair<'_>) -> Option<Doubt> {
    if !pair.caller.unit.module.has_losses() && !pair.callee.unit.module.has_losses() {
        return None;
    }
    let (callee, forced): (Side<'_>, bool) = (pair.callee, body::is_forced(pair));
    let of_callee = |fact: LostFact| lacks(pair.program, callee.id, fact);
    let of_either = |name: &'static str| {
        of_callee(LostFact::Attribute(name)) || lacks(pair.program, pair.caller.id, LostFact::Attribute(name))
    };
    let calls = |name: &'static str| {
        let sites = (0..callee.node.body.map_or(0, |body| body.calls.len() as u32))
            .map(|call| Site { function: callee.id, call });
        sites
            .filter_map(|site| pair.program.named_callee(site))
            .any(|inner| lacks(pair.program, inner, LostFact::Attribute(name)))
    };
    // Only the walk of a forced call is the same whichever blocks are reached.
    let hides_live_obstacle = || {
        of_callee(LostFact::CallBranchTargets)
            && callee.facts().obstacles.iter().any(|obstacle| obstacle.visited.is_none())
    };
    let (step, missing): (Step, &str) = if of_callee(LostFact::Attribute("presplitcoroutine")) {
        (Step::Coroutine, "`presplitcoroutine`")
    } else if !pair.forced() && of_either("noprofile") {
        (Step::Attributes, "`noprofile`")
    } else if !pair.forced() && pair.llvm >= 19 && of_either("sanitize_numerical_stability") {
        (Step::Attributes, "`sanitize_numerical_stability`")
    } else if !forced && x86_call_abi::offender(pair).is_some_and(|inner| hides_target(pair, inner.site)) {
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
    } else if hides_bundles(pair) {
        (Step::Inlining(0), "operand bundles")
    } else {
        return None;
    };
    Some(Doubt { step, missing })
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let gap: String = gap(pair).unwrap_or_default();
    Explanation::new(
        Cause::Build,
        format!("A rule cannot be applied, because {gap}. The default loader keeps it."),
    )
    .fact("gap", &*gap)
}
