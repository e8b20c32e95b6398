//! Checks each candidate fix on the model, and completes it until it clears every blocker.

use inlinewhy_cost::WhatIf;
use inlinewhy_targets::NEWEST_LLVM;

use crate::cost::model::CostModel;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, TrialEdit};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::rules::verdict::Judgement;
use crate::source_change::{Action, SourceChange};
use crate::types::{Checked, Fix};

/// The most changes that one fix may be made of.
const MAX_STEPS: usize = 4;

/// The fixes as they are reported: the safe ones first, and otherwise in the order given.
pub(super) fn all(remedies: &[Remedy]) -> Vec<Fix> {
    let mut fixes: Vec<Fix> = remedies.iter().map(of).collect();
    fixes.sort_by_key(|fix| !fix.safe);
    fixes
}

/// The only constructor of a [`Fix`].
pub(crate) fn of(remedy: &Remedy) -> Fix {
    let condition: String =
        remedy.only_if.iter().map(|condition| format!(", but only if {condition}")).collect();
    // To skip a rule is no check of the change that the message describes.
    let skips_rule: bool = remedy.edits.iter().any(|edit| matches!(edit, TrialEdit::Skip(_)));
    Fix {
        message: format!("{}{condition}", remedy.message),
        safe: remedy.only_if.is_none(),
        changes: changes(remedy),
        checked: if skips_rule || remedy.edits.is_empty() && !remedy.is_tried_for_cost {
            Checked::No
        } else {
            Checked::Model
        },
    }
}

/// Forcing a function replaces its other attributes on inlining, so it needs no step for them.
fn changes(remedy: &Remedy) -> Vec<SourceChange> {
    let is_replaced = |change: &SourceChange| {
        (change.action == Action::Hint || change.action == Action::Remove("noinline".to_owned()))
            && remedy.changes.iter().any(|it| it.action == Action::Force && it.function == change.function)
    };
    remedy.changes.iter().filter(|change| !is_replaced(change)).cloned().collect()
}

/// The remedies that work, the smallest first, and then the LLVM that lifts the refusal, if one does.
pub(crate) fn working(call: &CallSite<'_>, remedies: Vec<Remedy>) -> Vec<Remedy> {
    let mut remedies: Vec<Remedy> =
        remedies.into_iter().filter_map(|remedy| complete(call, remedy)).collect();
    remedies.dedup_by(|one, other| (&one.message, &one.only_if) == (&other.message, &other.only_if));
    remedies.extend(lifted_in(call).map(|llvm| {
        Remedy::new(format!("build with a compiler based on LLVM {llvm} or later"), [TrialEdit::Llvm(llvm)])
            .only_if("the project builds with it")
    }));
    remedies
}

fn obstacle(call: &CallSite<'_>) -> Option<&'static Rule> {
    Judgement::of(call).obstacle(call)
}

fn complete(call: &CallSite<'_>, mut remedy: Remedy) -> Option<Remedy> {
    let mut tackled: Vec<&str> = obstacle(call).map(|rule| rule.id).into_iter().collect();
    for _ in 0..MAX_STEPS {
        let next = |fixed: &CallSite<'_>| {
            let rule: &Rule = obstacle(fixed)?;
            let remedies: Vec<Remedy> = (rule.explain)(fixed).for_user(fixed).remedies;
            Some((rule.id, remedies.into_iter().min_by_key(|it| it.only_if.is_some())))
        };
        let Some((rule, more)) = call.edited(&remedy.edits, next) else { return Some(remedy) };
        let more: Remedy = more.filter(|_| !tackled.contains(&rule))?;
        tackled.push(rule);
        remedy = remedy.and(more);
    }
    None
}

/// Lifting a refusal leaves the call to LLVM's cost analysis. Adds the hint or the force that a remedy
/// needs to pass it, and drops the remedy if neither will do.
pub(crate) fn within_cost(call: &CallSite<'_>, costs: &CostModel<'_>, remedy: Remedy) -> Option<Remedy> {
    // The cost of the callee as it stands says nothing of a body that is compiled anew.
    let keeps_body = |edit: &TrialEdit| match edit {
        TrialEdit::Set(function, _) => *function != call.callee.id,
        TrialEdit::Unset(function, name) => {
            *function != call.callee.id || matches!(&**name, "noinline" | "optnone")
        }
        edit => matches!(edit, TrialEdit::UnsetOnCall(_) | TrialEdit::Bind(_)),
    };
    let is_too_costly = |has_hint: bool| {
        let mut what_if: WhatIf = WhatIf::default();
        what_if.has_hint = has_hint;
        costs.site(call.id).analyze(&what_if).is_ok_and(|it| it.is_decided_by_cost() && !it.is_inlined())
    };
    let ignores_cost: bool = call.forced() || call.flattened() || call.either_has(Flags::OPT_NONE);
    let is_recompiled: bool = remedy.is_setting || !remedy.edits.iter().all(keeps_body);
    if ignores_cost || is_recompiled || remedy.edits.is_empty() || !is_too_costly(false) {
        return Some(remedy);
    }
    let more: Remedy = call.edited(&remedy.edits, |fixed| {
        let hint: Option<Remedy> =
            (fixed.callee.is_editable() && !is_too_costly(true)).then(|| Remedy::hint(&fixed.callee, ""));
        let steps = hint.into_iter().chain(Remedy::force(fixed));
        steps
            .filter(|step| fixed.edited(&step.edits, |after| obstacle(after).is_none()))
            .min_by_key(|step| step.only_if.is_some())
    })?;
    let message: String = format!("{}, or it is too costly", more.message);
    Some(remedy.and(Remedy { message, ..more }))
}

/// The LLVM from which on the call is no longer refused.
fn lifted_in(call: &CallSite<'_>) -> Option<u32> {
    // A name that a later LLVM has dropped would make the conflict vanish only on paper.
    let unknown = |call: &CallSite<'_>| {
        let count = |subtarget: &inlinewhy_targets::Subtarget| {
            subtarget.unknown_features.len() + usize::from(subtarget.unknown_cpu.is_some())
        };
        call.callee.attributes.subtarget.as_ref().map_or(0, count)
    };
    let clear = |&llvm: &u32| {
        call.edited(&[TrialEdit::Llvm(llvm)], |later| {
            obstacle(later).is_none() && unknown(later) <= unknown(call)
        })
    };
    (call.llvm + 1..=NEWEST_LLVM).rev().take_while(clear).last().filter(|_| !Judgement::of(call).is_clear())
}
