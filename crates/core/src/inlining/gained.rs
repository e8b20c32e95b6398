//! Calls that stayed in an earlier build are now inlined.

use super::change::{Cause, InliningChange};
use super::join::Joined;
use super::shifts::Basis;
use crate::finding::diagnosis::Diagnosis;
use crate::rules::Rule;
use crate::types::{Evidence, Outcome};
use crate::words::count;

pub(crate) static RULE: Rule = Rule::without_check(
    "gained-inline",
    "Calls that stayed in an earlier build are now inlined",
    "`diff` and `--baseline` note each function that is inlined into a caller which used to call it, with the \
     instructions that this added.",
    "None is needed. If the code has grown too much, mark the callee `#[inline(never)]` or `__attribute__((noinline))`.",
);

pub(super) fn diagnosis(joined: &Joined<'_>) -> Diagnosis {
    let (lead, callee): (&InliningChange, String) = (joined.lead(), joined.quoted());
    let is: &str = if lead.basis == Basis::DebugInfo { "is now" } else { "now seems to be" };
    let calls: String = count(joined.calls.all, "call");
    let title: String = format!("{callee} {is} inlined in place of {calls}");
    let mut diagnosis: Diagnosis = joined.diagnosis(&RULE, title, "is now inlined");
    diagnosis.outcome = Outcome::Resolves;

    let (growth, removed): (i64, u32) = (joined.growth(), joined.sum(|it| it.removed));
    let callers: u32 = joined.sum(|it| it.callers);
    let whose: String = if callers == 1 { "Its caller".to_owned() } else { format!("Its {callers} callers") };
    let verb: &str = if growth < 0 { "shrank" } else { "grew" };
    let body: String = match removed {
        0 => String::new(),
        _ => format!(" Its own body of {} is gone.", count(removed, "instruction")),
    };
    diagnosis.words.note(format!(
        "{whose} {verb} by {}, with all else that changed there.{body}",
        count(growth.unsigned_abs(), "instruction")
    ));
    diagnosis.words.notes(lead.causes.iter().filter_map(Cause::of_build));
    let net: i64 = growth.saturating_sub(removed.into());
    let (key, amount): (&str, u64) =
        (if net < 0 { "instructions_saved" } else { "instructions_added" }, net.unsigned_abs());
    diagnosis.words.fact(key, Evidence::Number(amount));
    diagnosis
}
