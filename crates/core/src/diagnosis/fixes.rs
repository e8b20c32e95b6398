//! Checks each candidate fix on the model, and completes it until it clears every blocker.

use inlinewhy_targets::NEWEST_LLVM;

use super::cases::worst_hazard;
use crate::Fix;
use crate::explanation::Remedy;
use crate::judge::Judgement;
use crate::model::{Edit, Pair};
use crate::rules::Rule;

/// The most changes that one fix may be made of.
const MAX_STEPS: usize = 4;

/// The fixes that work, the smallest first, and then the LLVM that lifts the refusal, if one does.
pub(crate) fn checked(pair: &Pair<'_>, remedies: Vec<Remedy>) -> Vec<Fix> {
    let mut fixes: Vec<Fix> =
        remedies.into_iter().filter_map(|remedy| complete(pair, remedy)).map(word).collect();

    fixes.dedup();
    fixes.extend(lifted_in(pair).map(|llvm| Fix {
        message: format!("build with a compiler based on LLVM {llvm} or later"),
        safe: true,
    }));
    fixes
}

/// The rule that still stands in the way, or that forcing the call still breaks with harm.
fn obstacle(pair: &Pair<'_>) -> Option<&'static Rule> {
    let judgement: Judgement = Judgement::of(pair);
    judgement
        .blockers
        .first()
        .copied()
        .or_else(|| Some(worst_hazard(pair, &judgement)?.0))
        .map(|blocker| blocker.rule)
}

fn complete(pair: &Pair<'_>, mut remedy: Remedy) -> Option<Remedy> {
    let mut tackled: Vec<&str> = obstacle(pair).map(|rule| rule.id).into_iter().collect();
    for _ in 0..MAX_STEPS {
        let next = |fixed: &Pair<'_>| {
            obstacle(fixed).map(|rule| (rule.id, (rule.explain)(fixed).remedies.into_iter().next()))
        };
        let Some((rule, more)) = pair.edited(&remedy.edits, next) else { return Some(remedy) };
        let more: Remedy = more.filter(|_| !tackled.contains(&rule))?;
        tackled.push(rule);
        remedy.message = format!("{}; and {}", remedy.message, more.message);
        remedy.only_if = [remedy.only_if, more.only_if]
            .into_iter()
            .flatten()
            .reduce(|one, other| format!("{one}, and {other}"));
        remedy.edits.extend(more.edits);
    }
    None
}

fn word(remedy: Remedy) -> Fix {
    match remedy.only_if {
        Some(condition) => {
            Fix { message: format!("{}, but only if {condition}", remedy.message), safe: false }
        }
        None => Fix { message: remedy.message, safe: true },
    }
}

/// The LLVM from which on the call is no longer refused.
fn lifted_in(pair: &Pair<'_>) -> Option<u32> {
    // A name that a later LLVM has dropped would make the conflict vanish only on paper.
    let unknown = |pair: &Pair<'_>| {
        let count = |subtarget: &inlinewhy_targets::Subtarget| {
            subtarget.unknown_features.len() + usize::from(subtarget.unknown_cpu.is_some())
        };
        pair.callee.profile.subtarget.as_ref().map_or(0, count)
    };
    let clear = |&llvm: &u32| {
        pair.edited(&[Edit::Llvm(llvm)], |later| obstacle(later).is_none() && unknown(later) <= unknown(pair))
    };
    (pair.llvm + 1..=NEWEST_LLVM).rev().take_while(clear).last().filter(|_| !Judgement::of(pair).is_clear())
}
