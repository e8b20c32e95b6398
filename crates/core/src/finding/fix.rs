//! Checks each candidate fix on the model, and completes it until it clears every blocker.

use inlinewhy_targets::NEWEST_LLVM;

use crate::program::call_site::{CallSite, TrialEdit};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::rules::verdict::Judgement;
use crate::types::{Checked, Fix};

/// The most changes that one fix may be made of.
const MAX_STEPS: usize = 4;

/// The only constructor of a [`Fix`].
pub(super) fn of(remedy: &Remedy) -> Fix {
    let condition: String =
        remedy.only_if.iter().map(|condition| format!(", but only if {condition}")).collect();
    // To skip a rule is no check of the change that the message describes.
    let skips_rule: bool = remedy.edits.iter().any(|edit| matches!(edit, TrialEdit::Remove(_)));
    Fix {
        message: format!("{}{condition}", remedy.message),
        safe: remedy.only_if.is_none(),
        changes: Vec::new(),
        checked: if skips_rule || remedy.edits.is_empty() && !remedy.is_tried_for_cost {
            Checked::No
        } else {
            Checked::Model
        },
    }
}

/// The remedies that work, the smallest first, and then the LLVM that lifts the refusal, if one does.
pub(crate) fn working(call: &CallSite<'_>, remedies: Vec<Remedy>) -> Vec<Remedy> {
    let mut remedies: Vec<Remedy> =
        remedies.into_iter().filter_map(|remedy| complete(call, remedy)).collect();
    remedies.dedup_by(|one, other| (&one.message, &one.only_if) == (&other.message, &other.only_if));
    remedies.extend(lifted_in(call).map(|llvm| {
        Remedy::new(format!("build with a compiler based on LLVM {llvm} or later"), [TrialEdit::Llvm(llvm)])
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
            obstacle(fixed)
                .map(|rule| (rule.id, (rule.explain)(fixed).for_user(fixed).remedies.into_iter().next()))
        };
        let Some((rule, more)) = call.edited(&remedy.edits, next) else { return Some(remedy) };
        let more: Remedy = more.filter(|_| !tackled.contains(&rule))?;
        tackled.push(rule);
        remedy.message = format!("{}; and {}", remedy.message, more.message);
        remedy.only_if = [remedy.only_if, more.only_if]
            .into_iter()
            .flatten()
            .reduce(|one, other| format!("{one}, and {other}"));
        remedy.edits.extend(more.edits);
        remedy.lowers_callee |= more.lowers_callee;
    }
    None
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
